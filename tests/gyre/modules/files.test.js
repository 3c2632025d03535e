// Files as people save them, where gyre accepts or explains more than Node does.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');

test('a byte order mark, a shebang and CRLF change nothing', async (t) => {
  const p = makeProject(t, {
    '模块/package.json': '\uFEFF{\r\n"main": "главный.js"\r\n}',
    '模块/главный.js':
      '\uFEFF#!/usr/bin/env node\r\nmodule.exports = require("./données.json")\r\n',
    '模块/données.json': '\uFEFF["é"]\r\n',
    'a.mjs': '\uFEFF#!/usr/bin/env node\r\nexport default 1\r\n',
    'large.js': `\uFEFF#!/x\n${'//\n'.repeat(10_000)}module.exports = 2`,
  });
  assert.deepEqual(p.require('./模块'), ['é']);
  assert.equal((await p.import('a.mjs')).default, 1);
  assert.equal(p.require('./large'), 2);
});

test('broken JSON is named with its line and column', (t) => {
  const p = makeProject(t, {
    'token.json': '{\r\n  "a": [1, oops]\r\n}',
    'short.json': '[\n1,',
    'pkg/package.json': '{\n  "main": "a",\n}',
  });
  assert.throws(() => p.require('./token.json'), /token\.json: .*\(line 2 column 12\)/s);
  assert.throws(() => p.require('./short.json'), /short\.json: .*\(line 2 column 3\)/);
  assert.throws(() => p.require('./pkg'), {
    code: 'ERR_INVALID_PACKAGE_CONFIG',
    message: /pkg\/package\.json\. .*\(line 3 column 1\)/,
  });
});

test('the REPL finishes an await before the next line', (t) => {
  const input = 'const { n } = await new Promise((r) => setImmediate(r, { n: 4 }))\nn + await 1\n';
  assert.match(makeProject(t, {}).run(['-i'], { input }).stdout, /undefined\n(> )?5\n/);
});
