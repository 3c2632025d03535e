// Stopping a stream from outside, whoever made it: destroy() and addAbortSignal().
import { AbortError, errors } from 'gyre:internal/errors';
import { abortError, onAbort, requiredSignal } from 'gyre:internal/events/abort-listener';
import { finished } from 'gyre:internal/stream/finished';
import {
  type AnyStream,
  destroyedAnswer,
  errorFunction,
  has,
  isClientRequest,
  isDestroyed,
  isNodeStream,
  isReadable,
  isServerRequest,
  isWebStream,
  isWritable,
  STREAM_TYPES,
} from 'gyre:internal/stream/probe';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

function invoke(target: object | undefined, method: string | symbol, ...args: unknown[]): void {
  Reflect.apply(Reflect.get(target as object, method), target, args);
}

function imitateDestroy(stream: AnyStream, error: unknown): void {
  if (error) stream.emit('error', error);
  nextTick(() => stream.emit('close'));
}

/** Without an error, a stream that had more to do is aborted. */
export function destroyAny(target: unknown, cause?: unknown): void {
  if (!target || isDestroyed(target)) return;
  const stream = target as AnyStream;
  const unfinished = isNodeStream(stream) ? isReadable(stream) || isWritable(stream) : true;
  const error = cause || (unfinished ? new AbortError() : cause);
  // The connection is spared, so that the server can still answer.
  if (isServerRequest(stream)) stream.socket = null;
  if (isClientRequest(stream)) invoke(stream, 'abort');
  else if (isClientRequest(stream.req)) invoke(stream.req, 'abort');
  else if (has(stream, 'destroy')) stream.destroy(error);
  else if (has(stream, 'close')) invoke(stream, 'close');
  else nextTick(imitateDestroy, stream, error);
  if (!stream.destroyed) stream[destroyedAnswer] = true;
}

export function addAbortSignal<T>(given: AbortSignal, stream: T): T {
  const signal = requiredSignal(given);
  if (!isNodeStream(stream) && !isWebStream(stream)) {
    throw errors.ERR_INVALID_ARG_TYPE('stream', STREAM_TYPES, stream);
  }
  const method = isNodeStream(stream) ? 'destroy' : errorFunction;
  const abort = (): void => invoke(stream, method, abortError(signal));
  if (signal.aborted) abort();
  else finished(stream, onAbort(signal, abort));
  return stream;
}
