// map(), filter(), reduce() and the other helpers of Readable, each taking the stream first.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { abortError } from 'gyre:internal/events/abort-listener';
import { Queue } from 'gyre:internal/queue';
import { whenFinished } from 'gyre:internal/stream/finished';
import { Readable } from 'gyre:internal/stream/readable';
import { AbortController, type AbortSignal } from 'gyre:web/abort';

interface Options {
  signal?: AbortSignal;
  concurrency?: number;
  highWaterMark?: number;
}

type Visit = (value: unknown, context: { signal: AbortSignal }) => unknown;
type Source = AsyncIterable<unknown>;

/** A result that leaves no chunk behind. */
const NOTHING = Symbol('nothing');

function signalOf(options: Options | null | undefined): AbortSignal | undefined {
  return check.signal('options.signal', check.object('options', options ?? {}).signal ?? undefined);
}

function stopIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Lets one task sleep until another has changed something. */
class Doorbell {
  #wake: (() => void) | undefined;

  wait(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  ring(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}

/** Visits several chunks at once, and gives the results in the order of the chunks. */
class Mapping {
  readonly #results = new Queue<Promise<unknown>>();
  readonly #forReader = new Doorbell();
  readonly #forStarter = new Doorbell();
  readonly #controller = new AbortController();
  readonly #signal: AbortSignal | undefined;
  readonly #concurrency: number;
  readonly #capacity: number;
  #running = 0;
  #exhausted = false;
  #stopped = false;

  constructor(options: Options | undefined) {
    this.#signal = signalOf(options);
    const whole = (name: string, value: number, min: number): number =>
      check.integer(`options.${name}`, Math.floor(value), { min });
    this.#concurrency = whole('concurrency', options?.concurrency ?? 1, 1);
    const spare = whole('highWaterMark', options?.highWaterMark ?? this.#concurrency - 1, 0);
    this.#capacity = this.#concurrency + spare;
  }

  #enqueue(result: Promise<unknown>): void {
    this.#running++;
    const settled = (): void => {
      this.#running--;
      this.#forStarter.ring();
    };
    result.then(settled, () => {
      this.#stopped = true;
      settled();
    });
    this.#results.push(result);
    this.#forReader.ring();
  }

  #isFull(): boolean {
    return this.#running >= this.#concurrency || this.#results.size >= this.#capacity;
  }

  async #start(source: Source, visit: Visit): Promise<void> {
    const context = { signal: this.#controller.signal };
    try {
      for await (const chunk of source) {
        if (this.#stopped) break;
        stopIfAborted(this.#signal);
        this.#enqueue(Promise.try(visit, chunk, context));
        while (!this.#stopped && this.#isFull()) await this.#forStarter.wait();
      }
    } catch (error) {
      this.#enqueue(Promise.reject(error));
    }
    this.#exhausted = true;
    this.#forReader.ring();
  }

  async *run(source: Source, visit: Visit): AsyncGenerator<unknown> {
    const signal = this.#signal;
    const forward = (): void => this.#controller.abort(signal?.reason);
    signal?.addEventListener('abort', forward);
    this.#start(source, visit);
    try {
      while (this.#results.size > 0 || !this.#exhausted) {
        if (this.#results.size === 0) {
          await this.#forReader.wait();
          continue;
        }
        const result = await this.#results.peek();
        stopIfAborted(signal);
        if (result !== NOTHING) yield result;
        this.#results.shift();
        this.#forStarter.ring();
      }
    } finally {
      signal?.removeEventListener('abort', forward);
      if (this.#running > 0) this.#controller.abort();
      this.#stopped = true;
      this.#forStarter.ring();
    }
  }
}

function mapped(source: Source, visit: Visit, options: Options | undefined): Source {
  check.func('fn', visit);
  return new Mapping(options).run(source, visit);
}

function filtered(source: Source, keep: Visit, options: Options | undefined): Source {
  check.func('fn', keep);
  return mapped(
    source,
    async (chunk, context) => ((await keep(chunk, context)) ? chunk : NOTHING),
    options,
  );
}

async function* flattened(source: Source): AsyncGenerator<unknown> {
  for await (const part of source) yield* part as Source;
}

export function map(source: Source, visit: Visit, options?: Options): Readable {
  return Readable.from(mapped(source, visit, options));
}

export function filter(source: Source, keep: Visit, options?: Options): Readable {
  return Readable.from(filtered(source, keep, options));
}

export function flatMap(source: Source, visit: Visit, options?: Options): Readable {
  return Readable.from(flattened(mapped(source, visit, options)));
}

function countOf(given: unknown): number {
  const count = Number(given);
  if (count < 0) throw errors.ERR_OUT_OF_RANGE('number', '>= 0', count);
  return count || 0;
}

/** Leaves the source as soon as it has given its last chunk, and does not wait for one more. */
async function* sliced(source: Source, from: number, to: number, signal: AbortSignal | undefined) {
  stopIfAborted(signal);
  let index = 0;
  for await (const chunk of source) {
    stopIfAborted(signal);
    if (index >= from && index < to) yield chunk;
    if (++index >= to) return;
  }
}

export function drop(source: Source, count: unknown, options?: Options): Readable {
  const signal = signalOf(options);
  return Readable.from(sliced(source, countOf(count), Infinity, signal));
}

export function take(source: Source, count: unknown, options?: Options): Readable {
  const signal = signalOf(options);
  return Readable.from(sliced(source, 0, countOf(count), signal));
}

export async function find(source: Source, test: Visit, options?: Options): Promise<unknown> {
  for await (const chunk of filtered(source, test, options)) return chunk;
  return undefined;
}

export async function some(source: Source, test: Visit, options?: Options): Promise<boolean> {
  for await (const _ of filtered(source, test, options)) return true;
  return false;
}

export async function every(source: Source, test: Visit, options?: Options): Promise<boolean> {
  check.func('fn', test);
  return !(await some(source, async (...args) => !(await test(...args)), options));
}

export async function forEach(source: Source, visit: Visit, options?: Options): Promise<void> {
  check.func('fn', visit);
  await some(source, async (...args) => void (await visit(...args)), options);
}

export async function toArray(source: Source, options?: Options): Promise<unknown[]> {
  const signal = signalOf(options);
  const chunks = [];
  for await (const chunk of source) {
    stopIfAborted(signal);
    chunks.push(chunk);
  }
  return chunks;
}

export async function reduce(
  source: Readable,
  reducer: (sum: unknown, chunk: unknown, context: { signal: AbortSignal }) => unknown,
  ...rest: [initial?: unknown, options?: Options]
): Promise<unknown> {
  check.func('reducer', reducer);
  const signal = signalOf(rest[1]);
  if (signal?.aborted) await whenFinished(source.destroy(abortError(signal)));
  stopIfAborted(signal);
  const controller = new AbortController();
  const forward = (): void => controller.abort();
  signal?.addEventListener('abort', forward);
  let sum = rest.length > 0 ? rest[0] : NOTHING;
  try {
    for await (const chunk of source) {
      stopIfAborted(signal);
      sum = sum === NOTHING ? chunk : await reducer(sum, chunk, { signal: controller.signal });
    }
  } finally {
    signal?.removeEventListener('abort', forward);
    controller.abort();
  }
  if (sum !== NOTHING) return sum;
  const message = 'Reduce of an empty stream requires an initial value';
  throw Object.assign(errors.ERR_MISSING_ARGS('reduce'), { message });
}
