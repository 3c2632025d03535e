// A Duplex that stands for other streams: what is written goes to one, what is read comes from
// another. Duplex.from() and compose() are made of this, and duplexPair() is its near relation.
import { AbortError } from 'gyre:internal/errors';
import { destroyAny } from 'gyre:internal/stream/abort';
import { Duplex, type DuplexOptions } from 'gyre:internal/stream/duplex';
import { finished } from 'gyre:internal/stream/finished';
import type { AnyStream } from 'gyre:internal/stream/probe';
import type { Done } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';

/** A callback that waits for an event. */
class Slot {
  #callback: Done | undefined;

  hold(callback: Done): void {
    this.#callback = callback;
  }

  release(error?: unknown): boolean {
    const callback = this.#callback;
    this.#callback = undefined;
    callback?.(error);
    return callback !== undefined;
  }
}

export class Bridge extends Duplex {
  readonly #sink: AnyStream | undefined;
  readonly #source: AnyStream | undefined;
  readonly #drained = new Slot();
  readonly #finished = new Slot();
  readonly #closed = new Slot();
  readonly #inner: readonly unknown[];
  #wanted = false;
  #innerDone = false;

  /** `inner` are destroyed with it. Its maker calls innerDone() when they are done, or one fails. */
  constructor(sink: AnyStream | undefined, source: AnyStream | undefined, inner: unknown[]) {
    super({
      writable: sink !== undefined,
      readable: source !== undefined,
      writableObjectMode: Boolean(sink?.writableObjectMode),
      readableObjectMode: Boolean(source?.readableObjectMode),
    });
    this.#sink = sink;
    this.#source = source;
    this.#inner = inner;
    sink?.on('drain', () => this.#drained.release());
    source?.on('readable', () => this.#wanted && this._read());
    source?.on('end', () => this.push(null));
  }

  /** Lets 'finish' be emitted. */
  finishWith(stream: unknown): void {
    let done = false;
    finished(stream, { readable: false }, (error) => {
      done = !error;
      if (done) this.#finished.release();
    });
    this._final = (callback) => {
      this.#sink?.end();
      if (done) callback();
      else this.#finished.hold(callback);
    };
  }

  innerDone(error: unknown): void {
    this.#innerDone = true;
    if (this.#closed.release(error)) return;
    if (error || (!this.readable && !this.writable && this.writableFinished)) this.destroy(error);
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    if (this.#sink?.write(chunk, encoding)) done();
    else this.#drained.hold(done);
  }

  override _read(): void {
    this.#wanted = false;
    for (;;) {
      const chunk = this.#source?.read();
      this.#wanted = chunk === null;
      if (chunk === null || !this.push(chunk)) return;
    }
  }

  override _destroy(cause: unknown, done: Done): void {
    if (this.#innerDone) {
      done(cause);
      return;
    }
    const hasEnds = this.#sink !== undefined || this.#source !== undefined;
    const complete = hasEnds && !this.readableAborted && !this.writableAborted;
    const error = cause || (complete ? null : new AbortError());
    this.#closed.hold((failure) => done(failure || error));
    if (error) for (const stream of this.#inner) destroyAny(stream, error);
  }
}
Object.defineProperty(Bridge, 'name', { value: 'Duplex' });

class DuplexSide extends Duplex {
  #other: DuplexSide = this;
  readonly #written = new Slot();

  static pair(options?: DuplexOptions): [DuplexSide, DuplexSide] {
    const [left, right] = [new DuplexSide(options), new DuplexSide(options)];
    left.#other = right;
    right.#other = left;
    return [left, right];
  }

  override _read(): void {
    this.#written.release();
  }

  override _write(chunk: { length?: number }, _encoding: string, done: Done): void {
    // An empty chunk would prompt no _read().
    if (!this.writableObjectMode && chunk.length === 0) {
      nextTick(done);
      return;
    }
    this.#other.#written.hold(done);
    this.#other.push(chunk);
  }

  override _final(done: Done): void {
    this.#other.once('end', done);
    this.#other.push(null);
  }

  override _destroy(error: unknown, done: Done): void {
    const other = this.#other;
    // The other side is not left waiting, and is not given an error that it may not listen for.
    if (!other.destroyed) nextTick(() => (error ? other.destroy() : other.push(null)));
    done(error);
  }
}

export function duplexPair(options?: DuplexOptions): [Duplex, Duplex] {
  return DuplexSide.pair(options);
}
