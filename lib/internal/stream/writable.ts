// Writable: the public face of a writing side. writing.ts has the machinery.
import { callable } from 'gyre:internal/callable';
import { errors } from 'gyre:internal/errors';
import { captureRejectionSymbol, isStream } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import { streamErrors } from 'gyre:internal/stream/errors';
import { begin, destroy, dispose, fail, revive } from 'gyre:internal/stream/lifecycle';
import {
  CLOSED,
  DESTROYED,
  DISABLED,
  type Done,
  ERRORED,
  isTwoSided,
  knownEncoding,
  OBJECT_MODE,
  setFlag,
} from 'gyre:internal/stream/side';
import { type Destination, Stream } from 'gyre:internal/stream/stream';
import {
  type Batch,
  ENDING,
  FINISHED,
  NEED_DRAIN,
  type QueuedWrite,
  unheeded,
  type WritableOptions,
  WritableState,
} from 'gyre:internal/stream/writable-state';
import { abandon, end, flush, write } from 'gyre:internal/stream/writing';
import { nextTick } from 'gyre:internal/ticks';

export type { Batch, Done, WritableOptions };

const fromWeb = lazy(() => import('gyre:internal/stream/from-web'));
const toWeb = lazy(() => import('gyre:internal/stream/to-web'));

/** Accessors are also read on prototypes, and on objects that have not been constructed. */
function flagsOf(stream: Shape): number {
  return stream._writableState?.flags ?? DISABLED;
}

class Shape extends Stream {
  declare _writableState: WritableState;

  static WritableState = WritableState;

  static fromWeb(sink: unknown, options?: WritableOptions): Shape {
    return fromWeb().writableFromWeb(sink, options);
  }

  static toWeb(sink: unknown): object {
    return toWeb().writableToWeb(sink);
  }

  _construct?(done: Done): void;
  _writev?(chunks: Batch, done: Done): void;
  _final?(done: Done): void;

  _write(chunk: unknown, encoding: string, done: Done): void {
    if (!this._writev) throw errors.ERR_METHOD_NOT_IMPLEMENTED('_write()');
    this._writev([{ chunk, encoding } as QueuedWrite], done);
  }

  _destroy(error: unknown, done: Done): void {
    done(error);
  }

  _undestroy(): void {
    revive(this);
  }

  destroy(error?: unknown, done?: Done): this {
    const state = this._writableState;
    const waited = state.backlog !== null || state.endCallbacks !== null;
    if (waited && (state.flags & DESTROYED) === 0) nextTick(abandon, state);
    destroy(this, error, done);
    return this;
  }

  write(chunk: unknown, encoding?: string | Done | null, callback?: Done): boolean {
    if (typeof encoding === 'function') return write(this, chunk, null, encoding) === true;
    const heeded = typeof callback === 'function';
    return write(this, chunk, encoding, heeded ? callback : unheeded) === true;
  }

  end(chunk?: unknown, encoding?: string | Done | null, callback?: Done): this {
    if (typeof chunk === 'function') {
      end(this, undefined, chunk as Done);
      return this;
    }
    const spelling = typeof encoding === 'function' ? null : encoding;
    const done = typeof encoding === 'function' ? encoding : callback;
    const outcome = chunk === undefined || chunk === null || write(this, chunk, spelling, unheeded);
    const refusal = typeof outcome === 'boolean' ? undefined : outcome;
    end(this, refusal, typeof done === 'function' ? done : undefined);
    return this;
  }

  cork(): void {
    this._writableState.corked++;
  }

  uncork(): void {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0) flush(this, state);
  }

  setDefaultEncoding(encoding: string): this {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    this._writableState.defaultEncoding = knownEncoding(name);
    return this;
  }

  override pipe<T extends Destination>(_target: T): T {
    fail(this, streamErrors.ERR_STREAM_CANNOT_PIPE());
    return undefined as never;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await dispose(this, this.writableFinished);
  }

  [captureRejectionSymbol](error: unknown): void {
    this.destroy(error);
  }

  get writable(): boolean {
    return (flagsOf(this) & (DISABLED | ENDING | DESTROYED | ERRORED)) === 0;
  }

  set writable(value: boolean) {
    if (this._writableState) setFlag(this._writableState, DISABLED, !value);
  }

  get writableAborted(): boolean {
    const flags = flagsOf(this);
    return (flags & (DESTROYED | ERRORED)) !== 0 && (flags & (DISABLED | FINISHED)) === 0;
  }

  get writableEnded(): boolean {
    return (flagsOf(this) & ENDING) !== 0;
  }

  get writableFinished(): boolean {
    return (flagsOf(this) & FINISHED) !== 0;
  }

  get writableNeedDrain(): boolean {
    return (flagsOf(this) & (NEED_DRAIN | ENDING | DESTROYED)) === NEED_DRAIN;
  }

  get writableObjectMode(): boolean {
    return (flagsOf(this) & OBJECT_MODE) !== 0;
  }

  get writableBuffer(): QueuedWrite[] {
    return this._writableState?.getBuffer();
  }

  get writableCorked(): number {
    return this._writableState?.corked ?? 0;
  }

  get writableHighWaterMark(): number {
    return this._writableState?.highWaterMark;
  }

  get writableLength(): number {
    return this._writableState?.length;
  }

  get errored(): unknown {
    return this._writableState?.failure ?? null;
  }

  get closed(): boolean {
    return (flagsOf(this) & CLOSED) !== 0;
  }

  get destroyed(): boolean {
    return (flagsOf(this) & DESTROYED) !== 0;
  }

  set destroyed(value: boolean) {
    if (this._writableState) setFlag(this._writableState, DESTROYED, value);
  }
}

Object.assign(Shape.prototype, { _writev: null, [isStream]: true });

/** The part of the constructor that Duplex shares. */
export function addWritingSide(stream: Shape, options: WritableOptions, isDuplex: boolean): void {
  stream._writableState = new WritableState(options, stream, isDuplex);
  if (typeof options.write === 'function') stream._write = options.write;
  if (typeof options.writev === 'function') stream._writev = options.writev;
  if (typeof options.final === 'function') stream._final = options.final;
}

export type Writable = Shape;
export const Writable = callable(Shape, function Writable(given?: WritableOptions | null): unknown {
  const stream = this as Shape | undefined;
  const isDuplex = Object(stream)[isTwoSided] === true;
  if (stream === undefined || !(isDuplex || this instanceof Writable)) {
    return Reflect.construct(Writable, [given]);
  }
  const options = given ?? {};
  Stream.call(stream, options);
  addWritingSide(stream, options, isDuplex);
  begin(stream, options);
  return undefined;
});

// A Duplex inherits from Readable, and counts as a Writable all the same.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(this: unknown, candidate: Partial<Shape> | null | undefined): boolean {
    if (Function.prototype[Symbol.hasInstance].call(this, candidate)) return true;
    return this === Writable && candidate?._writableState instanceof WritableState;
  },
});
