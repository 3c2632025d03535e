// Stats and its relatives, built from the cells that the native module fills.
import { defineErrors } from 'gyre:internal/errors';
import { constants } from 'gyre:internal/fs/constants';
import * as given from 'gyre:internal/fs/given';
import { type Step, system } from 'gyre:internal/fs/work';

const statErrors = defineErrors({
  ERR_NO_TEMPORAL: [Error, 'Temporal is not supported in this environment'],
});

export const KEEP_LINKS = 0;
export const FOLLOW_LINKS = 1;
export type Links = typeof KEEP_LINKS | typeof FOLLOW_LINKS;

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK, S_IFCHR, S_IFBLK, S_IFIFO, S_IFSOCK } = constants;

abstract class StatsBase<N extends number | bigint> {
  declare dev: N;
  declare mode: N;
  declare nlink: N;
  declare uid: N;
  declare gid: N;
  declare rdev: N;
  declare blksize: N;
  declare ino: N;
  declare size: N;
  declare blocks: N;
  declare atimeMs: N;
  declare mtimeMs: N;
  declare ctimeMs: N;
  declare birthtimeMs: N;
  declare atime: Date;
  declare mtime: Date;
  declare ctime: Date;
  declare birthtime: Date;

  isDirectory(): boolean {
    return formatOf(this) === S_IFDIR;
  }
  isFile(): boolean {
    return formatOf(this) === S_IFREG;
  }
  isBlockDevice(): boolean {
    return formatOf(this) === S_IFBLK;
  }
  isCharacterDevice(): boolean {
    return formatOf(this) === S_IFCHR;
  }
  isSymbolicLink(): boolean {
    return formatOf(this) === S_IFLNK;
  }
  isFIFO(): boolean {
    return formatOf(this) === S_IFIFO;
  }
  isSocket(): boolean {
    return formatOf(this) === S_IFSOCK;
  }
}

function formatOf(stats: { mode: number | bigint }): number {
  return Number(stats.mode) & S_IFMT;
}

// Packages copy a Stats with for-in, methods and all.
for (const name of Object.getOwnPropertyNames(StatsBase.prototype)) {
  if (name !== 'constructor')
    Object.defineProperty(StatsBase.prototype, name, { enumerable: true });
}

