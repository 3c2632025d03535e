// The histograms that take samples: from a program, or of the loop's delay.

import * as check from 'gyre:internal/check';
import { cloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import {
  checkAmount,
  Histogram,
  LARGEST,
  POSITIVE,
  type Samples,
  samples,
} from 'gyre:internal/perf/histogram';
import { INTERNAL } from 'gyre:internal/perf/interface';
import * as native from 'gyre:native/perf';

/** recordCorrected() adds a sample for each interval in the value, one at a time. */
const MOST_CORRECTIONS = 10n ** 8n;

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
    native.add(this[samples], samplesOf(other));
  }

  subtract(other: RecordableHistogram): void {
    native.subtract(this[samples], samplesOf(other));
  }
}

function samplesOf(other: unknown): Samples {
  if (other instanceof RecordableHistogram) return other[samples];
  throw errors.ERR_INVALID_ARG_TYPE('other', 'RecordableHistogram', other);
}

export interface HistogramOptions {
  /** In samples. With it, the histogram keeps moving averages. */
  halfLife?: number;
  /** A greater sample counts as an error in those. */
  threshold?: number;
  lowest?: number | bigint;
  highest?: number | bigint;
  figures?: number;
}

export function createHistogram(options: HistogramOptions = {}): RecordableHistogram {
  const { lowest = 1, highest = POSITIVE.max, figures = 3 } = check.object('options', options);
  const from = checkAmount('options.lowest', lowest);
  const to = checkAmount('options.highest', highest, 2 * Number(from));
  check.integer('options.figures', figures, { min: 1, max: 5 });
  const { halfLife = 0, threshold = 0 } = options;
  check.number('options.halfLife', halfLife, { min: 0 });
  check.number('options.threshold', threshold, { min: 0 });
  const made = native.makeHistogram(from, to, figures);
  if (halfLife > 0) native.followTrend(made, halfLife, threshold);
  return new RecordableHistogram(INTERNAL, made);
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

cloneable(Histogram, 'gyre:internal/perf/recording', {
  pack: (histogram) => histogram[samples],
  unpack: (held) => new Histogram(INTERNAL, held),
});
cloneable(RecordableHistogram, 'gyre:internal/perf/recording', {
  pack: (histogram) => histogram[samples],
  unpack: (held) => new RecordableHistogram(INTERNAL, held),
});
