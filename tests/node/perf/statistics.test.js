// What histograms compute from their samples.
const assert = require('node:assert/strict');
const { createHistogram, createSlidingWindowHistogram } = require('node:perf_hooks');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

function histogramOf(values, options) {
  const histogram = createHistogram(options);
  for (const value of values) histogram.record(value);
  return histogram;
}

function near(got, expected) {
  if (typeof expected === 'number')
    assert.ok(Math.abs(got - expected) < 1e-6, `${got} for ${expected}`);
  else for (const key in expected) near(got[key], expected[key]);
}

const few = histogramOf([1, 2, 2, 3, 5, 8, 13, 21, 34, 40]);
const other = histogramOf([2, 4, 6, 8, 50, 60, 70]);

test('two histograms can be compared', () => {
  near(few.welchTest(other), {
    tStatistic: -1.2846885,
    degreesOfFreedom: 7.8919275,
    pValue: 0.2353235,
    confidenceInterval: { lower: -43.8686938, upper: 12.5258367 },
  });
  near(few.mannWhitneyTest(other), { uStatistic: 23.5, zScore: -1.1257393, pValue: 0.2602759 });
  near([few.ksTest(other), few.cohensD(other)], [3 / 7, -0.7145747]);
});

test('an empty histogram differs from none', () => {
  const empty = createHistogram();
  near([few.ksTest(empty), few.cohensD(empty), few.cliffsD(empty)], [0, 0, 0]);
  near([few.welchTest(empty).pValue, few.mannWhitneyTest(empty).pValue], [1, 1]);
});

test("Cliff's delta is the balance over all pairs", () => {
  const random = makeRandom();
  for (let round = 0; round < 10; round++) {
    const [a, b] = random.array(2, () =>
      random.array(random.integer(1, 30), () => random.integer(1, 20)),
    );
    const balance = a.flatMap((x) => b.map((y) => Math.sign(x - y))).reduce((x, y) => x + y);
    near(histogramOf(a).cliffsD(histogramOf(b)), balance / a.length / b.length);
  }
});

test('confidence intervals surround the mean and the percentiles', () => {
  near(few.meanCI(), { mean: 12.9, lower: 2.7583458, upper: 23.0416542 });
  near(few.percentileCI(90, { confidence: 0.5 }), { value: 34, lower: 21, upper: 40 });
  const thousand = histogramOf(Array.from({ length: 1000 }, (_, index) => index + 1));
  near(thousand.percentileCI(50), { value: 500, lower: 469, upper: 532 });
  near(thousand.percentileCI(99), { value: 990, lower: 983, upper: 997 });
});

test('samples can be regrouped and taken away', () => {
  assert.deepEqual([...other.linearBuckets(20)].flat(), [20, 4, 40, 0, 60, 2, 80, 1]);
  assert.deepEqual([...few.logBuckets(3, 4)].flat(), [3, 4, 12, 2, 48, 4]);
  const histogram = histogramOf([1, 2, 2, 9]);
  histogram.subtract(histogramOf([2, 7, 9, 9]));
  assert.deepEqual([histogram.count, histogram.max, histogram.mean], [2, 2, 1.5]);
});

test('moving averages favour the latest samples', () => {
  const histogram = histogramOf([10, 20], { halfLife: 1, threshold: 15 });
  near([histogram.ewmaMean, histogram.ewmaStddev, histogram.burnRate(0.9)], [15, 5, 5]);
});

test('a sliding window drops its oldest chunk whole', () => {
  const window = createSlidingWindowHistogram({ chunks: 2, recordsPerChunk: 2 });
  const least = [1, 2, 3, 4, 5, 6, 7].map((value) => window.record(value) ?? window.snapshot().min);
  assert.deepEqual(least, [1, 1, 1, 1, 3, 3, 5]);
});
