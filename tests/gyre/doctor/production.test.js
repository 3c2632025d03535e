// --trace, --metrics and gyre:loop.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { complete, hold, launch } = require('../../support/doctor.js');
const { ask, exchange } = require('../../support/http.js');

const covers = (span, { tid, ts }) => span.tid === tid && span.ts <= ts && ts <= span.ts + span.dur;

/** A viewer drops a span that overlaps another without lying within it. */
function assertNested(spans) {
  const nanoseconds = (microseconds) => Math.round(microseconds * 1000);
  for (const track of Map.groupBy(spans, ({ tid }) => tid).values()) {
    const ends = [];
    for (const { ts, dur, name } of track.toSorted((a, b) => a.ts - b.ts || b.dur - a.dur)) {
      while (ends.at(-1) <= nanoseconds(ts)) ends.pop();
      const end = nanoseconds(ts) + nanoseconds(dur);
      assert.ok(!(end > ends.at(-1)), `${name} at ${ts} overlaps`);
      ends.push(end);
    }
  }
}

test('a trace has phases, callbacks, jobs, workers and arrows, and is whole after Ctrl-C', async (t) => {
  const source = `const { pbkdf2 } = require('node:crypto');
setTimeout(function first() {
  setImmediate(function second() {
    let left = 20;
    for (let i = 0; i < 20; i++) pbkdf2('', '', 5000, 8, 'sha256', () => --left || work());
  });
}, 5);
function work() {
  const worker = new (require('node:worker_threads').Worker)('setImmediate(function inner() {})', { eval: true });
  worker.on('exit', () => setImmediate(function stuck() { console.log('stuck'); ${hold(Infinity)}; }));
}`;
  const run = launch(t, { 'main.js': source }, ['--trace', 'out.json', 'main.js']);
  await run.until('stdout', /stuck/);
  run.child.kill('SIGINT');
  assert.deepEqual(await run.closed, [null, 'SIGINT']);
  const events = run.json('out.json').traceEvents;
  const spans = events.filter(({ ph }) => ph === 'X');
  const span = (name) => spans.find((each) => each.name === name);
  const trackOf = ({ tid }) => events.find((each) => each.ph === 'M' && each.tid === tid).args.name;
  const innermost = (end) =>
    spans.filter((each) => covers(each, end)).sort((a, b) => a.dur - b.dur)[0];
  const arrows = Array.from(
    Map.groupBy(
      events.filter(({ cat }) => cat === 'flow'),
      ({ id }) => id,
    ).values(),
    (ends) => ends.map((end) => innermost(end)?.name).join(' > '),
  );
  assertNested(spans);
  assert.equal(span('first').args.place, 'main.js:2');
  assert.ok(spans.some((each) => each.name === 'check' && covers(each, span('stuck'))));
  assert.match(trackOf(span('crypto')), /^pool thread/);
  assert.equal(trackOf(span('inner')), 'worker 1');
  assert.ok(arrows.includes('first > second'));
  assert.equal(arrows.filter((arrow) => arrow === 'second > crypto').length, 20);
});

test('a trace is whole even after SIGKILL', async (t) => {
  const source = `let turns = 0;
(function turn() { if (++turns < 2000) setImmediate(turn); else process.kill(process.pid, 'SIGKILL'); })()`;
  const run = await complete(t, {}, ['--trace', 'out.json', '-e', source]);
  assert.ok(run.json('out.json').traceEvents.length > 1000);
});

test('a child leaves the trace of GYRE_OPTIONS to its parent', async (t) => {
  const source = `setImmediate(function parent() {
  require('node:child_process').execFileSync(process.execPath, ['-e', 'setImmediate(function child() {})']);
})`;
  const run = await complete(t, {}, ['-e', source], { GYRE_OPTIONS: '--trace out.json' });
  const names = run.json('out.json').traceEvents.map(({ name }) => name);
  assert.deepEqual([names.includes('parent'), names.includes('child')], [true, false]);
});

test('the metrics answer while JavaScript is stuck, and survive bad requests', async (t) => {
  const source = `setTimeout(function stuck() { ${hold(Infinity)} })`;
  const run = launch(t, {}, ['--metrics', '0', '--stall-ms', '100', '-e', source]);
  const port = Number((await run.until('stderr', /http:\/\/127.0.0.1:(\d+)\/metrics/))[1]);
  await run.until('stderr', / stuck /);
  assert.match(await exchange(port, 'POST /metrics HTTP/1.1\r\n\r\n'), /^HTTP\/1.1 405/);
  assert.match(await exchange(port, `GET /${'a'.repeat(9000)}`), /^HTTP\/1.1 431/);
  assert.equal((await ask(port, { path: '/' })).statusCode, 404);
  const { text } = await ask(port, { path: '/metrics' });
  assert.ok(Number(/^gyre_loop_held_seconds{thread="main"} (.*)/m.exec(text)[1]) >= 0.09);
  assert.match(text, /^gyre_lane_queued_jobs{lane="fs"} 0$/m);
});

test('gyre:loop gives figures and stalls, and resizes a lane', async (t) => {
  const source = `import { events, resizeLane, statistics } from 'gyre:loop';
const alive = setInterval(() => {}, 1000);
resizeLane('crypto', 7);
events.on('stall', (stall) => {
  if (stall.stack[0]?.function !== 'slow') return;
  console.log(JSON.stringify({ stall, figures: statistics() }));
  clearInterval(alive);
});
setTimeout(function slow() { ${hold(800)}; });`;
  const run = await complete(t, { 'main.mjs': source }, ['main.mjs']);
  const { stall, figures } = JSON.parse(run.stdout);
  assert.deepEqual([stall.kind, stall.phase, stall.stack[0].line], ['blocked', 'timers', 9]);
  assert.ok(stall.ms >= 500 && figures.lag.max >= 800 && figures.stalls.blocked >= 1);
  assert.deepEqual([figures.lanes.crypto.size, run.stderr], [7, '']);

  const { resizeLane } = require('gyre:loop');
  assert.throws(() => resizeLane('gpu', 1), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => resizeLane('fs', 0), { code: 'ERR_OUT_OF_RANGE' });
});
