// A build: format with prettier, compile with tsc, run the output, and see a type error reported.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const prettier = require('prettier');
const { tempDir } = require('./lib/util.cjs');

const sources = {
  'money.ts':
    'export enum Currency{Euro="EUR"};export const total=<T extends {cents:number}>(items:T[])=>items.reduce((sum,i)=>sum+i.cents,0)',
  'main.ts':
    "import {Currency,total} from './money';export const bill=total([{cents:150},{cents:250}])+' '+Currency.Euro",
};

async function main() {
  const cwd = tempDir();
  fs.mkdirSync(`${cwd}/src`);
  fs.writeFileSync(`${cwd}/.prettierrc`, 'singleQuote: true\ntabWidth: 4\n');
  const compilerOptions = {
    strict: true,
    target: 'es2020',
    lib: ['es2020'],
    types: [],
    module: 'commonjs',
    outDir: 'out',
    declaration: true,
    sourceMap: true,
  };
  fs.writeFileSync(`${cwd}/tsconfig.json`, JSON.stringify({ compilerOptions, include: ['src'] }));
  for (const [name, source] of Object.entries(sources)) {
    const filepath = `${cwd}/src/${name}`;
    fs.writeFileSync(
      filepath,
      await prettier.format(source, { ...(await prettier.resolveConfig(filepath)), filepath }),
    );
  }
  assert.ok(
    fs
      .readFileSync(`${cwd}/src/money.ts`, 'utf8')
      .startsWith("export enum Currency {\n    Euro = 'EUR',\n}\n"),
  );

  const tsc = () =>
    spawnSync(process.execPath, [require.resolve('typescript/lib/tsc.js'), '--pretty', 'false'], {
      cwd,
      encoding: 'utf8',
    });
  const built = tsc();
  assert.equal(built.status, 0, built.stdout + built.stderr);
  assert.equal(require(`${cwd}/out/main.js`).bill, '400 EUR');
  assert.match(fs.readFileSync(`${cwd}/out/money.d.ts`, 'utf8'), /\(items: T\[\]\) => number/);
  assert.deepEqual(JSON.parse(fs.readFileSync(`${cwd}/out/main.js.map`)).sources, [
    '../src/main.ts',
  ]);

  fs.writeFileSync(`${cwd}/src/bad.ts`, 'export const count: number = "three";\n');
  const broken = tsc();
  assert.equal(broken.status, 2);
  assert.match(broken.stdout, /^src\/bad\.ts\(1,14\): error TS2322/);
  console.log('ok typescript-build');
}
main();
