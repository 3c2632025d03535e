// What ReadStream and WriteStream share: whose calls they use, and how their file opens and closes.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import type { FileHandle, Transferred } from 'gyre:internal/fs/file-handle';
import * as given from 'gyre:internal/fs/given';
import { lazy } from 'gyre:internal/lazy';
import type { Done } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';

const handles = lazy(() => import('gyre:internal/fs/file-handle'));
const publicFs = lazy(() => import('gyre:node/fs'));

type Position = number | undefined;
export type Counted = (error: (Error & { code?: string }) | null, count: number) => void;

/** Looked up at each use, since programs patch them while streams are running. */
export interface FileCalls {
  open(path: unknown, flags: unknown, mode: unknown, done: Counted): void;
  close(fd: number, done: Done): void;
  fsync(fd: number, done: Done): void;
  read(
    fd: number,
    into: Uint8Array,
    offset: number,
    length: number,
    at: Position,
    done: Counted,
  ): void;
  write?(
    fd: number,
    from: Uint8Array,
    offset: number,
    length: number,
    at: Position,
    done: Counted,
  ): void;
  writev?(fd: number, from: Uint8Array[], at: Position, done: Counted): void;
}

export const file = Symbol('file');

/** Packages read and set all of these. */
export interface FileStream extends EventEmitter {
  [file]: StreamFile;
  fd: number | null;
  path?: given.Path;
  flags?: unknown;
  mode?: unknown;
  open?(): void;
  close(done?: Done): void;
  _readableState?: { autoDestroy: boolean };
  _writableState?: { autoDestroy: boolean };
}

/** The handle's own methods are used, so that it counts the calls and patches to it are seen. */
function callsOfHandle(handle: FileHandle, stream: FileStream): Omit<FileCalls, 'open'> {
  const lease = handles().leaseOf(handle);
  lease.hold();
  const follow = (): void => stream.close();
  handle.once('close', follow);

  function relay(promise: Promise<Transferred | unknown>, done: Counted, count?: string): void {
    promise.then(
      (result) => nextTick(done, null, (count && (result as Transferred)[count]) as number),
      (error) => nextTick(done, error, 0),
    );
  }
  return {
    read: (_fd, into, offset, length, at, done) =>
      relay(handle.read(into, offset, length, at), done, 'bytesRead'),
    write: (_fd, from, offset, length, at, done) =>
      relay(handle.write(from, offset, length, at), done, 'bytesWritten'),
    writev: (_fd, from, at, done) => relay(handle.writev(from, at), done, 'bytesWritten'),
    fsync: (_fd, done) => relay(handle.sync(), done),
    close(_fd, done) {
      handle.off('close', follow);
      lease.release();
      relay(handle.close(), done);
    },
  };
}

/** A copy that includes inherited options, as the streams' constructors see them. */
export function streamOptions(value: unknown): Record<string, unknown> {
  const all = given.options(value);
  const copy: Record<string, unknown> = {};
  for (const name in all) copy[name] = all[name];
  copy.autoDestroy = all.autoClose === undefined || Boolean(all.autoClose);
  return copy;
}

export class StreamFile {
  readonly calls: FileCalls;
  #busy = false;
  #afterCall: ((error: unknown) => void) | undefined;

  constructor(stream: FileStream, path: unknown, options: given.Options, defaultFlags: string) {
    const { fd, fs, flags = defaultFlags, mode = 0o666 } = options;
    this.calls = (fs || publicFs().default) as FileCalls;
    if (fd === undefined || fd === null) {
      this.require('open');
      stream.fd = null;
      stream.path = given.path(path);
      stream.flags = flags;
      stream.mode = mode;
    } else if (typeof fd === 'number') {
      stream.fd = given.descriptor(fd);
    } else if (fd instanceof handles().FileHandle) {
      if (fs) throw errors.ERR_METHOD_NOT_IMPLEMENTED('FileHandle with fs');
      stream.fd = given.descriptor(fd.fd);
      this.calls = callsOfHandle(fd, stream) as FileCalls;
    } else {
      throw errors.ERR_INVALID_ARG_TYPE('options.fd', ['number', 'FileHandle'], fd);
    }
    if (options.autoDestroy) this.require('close');
  }

  require(name: keyof FileCalls): void {
    check.func(`options.fs.${name}`, this.calls[name]);
  }

  /** Brackets a read or write, so that the descriptor is not closed under it. */
  begin(): void {
    this.#busy = true;
  }

  /** False if the stream was destroyed meanwhile. */
  end(error: unknown): boolean {
    const waiting = this.#afterCall;
    this.#busy = false;
    this.#afterCall = undefined;
    if (waiting !== undefined) nextTick(waiting, error);
    return waiting === undefined;
  }

  close(stream: FileStream, cause: unknown, flush: boolean, done: Done): void {
    const { fd } = stream;
    if (this.#busy) {
      this.#afterCall = (error) => this.close(stream, cause || error, flush, done);
    } else if (typeof fd !== 'number') {
      done(cause);
    } else if (flush) {
      this.calls.fsync(fd, (error) => this.close(stream, cause || error, false, done));
    } else {
      this.calls.close(fd, (error) => done(error || cause));
      stream.fd = null;
    }
  }
}

/** Old subclasses and graceful-fs open the file in an open() of their own, and say so by event. */
function awaitOwnOpen(stream: FileStream, done: Done): void {
  const { emit } = stream;
  // Not a listener: an error must reach the stream's machinery before it reaches the program.
  stream.emit = function (this: FileStream, name, ...args): boolean {
    if (name !== 'open' && name !== 'error') return emit.call(this, name, ...args);
    stream.emit = emit;
    done(name === 'error' ? args[0] : undefined);
    return name === 'error' || emit.call(this, name, ...args);
  };
  stream.open?.();
}

export function openFile(stream: FileStream, done: Done): void {
  if (typeof stream.fd === 'number') {
    done();
  } else if (typeof stream.open === 'function') {
    awaitOwnOpen(stream, done);
  } else {
    stream[file].calls.open(stream.path, stream.flags, stream.mode, (error, fd) => {
      if (error) return done(error);
      stream.fd = fd;
      done();
      stream.emit('open', fd);
      stream.emit('ready');
    });
  }
}

/** The state that `autoClose` is a view of. */
export function sideOf(stream: FileStream, type: string): { autoDestroy: boolean } {
  const side = stream._readableState ?? stream._writableState;
  if (side === undefined) throw errors.ERR_INVALID_THIS(type);
  return side;
}
