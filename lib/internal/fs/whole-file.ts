// readFile, writeFile and appendFile. Each is one native call, unless an option needs a say in
// between: a signal, a buffer of the caller's, or a flush.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import * as given from 'gyre:internal/fs/given';
import { fstat } from 'gyre:internal/fs/stats';
import { writable } from 'gyre:internal/fs/transfer';
import {
  attempt,
  awaiting,
  Custom,
  type Plan,
  promiseOf,
  type Step,
  system,
  type Work,
} from 'gyre:internal/fs/work';
import { lazy } from 'gyre:internal/lazy';
import { isScheduled } from 'gyre:native/sim';
import type { AbortSignal } from 'gyre:web/abort';

const publicFs = lazy(() => import('gyre:node/fs'));

const fileErrors = defineErrors({
  ERR_FS_FILE_TOO_LARGE: [
    RangeError,
    (size: number) => `File size (${size}) is greater than 2 GiB`,
  ],
});

const LARGEST_FILE = 2 ** 31 - 1;
/** How much is moved between looks at a signal. */
const PIECE_SIZE = 512 * 1024;

type Source = given.Path | number;
type Data = string | ArrayBufferView;

function bytesOf(view: ArrayBufferView): Buffer {
  return new BufferView(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
}

function decoded(bytes: Buffer, encoding: string | undefined): string | Buffer {
  return encoding === undefined ? bytes : bytes.toString(encoding);
}

/** Opens a path and closes it again, but leaves a descriptor open. */
export function* withOpen<T>(
  source: Source,
  how: { flags: number; mode: number; signal?: AbortSignal | undefined },
  use: (fd: number) => Plan<T>,
): Plan<T> {
  given.refuseIfAborted(how.signal);
  if (typeof source === 'number') return yield* use(source);
  const fd = yield* system('open', source, how.flags, how.mode);
  let result: T;
  try {
    result = yield* use(fd);
  } catch (error) {
    yield* attempt(system('close', fd));
    throw error;
  }
  yield* system('close', fd);
  return result;
}

/** Reads until the buffer is full or the file ends, and gives the part that was filled. */
export function* fill(
  fd: number,
  buffer: Uint8Array,
  signal?: AbortSignal,
  position = -1,
): Plan<Buffer> {
  let filled = 0;
  while (filled < buffer.length) {
    given.refuseIfAborted(signal);
    const count = yield* system(
      'read',
      fd,
      buffer,
      filled,
      PIECE_SIZE,
      position < 0 ? position : position + filled,
    );
    if (count === 0) break;
    filled += count;
  }
  given.refuseIfAborted(signal);
  return bytesOf(buffer.subarray(0, filled));
}

function* readIntoOwn(fd: number, size: number, signal: AbortSignal | undefined): Plan<Buffer> {
  if (size > 0) return yield* fill(fd, Buffer.allocUnsafeSlow(size), signal);
  const pieces: Buffer[] = [];
  for (let total = 0; total <= LARGEST_FILE; total += PIECE_SIZE) {
    const piece = yield* fill(fd, Buffer.allocUnsafeSlow(PIECE_SIZE), signal);
    pieces.push(piece);
    if (piece.length < PIECE_SIZE) return Buffer.concat(pieces);
  }
  throw fileErrors.ERR_FS_FILE_TOO_LARGE(pieces.length * PIECE_SIZE);
}

function* readIntoCallers(fd: number, size: number, options: given.Options): Plan<Buffer> {
  const { buffer } = options;
  const name = typeof buffer === 'function' ? 'options.buffer()' : 'options.buffer';
  const target = bytesOf(check.view(name, typeof buffer === 'function' ? buffer(size) : buffer));
  const tooSmall = (reason: string): Error =>
    errors.ERR_INVALID_ARG_VALUE(`${name}.byteLength`, target.length, reason);
  if (target.length < size) throw tooSmall(`is smaller than the file size of ${size} bytes`);
  const filled = yield* fill(fd, target, given.signalOf(options));
  if (size === 0 && filled.length === target.length) {
    const more = yield* system('read', fd, new Uint8Array(1), 0, 1, -1);
    if (more > 0) throw tooSmall('is too small to contain the entire file');
  }
  return filled;
}

function readInPieces(
  source: Source,
  flags: number,
  options: given.Options,
): Plan<string | Buffer> {
  const { buffer } = options;
  if (buffer !== undefined && typeof buffer !== 'function' && !ArrayBuffer.isView(buffer)) {
    const wanted = ['Function', 'Buffer', 'TypedArray', 'DataView'];
    throw errors.ERR_INVALID_ARG_TYPE('options.buffer', wanted, buffer);
  }
  const signal = given.signalOf(options);
  return withOpen(source, { flags, mode: 0o666, signal }, function* (fd) {
    const stats = yield* fstat(fd);
    const size = stats.isFile() ? Number(stats.size) : 0;
    if (size > LARGEST_FILE) throw fileErrors.ERR_FS_FILE_TOO_LARGE(size);
    const reading = buffer ? readIntoCallers(fd, size, options) : readIntoOwn(fd, size, signal);
    return decoded(yield* reading, given.encodingOf(options));
  });
}

export function readFile(path: unknown, options?: unknown): Work<string | Buffer> {
  const all = given.options(options);
  const source = given.pathOrDescriptor(path);
  const flags = given.flags(all.flag, 'options.flag');
  if (all.signal !== undefined || all.buffer !== undefined) return readInPieces(source, flags, all);
  const encoding = given.encodingOf(all);
  const asText = encoding !== undefined && given.isUtf8(encoding);
  return system('readFile', source, flags, asText).giving((contents) => {
    if (typeof contents === 'number') throw fileErrors.ERR_FS_FILE_TOO_LARGE(contents);
    return typeof contents === 'string' ? contents : decoded(new BufferView(contents), encoding);
  });
}

/** Through the public functions, which programs patch and spy on. */
function flushing(fd: number): Step<void> {
  return new Custom<void>(
    () => publicFs().default.fsyncSync(fd),
    (done) => publicFs().default.fsync(fd, done),
  );
}

/** How a whole file is to be written: the options, checked. */
export class Writing {
  readonly flags: number;
  readonly mode: number;
  readonly flush: boolean;
  readonly encoding: string | undefined;
  readonly signal: AbortSignal | undefined;

  constructor(options: unknown, defaultFlag: string) {
    const all = given.options(options);
    this.flags = given.flags(all.flag || defaultFlag);
    this.mode = given.mode(all.mode, 0o666);
    this.flush = check.boolean('options.flush', all.flush ?? false);
    this.encoding = given.encodingOf(all);
    this.signal = given.signalOf(all);
  }

  /** A string that is left one is UTF-8. */
  encode(value: unknown): Data {
    const data = writable('data', value);
    if (typeof data !== 'string' || given.isUtf8(this.encoding)) return data;
    return Buffer.from(data, this.encoding);
  }

  *append(fd: number, data: Data): Plan<void> {
    given.refuseIfAborted(this.signal);
    if (this.signal === undefined) return yield* system('writeFile', fd, 0, 0, data);
    const bytes = typeof data === 'string' ? Buffer.from(data) : bytesOf(data);
    for (let at = 0; at < bytes.length; at += PIECE_SIZE) {
      given.refuseIfAborted(this.signal);
      yield* system('writeFile', fd, 0, 0, bytes.subarray(at, at + PIECE_SIZE));
    }
  }

  /** Everything around the writes themselves. */
  around(target: Source, writeTo: (fd: number) => Plan<void>): Plan<void> {
    const { flush } = this;
    return withOpen(target, this, function* (fd) {
      yield* writeTo(fd);
      if (flush) yield* flushing(fd);
    });
  }

  whole(path: unknown, value: unknown): Work<void> {
    const data = this.encode(value);
    const target = given.pathOrDescriptor(path);
    // A simulated job takes effect all at once, and would hide that the file is empty in between.
    if (this.flush || this.signal !== undefined || isScheduled()) {
      return this.around(target, (fd) => this.append(fd, data));
    }
    return system('writeFile', target, this.flags, this.mode, data);
  }
}

export function writeFile(path: unknown, data: unknown, options?: unknown): Work<void> {
  return new Writing(options, 'w').whole(path, data);
}

export function appendFile(path: unknown, data: unknown, options?: unknown): Work<void> {
  return new Writing(options, 'a').whole(path, data);
}

type Pieces = Iterable<unknown> | AsyncIterable<unknown>;

function isPieces(data: unknown): data is Pieces {
  if (typeof data !== 'object' || data === null || ArrayBuffer.isView(data)) return false;
  return Symbol.iterator in data || Symbol.asyncIterator in data;
}

/** The promise forms also take their data from an iterable or a stream. */
export function writeAnything(target: Source, data: unknown, writing: Writing): Work<void> {
  if (!isPieces(data)) return writing.whole(target, data);
  return writing.around(target, function* (fd) {
    yield* awaiting(async () => {
      for await (const piece of data) {
        await promiseOf(() => writing.append(fd, writing.encode(piece)));
      }
    });
    given.refuseIfAborted(writing.signal);
  });
}
