// pipeline(): joins streams, iterables and functions in a row, and destroys them all if one fails.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { abortError } from 'gyre:internal/events/abort-listener';
import { Subscriptions } from 'gyre:internal/events/subscriptions';
import { lazy } from 'gyre:internal/lazy';
import { destroyAny } from 'gyre:internal/stream/abort';
import { streamErrors } from 'gyre:internal/stream/errors';
import { finished } from 'gyre:internal/stream/finished';
import { iterate } from 'gyre:internal/stream/iterator';
import {
  type AnyStream,
  has,
  hasEnded,
  hasReadingSide,
  isIterable,
  isNodeStream,
  isReadable,
  isWebReadable,
  isWebStream,
  isWebTransform,
  isWebWritable,
} from 'gyre:internal/stream/probe';
import { pumpToNode, pumpToWeb } from 'gyre:internal/stream/pump';
import type { Readable } from 'gyre:internal/stream/readable';
import type { Done } from 'gyre:internal/stream/side';
import { PassThrough } from 'gyre:internal/stream/transform';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortController, AbortSignal } from 'gyre:web/abort';

const aborting = lazy(() => import('gyre:web/abort'));
const duplexes = lazy(() => import('gyre:internal/stream/duplex-from'));

export interface PipelineOptions {
  signal?: AbortSignal;
  end?: boolean;
}

type Report = (error?: unknown, value?: unknown) => void;
type Stage = (...args: unknown[]) => unknown;

/** True of the errors that one stream's failure causes in the others. */
function isEcho(error: unknown): boolean {
  const { code, name } = error as { code?: string; name?: string };
  return code === 'ERR_STREAM_PREMATURE_CLOSE' || name === 'AbortError';
}

function chunksOf(source: unknown): AsyncIterable<unknown> {
  if (isWebTransform(source)) return source.readable;
  if (isIterable(source)) return source;
  if (hasReadingSide(source)) return iterate(source as Readable, undefined);
  const wanted = ['Readable', 'Iterable', 'AsyncIterable', 'ReadableStream', 'TransformStream'];
  throw errors.ERR_INVALID_ARG_TYPE('val', wanted, source);
}

class Pipeline {
  readonly #report: Report;
  readonly #signalWatch = new Subscriptions();
  /** Streams to destroy on failure, each for as long as it has not finished. */
  readonly #unfinished = new Set<AnyStream>();
  /** A last stream that can be read lives on, and its later errors are not ours to absorb. */
  readonly #releaseLast: (() => unknown)[] = [];
  #controller: AbortController | undefined;
  #outstanding = 0;
  #error: unknown;
  #value: unknown;

