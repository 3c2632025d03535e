// fs.openAsBlob: a Blob whose bytes stay in their file until they are read.
import * as check from 'gyre:internal/check';
import { constants } from 'gyre:internal/fs/constants';
import * as given from 'gyre:internal/fs/given';
import { type BigIntStats, exactStats, FOLLOW_LINKS, fstat } from 'gyre:internal/fs/stats';
import { fill, withOpen } from 'gyre:internal/fs/whole-file';
import { attempt, type Plan, promiseOf, runNow } from 'gyre:internal/fs/work';
import { resolve } from 'gyre:internal/path/posix';
import { type Blob, type StoredPiece, storedBlob } from 'gyre:web/blob';
import { DOMException } from 'gyre:web/dom-exception';

/** A blob never changes, so one whose file has changed cannot be read. */
function* readUnchanged(
  path: given.Path,
  original: BigIntStats,
  position: number,
  into: Uint8Array,
): Plan<void> {
  const reading = withOpen(path, { flags: constants.O_RDONLY, mode: 0 }, function* (fd) {
    const { length } = yield* fill(fd, into, undefined, position);
    const { size, mtimeNs } = (yield* fstat(fd, { bigint: true })) as BigIntStats;
    return length === into.length && size === original.size && mtimeNs === original.mtimeNs;
  });
  if (yield* attempt(reading)) return;
  throw new DOMException('The blob could not be read', 'NotReadableError');
}

function rangeOf(path: given.Path, original: BigIntStats, from: number, to: number): StoredPiece {
  const clamped = (index: number): number => Math.min(from + index, to);
  return {
    length: to - from,
    subarray: (start, end) => rangeOf(path, original, clamped(start), clamped(end)),
    copyNow: (into) => runNow(readUnchanged(path, original, from, into)),
    copy: (into) => promiseOf(() => readUnchanged(path, original, from, into)),
  };
}

export function openBlob(path: unknown, options: unknown): Blob {
  const type = check.string('options.type', given.settings(options).type || '');
  const file = given.path(path);
  const stats = exactStats(file, FOLLOW_LINKS).now();
  const fixed = typeof file === 'string' ? resolve(file) : Uint8Array.from(file);
  return storedBlob(rangeOf(fixed, stats, 0, Number(stats.size)), type);
}
