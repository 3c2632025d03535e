// perf_hooks: histograms, the timeline, observers and the loop's measurements.
const assert = require('node:assert/strict');
const {
  createHistogram,
  eventLoopUtilization,
  monitorEventLoopDelay,
  timerify,
} = require('node:perf_hooks');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { makeRandom } = require('../../support/random.js');
const { runScript } = require('../../support/script.js');

function nextBatch(options) {
  return new Promise((resolve) => {
    new PerformanceObserver((list, observer) => {
      observer.disconnect();
      resolve(list.getEntries());
    }).observe(options);
  });
}

test('a histogram agrees with its samples to three figures', () => {
  const random = makeRandom();
  const samples = random.array(1000, () => random.integer(1, 10 ** random.integer(1, 12)));
  const [histogram, half] = [createHistogram(), createHistogram()];
  for (const value of samples) (random.chance(0.5) ? histogram : half).record(value);
  histogram.add(half);
  samples.sort((a, b) => a - b);
  const near = (got, exact) => assert.ok(Math.abs(got / exact - 1) <= 1e-3, `${got} for ${exact}`);
  for (const percent of [1, 25, 50, 99, 100])
    near(histogram.percentile(percent), samples[percent * 10 - 1]);
  near(histogram.mean, samples.reduce((a, b) => a + b) / 1000);
  assert.deepEqual([histogram.count, histogram.min], [1000, samples[0]]);
});

test('a histogram describes the shape of its samples', () => {
  const histogram = createHistogram({ highest: 100 });
  for (const value of [1, 1, 2, 8, 10 ** 6]) histogram.record(value);
  assert.deepEqual([histogram.count, histogram.exceeds], [4, 1]);
  assert.deepEqual([histogram.countAt(1), histogram.cdf(2), histogram.ccdf(2)], [2, 0.75, 0.25]);
  assert.deepEqual(
    [histogram.skewness.toFixed(4), histogram.kurtosis.toFixed(4)],
    ['1.0895', '-0.7232'],
  );
  histogram.reset();
  histogram.recordCorrected(30, 10);
  assert.deepEqual(
    [...histogram.percentilesAt([100, 1])],
    [
      [1, 10],
      [100, 30],
    ],
  );
  assert.throws(() => createHistogram({ lowest: 10, highest: 15 }), { code: 'ERR_OUT_OF_RANGE' });
});

test('measures span marks, and reach observers in order of starting', async () => {
  const batch = nextBatch({ entryTypes: ['measure'] });
  performance.mark('a', { startTime: 10 });
  performance.mark('b', { startTime: 25 });
  performance.measure('late', { start: 'b', duration: 5 });
  performance.measure('early', 'a', 'b');
  const spans = (await batch).map(({ name, startTime, duration }) => [name, startTime, duration]);
  assert.deepEqual(spans, [
    ['early', 10, 15],
    ['late', 25, 5],
  ]);
  assert.equal((await nextBatch({ type: 'mark', buffered: true })).length, 2);
  performance.clearMarks('a');
  assert.throws(() => performance.measure('gone', 'a'), { name: 'SyntaxError' });
});

test('timerify reports a call once its promise settles', async () => {
  const batch = nextBatch({ type: 'function' });
  const histogram = createHistogram();
  const doubled = timerify(
    async function double(n) {
      return 2 * n;
    },
    { histogram },
  )(4);
  assert.deepEqual([histogram.count, await doubled, histogram.count], [0, 8, 1]);
  const [{ name, detail }] = await batch;
  assert.deepEqual([name, detail], ['double', [4]]);
});

test('a forced collection is observed', () => {
  const program = () => {
    const waiting = setInterval(gc, 1);
    new PerformanceObserver((list) => {
      const entry = list.getEntries().find(({ detail }) => detail.flags & 4);
      if (!entry) return;
      clearInterval(waiting);
      console.log(entry.entryType, entry.detail.kind, entry.duration > 0);
      process.exit();
    }).observe({ type: 'gc' });
  };
  assert.equal(runScript(program, ['--expose-gc']).stdout, 'gc 4 true\n');
});

test('a blocked loop shows as delay and as activity', async () => {
  const histogram = monitorEventLoopDelay({ resolution: 1 });
  histogram.enable();
  while (histogram.count === 0) await sleep(1);
  const before = eventLoopUtilization();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  const { idle, active } = eventLoopUtilization(before);
  for (const { count } = histogram; histogram.count === count; ) await sleep(1);
  assert.ok(histogram.max >= 29e6 && active >= 29 && idle === 0);
  assert.deepEqual([histogram.disable(), histogram.disable()], [true, false]);
});
