// What every histogram can tell of its samples.
import * as check from 'gyre:internal/check';
import { errors, notBuilt } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { requireInternal, showAs } from 'gyre:internal/perf/interface';
import type { Sample } from 'gyre:internal/perf/statistics';
import * as native from 'gyre:native/perf';

const statistics = lazy(() => import('gyre:internal/perf/statistics'));

export type Samples = ReturnType<typeof native.makeHistogram>;

/** Holds a histogram's native part, which a clone of it shares. */
export const samples = Symbol('samples');

export const POSITIVE = { min: 1, max: Number.MAX_SAFE_INTEGER };
export const LARGEST = 2n ** 63n - 1n;
/** linearBuckets() lists the empty ones too. */
const MOST_BUCKETS = 2 ** 23;
// The positions in a summary.
const [COUNT, EXCEEDS, MIN, MAX] = [0, 1, 2, 3];

export function checkAmount(name: string, value: unknown, min = 1): bigint {
  if (typeof value !== 'bigint') return BigInt(check.integer(name, value, { min }));
  if (value >= min && value <= LARGEST) return value;
  throw errors.ERR_OUT_OF_RANGE(name, `>= ${min} && <= ${LARGEST}`, value);
}

function checkPercentile(name: string, percentile: unknown): number {
  const percent = check.number(name, percentile);
  if (percent > 0 && percent <= 100) return percent;
  throw errors.ERR_OUT_OF_RANGE(name, '> 0 && <= 100', percent);
}

function checkFraction(name: string, value: unknown): number {
  const fraction = check.number(name, value);
  if (fraction > 0 && fraction < 1) return fraction;
  throw errors.ERR_OUT_OF_RANGE(name, '> 0 && < 1', fraction);
}

interface Confidence {
  confidence?: number;
}

function confidenceOf(options: Confidence = {}): number {
  return checkFraction('options.confidence', check.object('options', options).confidence ?? 0.95);
}

function sampleOf(histogram: Histogram): Sample {
  if (!(histogram instanceof Histogram))
    throw errors.ERR_INVALID_ARG_TYPE('other', 'Histogram', histogram);
  const { count, mean, stddev } = histogram;
  return { count, mean, stddev, buckets: native.buckets(histogram[samples]) };
}

export class Histogram {
  readonly [samples]: Samples;

  constructor(key: symbol, held: Samples) {
    requireInternal(key);
    this[samples] = held;
  }

  get countBigInt(): bigint {
    return native.summary(this[samples])[COUNT];
  }

  get exceedsBigInt(): bigint {
    return native.summary(this[samples])[EXCEEDS];
  }

  get minBigInt(): bigint {
    return native.summary(this[samples])[MIN];
  }

  get maxBigInt(): bigint {
    return native.summary(this[samples])[MAX];
  }

  get count(): number {
    return Number(this.countBigInt);
  }

  get exceeds(): number {
    return Number(this.exceedsBigInt);
  }

  get min(): number {
    return Number(this.minBigInt);
  }

  get max(): number {
    return Number(this.maxBigInt);
  }

  get mean(): number {
    return native.mean(this[samples]);
  }

  get stddev(): number {
    return native.deviation(this[samples]);
  }

  get skewness(): number {
    return statistics().moment(sampleOf(this), 3) ?? 0;
  }

  /** In excess of a normal distribution's. */
  get kurtosis(): number {
    return (statistics().moment(sampleOf(this), 4) ?? 3) - 3;
  }

  get percentilesBigInt(): Map<number, bigint> {
    return new Map(native.percentiles(this[samples]));
  }

  get percentiles(): Map<number, number> {
    return new Map(native.percentiles(this[samples]).map(([at, value]) => [at, Number(value)]));
  }

  percentileBigInt(percentile: number): bigint {
    return native.percentile(this[samples], checkPercentile('percentile', percentile));
  }

  percentile(percentile: number): number {
    return Number(this.percentileBigInt(percentile));
  }