  constructor(report: Report, signal: AbortSignal | undefined) {
    this.#report = report;
    if (signal?.aborted) nextTick(() => this.#fail(abortError(signal)));
    else if (signal) this.#signalWatch.addAbort(signal, () => this.#fail(abortError(signal)));
  }

  #fail(error: unknown): void {
    if (!this.#error || (isEcho(this.#error) && !(isEcho(error) && isAbort(this.#error)))) {
      this.#error = error;
    }
    const streams = [...this.#unfinished];
    this.#unfinished.clear();
    for (const stream of streams) destroyAny(stream, this.#error);
    this.#wrapUp();
  }

  #wrapUp(): void {
    this.#signalWatch.clear();
    this.#controller?.abort();
  }

  /** One more thing that must call back before the pipeline does. */
  #task(): Done {
    this.#outstanding++;
    return (error) => {
      const last = --this.#outstanding === 0;
      if (error) this.#fail(error);
      else if (last) this.#wrapUp();
      if (!last) return;
      if (!this.#error) for (const release of this.#releaseLast) release();
      nextTick(this.#report, this.#error, this.#value);
    };
  }

  #destroyOnFailure(stream: AnyStream, readable: boolean, writable: boolean): () => void {
    this.#unfinished.add(stream);
    return finished(stream, { readable, writable }, (error) => {
      if (!error) this.#unfinished.delete(stream);
    });
  }

  #enlist(stream: AnyStream, first: boolean, last: boolean, ends: boolean): void {
    const onError = (error: unknown): void => {
      if (error && !isEcho(error)) this.#fail(error);
    };
    const cancel = ends ? this.#destroyOnFailure(stream, !last, !first) : undefined;
    stream.on('error', onError);
    if (!last || !isReadable(stream)) return;
    this.#releaseLast.push(() => {
      cancel?.();
      stream.removeListener('error', onError);
    });
  }

  #call(stage: Stage, ...source: unknown[]): unknown {
    this.#controller ??= new (aborting().AbortController)();
    return stage(...source, { signal: this.#controller.signal });
  }

  #open(stage: unknown): unknown {
    if (typeof stage !== 'function') {
      const usable = isIterable(stage) || hasReadingSide(stage) || isWebTransform(stage);
      return usable ? stage : duplexes().toDuplex(stage, 'body');
    }
    const source = this.#call(stage as Stage);
    if (isIterable(source)) return source;
    throw errors.ERR_INVALID_RETURN_VALUE('Iterable, AsyncIterable or Stream', 'source', source);
  }

  /** pipeline() returns a stream, so the result of a last function is passed through one. */
  #collect(result: unknown, ends: boolean): AnyStream {
    const outlet = new PassThrough({ objectMode: true }) as unknown as AnyStream;
    if (has(result, 'then')) {
      const done = this.#task();
      (result as PromiseLike<unknown>).then(
        (value) => {
          this.#value = value;
          if (value !== undefined && value !== null) outlet.write(value);
          if (ends) outlet.end();
          done();
        },
        (error) => {
          outlet.destroy(error);
          done(error);
        },
      );
    } else if (has(result, Symbol.asyncIterator) || isWebTransform(result)) {
      pumpToNode(chunksOf(result), outlet, ends, this.#task());
    } else {
      throw errors.ERR_INVALID_RETURN_VALUE('AsyncIterable or Promise', 'destination', result);
    }
    this.#releaseLast.push(this.#destroyOnFailure(outlet, false, true));
    return outlet;
  }

  #pipe(source: AnyStream, target: AnyStream, ends: boolean): () => void {
    const [sourceDone, targetDone] = [this.#task(), this.#task()];
    let ended = false;
    function end(): void {
      ended = true;
      target.end();
    }
    if (ends) {
      target.on('close', () => ended || this.#fail(streamErrors.ERR_STREAM_PREMATURE_CLOSE()));
    }
    source.pipe(target, { end: false });
    if (!ends) targetDone();
    else if (hasEnded(source)) nextTick(end);
    else source.once('end', end);
    finished(source, { readable: true, writable: false }, (error) => {
      // Some packages emit 'close' while chunks are still buffered, and 'end' after them.
      const state = source._readableState;
      const draining = state?.ended && !state.errored && !state.errorEmitted && !state.destroyed;
      if (!error || !isEcho(error) || !draining) return sourceDone(error);
      source.once('end', sourceDone).once('error', sourceDone);
    });
    const onTargetDone = ends ? targetDone : (error: unknown) => error && this.#fail(error);
    return finished(target, { readable: false, writable: true }, onTargetDone);
  }

  #feed(source: unknown, target: AnyStream, last: boolean, ends: boolean): void {
    if (hasReadingSide(source)) {
      const cancel = this.#pipe(source as AnyStream, target, ends && !target._isStdio);
      if (last && isReadable(target)) this.#releaseLast.push(cancel);
    } else {
      pumpToNode(chunksOf(source), target, ends && !target._isStdio, this.#task());
    }
  }

  /** Returns the last stream. */
  join(stages: unknown[], endsLast: boolean): unknown {
    let previous: unknown;
    for (const [index, given] of stages.entries()) {
      const last = index === stages.length - 1;
      const ends = !last || endsLast;
      const known =
        index === 0 || typeof given === 'function' || isNodeStream(given) || isWebStream(given);
      const stage = known ? given : duplexes().toDuplex(given, 'body');
      if (isNodeStream(stage)) {
        const next = stages[index + 1] as Partial<AnyStream> | undefined;
        if (next?.closed === true || next?.destroyed)
          throw streamErrors.ERR_STREAM_UNABLE_TO_PIPE();
        this.#enlist(stage, index === 0, last, ends && !(last && stage._isStdio));
      }
      previous = index === 0 ? this.#open(stage) : this.#attach(previous, stage, index, last, ends);
    }
    return previous;
  }

  #attach(source: unknown, stage: unknown, index: number, last: boolean, ends: boolean): unknown {
    if (isNodeStream(stage)) {
      this.#feed(source, stage, last, ends);
      return stage;
    }
    if (typeof stage !== 'function') {
      const sink = isWebTransform(stage) ? stage.writable : stage;
      if (!isWebWritable(sink)) throw errors.ERR_INVALID_ARG_TYPE('val', 'WritableStream', sink);
      pumpToWeb(chunksOf(source), sink, ends, this.#task());
      return stage;
    }
    const result = this.#call(stage as Stage, chunksOf(source));
    if (last) return this.#collect(result, ends);
    if (has(result, Symbol.asyncIterator) || isWebReadable(result)) return result;
    throw errors.ERR_INVALID_RETURN_VALUE('AsyncIterable', `transform[${index - 1}]`, result);
  }
}

function isAbort(error: unknown): boolean {
  return (error as Error).name === 'AbortError';
}

export function runPipeline(given: unknown[], report: Report, options?: PipelineOptions): unknown {
  const stages = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (stages.length < 2) throw errors.ERR_MISSING_ARGS('streams');
  const signal = check.signal('options.signal', options?.signal);
  return new Pipeline(report, signal).join(stages, options?.end !== false);
}

export function pipeline(...args: unknown[]): unknown {
  const report = check.func('streams[stream.length - 1]', args.pop());
  return runPipeline(args, report as Report);
}

export function promisedPipeline(...args: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const last = args.at(-1);
    const isStage = isNodeStream(last) || isIterable(last) || isWebStream(last);
    const hasOptions = typeof last === 'object' && last !== null && !isStage;
    const options = hasOptions ? (args.pop() as PipelineOptions) : undefined;
    runPipeline(args, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}
