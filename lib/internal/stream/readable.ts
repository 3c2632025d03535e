// Readable: the public face of a reading side. flow.ts has the machinery.
import { callable } from 'gyre:internal/callable';
import { errors } from 'gyre:internal/errors';
import {
  captureRejectionSymbol,
  EventEmitter,
  type EventName,
  isStream,
  type Listener,
} from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import {
  gainDataListener,
  gainReadableListener,
  pause,
  push,
  read,
  resume,
  reviewMode,
  unshift,
} from 'gyre:internal/stream/flow';
import type { IteratorOptions } from 'gyre:internal/stream/iterator';
import { begin, destroy, dispose, revive } from 'gyre:internal/stream/lifecycle';
import {
  DATA_EMITTED,
  DATA_LISTENER,
  END_EMITTED,
  HALTED,
  NO_OPTIONS,
  PAUSE_ASKED,
  type ReadableOptions,
  ReadableState,
} from 'gyre:internal/stream/readable-state';
import {
  CLOSED,
  DESTROYED,
  DISABLED,
  type Done,
  ERROR_EMITTED,
  ERRORED,
  isTwoSided,
  OBJECT_MODE,
  setFlag,
} from 'gyre:internal/stream/side';
import { type Destination, type PipeOptions, Stream } from 'gyre:internal/stream/stream';
import { nextTick } from 'gyre:internal/ticks';

export type { ReadableOptions };

const piping = lazy(() => import('gyre:internal/stream/pipe'));
const iteration = lazy(() => import('gyre:internal/stream/iterator'));
const sources = lazy(() => import('gyre:internal/stream/from'));
const composing = lazy(() => import('gyre:internal/stream/compose'));
const operators = lazy(() => import('gyre:internal/stream/operators'));
const fromWeb = lazy(() => import('gyre:internal/stream/from-web'));
const toWeb = lazy(() => import('gyre:internal/stream/to-web'));

// Looked up at each call, since tools that trace listeners patch them after streams have loaded.
const emitter = EventEmitter.prototype;

/** Accessors are also read on prototypes, and on objects that have not been constructed. */
function flagsOf(stream: Shape): number {
  return stream._readableState?.flags ?? DISABLED;
}

class Shape extends Stream {
  declare _readableState: ReadableState;

  static ReadableState = ReadableState;

  static from(source: unknown, options?: ReadableOptions): Shape {
    return sources().fromIterable(source, options);
  }

  static wrap(old: EventEmitter, options?: ReadableOptions): Shape {
    return sources().fromOldStream(old, options);
  }

  static fromWeb(source: unknown, options?: ReadableOptions): Shape {
    return fromWeb().readableFromWeb(source, options);
  }

  static toWeb(source: unknown, options?: object): object {
    return toWeb().readableToWeb(source, options);
  }

  _construct?(done: Done): void;

  _read(_size: number): void {
    throw errors.ERR_METHOD_NOT_IMPLEMENTED('_read()');
  }

  _destroy(error: unknown, done: Done): void {
    done(error);
  }

  _undestroy(): void {
    revive(this);
  }

  destroy(error?: unknown, done?: Done): this {
    destroy(this, error, done);
    return this;
  }

  push(chunk: unknown, encoding?: string): boolean {
    return push(this, this._readableState, chunk, encoding);
  }

  unshift(chunk: unknown, encoding?: string): boolean {
    return unshift(this, this._readableState, chunk, encoding);
  }

  read(size?: number): unknown {
    return read(this, this._readableState, size);
  }

  setEncoding(encoding?: string): this {
    this._readableState.decodeAs(encoding);
    return this;
  }

  pause(): this {
    pause(this, this._readableState);
    return this;
  }

  resume(): this {
    resume(this, this._readableState);
    return this;
  }

  isPaused(): boolean {
    return (this._readableState.flags & (PAUSE_ASKED | HALTED)) !== 0;
  }

  override pipe<T extends Destination>(target: T, options?: PipeOptions): T {
    piping().pipe(this, target, options?.end !== false && !target._isStdio);
    return target;
  }

  unpipe(target?: Destination): this {
    piping().unpipe(this, target);
    return this;
  }

  override on(name: EventName, listener: Listener): this {
    emitter.on.call(this, name, listener);
    if (name === 'data') gainDataListener(this, this._readableState);
    else if (name === 'readable') gainReadableListener(this, this._readableState);
    return this;
  }

