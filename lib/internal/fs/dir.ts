// opendir and Dir: a directory that is read a few entries at a time.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { abandoned } from 'gyre:internal/fs/abandoned';
import { childPath, type Dirent, direntsOf } from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import {
  type Callback,
  type Done,
  type Plan,
  runLater,
  runNow,
  type Step,
  system,
} from 'gyre:internal/fs/work';

const dirErrors = defineErrors({
  ERR_DIR_CLOSED: [Error, 'Directory handle was closed'],
  ERR_DIR_CONCURRENT_OPERATION: [
    Error,
    'Cannot do synchronous work on directory handle with concurrent asynchronous operations',
  ],
});

interface Reading {
  encoding: string | undefined;
  bufferSize: number;
  recursive: boolean;
}

/** The walk itself. It keeps one descriptor open, however deep the tree. */
class Cursor {
  closed = false;
  #fd: number | undefined;
  #directory: given.Path;
  /** Both are stacks: the next is last. */
  #entries: Dirent[] = [];
  readonly #unvisited: given.Path[] = [];
  readonly #how: Reading;

  constructor(fd: number, directory: given.Path, how: Reading) {
    this.#directory = directory;
    this.#how = how;
    this.#adopt(fd);
  }

  #adopt(fd: number): number {
    abandoned.register(this, fd, this);
    this.#fd = fd;
    return fd;
  }

  *#letGo(): Plan<void> {
    const fd = this.#fd;
    this.#fd = undefined;
    abandoned.unregister(this);
    if (fd !== undefined) yield* system('close', fd);
  }

  *next(): Plan<Dirent | null> {
    if (this.closed) throw dirErrors.ERR_DIR_CLOSED();
    while (this.#entries.length === 0) {
      if (this.#fd !== undefined && (yield* this.#refill(this.#fd))) break;
      const directory = this.#unvisited.pop();
      if (directory === undefined) return null;
      yield* this.#letGo();
      this.#directory = directory;
      this.#adopt(yield* system('openDirectory', directory));
    }
    return this.#entries.pop() as Dirent;
  }

  *#refill(fd: number): Plan<boolean> {
    const { bufferSize, encoding, recursive } = this.#how;
    const listing = yield* system('nextEntries', fd, bufferSize);
    const entries = direntsOf(listing, this.#directory, encoding);
    for (const [at, entry] of recursive ? entries.entries() : []) {
      if (entry.isDirectory()) this.#unvisited.push(childPath(this.#directory, listing[0][at]));
    }
    this.#entries = entries.reverse();
    return entries.length > 0;
  }

  *close(): Plan<void> {
    if (this.closed) throw dirErrors.ERR_DIR_CLOSED();
    this.closed = true;
    yield* this.#letGo();
  }
}

export class Dir {
  readonly #cursor: Cursor;
  readonly #path: given.Path;
  /** Asynchronous calls take turns. The first is running. */
  readonly #turns: (() => void)[] = [];

  constructor(handle: Cursor, path: given.Path) {
    if (!(handle instanceof Cursor)) throw errors.ERR_MISSING_ARGS('handle');
    this.#cursor = handle;
    this.#path = path;
  }

  get path(): given.Path {
    if (!(#path in this)) throw errors.ERR_INVALID_THIS('Dir');
    return this.#path;
  }

  #now<T>(plan: Plan<T>): T {
    if (this.#cursor.closed) throw dirErrors.ERR_DIR_CLOSED();
    if (this.#turns.length > 0) throw dirErrors.ERR_DIR_CONCURRENT_OPERATION();
    return runNow(plan);
  }

  #inTurn<T>(plan: Plan<T>, done: Done<T>): void {
    const turns = this.#turns;
    const start = (): void =>
      runLater(plan, 'FSREQCALLBACK', (error, value) => {
        turns.shift();
        turns[0]?.();
        done(error, value);
      });
    if (turns.push(start) === 1) start();
  }

  #later<T>(plan: Plan<T>, callback: unknown): Promise<T> | undefined {
    if (callback !== undefined) {
      this.#inTurn(plan, check.func('callback', callback) as Callback);
      return undefined;
    }
    return new Promise((resolve, reject) => {
      this.#inTurn(plan, (error, value) => (error === null ? resolve(value) : reject(error)));
    });
  }

  read(callback?: unknown): Promise<Dirent | null> | undefined {
    if (callback !== undefined && this.#cursor.closed) throw dirErrors.ERR_DIR_CLOSED();
    return this.#later(this.#cursor.next(), callback);
  }

  readSync(): Dirent | null {
    return this.#now(this.#cursor.next());
  }

  close(callback?: unknown): Promise<void> | undefined {
    return this.#later(this.#cursor.close(), callback);
  }

  closeSync(): void {
    this.#now(this.#cursor.close());
  }

  async *entries(): AsyncGenerator<Dirent, void> {
    try {
      for (let entry = await this.read(); entry; entry = await this.read()) yield entry;
    } finally {
      await this[Symbol.asyncDispose]();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent, void> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#cursor.closed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#cursor.closed) await this.close();
  }
}

export function opendir(path: unknown, options: unknown): Step<Dir> {
  const directory = given.path(path);
  const all = given.options(options);
  const { bufferSize = 32 } = all;
  const how = {
    encoding: given.encodingOf(all),
    bufferSize: check.integer('options.bufferSize', bufferSize, { ...check.UINT32, min: 1 }),
    recursive: Boolean(all.recursive),
  };
  return system('openDirectory', directory).giving(
    (fd) => new Dir(new Cursor(fd, directory, how), directory),
  );
}
