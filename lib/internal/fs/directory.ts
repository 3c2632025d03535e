// Listing, making and removing directories.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { constants } from 'gyre:internal/fs/constants';
import * as given from 'gyre:internal/fs/given';
import { exactStats, FOLLOW_LINKS, isSameFile, KEEP_LINKS } from 'gyre:internal/fs/stats';
import {
  attempt,
  Custom,
  type Plan,
  type Step,
  type SystemFailure,
  system,
  type Work,
} from 'gyre:internal/fs/work';
import { lazy } from 'gyre:internal/lazy';
import { dirname, join, resolve } from 'gyre:internal/path/posix';
import { setTimeout } from 'gyre:internal/timers/timeout';

const systemErrors = lazy(() => import('gyre:internal/os/system-error'));

const entryType = Symbol('type');

export class Dirent {
  name: string | Buffer;
  parentPath: given.Path;
  [entryType]: number;

  constructor(name: string | Buffer, type: number, parentPath: given.Path) {
    this.name = name;
    this.parentPath = parentPath;
    this[entryType] = type;
  }

  isDirectory(): boolean {
    return this[entryType] === constants.UV_DIRENT_DIR;
  }
  isFile(): boolean {
    return this[entryType] === constants.UV_DIRENT_FILE;
  }
  isBlockDevice(): boolean {
    return this[entryType] === constants.UV_DIRENT_BLOCK;
  }
  isCharacterDevice(): boolean {
    return this[entryType] === constants.UV_DIRENT_CHAR;
  }
  isSymbolicLink(): boolean {
    return this[entryType] === constants.UV_DIRENT_LINK;
  }
  isFIFO(): boolean {
    return this[entryType] === constants.UV_DIRENT_FIFO;
  }
  isSocket(): boolean {
    return this[entryType] === constants.UV_DIRENT_SOCKET;
  }
}

/** Names, and their types as the codes of a string. */
export type Listing = [names: given.Path[], types: string];

export function direntsOf(listing: Listing, parent: given.Path, encoding?: string): Dirent[] {
  const [names, types] = listing;
  return names.map(
    (name, at) => new Dirent(given.spelled(name, encoding), types.charCodeAt(at), parent),
  );
}

/** A string wherever one loses nothing. */
export function childPath(parent: given.Path, name: given.Path): given.Path {
  const text = typeof name === 'string' ? name : Buffer.from(name).toString();
  if (typeof parent === 'string' && !text.includes('\ufffd')) return join(parent, text);
  if (parent.length === 0) return name;
  return Buffer.concat([Buffer.from(parent), Buffer.from('/'), Buffer.from(name)]);
}

/** Whether a walk may follow a link: to a directory, and not back to one that the walk is in. */
export function* leadsOnward(link: given.Path): Plan<boolean> {
  const target = yield* attempt(exactStats(link, FOLLOW_LINKS));
  if (!target?.isDirectory()) return false;
  for (let above = given.textPath(link); above !== dirname(above); ) {
    above = dirname(above);
    if (isSameFile(target, yield* attempt(exactStats(above, FOLLOW_LINKS)))) return false;
  }
  return true;
}

/** Breadth first. */
function* listTree(root: given.Path, typed: boolean, encoding?: string): Plan<unknown[]> {
  const found: unknown[] = [];
  const queue: [path: given.Path, relative: given.Path][] = [[root, '']];
  for (const [directory, relative] of queue) {
    const [names, types] = yield* system('listDirectory', directory);
    for (const [at, name] of names.entries()) {
      const type = types.charCodeAt(at);
      const below = childPath(relative, name);
      found.push(
        typed
          ? new Dirent(given.spelled(name, encoding), type, directory)
          : given.spelled(below, encoding),
      );
      if (type !== constants.UV_DIRENT_DIR && type !== constants.UV_DIRENT_LINK) continue;
      const path = childPath(directory, name);
      if (type === constants.UV_DIRENT_DIR || (yield* leadsOnward(path))) {
        queue.push([path, below]);
      }
    }
  }
  return found;
}