  override removeListener(name: EventName, listener: Listener): this {
    emitter.removeListener.call(this, name, listener);
    if (name === 'readable') nextTick(reviewMode, this);
    else if (name === 'data') setFlag(this._readableState, DATA_LISTENER, this._events?.data);
    return this;
  }

  override removeAllListeners(...only: [name?: EventName]): this {
    emitter.removeAllListeners.apply(this, only);
    const [name] = only;
    if (name === undefined || name === 'readable') nextTick(reviewMode, this);
    return this;
  }

  wrap(old: EventEmitter): this {
    sources().feedFromOldStream(this, old);
    return this;
  }

  compose(next: unknown, options?: Pick<ReadableOptions, 'signal'>): Shape {
    return composing().composeAfter(this, next, options);
  }

  iterator(options?: IteratorOptions): AsyncIterableIterator<unknown> {
    return iteration().iterate(this, options);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    return iteration().iterate(this, undefined);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await dispose(this, this.readableEnded);
  }

  [captureRejectionSymbol](error: unknown): void {
    this.destroy(error);
  }

  get readable(): boolean {
    return (flagsOf(this) & (DISABLED | DESTROYED | ERROR_EMITTED | END_EMITTED)) === 0;
  }

  set readable(value: boolean) {
    if (this._readableState) setFlag(this._readableState, DISABLED, !value);
  }

  get readableAborted(): boolean {
    const flags = flagsOf(this);
    return (flags & (DESTROYED | ERRORED)) !== 0 && (flags & (DISABLED | END_EMITTED)) === 0;
  }

  get readableDidRead(): boolean {
    return (flagsOf(this) & DATA_EMITTED) !== 0;
  }

  get readableEnded(): boolean {
    return (flagsOf(this) & END_EMITTED) !== 0;
  }

  get readableObjectMode(): boolean {
    return (flagsOf(this) & OBJECT_MODE) !== 0;
  }

  get readableFlowing(): boolean | null {
    return this._readableState?.flowing;
  }

  set readableFlowing(value: boolean | null) {
    if (this._readableState) this._readableState.flowing = value;
  }

  get readableBuffer(): unknown[] {
    return this._readableState?.buffer;
  }

  get readableEncoding(): string | null {
    return this._readableState?.encoding ?? null;
  }

  get readableHighWaterMark(): number {
    return this._readableState?.highWaterMark;
  }

  get readableLength(): number {
    return this._readableState?.length;
  }

  get errored(): unknown {
    return this._readableState?.failure ?? null;
  }

  get closed(): boolean {
    return (flagsOf(this) & CLOSED) !== 0;
  }

  get destroyed(): boolean {
    return (flagsOf(this) & DESTROYED) !== 0;
  }

  set destroyed(value: boolean) {
    if (this._readableState) setFlag(this._readableState, DESTROYED, value);
  }
}

Object.assign(Shape.prototype, {
  addListener: Shape.prototype.on,
  off: Shape.prototype.removeListener,
  [isStream]: true,
});

export type Readable = Shape;
export const Readable = callable(Shape, function Readable(given?: ReadableOptions | null): unknown {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [given]);
  const stream = this as Shape;
  const options = given ?? NO_OPTIONS;
  Stream.call(stream, options);
  stream._readableState = new ReadableState(options, stream, isTwoSided in stream);
  if (typeof options.read === 'function') stream._read = options.read;
  begin(stream, options);
  return undefined;
});

// Like the helpers of Iterator.prototype, these are not enumerable and cannot be constructed.
const OPERATORS = {
  ...{ drop: 1, filter: 2, flatMap: 2, map: 2, take: 1 },
  ...{ every: 1, find: 2, forEach: 2, reduce: 3, some: 1, toArray: 1 },
};
for (const name of Object.keys(OPERATORS) as (keyof typeof OPERATORS)[]) {
  const { [name]: value } = {
    [name](this: Shape, ...args: unknown[]): unknown {
      return Reflect.apply(operators()[name], undefined, [this, ...args]);
    },
  };
  Object.defineProperty(value, 'length', { value: OPERATORS[name] });
  Object.defineProperty(Shape.prototype, name, { value, writable: true, configurable: true });
}
