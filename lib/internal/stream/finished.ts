// finished(): one call when a stream is done, however it came to be. Streams signal that in many
// ways, and some that are watched have been done for a while.
import * as check from 'gyre:internal/check';
import { currentContext, setContext } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { abortError } from 'gyre:internal/events/abort-listener';
import { Subscriptions } from 'gyre:internal/events/subscriptions';
import { streamErrors } from 'gyre:internal/stream/errors';
import {
  type AnyStream,
  closedPromise,
  errorOf,
  has,
  hasEnded,
  hasFinished,
  hasReadingSide,
  hasWritingSide,
  isClientRequest,
  isClosed,
  isEmptied,
  isNodeStream,
  isReadable,
  isWebReadable,
  isWebWritable,
  isWritable,
  STREAM_TYPES,
  willClose,
} from 'gyre:internal/stream/probe';
import type { Done } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

export interface FinishedOptions {
  readable?: boolean;
  writable?: boolean;
  error?: boolean;
  signal?: AbortSignal;
}

/** Reports at most once, in the async context of whoever asked. */
class Watch {
  readonly listening = new Subscriptions();
  readonly #subject: unknown;
  readonly #context = currentContext();
  #callback: Done | undefined;
  #signalWatch: Subscriptions | undefined;

  constructor(subject: unknown, callback: Done) {
    this.#subject = subject;
    this.#callback = callback;
  }

