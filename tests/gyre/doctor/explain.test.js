const assert = require('node:assert/strict');
const { test } = require('node:test');
const { complete, launch } = require('../../support/doctor.js');

/** Without the times, and with single spaces. */
async function timelineOf(t, source, flags = []) {
  const run = await complete(t, { 'main.js': source }, ['explain', ...flags, 'main.js']);
  assert.equal(run.status, 0, run.stderr);
  const lines = run.stdout
    .replace(/[\d.]+ m?s\b/g, 'T')
    .replace(/ +/g, ' ')
    .trimEnd()
    .split('\n');
  return lines.map((line) => line.replace(/^ ?(T )?/, ''));
}

test('gyre explain tells a run step by step, with its output in place', async (t) => {
  const source = `setTimeout(function later() {
  console.error('timer');
  setImmediate(function soon() {});
}, 500);
process.nextTick(function first() { process.stdout.write('tick\\n'); });
Promise.resolve().then(() => console.log('then'));
(async function wait() { await null; })();
console.log('one\\ntwo');`;
  assert.deepEqual(await timelineOf(t, source, ['--virtual-time']), [
    'main script main.js',
    '> one',
    '> two',
    'tick first, scheduled at main.js:5',
    '> tick',
    'microtask runs the promise callback from main.js:6',
    '> then',
    'microtask resumes the await in wait (main.js:7)',
    'iteration 1',
    'poll sleeps, waiting for the next timer, due in T',
    'poll wakes after T: a timer is due',
    'timers timer later, scheduled at main.js:1',
    '! timer',
    'iteration 2',
    'check immediate soon, scheduled at main.js:3',
    'nothing is left that holds the loop',
    'the run ends, after 2 iterations',
  ]);
});

test('gyre explain follows a job to the pool and back', async (t) => {
  const source = "\nrequire('node:crypto').pbkdf2('', '', 50_000, 8, 'sha256', () => {});";
  const timeline = (await timelineOf(t, source)).join('\n');
  assert.match(timeline, /^job 1 goes to the crypto lane, from main.js:2$/m);
  assert.match(timeline, /back from the crypto lane: it waited T, then ran T on thread \d+\n/);
  assert.match(timeline, /^poll result of pbkdf2, scheduled at main.js:2$/m);
});

test('gyre explain folds repeats, counts them all, and drops no output', async (t) => {
  const source = `let turns = 0;
(function turn() {
  if (++turns % 500 === 0) console.log(turns);
  if (turns <= 2000) setImmediate(turn);
})();`;
  const timeline = await timelineOf(t, source);
  assert.ok(timeline.length < 40);
  assert.deepEqual(
    timeline.filter((line) => line[0] === '>'),
    ['> 500', '> 1000', '> 1500', '> 2000'],
  );
  assert.equal(timeline.filter((line) => line.startsWith('check immediate turn')).length, 10);
  assert.ok(timeline.includes('1990 × immediate turn, scheduled at main.js:4'));
});

test('gyre explain shows a sleep as it begins, and ends at Ctrl-C', async (t) => {
  const run = launch(t, {}, [
    'explain',
    '-e',
    "require('net').createServer().listen(0, '127.0.0.1')",
  ]);
  await run.until('stdout', /sleeps, waiting for 1 server/);
  run.child.kill('SIGINT');
  assert.deepEqual(await run.closed, [null, 'SIGINT']);
  assert.match(run.stdout, /a signal ends the run/);
});
