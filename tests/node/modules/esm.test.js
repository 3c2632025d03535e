// ES modules, and how they meet CommonJS.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');

test('bindings are live through a cycle, and import.meta names the file', async (t) => {
  const p = makeProject(t, {
    'é #1/a.mjs':
      'import { read } from "./b.mjs"; export let n = 1; n++; export default [read(), import.meta]',
    'é #1/b.mjs': 'import { n } from "./a.mjs"; export const read = () => n',
  });
  const [seen, meta] = (await p.import('é #1/a.mjs')).default;
  assert.equal(seen, 2);
  assert.equal(meta.url, p.url('é #1/a.mjs'));
  assert.equal(meta.dirname, p.path('é #1'));
  assert.equal(meta.main, false);
  assert.equal(meta.resolve('../absent.js'), p.url('absent.js'));
});

test('import() takes as many microtask turns as in Node', async (t) => {
  const p = makeProject(t, { 'a.mjs': 'process.emit("evaluated")' });
  let turns = 0;
  const seen = [];
  process.once('evaluated', () => seen.push(turns));
  const imported = p.import('a.mjs').then(() => seen.push(turns));
  for (; turns < 20; turns++) await undefined;
  await imported;
  assert.deepEqual(seen, [4, 10]);
});

test('CommonJS gives named exports, those that it passes on too', async (t) => {
  const p = makeProject(t, {
    'a.cjs': 'module.exports = require("./b.cjs")',
    'b.cjs': 'exports.one = 1; Object.defineProperty(exports, "two", { value: 2 })',
    'bad.mjs': 'import { three } from "./a.cjs"',
  });
  const { one, two, default: all } = await p.import('a.cjs');
  assert.deepEqual([one, two], [1, 2]);
  assert.equal(all, p.require('./b.cjs'));
  await assert.rejects(p.import('bad.mjs'), /Named export 'three' not found/);
});

test('CommonJS runs once, whichever of its exports each importer takes', async (t) => {
  const p = makeProject(t, {
    'c.cjs': 'exports.named = {}',
    'a.mjs': 'import c from "./c.cjs"; export default c.named',
    'b.mjs': 'import c, { named } from "./c.cjs"; export { c, named }',
    'd.mjs': 'import c from "./c.cjs"; export { c }',
    'all.mjs': 'export * from "./b.mjs"; export * from "./d.mjs"',
  });
  const first = (await p.import('a.mjs')).default;
  delete require.cache[p.path('c.cjs')];
  const { c, named } = await p.import('all.mjs');
  assert.equal(named, first);
  assert.equal(c.named, first);
});

test('every way of importing a built-in module sees its lazy exports', async (t) => {
  const p = makeProject(t, {
    'a.mjs': 'import fs, {\n promises as p } from "node:fs"; export default p === fs.promises',
    'b.mjs':
      'import { inspect } from "util"; import /* all */ * as all from "util"; export default all.parseArgs',
    'c.mjs': 'export * from "node:stream"',
  });
  assert.equal((await p.import('a.mjs')).default, true);
  assert.equal((await p.import('b.mjs')).default, require('node:util').parseArgs);
  assert.equal((await p.import('c.mjs')).promises, require('node:stream').promises);
});

test('a JSON module needs its attribute, and is the object that require gives', async (t) => {
  const p = makeProject(t, { 'a.json': { n: 1 } });
  await assert.rejects(p.import('a.json'), { code: 'ERR_IMPORT_ATTRIBUTE_MISSING' });
  assert.equal(
    (await p.import('a.json', { with: { type: 'json' } })).default,
    p.require('./a.json'),
  );
});

test('require loads an ES module unless it awaits or is in a cycle', (t) => {
  const p = makeProject(t, {
    'plain.js': 'export default 1; export const two = 2',
    'chosen.mjs': 'const value = 3; export { value as "module.exports" }',
    'waits.mjs': 'await 0',
    'loop.cjs': 'require("./loop.mjs")',
    'loop.mjs': 'import "./loop.cjs"',
  });
  assert.deepEqual({ ...p.require('./plain.js') }, { __esModule: true, default: 1, two: 2 });
  assert.equal(p.require('./chosen.mjs'), 3);
  assert.throws(() => p.require('./waits.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
  assert.throws(() => p.require('./loop.cjs'), { code: 'ERR_REQUIRE_CYCLE_MODULE' });
});

test('a graph whose dependency was missing loads once that exists', async (t) => {
  const p = makeProject(t, { 'a.mjs': 'export default () => import("./b.mjs")' });
  const load = (await p.import('a.mjs')).default;
  await assert.rejects(load(), { code: 'ERR_MODULE_NOT_FOUND' });
  p.write('b.mjs', 'export default 1');
  assert.equal((await load()).default, 1);
});

test('TypeScript runs with its types stripped', async (t) => {
  const p = makeProject(t, {
    'a.ts': 'import b from "./b.cts"; export const n: number = b as number',
    'b.cts': 'const n: number = 7; module.exports = n',
    'enum.ts': 'enum A {}',
  });
  assert.equal((await p.import('a.ts')).n, 7);
  assert.throws(() => p.require('./enum.ts'), { code: 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' });
});

test('WebAssembly imports as a module', async (t) => {
  // (module (func (export "seven") (result i32) i32.const 7))
  const binary = '0061736d010000000105016000017f0302010007090105736576656e00000a0601040041070b';
  const p = makeProject(t, {
    'a.wasm': Buffer.from(binary, 'hex'),
    'a.mjs': 'import { seven } from "./a.wasm"; console.log(seven())',
  });
  assert.equal(p.run(['a.mjs']).stdout, '7\n');
});
