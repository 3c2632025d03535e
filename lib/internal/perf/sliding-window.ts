// A histogram of only the latest samples: a few chunks, of which the oldest is dropped whole.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { now } from 'gyre:internal/perf/feed';
import { Histogram, samples } from 'gyre:internal/perf/histogram';
import { INTERNAL } from 'gyre:internal/perf/interface';
import {
  createHistogram,
  type HistogramOptions,
  type RecordableHistogram,
} from 'gyre:internal/perf/recording';

interface WindowOptions extends HistogramOptions {
  chunks: number;
  /** In milliseconds. */
  chunkDuration?: number;
  recordsPerChunk?: number;
}

class SlidingWindowHistogram {
  readonly #options: WindowOptions;
  /** By serial number, oldest first. */
  readonly #chunks = new Map<number, RecordableHistogram>();
  #recorded = 0;
  #began = now();

  constructor(options: WindowOptions) {
    this.#options = options;
  }

  /** The serial number of the chunk for the sample with this index, were it taken now. */
  #advance(index: number): number {
    const { chunks, chunkDuration, recordsPerChunk = 1 } = this.#options;
    const serial = Math.floor(
      chunkDuration ? (now() - this.#began) / chunkDuration : index / recordsPerChunk,
    );
    for (const old of this.#chunks.keys()) {
      if (old > serial - chunks) break;
      this.#chunks.delete(old);
    }
    return serial;
  }

  record(value: number | bigint): void {
    const serial = this.#advance(this.#recorded);
    this.#chunks.getOrInsertComputed(serial, () => createHistogram(this.#options)).record(value);
    this.#recorded++;
  }

  snapshot(): Histogram {
    this.#advance(this.#recorded - 1);
    const whole = createHistogram(this.#options);
    for (const chunk of this.#chunks.values()) whole.add(chunk);
    return new Histogram(INTERNAL, whole[samples]);
  }

  reset(): void {
    this.#chunks.clear();
    this.#recorded = 0;
    this.#began = now();
  }
}

export function createSlidingWindowHistogram(options: WindowOptions): SlidingWindowHistogram {
  const { chunks, chunkDuration, recordsPerChunk, lowest, highest, figures } = check.object(
    'options',
    options,
  );
  check.integer('options.chunks', chunks, { min: 1, max: 1024 });
  if ((chunkDuration === undefined) === (recordsPerChunk === undefined)) {
    const reason = 'must specify exactly one of "chunkDuration" or "recordsPerChunk"';
    throw errors.ERR_INVALID_ARG_VALUE('options', options, reason);
  }
  const size = chunkDuration === undefined ? 'recordsPerChunk' : 'chunkDuration';
  check.integer(`options.${size}`, options[size], { min: 1 });
  // Refuses a bad range now, and not at the first sample.
  createHistogram({ lowest, highest, figures });
  return new SlidingWindowHistogram({
    chunks,
    chunkDuration,
    recordsPerChunk,
    lowest,
    highest,
    figures,
  });
}
