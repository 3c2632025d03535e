// cp: copying a tree.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { childPath } from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import {
  type BigIntStats,
  exactStats,
  FOLLOW_LINKS,
  isSameFile,
  KEEP_LINKS,
} from 'gyre:internal/fs/stats';
import { attempt, awaiting, type Plan, system } from 'gyre:internal/fs/work';
import { systemError } from 'gyre:internal/os/system-error';
import { dirname, resolve } from 'gyre:internal/path/posix';
import { isPromise } from 'gyre:internal/util/types';

type Path = given.Path;

const REFUSALS = {
  ERR_FS_CP_DIR_TO_NON_DIR: ['EISDIR', 'Cannot overwrite non-directory with directory'],
  ERR_FS_CP_EEXIST: ['EEXIST', 'Target already exists'],
  ERR_FS_CP_EINVAL: ['EINVAL', 'Invalid src or dest'],
  ERR_FS_CP_FIFO_PIPE: ['EINVAL', 'Cannot copy a FIFO pipe'],
  ERR_FS_CP_NON_DIR_TO_DIR: ['ENOTDIR', 'Cannot overwrite directory with non-directory'],
  ERR_FS_CP_SOCKET: ['EINVAL', 'Cannot copy a socket file'],
  ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY: ['EINVAL', 'Cannot overwrite symlink in subdirectory of self'],
  ERR_FS_EISDIR: ['EISDIR', 'Path is a directory'],
} as const;

function refusal(code: keyof typeof REFUSALS, message: string, path: Path): Error {
  const [cause, summary] = REFUSALS[code];
  return systemError(code, summary, { code: cause, message, path: shown(path), syscall: 'cp' });
}

const shown = (path: Path): string => given.textPath(path);
const isWithin = (inner: string, outer: string): boolean => inner.startsWith(`${outer}/`);
const seconds = (nanoseconds: bigint): number => Number(nanoseconds) / 1e9;

class Copy {
  readonly #dereference: boolean;
  readonly #errorOnExist: boolean;
  readonly #force: boolean;
  readonly #preserveTimestamps: boolean;
  readonly #recursive: boolean;
  readonly #verbatimSymlinks: boolean;
  readonly #mode: number;
  readonly #filter: ((from: string, to: string) => unknown) | undefined;

  constructor(options: given.Options) {
    this.#dereference = given.switched(options, 'dereference', false);
    this.#errorOnExist = given.switched(options, 'errorOnExist', false);
    this.#force = given.switched(options, 'force', true);
    this.#preserveTimestamps = given.switched(options, 'preserveTimestamps', false);
    this.#recursive = given.switched(options, 'recursive', false);
    this.#verbatimSymlinks = given.switched(options, 'verbatimSymlinks', false);
    this.#mode = given.modeBits(options.mode);
    if (this.#dereference && this.#verbatimSymlinks) {
      throw errors.ERR_INCOMPATIBLE_OPTION_PAIR('dereference', 'verbatimSymlinks');
    }
    const { filter } = options;
    this.#filter = filter === undefined ? filter : (check.func('options.filter', filter) as never);
  }

  *entry(from: Path, to: Path, isRoot: boolean): Plan<void> {
    if (!(yield* this.#wanted(from, to))) return;
    const links = this.#dereference ? FOLLOW_LINKS : KEEP_LINKS;
    const source = yield* exactStats(from, links);
    const present = yield* attempt(exactStats(to, links), 'ENOENT');
    checkPair(from, to, source, present);
    if (isRoot && source.isDirectory()) {
      yield* checkOutside(from, to, source);
      if (!this.#recursive) {
        throw refusal('ERR_FS_EISDIR', `${shown(from)} is a directory (not copied)`, from);
      }
    }
    if (isRoot && !present) yield* system('makeDirectories', dirname(shown(to)), 0o777);

    if (source.isDirectory()) yield* this.#directory(from, to, source, present !== undefined);
    else if (source.isSymbolicLink()) yield* this.#link(from, to, present);
    else yield* this.#file(from, to, source, present !== undefined);
  }

  *#wanted(from: Path, to: Path): Plan<boolean> {
    const filter = this.#filter;
    if (filter === undefined) return true;
    const verdict = yield* awaiting(() => filter(shown(from), shown(to)));
    // Only the synchronous form, which cannot wait, gets to see a promise.
    if (isPromise(verdict)) throw errors.ERR_INVALID_RETURN_VALUE('boolean', 'filter', verdict);
    return Boolean(verdict);
  }

  #refuseIfExclusive(to: Path): void {
    if (this.#errorOnExist && !this.#force) {
      throw refusal('ERR_FS_CP_EEXIST', `${shown(to)} already exists`, to);
    }
  }