// Few callers want the dates, so each is made when first read.
for (const name of ['atime', 'mtime', 'ctime', 'birthtime'] as const) {
  function keep(this: object, value: unknown): void {
    Reflect.defineProperty(this, name, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
  Object.defineProperty(StatsBase.prototype, name, {
    get(this: StatsBase<number | bigint>) {
      const date = new Date(Math.round(Number(this[`${name}Ms`])));
      keep.call(this, date);
      return date;
    },
    set: keep,
    enumerable: true,
    configurable: true,
  });
  Object.defineProperty(StatsBase.prototype, `${name}Instant`, {
    get() {
      throw statErrors.ERR_NO_TEMPORAL();
    },
    configurable: true,
  });
}

export class Stats extends StatsBase<number> {
  constructor(
    dev: number,
    mode: number,
    nlink: number,
    uid: number,
    gid: number,
    rdev: number,
    blksize: number,
    ino: number,
    size: number,
    blocks: number,
    atimeMs: number,
    mtimeMs: number,
    ctimeMs: number,
    birthtimeMs: number,
  ) {
    super();
    this.dev = dev;
    this.mode = mode;
    this.nlink = nlink;
    this.uid = uid;
    this.gid = gid;
    this.rdev = rdev;
    this.blksize = blksize;
    this.ino = ino;
    this.size = size;
    this.blocks = blocks;
    this.atimeMs = atimeMs;
    this.mtimeMs = mtimeMs;
    this.ctimeMs = ctimeMs;
    this.birthtimeMs = birthtimeMs;
  }
}

export class BigIntStats extends StatsBase<bigint> {
  declare atimeNs: bigint;
  declare mtimeNs: bigint;
  declare ctimeNs: bigint;
  declare birthtimeNs: bigint;

  constructor(cells: Float64Array) {
    super();
    const counts = new BigUint64Array(cells.buffer);
    const times = new BigInt64Array(cells.buffer, FIRST_TIME * cells.BYTES_PER_ELEMENT);
    const exact = [0, 2, 4, 6].map((at) => times[at] * 1_000_000_000n + times[at + 1]);
    [this.dev, this.mode, this.nlink, this.uid, this.gid] = counts;
    [this.rdev, this.blksize, this.ino, this.size, this.blocks] = counts.subarray(5);
    [this.atimeMs, this.mtimeMs, this.ctimeMs, this.birthtimeMs] = exact.map(
      (ns) => ns / 1_000_000n,
    );
    [this.atimeNs, this.mtimeNs, this.ctimeNs, this.birthtimeNs] = exact;
  }
}

export type AnyStats = Stats | BigIntStats;

const VOLUME_FIELDS = ['type', 'bsize', 'frsize', 'blocks', 'bfree', 'bavail', 'files', 'ffree'];

class StatFs {
  [field: string]: number | bigint;

  constructor(cells: Float64Array | BigUint64Array) {
    for (const [at, field] of VOLUME_FIELDS.entries()) this[field] = cells[at];
  }
}

// Ten counts, then four times as seconds and nanoseconds.
const FIRST_TIME = 10;
const CELL_COUNT = 18;

// A call in flight owns its cells. They are reused, as a typed array costs as much as a stat.
const spareCells: Float64Array[] = [];
const MOST_SPARE_CELLS = 256;

function takeCells(): Float64Array {
  return spareCells.pop() ?? new Float64Array(CELL_COUNT);
}

function giveBack<T>(cells: Float64Array, result: T): T {
  if (spareCells.length < MOST_SPARE_CELLS) spareCells.push(cells);
  return result;
}

function toStats(cells: Float64Array, exact: boolean): AnyStats {
  if (exact) return new BigIntStats(cells);
  // `| 0` keeps the small fields unboxed.
  return new Stats(
    cells[0],
    cells[1] | 0,
    cells[2],
    cells[3],
    cells[4],
    cells[5],
    cells[6] | 0,
    cells[7],
    cells[8],
    cells[9],
    cells[10] * 1e3 + cells[11] / 1e6,
    cells[12] * 1e3 + cells[13] / 1e6,
    cells[14] * 1e3 + cells[15] / 1e6,
    cells[16] * 1e3 + cells[17] / 1e6,
  );
}

/** What watchFile reports for a file that is not there. */
export function zeroStats(exact: boolean): AnyStats {
  return toStats(new Float64Array(CELL_COUNT), exact);
}

type StatOptions = { bigint?: unknown; throwIfNoEntry?: unknown } | null | undefined;

function statPath(path: unknown, links: Links, options: StatOptions): Step<AnyStats | undefined> {
  const checked = given.path(path);
  const exact = options?.bigint === true;
  const cells = takeCells();
  return system('stat', checked, links, options?.throwIfNoEntry === false, cells, exact).giving(
    (found) => giveBack(cells, found ? toStats(cells, exact) : undefined),
  );
}

export function stat(path: unknown, options?: unknown): Step<AnyStats | undefined> {
  return statPath(path, FOLLOW_LINKS, options as StatOptions);
}

export function lstat(path: unknown, options?: unknown): Step<AnyStats | undefined> {
  return statPath(path, KEEP_LINKS, options as StatOptions);
}

/** For the library's own use. Inode numbers need all their bits. */
export function exactStats(path: given.Path, links: Links): Step<BigIntStats> {
  return statPath(path, links, { bigint: true }) as Step<BigIntStats>;
}

export function isSameFile(a: BigIntStats, b: BigIntStats | undefined): boolean {
  return a.ino === b?.ino && a.dev === b.dev;
}

export function fstat(fd: unknown, options?: unknown): Step<AnyStats> {
  const exact = (options as StatOptions)?.bigint === true;
  const cells = takeCells();
  return system('fstat', given.descriptor(fd), cells, exact).giving(() =>
    giveBack(cells, toStats(cells, exact)),
  );
}

export function statfs(path: unknown, options?: unknown): Step<StatFs> {
  const exact = (options as StatOptions)?.bigint === true;
  const cells = takeCells();
  return system('statfs', given.path(path), cells, exact).giving(() =>
    giveBack(cells, new StatFs(exact ? new BigUint64Array(cells.buffer) : cells)),
  );
}
