// What the browser host runs, and how it finds modules.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { IN_BROWSER, linesOf } = require('../../support/browser-host.js');
const { makeProject } = require('../../support/project.js');

const runFile = (t, files, entry = 'main.js') => makeProject(t, files).run([...IN_BROWSER, entry]);

test('a file is a classic script unless its name, package or syntax makes it a module', (t) => {
  const probe = 'var top = 1; console.log("top" in window, this === window);';
  const project = makeProject(t, {
    'скрипт.js': `\ufeff#!/usr/bin/env gyre\r\n${probe}\r\n`,
    'typed.ts': `let n: number; ${probe}`,
    'named.mjs': probe,
    'awaits.js': `await new Promise(requestAnimationFrame); ${probe} await new Promise(() => {});`,
    'declared/package.json': { type: 'module' },
    'declared/main.js': probe,
  });
  const kindOf = (name, options) => linesOf(project.run([...IN_BROWSER, name], options))[0];
  assert.deepEqual(
    ['скрипт.js', 'typed.ts', 'named.mjs', 'awaits.js', 'declared/main.js'].map((name) =>
      kindOf(name),
    ),
    ['true true', 'true true', 'false false', 'false false', 'false false'],
  );
  assert.equal(kindOf('-', { input: probe }), 'true true');
});

test('packages resolve with the browser condition, and as bundlers have them', (t) => {
  const result = runFile(t, {
    'main.js': `
      import host from 'both'; import legacy from 'legacy'; import events from 'events';
      console.log(host, legacy, events, (await import('./late.mjs')).default, typeof process);`,
    'late.mjs': 'export default "late";',
    'node_modules/both/package.json': { exports: { node: './node.js', browser: './web.js' } },
    'node_modules/both/web.js': 'export { default } from "./parts";',
    'node_modules/both/parts/index.js': 'export { default } from "./name";',
    'node_modules/both/parts/name.js': 'export default "web";',
    'node_modules/legacy/index.js':
      'module.exports = require("./build") + typeof process.env.NODE_ENV;',
    'node_modules/legacy/build.js': 'module.exports = typeof process;',
    'node_modules/events/index.js': 'module.exports = "from npm";',
  });
  assert.deepEqual(linesOf(result), ['web undefinedstring from npm late undefined']);
});

test("Node's modules are refused by name", (t) => {
  for (const name of ['fs', 'node:fs']) {
    const { status, stderr } = runFile(t, { 'main.js': `import '${name}';` });
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`The module '${name}' belongs to the Node host`));
  }
});

test('a program that cannot be loaded is named', (t) => {
  const broken = runFile(t, { 'main.js': '\nlet = = 1;' });
  assert.equal(broken.status, 1);
  assert.match(broken.stderr, /main\.js:2\n[\s\S]*SyntaxError/);
  const missing = runFile(t, {}, 'absent.js');
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /Cannot find module '.*absent\.js'/);
});

test("a module's exception is an error event, and --import runs first", (t) => {
  const project = makeProject(t, {
    'first.mjs': 'onerror = (message) => (console.log(message), true);',
    'main.mjs': 'throw new Error("from the module");',
  });
  assert.deepEqual(linesOf(project.run([...IN_BROWSER, '--import', './first.mjs', 'main.mjs'])), [
    'Uncaught Error: from the module',
  ]);
});