  percentilesAt(percentiles: number[]): Map<number, number> {
    const checked = check
      .array('percentiles', percentiles)
      .map((at, i) => checkPercentile(`percentiles[${i}]`, at));
    return new Map(checked.sort((a, b) => a - b).map((at) => [at, this.percentile(at)]));
  }

  countAt(value: number): number {
    return Number(native.countAt(this[samples], checkAmount('value', value, 0)));
  }

  /** The fraction of the samples that are no greater. */
  cdf(value: number): number {
    return statistics().fractionUpTo(sampleOf(this), check.number('value', value));
  }

  ccdf(value: number): number {
    return 1 - this.cdf(value);
  }

  linearBuckets(stepSize: number): Map<number, number> {
    check.integer('stepSize', stepSize, { min: Math.max(1, Math.ceil(this.max / MOST_BUCKETS)) });
    return statistics().regroup(sampleOf(this), stepSize, (bound) => bound + stepSize);
  }

  /** Only the whole part of the base counts, as in Node, and it is at least 2. */
  logBuckets(firstBucket: number, base: number): Map<number, number> {
    check.integer('firstBucket', firstBucket, POSITIVE);
    if (!(check.number('base', base) > 1)) throw errors.ERR_OUT_OF_RANGE('base', '> 1', base);
    const factor = Math.max(2, Math.trunc(base));
    return statistics().regroup(sampleOf(this), firstBucket, (bound) => bound * factor);
  }

  meanCI(options?: Confidence): object {
    return statistics().meanInterval(sampleOf(this), confidenceOf(options));
  }

  percentileCI(percentile: number, options?: Confidence): object {
    const { count } = this;
    const value = this.percentile(percentile);
    const [lower, upper] = statistics()
      .rankInterval(count, percentile, confidenceOf(options))
      .map((rank) => (count < 2 ? value : this.percentile((100 * rank) / count)));
    return { __proto__: null, value, lower, upper };
  }

  welchTest(other: Histogram, options?: Confidence): object {
    return statistics().welchTest(sampleOf(this), sampleOf(other), confidenceOf(options));
  }

  mannWhitneyTest(other: Histogram): object {
    return statistics().mannWhitneyTest(sampleOf(this), sampleOf(other));
  }

  ksTest(other: Histogram): number {
    return statistics().ksTest(sampleOf(this), sampleOf(other));
  }

  cohensD(other: Histogram): number {
    return statistics().cohensD(sampleOf(this), sampleOf(other));
  }

  cliffsD(other: Histogram): number {
    return statistics().cliffsD(sampleOf(this), sampleOf(other));
  }

  get ewmaMean(): number {
    return native.trend(this[samples]).mean;
  }

  get ewmaStddev(): number {
    return Math.sqrt(native.trend(this[samples]).variance);
  }

  get ewmaErrorRate(): number {
    return native.trend(this[samples]).errorRate;
  }

  burnRate(sloTarget: number): number {
    return this.ewmaErrorRate / (1 - checkFraction('sloTarget', sloTarget));
  }

  reset(): void {
    native.reset(this[samples]);
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev, skewness, kurtosis } = this;
    const percentiles = Object.fromEntries(this.percentiles);
    const { ewmaMean, ewmaStddev, ewmaErrorRate } = this;
    const shape = { count, min, max, mean, exceeds, stddev, skewness, kurtosis };
    return { ...shape, ewmaMean, ewmaStddev, ewmaErrorRate, percentiles };
  }
}

showAs(
  Histogram,
  ({ min, max, mean, exceeds, stddev, skewness, kurtosis, count, percentiles }) => ({
    min,
    max,
    mean,
    exceeds,
    stddev,
    skewness,
    kurtosis,
    count,
    percentiles,
  }),
  'Histogram',
);

for (const name of ['export', 'qrde']) {
  const value = notBuilt(`histogram.${name}`);
  Object.defineProperty(Histogram.prototype, name, { value, writable: true, configurable: true });
}
