// Keeps V8's compiled code on disk between runs: `module.enableCompileCache` and NODE_COMPILE_CACHE.
// An entry is a header of three doubles (the format's version, the source's checksum and the
// data's) and the data. Any entry that does not match is made again.
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import { resolvePath } from 'gyre:internal/modules/files';
import { extensions } from 'gyre:internal/modules/host';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/modules';

const fs = lazy(() => import('gyre:node/fs'));
const os = lazy(() => import('gyre:node/os'));

type Data = ArrayBuffer | Uint8Array;

export interface Slot {
  readonly cache: Uint8Array | undefined;
  /** `make` is called when the cache is flushed, by when more of the code has been compiled. */
  store(make: () => Data): void;
}

const VERSION = 1;
const HEADER_BYTES = 24;
const { FAILED, ENABLED, ALREADY_ENABLED, DISABLED } = {
  FAILED: 0,
  ENABLED: 1,
  ALREADY_ENABLED: 2,
  DISABLED: 3,
};

export const constants = Object.freeze({
  __proto__: null,
  compileCacheStatus: Object.freeze({
    __proto__: null,
    FAILED,
    ENABLED,
    ALREADY_ENABLED,
    DISABLED,
  }),
});

function readEntry(path: string, sourceSum: number): Uint8Array | undefined {
  const bytes = native.tryReadBytes(path);
  if (bytes === undefined || bytes.byteLength < HEADER_BYTES) return undefined;
  const header = new Float64Array(bytes, 0, 3);
  const data = new Uint8Array(bytes, HEADER_BYTES);
  const valid =
    header[0] === VERSION && header[1] === sourceSum && header[2] === native.checksum(data);
  return valid ? data : undefined;
}

export class CompileCache {
  readonly directory: string;
  /** Holds this V8's entries, for this user. */
  readonly #folder: string;
  readonly #unwritten = new Map<string, { sourceSum: number; make: () => Data }>();

  constructor(directory: string) {
    this.directory = directory;
    this.#folder = `${directory}/gyre-${native.cacheVersion().toString(16)}-${process.getuid()}`;
    if (native.probe(this.#folder) === 0)
      fs().default.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  open(name: string, text: string): Slot {
    const path = `${this.#folder}/${native.textChecksum(name).toString(16)}`;
    const sourceSum = native.textChecksum(text);
    return {
      cache: readEntry(path, sourceSum),
      store: (make) => void this.#unwritten.set(path, { sourceSum, make }),
    };
  }

  flush(): void {
    for (const [path, { sourceSum, make }] of this.#unwritten) {
      const data = new Uint8Array(make());
      const entry = new Uint8Array(HEADER_BYTES + data.length);
      new Float64Array(entry.buffer, 0, 3).set([VERSION, sourceSum, native.checksum(data)]);
      entry.set(data, HEADER_BYTES);
      try {
        // Other processes may be reading it.
        fs().default.writeFileSync(`${path}.${process.pid}`, entry);
        fs().default.renameSync(`${path}.${process.pid}`, path);
      } catch {
        // The cache only saves time, so a full or read-only disk must not fail the program.
      }
    }
    this.#unwritten.clear();
  }
}

interface Outcome {
  status: number;
  message?: string;
  directory?: string;
}

export function enableCompileCache(options?: string | { directory?: string }): Outcome {
  const given = typeof options === 'object' && options !== null ? options.directory : options;
  if (given !== undefined) check.string('cacheDir', given);
  const { NODE_COMPILE_CACHE, NODE_DISABLE_COMPILE_CACHE } = process.env;
  if (NODE_DISABLE_COMPILE_CACHE)
    return { status: DISABLED, message: 'Disabled by NODE_DISABLE_COMPILE_CACHE' };
  if (extensions.compileCache)
    return { status: ALREADY_ENABLED, directory: extensions.compileCache.directory };
  const directory = resolvePath(
    '.',
    given ?? (NODE_COMPILE_CACHE || `${os().default.tmpdir()}/node-compile-cache`),
  );
  try {
    extensions.compileCache = new CompileCache(directory);
  } catch (error) {
    return {
      status: FAILED,
      message: `Cannot create cache directory: ${(error as Error).message}`,
    };
  }
  process.on('exit', flushCompileCache);
  return { status: ENABLED, directory };
}

export function flushCompileCache(): void {
  extensions.compileCache?.flush();
}

export function getCompileCacheDir(): string | undefined {
  return extensions.compileCache?.directory;
}
