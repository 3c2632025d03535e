// Questions about a stream that may be anyone's: ours, a package's from any era, an HTTP message or
// a web stream. An answer of null means that the stream does not say.
import type { EventEmitter } from 'gyre:internal/events/emitter';
import type { PipeOptions } from 'gyre:internal/stream/stream';
import type { ReadableStream, TransformStream, WritableStream } from 'gyre:web/streams/standard';

/** The symbols by which a stream may answer for itself. Packages know them too. */
export const readableAnswer = Symbol.for('nodejs.stream.readable');
export const writableAnswer = Symbol.for('nodejs.stream.writable');
export const erroredAnswer = Symbol.for('nodejs.stream.errored');
export const disturbedAnswer = Symbol.for('nodejs.stream.disturbed');
export const destroyedAnswer = Symbol.for('nodejs.stream.destroyed');
export const closedPromise = Symbol.for('nodejs.webstream.isClosedPromise');
export const errorFunction = Symbol.for('nodejs.webstream.controllerErrorFunction');

type Flag = 'readable' | 'writable' | 'ended' | 'endEmitted' | 'finished' | 'errorEmitted';
type LifeFlag = 'destroyed' | 'closed' | 'autoDestroy' | 'emitClose';

export interface AnyState extends Partial<Record<Flag | LifeFlag, boolean>> {
  errored?: unknown;
  length?: number;
  pendingcb?: number;
}

export interface AnyStream extends EventEmitter {
  _readableState?: AnyState;
  _writableState?: AnyState;
  [answer: symbol]: unknown;
  [member: string]: unknown;
  req?: AnyStream;
  pipe(target: unknown, options?: PipeOptions): unknown;
  read(): unknown;
  pause(): unknown;
  resume(): unknown;
  write(chunk: unknown, encoding?: string, done?: (error?: unknown) => void): boolean;
  end(chunk?: unknown): unknown;
  destroy(error?: unknown): unknown;
}

export type WebStream = ReadableStream | WritableStream | TransformStream;

const asked = (value: unknown): Partial<AnyStream> => value ?? {};

export function has(value: unknown, ...methods: (string | symbol)[]): boolean {
  const members = asked(value) as Record<string | symbol, unknown>;
  return methods.every((name) => typeof members[name] === 'function');
}

export function isNodeStream(value: unknown): value is AnyStream {
  const { _readableState, _writableState } = asked(value);
  if (_readableState || _writableState) return true;
  return has(value, 'on') && (has(value, 'write') || has(value, 'pipe'));
}

/** A Writable has a pipe() too, which only fails. */
export function hasReadingSide(value: unknown): boolean {
  const { _readableState: reading, _writableState: writing } = asked(value);
  return has(value, 'pipe', 'on') && (!writing || (!!reading && reading.readable !== false));
}

export function hasWritingSide(value: unknown): boolean {
  const { _readableState: reading, _writableState: writing } = asked(value);
  return has(value, 'write', 'on') && (!reading || writing?.writable !== false);
}

export function isWebReadable(value: unknown): value is ReadableStream {
  return has(value, 'getReader', 'pipeThrough', 'cancel') && !isNodeStream(value);
}

export function isWebWritable(value: unknown): value is WritableStream {
  return has(value, 'getWriter', 'abort') && !isNodeStream(value);
}

export function isWebTransform(value: unknown): value is TransformStream {
  const { readable, writable } = asked(value);
  return isWebReadable(readable) && isWebWritable(writable);
}

export function isWebStream(value: unknown): value is WebStream {
  return isWebReadable(value) || isWebWritable(value) || isWebTransform(value);
}

export function isIterable(value: unknown): value is AsyncIterable<unknown> {
  return has(value, Symbol.asyncIterator) || has(value, Symbol.iterator);
}

export const isClientRequest = (stream: unknown): boolean => has(stream, 'setHeader', 'abort');

export function isServerResponse(stream: AnyStream): boolean {
  return has(stream, 'writeHead', 'assignSocket') && !stream._writableState;
}

export function isServerRequest(stream: AnyStream): boolean {
  return has(stream, '_dump') && typeof stream.method === 'string';
}

export function isDestroyed(stream: unknown): boolean | null {
  if (!isNodeStream(stream)) return null;
  const state = stream._writableState ?? stream._readableState;
  return Boolean(stream.destroyed || stream[destroyedAnswer] || state?.destroyed);
}

export function isClosed(stream: AnyStream): boolean {
  // An HTTP/2 stream is `closed` once the peer has done with it, and may still hold a body.
  if (typeof stream.closed === 'boolean') {
    return stream.closed && stream._readableState?.closed !== false;
  }
  return Boolean(stream._writableState?.closed || stream._readableState?.closed);
}

/** Whether 'end' has been emitted. */
export function hasEnded(stream: AnyStream): boolean | null {
  const state = stream._readableState;
  if (!hasReadingSide(stream)) return null;
  if (state?.errored) return false;
  return typeof state?.endEmitted === 'boolean' ? state.endEmitted : null;
}

/** Whether 'finish' has been emitted. */
export function hasFinished(stream: AnyStream): boolean | null {
  const state = stream._writableState;
  if (!hasWritingSide(stream)) return null;
  if (stream.writableFinished === true) return true;
  if (state?.errored) return false;
  return typeof state?.finished === 'boolean' ? state.finished : null;
}

/** Whether a side has been given its last chunk and holds none. */
export function isEmptied(state: AnyState | undefined): boolean {
  return state?.ended === true && state.length === 0 && !state.errored;
}

export function isReadable(value: unknown): boolean | null {
  const stream = asked(value) as AnyStream;
  const answer = stream[readableAnswer];
  if (answer !== undefined && answer !== null) return answer as boolean;
  if (typeof stream.readable !== 'boolean') return null;
  return !isDestroyed(stream) && hasReadingSide(stream) && stream.readable && !hasEnded(stream);
}

export function isWritable(value: unknown): boolean | null {
  const stream = asked(value) as AnyStream;
  const answer = stream[writableAnswer];
  if (answer !== undefined && answer !== null) return answer as boolean;
  if (typeof stream.writable !== 'boolean') return null;
  const ended = stream.writableEnded === true || stream._writableState?.ended === true;
  return !isDestroyed(stream) && hasWritingSide(stream) && stream.writable && !ended;
}

export function errorOf(stream: Partial<AnyStream>): unknown {
  return (
    stream.writableErrored ||
    stream._writableState?.errored ||
    stream.readableErrored ||
    stream._readableState?.errored ||
    null
  );
}

export function isErrored(value: unknown): boolean {
  const stream = asked(value);
  const state = stream._readableState ?? stream._writableState;
  return Boolean(stream[erroredAnswer] ?? state?.errorEmitted ?? errorOf(stream));
}

export function isDisturbed(value: unknown): boolean {
  const stream = asked(value);
  return Boolean(stream[disturbedAnswer] ?? (stream.readableDidRead || stream.readableAborted));
}

/** Whether a 'close' event is sure to come. */
export function willClose(stream: AnyStream): boolean {
  const state = stream._writableState ?? stream._readableState;
  if (!state) return isServerResponse(stream);
  return Boolean(state.autoDestroy && state.emitClose && state.closed === false);
}

export const STREAM_TYPES = ['ReadableStream', 'WritableStream', 'Stream'];