export function readdir(path: unknown, options?: unknown): Work<unknown[]> {
  const all = given.options(options);
  const directory = given.path(path);
  const encoding = given.encodingOf(all);
  const typed = Boolean(all.withFileTypes);
  if (check.boolean('options.recursive', all.recursive ?? false)) {
    return listTree(directory, typed, encoding);
  }
  return system('listDirectory', directory).giving((listing) =>
    typed
      ? direntsOf(listing, directory, encoding)
      : listing[0].map((name) => given.spelled(name, encoding)),
  );
}

export function mkdir(path: unknown, options?: unknown): Step<unknown> {
  const directory = given.path(path);
  const isMode = typeof options === 'number' || typeof options === 'string';
  const all = isMode ? { mode: options } : ((options || given.NO_OPTIONS) as given.Options);
  const mode = given.mode(all.mode, 0o777, isMode ? 'mode' : 'options.mode');
  if (!given.switched(all, 'recursive', false)) return system('mkdir', directory, mode);
  return system('makeDirectories', directory, mode).giving(
    (outermost) => outermost && given.spelled(outermost, undefined),
  );
}

export function mkdtemp(prefix: unknown, options?: unknown): Step<string | Buffer> {
  const encoding = given.encodingOf(given.options(options));
  return system('mkdtemp', given.path(prefix, 'prefix')).giving((made) =>
    given.spelled(made, encoding),
  );
}

/** A temporary directory with a `remove` that `using` calls. `run` gives that its form. */
export function disposableDirectory(
  disposal: symbol,
  run: (removal: Step<void>) => unknown,
): (prefix: unknown, options?: unknown) => Step<object> {
  return (prefix, options) => {
    const encoding = given.encodingOf(given.options(options));
    const checked = given.path(prefix, 'prefix');
    // The working directory may change before it is removed.
    const base = checked[0] === '/' || checked[0] === 0x2f ? '' : resolve();
    return system('mkdtemp', checked).giving((made) => {
      const remove = (): unknown => run(system('removeTree', childPath(base, made)));
      return { path: given.spelled(made, encoding), remove, [disposal]: remove };
    });
  };
}

export function rmdir(path: unknown, options?: unknown): Step<void> {
  const directory = given.path(path);
  const { recursive } = given.settings(options);
  if (recursive !== undefined) {
    throw errors.ERR_INVALID_ARG_VALUE('options.recursive', recursive, 'is no longer supported');
  }
  return system('rmdir', directory);
}

export function pause(milliseconds: number): Step<unknown> {
  return new Custom<unknown>(
    () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds),
    (done) => setTimeout(done, milliseconds, null, undefined),
  );
}

const PASSING_FAILURES = ['EBUSY', 'EMFILE', 'ENFILE', 'ENOTEMPTY', 'EPERM'];

function* removeTree(path: given.Path, maxRetries: number, retryDelay: number): Plan<void> {
  for (let tries = 1; ; tries++) {
    try {
      return yield* system('removeTree', path);
    } catch (error) {
      const { code = '' } = error as SystemFailure;
      if (tries > maxRetries || !PASSING_FAILURES.includes(code)) throw error;
    }
    yield* pause(tries * retryDelay);
  }
}

export function rm(path: unknown, options?: unknown): Plan<void> {
  const target = given.path(path);
  const all = given.settings(options);
  const force = given.switched(all, 'force', false);
  const recursive = given.switched(all, 'recursive', false);
  const maxRetries = check.integer('options.maxRetries', all.maxRetries ?? 0, check.UINT32);
  const retryDelay = check.integer('options.retryDelay', all.retryDelay ?? 100, check.DESCRIPTORS);
  return (function* () {
    const looking = exactStats(target, KEEP_LINKS);
    const stats = yield* force ? attempt(looking, 'ENOENT') : looking;
    if (stats === undefined) return;
    if (!stats.isDirectory()) return yield* attempt(system('unlink', target), 'ENOENT');
    if (!recursive) {
      throw systemErrors().systemError('ERR_FS_EISDIR', 'Path is a directory', {
        code: 'EISDIR',
        message: 'is a directory',
        path: given.textPath(target),
        syscall: 'rm',
      });
    }
    yield* removeTree(target, maxRetries, retryDelay);
  })();
}