  *#directory(from: Path, to: Path, source: BigIntStats, present: boolean): Plan<void> {
    if (present) this.#refuseIfExclusive(to);
    else yield* system('mkdir', to, 0o777);
    const [names] = yield* system('listDirectory', from);
    for (const name of names) yield* this.entry(childPath(from, name), childPath(to, name), false);
    // Last, since the original may be read-only.
    if (!present) yield* system('chmod', to, Number(source.mode));
  }

  *#file(from: Path, to: Path, source: BigIntStats, present: boolean): Plan<void> {
    if (present) {
      this.#refuseIfExclusive(to);
      if (!this.#force) return;
      yield* system('unlink', to);
    }
    yield* system('copyFile', from, to, this.#mode);
    if (this.#preserveTimestamps) {
      yield* system('utimes', to, seconds(source.atimeNs), seconds(source.mtimeNs), FOLLOW_LINKS);
    }
  }

  *#link(from: Path, to: Path, present: BigIntStats | undefined): Plan<void> {
    const written = yield* system('readlink', from);
    const target = resolve(dirname(shown(from)), shown(written));
    // Only a link is replaced by a link. Anything else makes symlink() fail.
    if (present?.isSymbolicLink()) {
      const old = resolve(dirname(shown(to)), shown(yield* system('readlink', to)));
      const pointee = yield* attempt(exactStats(from, FOLLOW_LINKS));
      if (pointee?.isDirectory()) checkRetargeting(target, old, to);
      yield* system('unlink', to);
    }
    const asWritten = this.#verbatimSymlinks || shown(written).startsWith('/');
    yield* system('symlink', asWritten ? written : target, to);
  }
}

function checkPair(from: Path, to: Path, source: BigIntStats, present?: BigIntStats): void {
  if (isSameFile(source, present))
    throw refusal('ERR_FS_CP_EINVAL', 'src and dest cannot be the same', to);
  if (present && source.isDirectory() && !present.isDirectory()) {
    const message = `cannot overwrite non-directory ${shown(to)} with directory ${shown(from)}`;
    throw refusal('ERR_FS_CP_DIR_TO_NON_DIR', message, to);
  }
  if (present?.isDirectory() && !source.isDirectory()) {
    const message = `cannot overwrite directory ${shown(to)} with non-directory ${shown(from)}`;
    throw refusal('ERR_FS_CP_NON_DIR_TO_DIR', message, to);
  }
  if (source.isSocket()) {
    throw refusal('ERR_FS_CP_SOCKET', `cannot copy a socket file: ${shown(to)}`, to);
  }
  if (source.isFIFO()) {
    throw refusal('ERR_FS_CP_FIFO_PIPE', `cannot copy a FIFO pipe: ${shown(to)}`, to);
  }
}

/** A copy inside its own original would never end. Links may hide that it is. */
function* checkOutside(from: Path, to: Path, source: BigIntStats): Plan<void> {
  let above = resolve(shown(to));
  let real: Path | undefined;
  while (real === undefined && above !== '/') {
    above = dirname(above);
    real = yield* attempt(system('realpath', above));
  }
  for (above = shown(real ?? '/'); ; above = dirname(above)) {
    if (isSameFile(source, yield* attempt(exactStats(above, FOLLOW_LINKS)))) {
      const message = `cannot copy ${shown(from)} to a subdirectory of self ${shown(to)}`;
      throw refusal('ERR_FS_CP_EINVAL', message, to);
    }
    if (above === '/') return;
  }
}

function checkRetargeting(target: string, old: string, link: Path): void {
  if (old === target || isWithin(old, target)) {
    throw refusal(
      'ERR_FS_CP_EINVAL',
      `cannot copy ${target} to a subdirectory of self ${old}`,
      link,
    );
  }
  if (isWithin(target, old)) {
    throw refusal(
      'ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY',
      `cannot overwrite ${old} with ${target}`,
      link,
    );
  }
}

export function cp(src: unknown, dest: unknown, options: unknown): Plan<void> {
  const copy = new Copy(given.settings(options));
  return copy.entry(given.path(src, 'src'), given.path(dest, 'dest'), true);
}
