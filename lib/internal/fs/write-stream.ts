// fs.WriteStream
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import {
  type Counted,
  file,
  openFile,
  StreamFile,
  sideOf,
  streamOptions,
} from 'gyre:internal/fs/stream-file';
import { lazy } from 'gyre:internal/lazy';
import { streamErrors } from 'gyre:internal/stream/errors';
import { type Batch, type Done, Writable } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import { setTimeout } from 'gyre:internal/timers/timeout';

const systemErrors = lazy(() => import('gyre:internal/os/system-error'));

/** How often in a row a write may report no progress and no error. */
const MOST_FUTILE_WRITES = 5;
/** A descriptor that is full and does not block is tried again after this many milliseconds. */
const RETRY_DELAY = 1;

function remainder(parts: Uint8Array[], written: number): Uint8Array[] {
  let first = 0;
  for (; first < parts.length && parts[first].length <= written; first++) {
    written -= parts[first].length;
  }
  const rest = parts.slice(first);
  if (written > 0 && rest.length > 0) rest[0] = rest[0].subarray(written);
  return rest;
}

function writeAll(stream: Shape, parts: Uint8Array[], done: Done, futile = 0): void {
  if (stream.destroyed) {
    done(streamErrors.ERR_STREAM_DESTROYED('write'));
    return;
  }
  const target = stream[file];
  const { calls } = target;
  const wrote: Counted = (error, count) => {
    const isFull = error?.code === 'EAGAIN';
    target.end(isFull ? null : error);
    if (isFull) return void setTimeout(writeAll, RETRY_DELAY, stream, parts, done, futile);
    if (error) return done(error);
    stream.bytesWritten += count;
    if (stream.pos !== undefined) stream.pos += count;
    const rest = remainder(parts, count);
    if (rest.length === 0) return done();
    if (count > 0 || futile < MOST_FUTILE_WRITES) {
      return writeAll(stream, rest, done, count > 0 ? 0 : futile + 1);
    }
    const cause = { code: 'EIO', message: 'no progress was made', syscall: 'write' };
    done(systemErrors().systemError('ERR_SYSTEM_ERROR', 'A system error occurred', cause));
  };
  target.begin();
  const fd = stream.fd as number;
  if (calls.write && (parts.length === 1 || !calls.writev)) {
    calls.write(fd, parts[0], 0, Math.min(parts[0].length, check.INT32.max), stream.pos, wrote);
  } else {
    calls.writev?.(fd, parts, stream.pos, wrote);
  }
}

class Shape extends Writable {
  declare [file]: StreamFile;
  declare fd: number | null;
  declare flush: boolean;
  declare start: number | undefined;
  declare pos: number | undefined;
  declare bytesWritten: number;

  get pending(): boolean {
    return this.fd === null;
  }

  get autoClose(): boolean {
    return sideOf(this, 'WriteStream').autoDestroy;
  }

  set autoClose(value: boolean) {
    sideOf(this, 'WriteStream').autoDestroy = value;
  }

  override _construct(done: Done): void {
    openFile(this, done);
  }

  override _write(chunk: unknown, _encoding: string, done: Done): void {
    writeAll(this, [chunk as Uint8Array], done);
  }

  override _writev(batch: Batch, done: Done): void {
    writeAll(
      this,
      batch.map(({ chunk }) => chunk as Uint8Array),
      done,
    );
  }

  override _destroy(error: unknown, done: Done): void {
    this[file].close(this, error, this.flush, done);
  }

  close(done?: Done): void {
    if (done && this.closed) {
      nextTick(done);
      return;
    }
    if (done) this.once('close', done);
    if (!this.autoClose) {
      if (this.writableFinished || this.errored) this.destroy();
      else this.once('finish', () => this.destroy());
    }
    this.end();
  }

  destroySoon(): void {
    this.end();
  }
}

export type WriteStream = Shape;
export const WriteStream = callable(
  Shape,
  function WriteStream(path?: unknown, given?: unknown): unknown {
    if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
    const stream = this as Shape;
    const options = streamOptions(given);
    const { start, encoding } = options;
    const first = start === undefined ? start : check.integer('start', start, check.NON_NEGATIVE);
    const flush = check.boolean('options.flush', options.flush ?? false);
    const target = new StreamFile(stream, path, options, 'w');
    if (target.calls.writev) target.require('writev');
    if (target.calls.write || !target.calls.writev) target.require('write');
    if (flush) target.require('fsync');
    stream[file] = target;
    stream.flush = flush;
    stream.start = first;
    stream.pos = first;
    stream.bytesWritten = 0;
    options.decodeStrings = true;
    Writable.call(stream, options);
    if (encoding) stream.setDefaultEncoding(encoding as string);
    return undefined;
  },
);
