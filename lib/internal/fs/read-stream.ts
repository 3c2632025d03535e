// fs.ReadStream
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { file, openFile, StreamFile, sideOf, streamOptions } from 'gyre:internal/fs/stream-file';
import { lazy } from 'gyre:internal/lazy';
import { fail } from 'gyre:internal/stream/lifecycle';
import { Readable } from 'gyre:internal/stream/readable';
import type { Done } from 'gyre:internal/stream/side';

const finishing = lazy(() => import('gyre:internal/stream/finished'));

const CHUNK_SIZE = 64 * 1024;

const MOST_SPARES = 128;

/** Memory that reads left unused, or did not need at all, until the next full collection. */
let spares: WeakRef<Buffer[]> | undefined;

function takeRoom(size: number): Buffer {
  const spare = size === CHUNK_SIZE ? spares?.deref()?.pop() : undefined;
  return spare ?? Buffer.allocUnsafeSlow(size);
}

function returnRoom(room: Buffer): void {
  const kept = spares?.deref();
  if (kept === undefined) spares = new WeakRef([room]);
  else if (kept.length < MOST_SPARES) kept.push(room);
}

/** A short read is copied out, so that a small chunk does not keep a large buffer alive. */
function chunkOf(room: Buffer, count: number): Buffer {
  if (count === room.length) return room;
  const chunk = Buffer.allocUnsafeSlow(count);
  chunk.set(room.subarray(0, count));
  if (room.length === CHUNK_SIZE) returnRoom(room);
  return chunk;
}

class Shape extends Readable {
  declare [file]: StreamFile;
  declare fd: number | null;
  declare start: number | undefined;
  declare end: number;
  declare pos: number | undefined;
  declare bytesRead: number;

  get pending(): boolean {
    return this.fd === null;
  }

  get autoClose(): boolean {
    return sideOf(this, 'ReadStream').autoDestroy;
  }

  set autoClose(value: boolean) {
    sideOf(this, 'ReadStream').autoDestroy = value;
  }

  override _construct(done: Done): void {
    openFile(this, done);
  }

  override _read(size: number): void {
    const wanted = Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead));
    if (wanted <= 0) {
      this.push(null);
      return;
    }
    const source = this[file];
    const room = takeRoom(wanted);
    source.begin();
    source.calls.read(this.fd as number, room, 0, wanted, this.pos, (error, count) => {
      if (!source.end(error)) return;
      if (error) return fail(this, error);
      const chunk = chunkOf(room, count);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      this.push(count > 0 ? chunk : null);
    });
  }

  override _destroy(error: unknown, done: Done): void {
    this[file].close(this, error, false, done);
  }

  close(done?: Done): void {
    if (typeof done === 'function') finishing().finished(this, done);
    this.destroy();
  }
}

export type ReadStream = Shape;
export const ReadStream = callable(
  Shape,
  function ReadStream(path?: unknown, given?: unknown): unknown {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
    const stream = this as Shape;
    const options = streamOptions(given);
    const { start, end = Infinity } = options;
    const first = start === undefined ? start : check.integer('start', start, check.NON_NEGATIVE);
    const last = end === Infinity ? Infinity : check.integer('end', end, check.NON_NEGATIVE);
    if (first !== undefined && first > last) {
      throw errors.ERR_OUT_OF_RANGE('start', `<= "end" (here: ${last})`, first);
    }
    stream[file] = new StreamFile(stream, path, options, 'r');
    stream[file].require('read');
    stream.start = first;
    stream.end = last;
    stream.pos = first;
    stream.bytesRead = 0;
    options.highWaterMark ??= CHUNK_SIZE;
    Readable.call(stream, options);
    return undefined;
  },
);
