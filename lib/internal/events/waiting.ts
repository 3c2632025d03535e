// events.once() and events.on(): events as a promise, and as an async iterator.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { abortError } from 'gyre:internal/events/abort-listener';
import type { EventName } from 'gyre:internal/events/emitter';
import { type EventSource, Subscriptions } from 'gyre:internal/events/subscriptions';
import { AsyncIteratorPrototype, Queue } from 'gyre:internal/queue';
import type { AbortSignal } from 'gyre:web/abort';

export interface WaitOptions {
  signal?: AbortSignal;
}

export interface IterationOptions extends WaitOptions {
  /** Events that end the iteration. */
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
  /** Earlier spellings. */
  highWatermark?: number;
  lowWatermark?: number;
}

interface Pausable extends EventSource {
  pause?(): unknown;
  resume?(): unknown;
}

function liveSignal(options: WaitOptions): AbortSignal | undefined {
  const signal = check.signal('options.signal', check.object('options', options).signal);
  if (signal?.aborted) throw abortError(signal);
  return signal;
}

/** An EventTarget gives 'error' no special meaning. */
function failsByError(source: EventSource, name: EventName): boolean {
  return name !== 'error' && typeof source.on === 'function';
}

export async function once(
  source: EventSource,
  name: EventName,
  options: WaitOptions = {},
): Promise<unknown[]> {
  const signal = liveSignal(options);
  return new Promise((resolve, reject) => {
    const listening = new Subscriptions();
    function fail(error: unknown): void {
      listening.clear();
      reject(error);
    }
    listening.add(source, name, (...args: unknown[]) => {
      listening.clear();
      resolve(args);
    });
    if (failsByError(source, name)) listening.add(source, 'error', fail);
    if (signal) listening.addAbort(signal, () => fail(abortError(signal)));
  });
}

type Step<T> = IteratorResult<T, undefined>;

export class EventIterator<T> {
  readonly #source: Pausable;
  readonly #high: number;
  readonly #low: number;
  readonly #listening = new Subscriptions();
  readonly #unclaimed = new Queue<T>();
  readonly #waiting = new Queue<PromiseWithResolvers<Step<T>>>();
  #failure: { error: unknown } | undefined;
  #paused = false;
  #over = false;

  /** `pick` makes the iteration's value from an event's arguments. */
  constructor(
    source: Pausable,
    name: EventName,
    options: IterationOptions,
    pick: (args: unknown[]) => T,
  ) {
    const signal = liveSignal(options);
    const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
    const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
    this.#high = check.integer('options.highWaterMark', high, { min: 1 });
    this.#low = check.integer('options.lowWaterMark', low, { min: 1 });
    this.#source = source;
    const listening = this.#listening;
    listening.add(source, name, (...args: unknown[]) => this.#offer(pick(args)));
    if (failsByError(source, name)) listening.add(source, 'error', (error) => this.#fail(error));
    for (const last of options.close ?? []) listening.add(source, last, () => this.#stop());
    if (signal) listening.addAbort(signal, () => this.#fail(abortError(signal)));
  }

  #offer(value: T): void {
    if (this.#waiting.size > 0) {
      this.#waiting.shift().resolve({ value, done: false });
      return;
    }
    this.#unclaimed.push(value);
    if (this.#paused || this.#unclaimed.size <= this.#high) return;
    this.#paused = true;
    this.#source.pause?.();
  }

  #fail(error: unknown): void {
    if (this.#waiting.size > 0) this.#waiting.shift().reject(error);
    else this.#failure = { error };
    this.#stop();
  }

  #stop(): void {
    this.#listening.clear();
    this.#over = true;
    this.#paused = false;
    while (this.#waiting.size > 0) this.#waiting.shift().resolve({ value: undefined, done: true });
  }

  next(): Promise<Step<T>> {
    if (this.#unclaimed.size > 0) {
      const value = this.#unclaimed.shift();
      if (this.#paused && this.#unclaimed.size < this.#low) {
        this.#paused = false;
        this.#source.resume?.();
      }
      return Promise.resolve({ value, done: false });
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) return Promise.reject(failure.error);
    if (this.#over) return this.return();
    const waiter = Promise.withResolvers<Step<T>>();
    this.#waiting.push(waiter);
    return waiter.promise;
  }

  return(): Promise<Step<T>> {
    this.#stop();
    return Promise.resolve({ value: undefined, done: true });
  }

  throw(error: unknown): void {
    if (!(error instanceof Error)) {
      throw errors.ERR_INVALID_ARG_TYPE('EventEmitter.AsyncIterator', 'Error', error);
    }
    this.#fail(error);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  get [Symbol.for('nodejs.watermarkData')](): object {
    const iterator = this;
    return {
      get size() {
        return iterator.#unclaimed.size;
      },
      get isPaused() {
        return iterator.#paused;
      },
      low: this.#low,
      high: this.#high,
    };
  }
}
Object.setPrototypeOf(EventIterator.prototype, AsyncIteratorPrototype);

export function on(
  source: Pausable,
  name: EventName,
  options: IterationOptions = {},
): EventIterator<unknown[]> {
  return new EventIterator(source, name, options, (args) => args);
}
