// The kinds of argument that fs takes. Each function checks one and returns it in the form that
// the native module wants.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { encodingId, UTF8 } from 'gyre:internal/buffer/encodings';
import * as check from 'gyre:internal/check';
import { AbortError, errors } from 'gyre:internal/errors';
import { constants } from 'gyre:internal/fs/constants';
import { lazy } from 'gyre:internal/lazy';
import { isDate, isUint8Array } from 'gyre:internal/util/types';
import type { AbortSignal } from 'gyre:web/abort';

const fileUrls = lazy(() => import('gyre:internal/url/file'));

export type Path = string | Uint8Array;
export type Options = Readonly<Record<string, unknown>>;

// Object.create(null) would make a dictionary, which is slow to look in.
export const NO_OPTIONS: Options = Object.freeze(Object.setPrototypeOf({}, null));

/** A URL becomes a path. Anything else is left for path() to judge. */
export function withoutUrl(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || isUint8Array(value)) return value;
  return fileUrls().isURL(value) ? fileUrls().fileURLToPath(value) : value;
}

export function path(value: unknown, name = 'path'): Path {
  const plain = typeof value === 'string' ? value : withoutUrl(value);
  if (typeof plain === 'string') {
    if (!plain.includes('\0')) return plain;
  } else if (isUint8Array(plain)) {
    if (!plain.includes(0)) return plain;
  } else {
    throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'Buffer', 'URL'], plain);
  }
  const reason = 'must be a string, Uint8Array, or URL without null bytes';
  throw errors.ERR_INVALID_ARG_VALUE(name, plain, reason);
}

/** For the calls that take a path apart. */
export function textPath(value: unknown, name = 'path'): string {
  const checked = path(value, name);
  return typeof checked === 'string' ? checked : Buffer.from(checked).toString();
}

export function descriptor(value: unknown, name = 'fd'): number {
  if (typeof value === 'number' && (value | 0) === value && value >= 0) return value;
  return check.integer(name, value, check.DESCRIPTORS);
}

export function pathOrDescriptor(value: unknown): Path | number {
  return typeof value === 'number' ? descriptor(value) : path(value);
}

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL, O_SYNC } = constants;

const FLAGS = new Map<unknown, number>();
for (const [letter, access, creation, modifiers] of [
  ['r', O_RDONLY, 0, { s: O_SYNC }],
  ['w', O_WRONLY, O_CREAT | O_TRUNC, { x: O_EXCL }],
  ['a', O_WRONLY, O_CREAT | O_APPEND, { s: O_SYNC, x: O_EXCL }],
] as const) {
  for (const [modifier, extra] of Object.entries({ '': 0, ...modifiers })) {
    for (const spelling of [letter + modifier, modifier + letter]) {
      FLAGS.set(spelling, access | creation | extra).set(`${spelling}+`, O_RDWR | creation | extra);
    }
  }
}

export function flags(value: unknown, name = 'flags'): number {
  if (value === undefined || value === null) return O_RDONLY;
  if (typeof value === 'number') return check.integer(name, value, check.INT32);
  const known = FLAGS.get(value);
  if (known === undefined) throw errors.ERR_INVALID_ARG_VALUE('flags', value);
  return known;
}

export function mode(value: unknown, fallback?: number, name = 'mode'): number {
  if (typeof value !== 'string') return check.integer(name, value ?? fallback, check.UINT32);
  if (/^[0-7]+$/.test(value)) return mode(Number.parseInt(value, 8), fallback, name);
  const reason = 'must be a 32-bit unsigned integer or an octal string';
  throw errors.ERR_INVALID_ARG_VALUE(name, value, reason);
}

/** The three bits that access() and copyFile() each call a mode. */
export function modeBits(value: unknown): number {
  return Math.trunc(check.number('mode', value ?? 0, { min: 0, max: 7 }));
}

export function ownerId(name: string, value: unknown): number {
  return check.integer(name, value, { min: -1, max: check.UINT32.max });
}

/** Seconds since 1970. A negative number means now. */
export function time(value: unknown, name = 'time'): number {
  if (isDate(value)) return value.getTime() / 1000;
  if (typeof value === 'string' && !Number.isNaN(Number(value))) return Number(value);
  if (typeof value === 'number' && Number.isFinite(value)) {
    return value < 0 ? Date.now() / 1000 : value;
  }
  throw errors.ERR_INVALID_ARG_TYPE(name, ['Date', 'Time in seconds'], value);
}

/** Options for which a string stands for `{ encoding }`. */
export function options(value: unknown): Options {
  if (value === undefined || value === null || typeof value === 'function') return NO_OPTIONS;
  if (typeof value !== 'string' && typeof value !== 'object') {
    throw errors.ERR_INVALID_ARG_TYPE('options', ['string', 'Object'], value);
  }
  const all = (typeof value === 'string' ? { encoding: value } : value) as Options;
  const { encoding } = all;
  if (encoding && encoding !== 'buffer' && encodingId(encoding) === undefined) {
    throw errors.ERR_INVALID_ARG_VALUE('encoding', encoding, 'is invalid encoding');
  }
  check.signal('options.signal', all.signal);
  return all;
}

/** Options that can only be an object. */
export function settings(value: unknown): Options {
  return value === undefined ? NO_OPTIONS : (check.object('options', value) as Options);
}

export function switched(all: Options, name: string, fallback: boolean): boolean {
  const value = all[name];
  return value === undefined ? fallback : check.boolean(`options.${name}`, value);
}

export function encodingOf(all: Options): string | undefined {
  return (all.encoding as string | undefined) || undefined;
}

export function signalOf(all: Options): AbortSignal | undefined {
  return all.signal as AbortSignal | undefined;
}

export function isUtf8(encoding: unknown): boolean {
  return encoding === 'utf8' || encodingId(encoding) === UTF8;
}

/** A name from the native module, in the encoding that the caller asked for. */
export function spelled(name: Path, encoding: string | undefined): string | Buffer {
  if (typeof name === 'string' && (encoding === undefined || isUtf8(encoding))) return name;
  const bytes = Buffer.from(name);
  return encoding === 'buffer' ? bytes : bytes.toString(encoding);
}

export function refuseIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new AbortError(undefined, { cause: signal.reason });
}
