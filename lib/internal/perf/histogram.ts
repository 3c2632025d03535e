// Histograms: those that a program records to, and the one that watches the loop's delay.
import * as check from 'gyre:internal/check';
import { errors, notBuilt } from 'gyre:internal/errors';
import { INTERNAL, requireInternal, showAs } from 'gyre:internal/perf/interface';
import * as native from 'gyre:native/perf';

export type Samples = ReturnType<typeof native.makeHistogram>;

/** Holds a histogram's native part, which a clone of it shares. */
export const samples = Symbol('samples');

const POSITIVE = { min: 1, max: Number.MAX_SAFE_INTEGER };
const LARGEST = 2n ** 63n - 1n;
/** recordCorrected() adds a sample for each interval in the value, one at a time. */
const MOST_CORRECTIONS = 10n ** 8n;
// The positions in a summary.
const [COUNT, EXCEEDS, MIN, MAX] = [0, 1, 2, 3];

function checkAmount(name: string, value: unknown, min = 1): bigint {
  if (typeof value !== 'bigint') return BigInt(check.integer(name, value, { min }));
  if (value >= min && value <= LARGEST) return value;
  throw errors.ERR_OUT_OF_RANGE(name, `>= ${min} && <= ${LARGEST}`, value);
}

function checkPercentile(name: string, percentile: unknown): number {
  const percent = check.number(name, percentile);
  if (percent > 0 && percent <= 100) return percent;
  throw errors.ERR_OUT_OF_RANGE(name, '> 0 && <= 100', percent);
}

/** The mean of each sample's distance from the mean, in deviations, to a power. */
function standardMoment(histogram: Histogram, power: number): number | undefined {
  const buckets = native.buckets(histogram[samples]);
  if (buckets.length < 2) return undefined;
  const { mean, stddev, count } = histogram;
  const terms = buckets.map(([value, times]) => times * ((value - mean) / stddev) ** power);
  return terms.reduce((sum, term) => sum + term) / count;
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
    return standardMoment(this, 3) ?? 0;
  }

  /** In excess of a normal distribution's. */
  get kurtosis(): number {
    return (standardMoment(this, 4) ?? 3) - 3;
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
    check.number('value', value);
    const below = native.buckets(this[samples]).filter(([lowest]) => lowest <= value);
    return below.reduce((sum, [, count]) => sum + count, 0) / (this.count || 1);
  }

  ccdf(value: number): number {
    return 1 - this.cdf(value);
  }

  reset(): void {
    native.reset(this[samples]);
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev, skewness, kurtosis } = this;
    const percentiles = Object.fromEntries(this.percentiles);
    return { count, min, max, mean, exceeds, stddev, skewness, kurtosis, percentiles };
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

for (const name of `burnRate cliffsD cohensD export ksTest linearBuckets logBuckets mannWhitneyTest
  meanCI percentileCI qrde subtract welchTest`.split(/\s+/)) {
  const value = notBuilt(`histogram.${name}`);
  Object.defineProperty(Histogram.prototype, name, { value, writable: true, configurable: true });
}

export class RecordableHistogram extends Histogram {
  record(value: number | bigint): void {
    if (typeof value === 'bigint')
      native.recordBigInt(this[samples], checkAmount('val', value), 0n);
    else native.record(this[samples], check.integer('val', value, POSITIVE));
  }

  recordCorrected(value: number | bigint, expectedInterval: number | bigint): void {
    const amount = checkAmount('val', value);
    const shortest = Math.max(1, Number(amount / MOST_CORRECTIONS));
    const interval = checkAmount('expectedInterval', expectedInterval, shortest);
    native.recordBigInt(this[samples], amount, interval);
  }

  recordDelta(): void {
    native.recordDelta(this[samples]);
  }

  add(other: RecordableHistogram): void {
    if (!(other instanceof RecordableHistogram)) {
      throw errors.ERR_INVALID_ARG_TYPE('other', 'RecordableHistogram', other);
    }
    native.add(this[samples], other[samples]);
  }
}

interface HistogramOptions {
  lowest?: number | bigint;
  highest?: number | bigint;
  figures?: number;
}

export function createHistogram(options: HistogramOptions = {}): RecordableHistogram {
  const { lowest = 1, highest = POSITIVE.max, figures = 3 } = check.object('options', options);
  const from = checkAmount('options.lowest', lowest);
  const to = checkAmount('options.highest', highest, 2 * Number(from));
  check.integer('options.figures', figures, { min: 1, max: 5 });
  return new RecordableHistogram(INTERNAL, native.makeHistogram(from, to, figures));
}

class ELDHistogram extends Histogram {
  readonly #monitor: ReturnType<typeof native.makeDelayMonitor>;

  constructor(key: symbol, held: Samples, interval: number) {
    super(key, held);
    this.#monitor = native.makeDelayMonitor(held, interval);
  }

  enable(): boolean {
    return native.setMonitoring(this.#monitor, true);
  }

  disable(): boolean {
    return native.setMonitoring(this.#monitor, false);
  }

  [Symbol.dispose](): void {
    this.disable();
  }
}

export function monitorEventLoopDelay(
  options: { resolution?: number; samplePerIteration?: boolean } = {},
): ELDHistogram {
  const { resolution = 10, samplePerIteration = false } = check.object('options', options);
  check.boolean('options.samplePerIteration', samplePerIteration);
  check.integer('options.resolution', resolution, POSITIVE);
  const interval = samplePerIteration ? 0 : Math.min(resolution, check.INT32.max);
  const lowest = samplePerIteration ? 1n : 1000n;
  return new ELDHistogram(INTERNAL, native.makeHistogram(lowest, LARGEST, 3), interval);
}
