// FileHandle: a descriptor that stays open for as long as anything is using it.
import { transferable } from 'gyre:internal/clone/traits';
import { defineErrors } from 'gyre:internal/errors';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { abandoned } from 'gyre:internal/fs/abandoned';
import * as calls from 'gyre:internal/fs/calls';
import * as given from 'gyre:internal/fs/given';
import type { ReadStream } from 'gyre:internal/fs/read-stream';
import { type AnyStats, fstat } from 'gyre:internal/fs/stats';
import { read, readv, write, writev } from 'gyre:internal/fs/transfer';
import { readFile, Writing, writeAnything } from 'gyre:internal/fs/whole-file';
import { type Plan, promiseOf, type Work } from 'gyre:internal/fs/work';
import { lazy } from 'gyre:internal/lazy';

const messaging = lazy(() => import('gyre:native/messaging'));
const readline = lazy(() => import('gyre:node/readline'));
const readStreams = lazy(() => import('gyre:internal/fs/read-stream'));
const webStreams = lazy(() => import('gyre:internal/fs/web-stream'));
const writeStreams = lazy(() => import('gyre:internal/fs/write-stream'));

const handleErrors = defineErrors({
  ERR_INTERNAL_ASSERTION: [Error, 'handle must be an instance of FileHandle'],
});

const CLOSED = -1;
const TRANSFERS = { read, readv, write, writev };

/** Closing waits for the users, or their calls could reach a stranger's file of the same number. */
class Lease {
  fd: number;
  closing: Promise<void> | undefined;
  transferred = false;
  #users = 0;
  #whenUnused: (() => void) | undefined;

  constructor(fd: number) {
    this.fd = fd;
    abandoned.register(this, fd, this);
  }

  hold(): void {
    this.#users++;
  }

  release(): void {
    if (--this.#users === 0) this.#whenUnused?.();
  }

  get isIdle(): boolean {
    return this.#users === 0 && this.closing === undefined;
  }

  /** Gives the descriptor up without closing it. */
  surrender(): number {
    const { fd } = this;
    this.fd = CLOSED;
    this.transferred = true;
    this.closing = Promise.resolve();
    abandoned.unregister(this);
    calls.ledger.closing?.(fd);
    return fd;
  }

  close(): Promise<void> {
    this.closing ??= new Promise((resolve) => {
      this.#whenUnused = () => {
        const { fd } = this;
        this.fd = CLOSED;
        this.#whenUnused = undefined;
        abandoned.unregister(this);
        resolve(promiseOf(() => calls.close(fd)));
      };
      if (this.#users === 0) this.#whenUnused();
    });
    return this.closing;
  }
}

const leases = new WeakMap<object, Lease>();

export function leaseOf(handle: FileHandle): Lease {
  const lease = leases.get(handle);
  if (lease === undefined) throw handleErrors.ERR_INTERNAL_ASSERTION();
  return lease;
}

function* leased<T>(lease: Lease, work: Work<T>): Plan<T> {
  lease.hold();
  try {
    return yield* work;
  } finally {
    lease.release();
  }
}

export function withHandle<T>(
  handle: FileHandle,
  syscall: string,
  describe: (fd: number) => Work<T>,
): Promise<T> {
  return promiseOf(() => {
    const lease = leaseOf(handle);
    if (lease.fd !== CLOSED) return leased(lease, describe(lease.fd));
    const message = lease.transferred ? 'The FileHandle has been transferred' : 'file closed';
    throw Object.assign(new Error(message), { code: 'EBADF', syscall });
  });
}

export type Transferred = Record<string, unknown>;

function transferring(
  handle: FileHandle,
  name: keyof typeof TRANSFERS,
  args: unknown[],
): Promise<Transferred> {
  const { describe, names } = TRANSFERS[name];
  return withHandle(handle, name, function* (fd) {
    const { counting, subject } = describe(fd, ...args);
    return { __proto__: null, [names[0]]: yield* counting, [names[1]]: subject };
  });
}

export class FileHandle extends EventEmitter {
  constructor(fd: number) {
    super();
    leases.set(this, new Lease(fd));
    // Programs pass it on unbound, as in `.finally(handle.close)`.
    this.close = this.close.bind(this);
  }

  get fd(): number {
    return leaseOf(this).fd;
  }

  close(): Promise<void> {
    const lease = leaseOf(this);
    if (lease.closing !== undefined) return lease.closing;
    const closing = lease.close();
    this.emit('close');
    return closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  chmod(mode: unknown): Promise<void> {
    return withHandle(this, 'fchmod', (fd) => calls.fchmod(fd, mode));
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return withHandle(this, 'fchown', (fd) => calls.fchown(fd, uid, gid));
  }

  datasync(): Promise<void> {
    return withHandle(this, 'fdatasync', calls.fdatasync);
  }

  sync(): Promise<void> {
    return withHandle(this, 'fsync', calls.fsync);
  }

  stat(options?: unknown): Promise<AnyStats> {
    return withHandle(this, 'fstat', (fd) => {
      given.refuseIfAborted(given.signalOf(given.options(options)));
      return fstat(fd, options);
    });
  }

  truncate(len?: unknown): Promise<void> {
    return withHandle(this, 'ftruncate', (fd) => calls.ftruncate(fd, len));
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return withHandle(this, 'futimes', (fd) => calls.futimes(fd, atime, mtime));
  }

  read(...args: unknown[]): Promise<Transferred> {
    return transferring(this, 'read', args);
  }

  readv(...args: unknown[]): Promise<Transferred> {
    return transferring(this, 'readv', args);
  }

  write(...args: unknown[]): Promise<Transferred> {
    return transferring(this, 'write', args);
  }

  writev(...args: unknown[]): Promise<Transferred> {
    return transferring(this, 'writev', args);
  }

  readFile(options?: unknown): Promise<unknown> {
    return withHandle(this, 'readFile', (fd) => readFile(fd, options));
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return withHandle(this, 'writeFile', (fd) =>
      writeAnything(fd, data, new Writing(options, 'w')),
    );
  }

  /** The same as writeFile: how the file was opened decides where the data goes. */
  appendFile(data: unknown, options?: unknown): Promise<void> {
    return FileHandle.prototype.writeFile.call(this, data, options);
  }

  createReadStream(options?: object): ReadStream {
    return new (readStreams().ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object): object {
    return new (writeStreams().WriteStream)(undefined, { ...options, fd: this });
  }

  readLines(options?: object): object {
    const input = this.createReadStream(options);
    return readline().default.createInterface({ input, crlfDelay: Infinity });
  }

  readableWebStream(options?: unknown): object {
    return webStreams().readableWebStream(this, options);
  }
}

export function* open(path: unknown, flags: unknown, mode: unknown): Plan<FileHandle> {
  return new FileHandle(yield* calls.open(path, flags, mode));
}

transferable(FileHandle, 'gyre:internal/fs/file-handle', {
  obstacle: (handle) =>
    leaseOf(handle).isIdle ? undefined : 'Cannot transfer FileHandle while in use',
  pack: (handle) => messaging().consign(leaseOf(handle).surrender()),
  unpack(consignment) {
    const fd = messaging().claim(consignment);
    calls.ledger.opened?.(fd);
    return new FileHandle(fd);
  },
});
