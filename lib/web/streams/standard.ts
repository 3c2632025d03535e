// The classes of the Streams Standard. web-streams-polyfill implements them; this file adds what
// Node's streams and inspect() ask of them. Only it knows the package's private fields.
import { transferable } from 'gyre:internal/clone/traits';
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import {
  closedPromise,
  disturbedAnswer,
  erroredAnswer,
  errorFunction,
  readableAnswer,
  writableAnswer,
} from 'gyre:internal/stream/probe';
import { customInspect, type InspectOptions, inspectNested } from 'gyre:web/idl';
import {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  ReadableByteStreamController,
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} from 'web-streams-polyfill';

export {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  ReadableByteStreamController,
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
};

interface Insides {
  locked: boolean;
  _state: 'readable' | 'writable' | 'erroring' | 'errored' | 'closed';
  _storedError: unknown;
  _disturbed?: boolean;
  _readableStreamController?: { error(error: unknown): void };
  _writableStreamController?: { error(error: unknown): void };
}

/** The standard tells only a stream's reader or writer of its end, so the state itself is watched. */
function watchForEnd(stream: Insides): { promise: Promise<void> } {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  promise.catch(() => {});
  let state = stream._state;
  function set(next: Insides['_state']): void {
    state = next;
    if (state === 'closed') resolve();
    // The error is stored just after the state.
    if (state === 'errored') Promise.resolve().then(() => reject(stream._storedError));
  }
  Object.defineProperty(stream, '_state', { get: () => state, set });
  set(state);
  return { promise };
}

const ends = new WeakMap<Insides, { promise: Promise<void> }>();

function answer(prototype: object, key: symbol, compute: (stream: Insides) => unknown): void {
  Object.defineProperty(prototype, key, {
    configurable: true,
    get(this: Insides) {
      return this._state === undefined ? undefined : compute(this);
    },
  });
}

for (const { prototype } of [ReadableStream, WritableStream]) {
  answer(prototype, erroredAnswer, (stream) => stream._state === 'errored');
  answer(prototype, closedPromise, (stream) => ends.getOrInsertComputed(stream, watchForEnd));
  answer(prototype, errorFunction, (stream) => (error: unknown) => {
    (stream._readableStreamController ?? stream._writableStreamController)?.error(error);
  });
}
answer(ReadableStream.prototype, disturbedAnswer, (stream) => stream._disturbed);
answer(ReadableStream.prototype, readableAnswer, (stream) => stream._state === 'readable');
answer(WritableStream.prototype, writableAnswer, (stream) => stream._state === 'writable');

/** The package's own fields would tell a reader nothing. */
function showAs<T>(kind: { name: string; prototype: object }, fields: (self: T) => object): void {
  function value(this: T, depth: number | null, options: InspectOptions): string {
    if (depth !== null && depth < 0) return options.stylize(`[${kind.name}]`, 'special');
    return `${kind.name} ${inspectNested(fields(this), options)}`;
  }
  // They also form cycles, which JSON.stringify() would refuse.
  Object.defineProperty(kind.prototype, 'toJSON', {
    value: () => ({}),
    writable: true,
    configurable: true,
  });
  Object.defineProperty(kind.prototype, customInspect, {
    value,
    writable: true,
    configurable: true,
  });
}

showAs(ReadableStream, (stream: Insides) => ({
  locked: stream.locked,
  state: stream._state,
  supportsBYOB: stream._readableStreamController instanceof ReadableByteStreamController,
}));
showAs(WritableStream, ({ locked, _state: state }: Insides) => ({ locked, state }));
showAs(TransformStream, (stream: TransformStream & { _backpressure: boolean }) => ({
  readable: stream.readable,
  writable: stream.writable,
  backpressure: stream._backpressure,
}));
for (const reader of [ReadableStreamDefaultReader, ReadableStreamBYOBReader]) {
  showAs(reader, (self: { _ownerReadableStream: unknown }) => ({
    stream: self._ownerReadableStream,
  }));
}
showAs(WritableStreamDefaultWriter, (self: { _ownerWritableStream: unknown }) => ({
  stream: self._ownerWritableStream,
}));
for (const strategy of [ByteLengthQueuingStrategy, CountQueuingStrategy]) {
  showAs(strategy, ({ highWaterMark }: CountQueuingStrategy) => ({ highWaterMark }));
}
for (const opaque of [
  ReadableByteStreamController,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
  TransformStreamDefaultController,
  WritableStreamDefaultController,
]) {
  showAs(opaque, () => ({}));
}

// A write can race with the cancelling of the readable side, which has cleared the algorithm by
// then. The chunk is dropped, where the package would call `undefined`.
const transformAlgorithm = Symbol('transformAlgorithm');
Object.defineProperty(TransformStreamDefaultController.prototype, '_transformAlgorithm', {
  get() {
    return this[transformAlgorithm] ?? (() => Promise.resolve());
  },
  set(algorithm: unknown) {
    this[transformAlgorithm] = algorithm;
  },
});

const { ERR_ARG_NOT_ITERABLE } = defineErrors({
  ERR_ARG_NOT_ITERABLE: [TypeError, (value: unknown) => `${String(value)} must be iterable`],
});

const { from: adopt } = ReadableStream;
ReadableStream.from = function from(source) {
  const members = Object(source);
  if (members[Symbol.asyncIterator] ?? members[Symbol.iterator]) return adopt(members);
  throw ERR_ARG_NOT_ITERABLE(source);
};

const transfers = lazy(() => import('gyre:web/streams/transfer'));

function lockOf(stream: { locked: boolean }, kind: string): string | undefined {
  return stream.locked ? `Cannot transfer a locked ${kind}` : undefined;
}

transferable(ReadableStream, 'gyre:web/streams/standard', {
  obstacle: (stream) => lockOf(stream, 'ReadableStream'),
  pack: (stream) => transfers().sendReadable(stream),
  unpack: (port) => transfers().readableFrom(port),
});
transferable(WritableStream, 'gyre:web/streams/standard', {
  obstacle: (stream) => lockOf(stream, 'WritableStream'),
  pack: (stream) => transfers().sendWritable(stream),
  unpack: (port) => transfers().writableFrom(port),
});
transferable(TransformStream, 'gyre:web/streams/standard', {
  obstacle: ({ readable, writable }) =>
    lockOf(readable, 'ReadableStream') ?? lockOf(writable, 'WritableStream'),
  pack: ({ readable, writable }) => ({
    readable: transfers().sendReadable(readable),
    writable: transfers().sendWritable(writable),
  }),
  unpack: ({ readable, writable }) =>
    Object.assign(new TransformStream(), {
      _readable: transfers().readableFrom(readable),
      _writable: transfers().writableFrom(writable),
    }),
});
