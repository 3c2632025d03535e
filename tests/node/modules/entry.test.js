// What the command line runs, and how that ends.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { SourceMap } = require('node:module');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');

test('a string runs from -e, -p or standard input, as either kind of module', (t) => {
  const p = makeProject(t, {});
  assert.equal(
    p.run(['-p', 'path.basename(__filename) + process.argv[1]', 'x']).stdout,
    '[eval]x\n',
  );
  assert.equal(p.run(['-e', 'console.log(await typeof import.meta.url)']).stdout, 'string\n');
  assert.equal(p.run([], { input: 'console.log(__filename)' }).stdout, '[stdin]\n');
  assert.equal(
    p.run(['--input-type=module'], { input: 'console.log(this)' }).stdout,
    'undefined\n',
  );
});

test('-r comes before --import, and --conditions reaches packages', (t) => {
  const p = makeProject(t, {
    'r.js': 'console.log("r")',
    'i.mjs': 'await new Promise(setImmediate); console.log("i")',
    'package.json': { imports: { '#x': { mine: './mine.js', default: './r.js' } } },
    'mine.js': 'console.log("mine", require.main === module.parent)',
    'main.js': 'require("#x")',
  });
  const { stdout } = p.run(['--import', './i.mjs', '-r', './r.js', '-C', 'mine', 'main']);
  assert.equal(stdout, 'r\ni\nmine true\n');
});

test('an await that never settles ends with status 13', (t) => {
  const { status, stderr } = makeProject(t, { 'a.js': '\nawait new Promise(() => {})' }).run([
    'a.js',
  ]);
  assert.equal(status, 13);
  assert.match(stderr, /unsettled top-level await at file:.*a\.js:2/);
});

test('a missing file and a syntax error are named, and -c runs nothing', (t) => {
  const p = makeProject(t, {
    'bad.js': '1;\nlet = = 2',
    'bad.mjs': '1;\nlet = = 2',
    'good.js': 'console.log(1)',
  });
  const missing = p.run(['absent.js']);
  assert.equal(missing.status, 1);
  assert.ok(missing.stderr.includes(`Cannot find module '${p.path('absent.js')}'`));
  for (const args of [['bad.js'], ['bad.mjs'], ['-c', 'bad.js']]) {
    const { status, stderr } = p.run(args);
    assert.equal(status, 1);
    assert.match(stderr, /^.*bad\.m?js:2\nlet = = 2\n *\^+\n+SyntaxError/);
  }
  assert.deepEqual(p.run(['-c', 'good.js']).output, [null, '', '']);
});

test('`export` in a CommonJS file gets advice', (t) => {
  const { stderr } = makeProject(t, { 'a.cjs': 'export {}' }).run(['a.cjs']);
  assert.match(stderr, /Failed to load the ES module: .*a\.cjs/);
});

test('hooks given to register serve later imports', (t) => {
  const p = makeProject(t, {
    'hooks.mjs': `let word; export const initialize = (data) => { word = data };
      export const load = async (url, context, next) => url.endsWith('.txt')
        ? { format: 'module', source: 'export default "' + word + '"', shortCircuit: true } : next(url)`,
    'setup.mjs':
      'import { register } from "node:module"; register("./hooks.mjs", import.meta.url, { data: "hello" })',
    'a.txt': '',
    'main.mjs': 'import word from "./a.txt"; console.log(word)',
  });
  assert.equal(p.run(['--import', './setup.mjs', 'main.mjs']).stdout, 'hello\n');
});

test('a port that hooks listen on does not keep the program running', (t) => {
  const p = makeProject(t, {
    'hooks.mjs': `export const initialize = (port) => { port.on('message', (m) => port.postMessage(m)) }`,
    'main.mjs': `import { register } from 'node:module';
      const { port1, port2 } = new MessageChannel();
      register('./hooks.mjs', import.meta.url, { data: port2, transferList: [port2] });
      port1.once('message', console.log).postMessage('echo')`,
  });
  const { status, stdout } = p.run(['main.mjs']);
  assert.deepEqual([status, stdout], [0, 'echo\n']);
});

test('--enable-source-maps shows the original place', (t) => {
  const map = {
    version: 3,
    sources: ['src.ts'],
    sourcesContent: ['\n\nboom()'],
    names: [],
    mappings: 'AAEA',
  };
  const p = makeProject(t, {
    'out.js': 'throw new Error("x")\n//# sourceMappingURL=out.map',
    'out.map': map,
  });
  const { stderr } = p.run(['--enable-source-maps', 'out.js']);
  assert.ok(stderr.includes(`${p.path('src.ts')}:3\nboom()\n^`), stderr);
  assert.ok(stderr.includes(`(${p.path('src.ts')}:3:1)`), stderr);
});

test('SourceMap decodes signed and multi-digit numbers', () => {
  const map = new SourceMap({ version: 3, sources: ['a'], names: ['f'], mappings: 'AAgBA;IADEA' });
  assert.equal(map.findEntry(0, 9).originalLine, 16);
  assert.deepEqual(map.findOrigin(2, 6), {
    name: 'f',
    fileName: 'a',
    lineNumber: 16,
    columnNumber: 4,
  });
});

test('the compile cache survives a changed source and a damaged entry', (t) => {
  const p = makeProject(t, { 'a.js': 'console.log(1)' });
  const run = () =>
    p.run(['a.js'], { env: { ...process.env, NODE_COMPILE_CACHE: p.path('cache') } }).stdout;
  assert.deepEqual([run(), run()], ['1\n', '1\n']);
  p.write('a.js', 'console.log(2)');
  assert.equal(run(), '2\n');
  const [folder] = fs.readdirSync(p.path('cache'));
  const [entry] = fs.readdirSync(p.path(`cache/${folder}`));
  const file = p.path(`cache/${folder}/${entry}`);
  fs.writeFileSync(file, fs.readFileSync(file).fill(255, 100));
  assert.equal(run(), '2\n');
});
