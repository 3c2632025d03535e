// Packages from npm, unmodified, under the browser host.
const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { IN_BROWSER, linesOf } = require('../support/browser-host.js');
const { run } = require('../support/gyre.js');

const printedBy = (name, env) =>
  linesOf(run([...IN_BROWSER, path.join(__dirname, 'fixtures', name)], env));

for (const NODE_ENV of ['development', 'production']) {
  test(`React's scheduler orders work and yields to frames, in its ${NODE_ENV} build`, () => {
    assert.deepEqual(printedBy('react-scheduler.mjs', { NODE_ENV }), [
      'immediate',
      'normal',
      'idle',
      'three frames came between slices',
    ]);
  });
}

test("RxJS's asap scheduler uses microtasks, and its animation-frame scheduler frames", () => {
  assert.deepEqual(printedBy('rxjs.mjs'), [
    'script',
    'asap 1',
    'asap 2',
    'later microtask',
    'async',
    'value 0 in frame 1',
    'value 1 in frame 2',
    'value 2 in frame 3',
  ]);
});
