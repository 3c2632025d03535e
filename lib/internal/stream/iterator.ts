// `for await` over a Readable. It behaves as an async generator would, but a chunk that is already
// waiting costs one promise and not several.
import * as check from 'gyre:internal/check';
import { AsyncIteratorPrototype } from 'gyre:internal/queue';
import { destroyAny } from 'gyre:internal/stream/abort';
import { finished } from 'gyre:internal/stream/finished';
import { Readable } from 'gyre:internal/stream/readable';

export interface IteratorOptions {
  destroyOnReturn?: boolean;
}

type Step = IteratorResult<unknown, unknown>;

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

class ChunkIterator {
  readonly stream: Readable;
  readonly #destroyOnReturn: boolean;
  /** Set by the first next(), before which the stream is left alone. */
  #stopWatching: (() => void) | undefined;
  #outcome: { error: unknown } | undefined;
  #closed = false;
  /** The call that is waiting for the stream. Later calls line up behind it. */
  #waiter: PromiseWithResolvers<Step> | undefined;
  #lastInLine: Promise<unknown> | undefined;

  constructor(stream: Readable, destroyOnReturn: boolean) {
    this.stream = stream;
    this.#destroyOnReturn = destroyOnReturn;
  }

  next(): Promise<Step> {
    return this.#inTurn(this.#advance, undefined);
  }

  return(value?: unknown): Promise<Step> {
    return this.#inTurn(this.#leave, value);
  }

  throw(error?: unknown): Promise<Step> {
    return this.#inTurn(this.#fail, error);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #inTurn(action: (argument: unknown) => Promise<Step>, argument: unknown): Promise<Step> {
    const ahead = this.#lastInLine ?? this.#waiter?.promise;
    if (ahead === undefined) return action.call(this, argument);
    const act = (): Promise<Step> => action.call(this, argument);
    return this.#holdLine(ahead.then(act, act));
  }

  #holdLine(step: Promise<Step>): Promise<Step> {
    const release = (): void => {
      if (this.#lastInLine === step) this.#lastInLine = undefined;
    };
    this.#lastInLine = step;
    step.then(release, release);
    return step;
  }

  #advance(): Promise<Step> {
    if (this.#closed) return Promise.resolve({ value: undefined, done: true });
    if (this.#stopWatching === undefined) this.#start();
    try {
      const step = this.#poll();
      if (step !== undefined) return Promise.resolve(step);
    } catch (error) {
      return this.#fail(error);
    }
    this.#waiter = Promise.withResolvers();
    return this.#waiter.promise;
  }

  /** Undefined if the stream has nothing to say yet. Throws its error. */
  #poll(): Step | Promise<Step> | undefined {
    const value = this.stream.destroyed ? null : this.stream.read();
    if (isThenable(value)) {
      const step = Promise.resolve(value).then(
        (settled): Step => ({ value: settled, done: false }),
        (error) => this.#fail(error),
      );
      return this.#lastInLine === undefined ? this.#holdLine(step) : step;
    }
    if (value !== null) return { value, done: false };
    if (this.#outcome === undefined) return undefined;
    if (this.#outcome.error) throw this.#outcome.error;
    this.#close();
    return { value: undefined, done: true };
  }

  #start(): void {
    // The stream is read a microtask later, so that whoever woke us can finish pushing first.
    let woken = false;
    const retry = (): void => {
      woken = false;
      this.#serveWaiter();
    };
    const wake = (): void => {
      if (woken || this.#waiter === undefined) return;
      woken = true;
      SETTLED.then(retry);
    };
    this.stream.on('readable', wake);
    const cancel = finished(this.stream, { writable: false }, (error) => {
      this.#outcome = { error };
      wake();
    });
    this.#stopWatching = () => {
      this.stream.removeListener('readable', wake);
      cancel();
    };
  }

  #serveWaiter(): void {
    const waiter = this.#waiter;
    if (waiter === undefined) return;
    try {
      const step = this.#poll();
      if (step === undefined) return;
      waiter.resolve(step);
    } catch (error) {
      this.#outcome = { error };
      this.#close();
      waiter.reject(error);
    }
    this.#waiter = undefined;
  }

  async #leave(value: unknown): Promise<Step> {
    this.#close();
    return { value: isThenable(value) ? await value : value, done: true };
  }

  #fail(error: unknown): Promise<Step> {
    this.#outcome = { error };
    this.#close();
    return Promise.reject(error);
  }

  #close(): void {
    if (this.#closed) return;
    this.#closed = true;
    if (this.#stopWatching === undefined) return;
    const outcome = this.#outcome;
    const wanted = outcome?.error || this.#destroyOnReturn;
    if (wanted && (!outcome || this.stream._readableState?.autoDestroy)) {
      destroyAny(this.stream, null);
    } else {
      this.#stopWatching();
    }
  }
}
Object.setPrototypeOf(ChunkIterator.prototype, AsyncIteratorPrototype);

const SETTLED = Promise.resolve();

export function iterate(
  source: Readable,
  options: IteratorOptions | undefined,
): AsyncIterableIterator<unknown> {
  if (options !== undefined) check.object('options', options);
  const modern = typeof source.read === 'function';
  const stream = modern ? source : Readable.wrap(source, { objectMode: true });
  return new ChunkIterator(stream, options?.destroyOnReturn !== false);
}