  report(...outcome: [error?: unknown]): void {
    const callback = this.#callback;
    if (callback === undefined) return;
    this.#callback = undefined;
    this.#signalWatch?.clear();
    const outer = currentContext();
    setContext(this.#context);
    try {
      callback.apply(this.#subject, outcome);
    } finally {
      setContext(outer);
    }
  }

  heed(signal: AbortSignal): void {
    const abort = (): void => {
      this.listening.clear();
      this.report(abortError(signal));
    };
    this.#signalWatch = new Subscriptions();
    if (signal.aborted) nextTick(abort);
    else this.#signalWatch.addAbort(signal, abort);
  }

  cancel(): void {
    this.#callback = undefined;
    this.#signalWatch?.clear();
    this.listening.clear();
  }
}

/** One side of the watched stream. */
interface Half {
  readonly name: 'readable' | 'writable';
  readonly awaited: boolean;
  done: boolean;
}

function isReadOut(stream: AnyStream): boolean {
  return hasEnded(stream) || isEmptied(stream._readableState);
}

function isWrittenOut(stream: AnyStream): boolean {
  return hasFinished(stream) || isEmptied(stream._writableState);
}

function closeError(stream: AnyStream, reading: Half, writing: Half): unknown {
  const error = errorOf(stream);
  if (error && error !== true) return error;
  const pausable = hasReadingSide(stream) && has(stream, 'pause', 'resume');
  const cutShort =
    (reading.awaited && !reading.done && pausable && !isReadOut(stream)) ||
    (writing.awaited && !writing.done && !isWrittenOut(stream));
  return cutShort ? streamErrors.ERR_STREAM_PREMATURE_CLOSE() : undefined;
}

/** Whether all the events that could be waited for are in the past. */
function isOver(stream: AnyStream, reading: Half, writing: Half, closes: boolean): boolean {
  const { _readableState: input, _writableState: output } = stream;
  if (input?.errorEmitted || output?.errorEmitted) return !closes;
  if (!reading.awaited && (!closes || isReadable(stream))) {
    if ((writing.done || isWritable(stream) === false) && !output?.pendingcb) return true;
  }
  if (!writing.awaited && (!closes || isWritable(stream))) {
    if (reading.done || isReadable(stream) === false) return true;
  }
  return Boolean(input && stream.req && stream.aborted);
}

function watchNodeStream(watch: Watch, stream: AnyStream, options: FinishedOptions): void {
  const [reads, writes] = [hasReadingSide(stream), hasWritingSide(stream)];
  const reading: Half = {
    name: 'readable',
    awaited: options.readable ?? reads,
    done: reads && isReadOut(stream),
  };
  const writing: Half = {
    name: 'writable',
    awaited: options.writable ?? writes,
    done: writes && isWrittenOut(stream),
  };
  // When the whole stream is awaited and will close, 'close' is the better moment.
  let closes = willClose(stream) && reading.awaited === reads && writing.awaited === writes;

  function complete(half: Half, other: Half): void {
    half.done = true;
    // Some packages set `destroyed` themselves, and then emit no 'close'.
    if (stream.destroyed) closes = false;
    if (closes && (other.awaited || !stream[other.name])) return;
    if (other.done || !other.awaited) watch.report();
  }
  function report(error: unknown): void {
    if (error) watch.report(error);
    else watch.report();
  }
  const onFinish = (): void => complete(writing, reading);
  const onClose = (): void => report(closeError(stream, reading, writing));

  const { listening } = watch;
  if (isClosed(stream)) {
    // Its error may still be on the way.
    if (options.error !== false) listening.add(stream, 'error', () => {});
    nextTick(report, closeError(stream, reading, writing));
    return;
  }
  if (isClientRequest(stream)) {
    const followInner = (): void => stream.req && listening.add(stream.req, 'finish', onFinish);
    listening.add(stream, 'complete', onFinish);
    if (!closes) listening.add(stream, 'abort', onClose);
    if (stream.req) followInner();
    else listening.add(stream, 'request', followInner);
  } else if (writing.awaited && !stream._writableState) {
    // Before 'finish' existed, a stream only stopped being `writable`.
    const onMaybeFinish = (): unknown => stream.writable || onFinish();
    listening.add(stream, 'end', onMaybeFinish);
    listening.add(stream, 'close', onMaybeFinish);
  }
  if (!closes && typeof stream.aborted === 'boolean') listening.add(stream, 'aborted', onClose);
  listening.add(stream, 'end', () => complete(reading, writing));
  listening.add(stream, 'finish', onFinish);
  if (options.error !== false) listening.add(stream, 'error', (error) => watch.report(error));
  listening.add(stream, 'close', onClose);

  if (isOver(stream, reading, writing, closes)) {
    nextTick(() => report(errorOf(stream) === true ? undefined : errorOf(stream)));
  }
  if (options.signal) watch.heed(options.signal);
}

function watchWebStream(watch: Watch, stream: object, options: FinishedOptions): void {
  const closed = Reflect.get(stream, closedPromise) as { promise: Promise<void> } | undefined;
  if (!closed) throw errors.ERR_INVALID_ARG_TYPE('stream', STREAM_TYPES, stream);
  if (options.signal) watch.heed(options.signal);
  const report = (error: unknown): void => nextTick(() => watch.report(error));
  closed.promise.then(report, report);
}

/** Returns the function that removes its listeners, which otherwise stay to absorb late errors. */
export function finished(stream: unknown, callback: Done): () => void;
export function finished(
  stream: unknown,
  options: FinishedOptions | null | undefined,
  callback: Done,
): () => void;
export function finished(stream: unknown, ...rest: unknown[]): () => void {
  const [given, callback] = rest.length === 1 ? [undefined, rest[0]] : rest;
  const options: FinishedOptions = check.object('options', given ?? {});
  const watch = new Watch(stream, check.func('callback', callback) as Done);
  check.signal('options.signal', options.signal);
  if (isNodeStream(stream)) watchNodeStream(watch, stream, options);
  else if (isWebReadable(stream) || isWebWritable(stream)) watchWebStream(watch, stream, options);
  else throw errors.ERR_INVALID_ARG_TYPE('stream', STREAM_TYPES, stream);
  return () => watch.cancel();
}

export function whenFinished(
  stream: unknown,
  options?: (FinishedOptions & { cleanup?: boolean }) | null,
): Promise<void> {
  const tidy = options?.cleanup && check.boolean('cleanup', options.cleanup);
  return new Promise((resolve, reject) => {
    const cancel = finished(stream, options, (error) => {
      if (tidy) cancel();
      if (error) reject(error);
      else resolve();
    });
  });
}
