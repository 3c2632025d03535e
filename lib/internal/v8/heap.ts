// What node:v8 tells of the heap: its sizes, its objects, and snapshots of it.
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import * as given from 'gyre:internal/fs/given';
import { lazy } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/object';
import type { Readable } from 'gyre:internal/stream/readable';
import * as engine from 'gyre:native/engine';
import * as native from 'gyre:native/v8';

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const streams = lazy(() => import('gyre:node/stream'));

type Figures = Record<string, number>;

export const getHeapStatistics = (): Figures => Object.fromEntries(native.heapStatistics());
export const getHeapCodeStatistics = (): Figures => Object.fromEntries(native.codeStatistics());

export function getHeapSpaceStatistics(): object[] {
  return native
    .spaceStatistics()
    .map(([name, figures]) => ({ space_name: name, ...Object.fromEntries(figures) }));
}

export function getCppHeapStatistics(type = 'detailed'): object {
  check.oneOf('type', type, ['brief', 'detailed']);
  const [totals, spaces] = native.cppHeapStatistics(type === 'detailed');
  return {
    ...Object.fromEntries(totals),
    space_statistics: spaces.map(([name, sizes]) => ({ name, ...Object.fromEntries(sizes) })),
    detail_level: type,
  };
}

export interface SnapshotOptions {
  exposeInternals?: boolean;
  exposeNumericValues?: boolean;
}

export function readSnapshotOptions(options: SnapshotOptions = {}): [boolean, boolean] {
  const { exposeInternals, exposeNumericValues } = check.object('options', options);
  return [Boolean(exposeInternals), Boolean(exposeNumericValues)];
}

export function streamOf(pieces: ArrayBuffer[]): Readable {
  const chunks = pieces.map((piece) => new BufferView(piece));
  return streams().default.Readable.from(chunks, { objectMode: false });
}

export function getHeapSnapshot(options?: SnapshotOptions): Readable {
  return streamOf(native.snapshotPieces(...readSnapshotOptions(options)));
}

let snapshotsNamed = 0;

/** Such as Heap.20261224.093000.4242.0.001.heapsnapshot, in local time. */
function snapshotName(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const time = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '.');
  const serial = `${++snapshotsNamed}`.padStart(3, '0');
  return `Heap.${time}.${process.pid}.${engine.threadId()}.${serial}.heapsnapshot`;
}

export function writeHeapSnapshot(filename?: unknown, options?: SnapshotOptions): string {
  const path = filename === undefined ? snapshotName() : `${given.path(filename)}`;
  native.writeSnapshot(path, ...readSnapshotOptions(options));
  return path;
}

export function setHeapSnapshotNearHeapLimit(limit: number): void {
  check.integer('limit', limit, { min: 1, max: check.UINT32.max });
  native.armLastSnapshot(snapshotName());
}

export function queryObjects(type: unknown, options: { format?: string } = {}): number | string[] {
  const { prototype } = check.func('constructor', type);
  const { format = 'count' } = check.object('options', options);
  check.oneOf('options.format', format, ['count', 'summary']);
  const objects = native.objectsInheriting(prototype);
  if (format === 'count') return objects.length;
  return objects.map((object) => inspection().inspect(object, { depth: 0 }));
}
