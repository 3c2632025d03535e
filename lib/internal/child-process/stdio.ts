// Reads the `stdio` option: what each of a child's descriptors is to be.
import { childErrors } from 'gyre:internal/child-process/errors';
import { errors } from 'gyre:internal/errors';

/** A stream that has a descriptor, as a file's or a socket's has. */
export interface Backed {
  fd?: unknown;
  _handle?: { fd?: unknown; reading?: boolean; readStop?(): unknown } | null;
}

export type Wiring =
  | { kind: 'ignore' | 'pipe' | 'ipc'; fd?: undefined }
  | { kind: 'inherit'; fd: number; stream?: Backed };

const SHORTHANDS = ['ignore', 'pipe', 'overlapped', 'inherit'];

export function expandStdio(stdio: unknown): unknown[] {
  if (Array.isArray(stdio)) return stdio;
  if (SHORTHANDS.includes(stdio as string)) return [stdio, stdio, stdio];
  throw errors.ERR_INVALID_ARG_VALUE('stdio', stdio);
}

function readOne(entry: unknown, position: number, isSync: boolean): Wiring {
  if (entry === undefined || entry === null) return { kind: position < 3 ? 'pipe' : 'ignore' };
  if (entry === 'ignore') return { kind: 'ignore' };
  if (entry === 'inherit') return { kind: 'inherit', fd: position };
  if (entry === 'pipe' || entry === 'overlapped') return { kind: 'pipe' };
  if (typeof entry === 'number')
    return entry < 0 ? { kind: 'pipe' } : { kind: 'inherit', fd: entry };
  if (entry === 'ipc') {
    if (isSync) throw childErrors.ERR_IPC_SYNC_FORK();
    return { kind: 'ipc' };
  }
  const stream = entry as Backed;
  if (typeof stream.fd === 'number') return { kind: 'inherit', fd: stream.fd };
  const fd = stream._handle?.fd;
  if (typeof fd === 'number' && fd >= 0) return { kind: 'inherit', fd, stream };
  if (!isSync && (typeof entry === 'string' || ArrayBuffer.isView(entry))) {
    throw childErrors.ERR_INVALID_SYNC_FORK_INPUT(entry);
  }
  throw errors.ERR_INVALID_ARG_VALUE('stdio', entry);
}

export function readStdio(stdio: unknown, isSync: boolean): Wiring[] {
  const entries = expandStdio(stdio || 'pipe');
  const length = Math.max(entries.length, 3);
  const wiring = Array.from({ length }, (_, i) => readOne(entries[i], i, isSync));
  if (wiring.filter(({ kind }) => kind === 'ipc').length > 1) throw childErrors.ERR_IPC_ONE_PIPE();
  return wiring;
}
