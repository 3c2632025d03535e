// The calls that concern one file's name, attributes or descriptor.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import * as given from 'gyre:internal/fs/given';
import { exactStats, FOLLOW_LINKS, KEEP_LINKS, type Links } from 'gyre:internal/fs/stats';
import { type Plan, ready, type Step, system, type Work } from 'gyre:internal/fs/work';
import { resolve } from 'gyre:internal/path/posix';

/** A worker keeps count of the files that its program has open, to close them when it ends. */
export const ledger: {
  opened?(fd: number): number;
  closing?(fd: number): void;
  collected?(fd: number): void;
} = {};

export function open(path: unknown, flags?: unknown, mode?: unknown): Step<number> {
  const opening = system('open', given.path(path), given.flags(flags), given.mode(mode, 0o666));
  return ledger.opened === undefined ? opening : opening.giving(ledger.opened);
}

export function close(fd: unknown): Step<void> {
  const descriptor = given.descriptor(fd);
  ledger.closing?.(descriptor);
  return system('close', descriptor);
}

export function fsync(fd: unknown): Step<void> {
  return system('fsync', given.descriptor(fd));
}

export function fdatasync(fd: unknown): Step<void> {
  return system('fdatasync', given.descriptor(fd));
}

export function access(path: unknown, mode?: unknown): Step<void> {
  return system('access', given.path(path), given.modeBits(mode));
}

/** What is no path does not exist. */
export function exists(path: unknown): Step<boolean> {
  try {
    return system('exists', given.path(path));
  } catch {
    return ready(false);
  }
}

const newLength = (len: unknown = 0): number => Math.max(0, check.integer('len', len));

export function truncate(path: unknown, len?: unknown): Step<void> {
  const length = newLength(len);
  return system('truncate', given.path(path), length);
}

export function ftruncate(fd: unknown, len?: unknown): Step<void> {
  const length = newLength(len);
  return system('ftruncate', given.descriptor(fd), length);
}

export function chmod(path: unknown, mode: unknown): Step<void> {
  return system('chmod', given.path(path), given.mode(mode));
}

export function fchmod(fd: unknown, mode: unknown): Step<void> {
  const bits = given.mode(mode);
  return system('fchmod', given.descriptor(fd), bits);
}

function owners(uid: unknown, gid: unknown): [number, number] {
  return [given.ownerId('uid', uid), given.ownerId('gid', gid)];
}

export function chown(path: unknown, uid: unknown, gid: unknown): Step<void> {
  return system('chown', given.path(path), ...owners(uid, gid), FOLLOW_LINKS);
}

export function lchown(path: unknown, uid: unknown, gid: unknown): Step<void> {
  return system('chown', given.path(path), ...owners(uid, gid), KEEP_LINKS);
}

export function fchown(fd: unknown, uid: unknown, gid: unknown): Step<void> {
  const ids = owners(uid, gid);
  return system('fchown', given.descriptor(fd), ...ids);
}

function setTimes(path: unknown, atime: unknown, mtime: unknown, links: Links): Step<void> {
  return system('utimes', given.path(path), given.time(atime), given.time(mtime), links);
}

export function utimes(path: unknown, atime: unknown, mtime: unknown): Step<void> {
  return setTimes(path, atime, mtime, FOLLOW_LINKS);
}

export function lutimes(path: unknown, atime: unknown, mtime: unknown): Step<void> {
  return setTimes(path, atime, mtime, KEEP_LINKS);
}

export function futimes(fd: unknown, atime: unknown, mtime: unknown): Step<void> {
  const times = [given.time(atime, 'atime'), given.time(mtime, 'mtime')] as const;
  return system('futimes', given.descriptor(fd), ...times);
}

export function rename(oldPath: unknown, newPath: unknown): Step<void> {
  return system('rename', given.path(oldPath, 'oldPath'), given.path(newPath, 'newPath'));
}

export function link(existingPath: unknown, newPath: unknown): Step<void> {
  return system('link', given.path(existingPath, 'existingPath'), given.path(newPath, 'newPath'));
}

/** Only Windows has a use for the type. */
export function symlink(target: unknown, path: unknown, type?: unknown): Step<void> {
  check.oneOf('type', type, ['dir', 'file', 'junction', null, undefined]);
  return system('symlink', given.path(target, 'target'), given.path(path));
}

export function unlink(path: unknown): Step<void> {
  return system('unlink', given.path(path));
}

export function copyFile(src: unknown, dest: unknown, mode?: unknown): Step<void> {
  return system('copyFile', given.path(src, 'src'), given.path(dest, 'dest'), given.modeBits(mode));
}

export function readlink(path: unknown, options?: unknown): Step<string | Buffer> {
  const encoding = given.encodingOf(given.options(options));
  return system('readlink', given.path(path)).giving((target) => given.spelled(target, encoding));
}

export function nativeRealpath(path: unknown, options?: unknown): Step<string | Buffer> {
  const encoding = given.encodingOf(given.options(options));
  return system('realpath', given.path(path)).giving((real) => given.spelled(real, encoding));
}

/** Unlike the C library's, it drops each ".." before it looks at links. */
export function realpath(path: unknown, options?: unknown): Work<string | Buffer> {
  const plain = given.withoutUrl(path);
  const absolute = resolve(given.textPath(plain instanceof Uint8Array ? plain : `${plain}`));
  return blamingComponent(absolute, nativeRealpath(absolute, options));
}

/** Replaces an error with that of the first part of the path that cannot be followed. */
function* blamingComponent<T>(absolute: string, resolving: Step<T>): Plan<T> {
  try {
    return yield* resolving;
  } catch (error) {
    let prefix = '';
    for (const name of absolute.split('/').slice(1)) {
      prefix += `/${name}`;
      const found = yield* exactStats(prefix, KEEP_LINKS);
      if (found.isSymbolicLink()) yield* exactStats(prefix, FOLLOW_LINKS);
    }
    throw error;
  }
}
