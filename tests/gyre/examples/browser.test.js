const assert = require('node:assert/strict');
const { test } = require('node:test');
const { IN_BROWSER, linesOf } = require('../../support/browser-host.js');
const { run } = require('../../support/gyre.js');

test('a promise chain starves the animation, and yielding repairs it', () => {
  const [starved, repaired] = linesOf(
    run([...IN_BROWSER, 'examples/browser/starved-animation.js']),
  );
  assert.equal(starved, 'awaiting a promise: 0 frames');
  assert.ok(/(\d+) frames/.exec(repaired)[1] >= 10, repaired);
});

test('idle work is spread over many periods, and lets clicks in', () => {
  const input = ['--input', 'examples/browser/clicks.jsonl'];
  const lines = linesOf(run([...IN_BROWSER, ...input, 'examples/browser/idle-work.js']));
  assert.deepEqual(
    lines.slice(0, 2).map((line) => /^a click waited [\d.]+ ms$/.test(line)),
    [true, true],
  );
  assert.ok(/^indexed 200 documents in (\d+) idle periods/.exec(lines[2])[1] >= 10, lines[2]);
});
