// Node's streams over web streams.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { addAbortSignal } from 'gyre:internal/stream/abort';
import { Duplex, type DuplexOptions } from 'gyre:internal/stream/duplex';
import { streamErrors } from 'gyre:internal/stream/errors';
import { isWebReadable, isWebWritable } from 'gyre:internal/stream/probe';
import { Readable } from 'gyre:internal/stream/readable';
import type { Done } from 'gyre:internal/stream/side';
import { Writable } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import type { ReadableStream, WritableStream } from 'gyre:web/streams/standard';

/** Lets go of a web stream when the Node stream over it is destroyed. */
type Release = (error: unknown) => Promise<unknown> | undefined;

/** On a tick, so that an exception in the callback is not taken for a rejection. */
function answer(promise: Promise<unknown>, done: Done): void {
  promise.then(
    () => nextTick(done),
    (error) => nextTick(done, error || streamErrors.ERR_STREAM_PREMATURE_CLOSE()),
  );
}

function readFrom(stream: Readable, source: ReadableStream): Release {
  const reader = source.getReader();
  let closed = false;
  const failed = (error: unknown): void => {
    closed = true;
    stream.destroy(error);
  };
  reader.closed.then(() => {
    closed = true;
  }, failed);
  stream._read = () => {
    reader.read().then(({ value, done }) => stream.push(done ? null : value), failed);
  };
  return (error) => (closed ? undefined : reader.cancel(error));
}

function writeTo(stream: Writable, sink: WritableStream): Release {
  const writer = sink.getWriter();
  let closed = false;
  writer.closed.then(
    () => {
      closed = true;
      if (!stream.writableEnded) stream.destroy(streamErrors.ERR_STREAM_PREMATURE_CLOSE());
    },
    (error) => {
      closed = true;
      stream.destroy(error);
    },
  );
  stream._write = (chunk, _encoding, done) => {
    answer(
      writer.ready.then(() => writer.write(chunk)),
      done,
    );
  };
  stream._writev = (batch, done) => {
    answer(
      writer.ready.then(() => Promise.all(batch.map(({ chunk }) => writer.write(chunk)))),
      done,
    );
  };
  stream._final = (done) => (closed ? done() : answer(writer.close(), done));
  return (error) => {
    if (closed) return undefined;
    return error ? writer.abort(error) : writer.close();
  };
}

function releaseOnDestroy(stream: Readable | Writable, releases: Release[]): void {
  stream._destroy = (error, done) => {
    const pending = releases.map((release) => release(error)).filter((each) => each !== undefined);
    if (pending.length === 0) done(error);
    else Promise.allSettled(pending).then(() => nextTick(done, error));
  };
}

/** Only the documented options, so that none replaces a method. */
function picked(options: DuplexOptions): DuplexOptions {
  const {
    highWaterMark,
    encoding,
    signal,
    allowHalfOpen = false,
  } = check.object('options', options);
  const { objectMode = false, decodeStrings = true } = options;
  check.boolean('options.objectMode', objectMode);
  check.boolean('options.decodeStrings', decodeStrings);
  if (encoding !== undefined && !Buffer.isEncoding(encoding)) {
    throw errors.ERR_INVALID_ARG_VALUE('options.encoding', encoding);
  }
  return { highWaterMark, encoding, signal, allowHalfOpen, objectMode, decodeStrings };
}

function webReadable(name: string, value: unknown): ReadableStream {
  if (isWebReadable(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'ReadableStream', value);
}

function webWritable(name: string, value: unknown): WritableStream {
  if (isWebWritable(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'WritableStream', value);
}

export function readableFromWeb(given: unknown, options: DuplexOptions = {}): Readable {
  const source = webReadable('readableStream', given);
  const { signal, ...rest } = picked(options);
  const stream = new Readable(rest);
  releaseOnDestroy(stream, [readFrom(stream, source)]);
  return signal ? addAbortSignal(signal, stream) : stream;
}

export function writableFromWeb(given: unknown, options: DuplexOptions = {}): Writable {
  const sink = webWritable('writableStream', given);
  const { signal, ...rest } = picked(options);
  const stream = new Writable(rest);
  releaseOnDestroy(stream, [writeTo(stream, sink)]);
  return signal ? addAbortSignal(signal, stream) : stream;
}

export function duplexFromWeb(given: unknown = {}, options: DuplexOptions = {}): Duplex {
  const pair: { readable?: unknown; writable?: unknown } = check.object('pair', given);
  const source = webReadable('pair.readable', pair.readable);
  const sink = webWritable('pair.writable', pair.writable);
  const { signal, ...rest } = picked(options);
  const stream = new Duplex(rest);
  releaseOnDestroy(stream, [writeTo(stream, sink), readFrom(stream, source)]);
  return signal ? addAbortSignal(signal, stream) : stream;
}
