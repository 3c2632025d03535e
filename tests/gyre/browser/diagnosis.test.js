const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { IN_BROWSER } = require('../../support/browser-host.js');
const { run } = require('../../support/gyre.js');
const { scratch } = require('../../support/scratch.js');

const STARVED = 'examples/browser/starved-animation.js';

const SLOW_TASK = `addEventListener('click', () => {});
requestAnimationFrame(() => {});
scheduler.postTask(function layOut() {
  for (const end = performance.now() + 250; performance.now() < end; );
  requestAnimationFrame(() => {});
});`;

function diagnose(at, ...words) {
  const { status, stdout, stderr } = run([
    'doctor',
    '--json',
    at('report.json'),
    ...IN_BROWSER,
    ...words,
  ]);
  assert.equal(status, 0, stderr);
  return { text: stdout + stderr, report: JSON.parse(fs.readFileSync(at('report.json'), 'utf8')) };
}

test('the doctor names the promise chain that starved an animation', (t) => {
  const { text, report } = diagnose(scratch(t), STARVED);
  const { dropped, perSecond, heldBackBy } = report.frames;
  assert.ok(dropped >= 15 && perSecond > 0 && perSecond < 50, text);
  const chain = heldBackBy.find(({ kind }) => kind === 'microtask');
  assert.deepEqual([chain.stack[0].function, chain.stack[0].line], ['workInPieces', 21]);
  assert.match(text, /\d+ frames at [\d.]+ a second, and \d+ dropped/);
  assert.match(
    text,
    /a promise chain at workInPieces \(examples\/browser\/starved-animation.js:21\)/,
  );
});

test('the doctor, explain and a trace name the task that a frame and a click waited for', (t) => {
  const at = scratch(t, { 'a.js': SLOW_TASK, 'input.jsonl': '{"at": 100, "type": "click"}' });
  const program = ['--input', at('input.jsonl'), at('a.js')];
  const { frames, input } = diagnose(at, ...program).report;
  assert.ok(input.events === 1 && input.worstMs >= 150, JSON.stringify(input));
  for (const { heldBackBy } of [frames, input]) {
    assert.deepEqual([heldBackBy[0].kind, heldBackBy[0].stack[0].function], ['task', 'layOut']);
  }

  const { stdout, stderr } = run([
    'explain',
    '--trace',
    at('trace.json'),
    ...IN_BROWSER,
    ...program,
  ]);
  const marks = JSON.stringify(JSON.parse(fs.readFileSync(at('trace.json'), 'utf8')));
  for (const text of [stdout + stderr, marks]) {
    assert.match(
      text,
      /a frame begins [\d.]+ m?s late: \d+ dropped behind the posted task at layOut/,
    );
    assert.match(text, /the click event has waited [\d.]+ m?s behind the posted task at layOut/);
    assert.match(text, /1 frame at [\d.]+ a second/);
  }
});

test('the watchdog speaks of a chain that keeps a frame waiting', () => {
  const program = `requestAnimationFrame(() => {});
    (async () => { for (const end = Date.now() + 1200; Date.now() < end; ) await null; })();`;
  assert.match(run([...IN_BROWSER, '-e', program]).stderr, /a task or a frame, [\d.]+ m?s late/);
});
