// The streams behind process.stdin, stdout and stderr, by what each descriptor turns out to be.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { lazy } from 'gyre:internal/lazy';
import { type Input, type Output, process } from 'gyre:internal/process/object';
import type { StdioKind } from 'gyre:internal/process/stdio';
import type { Done } from 'gyre:internal/stream/side';
import { Writable } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/process';

const fs = lazy(() => import('gyre:node/fs'));
const net = lazy(() => import('gyre:node/net'));
const tty = lazy(() => import('gyre:node/tty'));
const readable = lazy(() => import('gyre:internal/stream/readable'));

interface Chunk {
  chunk: string | Uint8Array;
  encoding: string;
}

/** At exit, how long a reader may take nothing before the rest of the output is given up. */
const EXIT_PATIENCE_MS = 5000;

function bytesOf({ chunk, encoding }: Chunk): Uint8Array {
  return typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk;
}

/** Returns what a full pipe did not take. */
function writeNow(fd: number, piece: Chunk, canFill: boolean): Uint8Array | undefined {
  if (typeof piece.chunk === 'string' && piece.encoding === 'utf8') {
    const unsent = native.writeText(fd, piece.chunk, canFill);
    return unsent && Buffer.from(unsent);
  }
  const bytes = bytesOf(piece);
  const written = native.writeBytes(fd, bytes, canFill, 0);
  return written < bytes.length ? bytes.subarray(written) : undefined;
}

class SyncWriteStream extends Writable {
  readonly fd: number;

  constructor(fd: number) {
    super({ decodeStrings: false });
    this.fd = fd;
  }

  override _write(chunk: Chunk['chunk'], encoding: string, done: Done): void {
    try {
      writeNow(this.fd, { chunk, encoding }, false);
    } catch (error) {
      done(error);
      return;
    }
    done();
  }
}

const pipeFlushers: (() => void)[] = [];

/** A full pipe does not stall the loop, as in Node. Unlike there, its backlog survives an exit. */
function makePipeOutput(fd: number): Writable {
  const socket = new (net().default.Socket)({ fd, readable: false, writable: true });
  const { _write: writeOne } = socket;
  let inFlight: Chunk[] = [];

  function write(pieces: Chunk[], done: Done): void {
    inFlight = pieces;
    const [{ chunk, encoding }] = pieces;
    if (pieces.length === 1) writeOne.call(socket, chunk, encoding, done);
    else writeOne.call(socket, Buffer.concat(pieces.map(bytesOf)), 'buffer', done);
  }
  socket._write = (chunk: Chunk['chunk'], encoding: string, done: Done) =>
    write([{ chunk, encoding }], done);
  socket._writev = (batch, done) => write(batch as Chunk[], done);

  pipeFlushers.push(() => {
    const queued = socket._handle?.writeQueueSize ?? 0;
    const started = queued > 0 ? [Buffer.concat(inFlight.map(bytesOf)).subarray(-queued)] : [];
    for (const bytes of [...started, ...(socket.writableBuffer as Chunk[]).map(bytesOf)]) {
      if (native.writeBytes(fd, bytes, true, EXIT_PATIENCE_MS) < bytes.length) return;
    }
  });
  return socket;
}

export function flushPipes(): void {
  for (const flush of pipeFlushers.splice(0)) {
    try {
      flush();
    } catch {
      // The reader has gone.
    }
  }
}

function makeTerminalOutput(fd: number): Writable {
  const stream = new (tty().default.WriteStream)(fd);
  process.on('SIGWINCH', () => stream._refreshSize());
  return stream;
}

/** Other code will write to it later, so it reports being destroyed and then works again. */
function pretendToDestroy(this: Output, error: Error | null, done: Done): void {
  done(error);
  this._undestroy();
  if (!this._writableState.emitClose) nextTick(() => this.emit('close'));
}

export function makeOutput(fd: number, kind: StdioKind): Output {
  const make = {
    tty: makeTerminalOutput,
    pipe: makePipeOutput,
    file: () => new SyncWriteStream(fd),
    unknown: () => new Writable({ write: (_chunk: unknown, _as: string, done: Done) => done() }),
  }[kind];
  const stream = make(fd);
  return Object.assign(stream, {
    fd,
    _type: kind === 'file' ? 'fs' : kind,
    _isStdio: true,
    _destroy: pretendToDestroy,
    destroySoon: stream.destroy,
  });
}

export function diverted(
  stream: Output,
  fd: number,
  to: (fd: number, data: Uint8Array) => void,
): Output {
  function write(chunk: Chunk['chunk'], encoding: string, done: Done): void {
    to(fd, bytesOf({ chunk, encoding }));
    done();
  }
  return Object.assign(stream, { _write: write, _writev: null });
}

export function writeIgnoringErrors(stream: Output, bytes: ArrayBuffer): void {
  stream.write(Buffer.from(bytes), (error) => {
    if (error) stream.once('error', () => {});
  });
}

/** It reads, and keeps the process alive, only while someone wants its data. */
function readOnDemand(socket: InstanceType<ReturnType<typeof net>['default']['Socket']>): void {
  function stopReading(): void {
    if (!socket._handle?.reading || socket.readableFlowing) return;
    socket._handle.reading = false;
    socket._readableState.reading = false;
    socket._handle.readStop();
  }
  stopReading();
  socket.on('pause', () => nextTick(stopReading));
}

export function makeInput(fd: number, kind: StdioKind): Input {
  if (kind === 'file') {
    return new (fs().default.ReadStream)(null, { fd, autoClose: false }) as Input;
  }
  if (kind === 'unknown') {
    const empty = new (readable().Readable)({ read() {} });
    empty.push(null);
    return Object.assign(empty, { fd });
  }
  const socket =
    kind === 'tty'
      ? new (tty().default.ReadStream)(fd)
      : new (net().default.Socket)({ fd, readable: true, writable: false });
  readOnDemand(socket);
  return Object.assign(socket, { fd });
}
