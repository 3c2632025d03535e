// Contexts, scripts and their limits.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');
const { makeProject } = require('../../support/project.js');
const { makeRandom } = require('../../support/random.js');

test('globals live on the sandbox, and lexical declarations do not', () => {
  const sandbox = { given: 1 };
  vm.runInNewContext('var a = given + 1; function f() {} let hidden; b = typeof process', sandbox);
  assert.deepEqual(Object.keys(sandbox).sort(), ['a', 'b', 'f', 'given']);
  assert.deepEqual([sandbox.a, sandbox.b], [2, 'undefined']);
});

test('the global object behaves as an ordinary object does', () => {
  const random = makeRandom();
  const sandbox = vm.createContext();
  const global = vm.runInContext('this', sandbox);
  const model = {};
  const keys = ['a', 'b', '7'];
  const steps = [
    (object, key, value) => Reflect.set(object, key, value),
    (object, key) => Reflect.deleteProperty(object, key),
    (object, key, value) =>
      Reflect.defineProperty(object, key, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      }),
  ];
  for (let value = 0; value < 500; value++) {
    const [step, key] = [random.pick(steps), random.pick(keys)];
    assert.equal(step(global, key, value), step(model, key, value));
    assert.equal(global[key], model[key]);
    assert.equal(key in global, key in model);
    assert.deepEqual(sandbox, model);
  }
});

test('strict code cannot assign to what is undeclared or read-only', () => {
  const sandbox = vm.createContext(Object.defineProperty({}, 'fixed', { value: 1 }));
  assert.throws(() => vm.runInContext('"use strict"; fresh = 1', sandbox), {
    name: 'ReferenceError',
  });
  assert.throws(() => vm.runInContext('"use strict"; fixed = 2', sandbox), { name: 'TypeError' });
  assert.equal('fresh' in sandbox, false);
  vm.runInContext('"use strict"; var declared = 4', sandbox);
  assert.equal(sandbox.declared, 4);
  assert.equal(vm.runInContext('"use strict"; this.made = 3; made', sandbox), 3);
});

test("a time limit stops a loop, in the context's own microtasks too", (t) => {
  const timedOut = { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' };
  assert.throws(() => vm.runInThisContext('for (;;);', { timeout: 1 }), timedOut);
  // In a process of its own, since stopping a microtask upsets Node's async hooks.
  const code = `vm.runInNewContext('Promise.resolve().then(() => { for (;;); })', {},
    { timeout: 1, microtaskMode: 'afterEvaluate' })`;
  assert.match(makeProject(t, {}).run(['-e', code]).stderr, /timed out after 1ms/);
  assert.equal(vm.runInThisContext('1 + 1', { timeout: 60_000 }), 2);
});

test('code generation can be forbidden', () => {
  const context = vm.createContext({}, { codeGeneration: { strings: false, wasm: false } });
  assert.throws(() => vm.runInContext('eval("1")', context), { name: 'EvalError' });
  const empty = 'new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))';
  assert.throws(() => vm.runInContext(empty, context), { name: 'CompileError' });
  assert.equal(typeof vm.runInNewContext(empty), 'object');
});

test('cached data serves its own source and no other', () => {
  const cachedData = new vm.Script('6 * 7').createCachedData();
  assert.equal(new vm.Script('6 * 7', { cachedData }).cachedDataRejected, false);
  assert.equal(new vm.Script('6 * 7 * 8', { cachedData }).cachedDataRejected, true);
});

test('an error shows the line that threw it', () => {
  assert.throws(
    () => vm.runInThisContext('\n  null.x', { filename: 'mine.js', lineOffset: 10 }),
    (error) => error.stack.startsWith('mine.js:12\n  null.x\n'),
  );
});

test('compileFunction takes parameters, scopes and a context', () => {
  const options = { parsingContext: vm.createContext({ c: 3 }), contextExtensions: [{ b: 2 }] };
  assert.equal(vm.compileFunction('return a + b + c', ['a'], options)(1), 6);
});

test('modules are linked and evaluated by the program', (t) => {
  const main = `import vm from 'node:vm';
    const context = vm.createContext({ log: console.log });
    const given = new vm.SyntheticModule(['n'], function () { this.setExport('n', 5) }, { context });
    const module = new vm.SourceTextModule(
      'import { n } from "x"; log(n, import.meta.tag, (await import("y")).n)',
      { context, initializeImportMeta: (meta) => { meta.tag = 'tag' }, importModuleDynamically: () => given });
    await module.link(() => given);
    console.log(module.status);
    await module.evaluate();
    console.log(module.status);`;
  const { stdout } = makeProject(t, { 'main.mjs': main }).run([
    '--experimental-vm-modules',
    'main.mjs',
  ]);
  assert.equal(stdout, 'linked\n5 tag 5\nevaluated\n');
});
