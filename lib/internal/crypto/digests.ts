// Hash functions by name, and the native accumulators that compute them.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';

export type Digest = NonNullable<ReturnType<typeof native.findDigest>>;
export type Accumulator = ReturnType<typeof native.makeAccumulator>;

const found = new Map<string, Digest>();

/** OpenSSL takes longer to find one than to hash a kilobyte. */
export function findDigest(name: string): Digest | undefined {
  let digest = found.get(name);
  if (digest === undefined) {
    digest = native.findDigest(name);
    if (digest !== undefined) found.set(name, digest);
  }
  return digest;
}

export function digestNamed(name: string): Digest {
  const digest = findDigest(name);
  if (digest === undefined) throw cryptoErrors.ERR_CRYPTO_INVALID_DIGEST(`Invalid digest: ${name}`);
  return digest;
}

/** The size of the result, given `options.outputLength`. Undefined if the digest cannot give it. */
export function outputSize(digest: Digest, wanted: unknown): number | undefined {
  if (wanted === undefined) return digest.size || (digest.name.endsWith('128') ? 16 : 32);
  const size = check.integer('options.outputLength', wanted, check.UINT32);
  return digest.extendable || size === digest.size ? size : undefined;
}

/** Each algorithm's names, once and in order. Object identifiers are left out. */
export function distinctNames(traditional: string[], provided: string[]): string[] {
  const names = new Map<string, string>();
  for (const name of provided) names.set(name.toLowerCase(), name.toLowerCase());
  for (const name of traditional) names.set(name.toLowerCase(), name);
  return [...names.values()].filter((name) => !/^[\d.]+$/.test(name)).sort();
}

const hashNames = once(() => distinctNames(...native.digestNames()));

export function getHashes(): string[] {
  return [...hashNames()];
}

/** Most hashes begin and end within one expression, so one accumulator serves them all. */
let idle: Accumulator | undefined;

export function borrowAccumulator(): Accumulator {
  const accumulator = idle ?? native.makeAccumulator();
  idle = undefined;
  return accumulator;
}

export const LARGEST_DIGEST = 64;
const landing = once(() => new Uint8Array(new ArrayBuffer(LARGEST_DIGEST)));

/** Both of these take the accumulator back. */
export function finishBytes(accumulator: Accumulator, size: number): Buffer {
  const result = new BufferView(size);
  if (size > LARGEST_DIGEST) {
    native.finish(accumulator, result);
  } else {
    // Native code cannot write to so small an array without first moving it off V8's heap.
    const bytes = landing().subarray(0, size);
    native.finish(accumulator, bytes);
    result.set(bytes);
    bytes.fill(0);
  }
  idle = accumulator;
  return result;
}

/** For up to LARGEST_DIGEST bytes. */
export function finishText(accumulator: Accumulator, size: number, encoding: number): string {
  const text = native.finishText(accumulator, size, encoding);
  idle = accumulator;
  return text;
}
