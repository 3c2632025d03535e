// Web streams over Node's streams.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { AbortError, errors } from 'gyre:internal/errors';
import { destroyAny } from 'gyre:internal/stream/abort';
import { finished } from 'gyre:internal/stream/finished';
import { type AnyStream, has, isReadable, isWritable } from 'gyre:internal/stream/probe';
import { ReadableStream, WritableStream } from 'gyre:web/streams/standard';

interface Strategy {
  highWaterMark?: number;
  size?(chunk: unknown): number;
}

interface Options {
  strategy?: Strategy;
  type?: 'bytes';
  readableType?: 'bytes';
}

/** To a web stream, being closed early is being aborted. */
function webError(error: unknown): unknown {
  const early = (error as { code?: string }).code === 'ERR_STREAM_PREMATURE_CLOSE';
  return early ? new AbortError(undefined, { cause: error }) : error;
}

function strategyOf(objectMode: unknown, highWaterMark: unknown): Strategy {
  const size = (chunk: unknown): number =>
    objectMode ? 1 : ((chunk as Uint8Array)?.byteLength ?? (chunk as string)?.length ?? 1);
  return { highWaterMark: highWaterMark as number, size };
}

export function readableToWeb(given: unknown, options: Options = {}): ReadableStream {
  const source = given as AnyStream;
  if (typeof source?._readableState !== 'object') {
    throw errors.ERR_INVALID_ARG_TYPE('streamReadable', 'stream.Readable', given);
  }
  const type = check.oneOf('options.type', check.object('options', options).type, [
    'bytes',
    undefined,
  ]);
  const { readableObjectMode: objectMode, readableHighWaterMark: mark } = source;
  const natural = type ? { highWaterMark: mark as number } : strategyOf(objectMode, mark);
  let canceled = false;

  interface Controller {
    readonly desiredSize: number | null;
    readonly byobRequest?: { respond(size: number): void } | null;
    enqueue(chunk: unknown): void;
    close(): void;
    error(error: unknown): void;
  }

  function start(controller: Controller): void {
    const cancel = finished(source, { writable: false }, (error) => {
      cancel();
      // Whatever goes wrong later has no web stream left to go to.
      source.on('error', () => {});
      if (canceled) return;
      if (error) return controller.error(webError(error));
      controller.close();
      controller.byobRequest?.respond(0);
    });
    if (!isReadable(source)) return;
    source.pause();
    source.on('data', (chunk: unknown) => {
      if (canceled) return;
      // A copy, since a Buffer's memory may be shared with others and the reader may transfer it.
      controller.enqueue(chunk instanceof Buffer && !objectMode ? new Uint8Array(chunk) : chunk);
      if ((controller.desiredSize ?? 0) <= 0) source.pause();
    });
  }

  const underlying = {
    type,
    start,
    pull: () => void source.resume(),
    cancel(reason: unknown): void {
      canceled = true;
      destroyAny(source, reason);
    },
  };
  return Reflect.construct(ReadableStream, [underlying, options.strategy ?? natural]);
}

export function writableToWeb(given: unknown): WritableStream {
  if (!has(given, 'write', 'on')) {
    throw errors.ERR_INVALID_ARG_TYPE('streamWritable', 'stream.Writable', given);
  }
  const sink = given as AnyStream;
  if (!isWritable(sink)) {
    const closed = new WritableStream();
    closed.close();
    return closed;
  }
  let draining: PromiseWithResolvers<void> | undefined;
  let closing: PromiseWithResolvers<void> | undefined;
  const onDrain = (): void => draining?.resolve();

  return new WritableStream(
    {
      start(controller) {
        sink.on('drain', onDrain);
        const cancel = finished(sink, { readable: false }, (error) => {
          cancel();
          sink.removeListener('drain', onDrain);
          sink.on('error', () => {});
          const failure = error && webError(error);
          for (const waiter of [draining, closing]) {
            if (failure) waiter?.reject(failure);
            else waiter?.resolve();
          }
          if (!closing) controller.error(failure || new AbortError());
        });
      },
      write(chunk) {
        const bytes = !sink.writableObjectMode && chunk instanceof ArrayBuffer;
        if (sink.write(bytes ? new Uint8Array(chunk) : chunk) || sink.writableNeedDrain === false) {
          return undefined;
        }
        draining = Promise.withResolvers();
        return draining.promise;
      },
      close() {
        closing = Promise.withResolvers();
        if (!sink.writableEnded) sink.end();
        return closing.promise;
      },
      abort: (reason) => destroyAny(sink, reason),
    },
    strategyOf(sink.writableObjectMode, sink.writableHighWaterMark),
  );
}

export function duplexToWeb(given: unknown, options: Options = {}) {
  const duplex = given as AnyStream;
  if (typeof duplex?._writableState !== 'object' || typeof duplex._readableState !== 'object') {
    throw errors.ERR_INVALID_ARG_TYPE('duplex', 'stream.Duplex', given);
  }
  const type = check.object('options', options).readableType ?? options.type;
  return { writable: writableToWeb(duplex), readable: readableToWeb(duplex, { type }) };
}
