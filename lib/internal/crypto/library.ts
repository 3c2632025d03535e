// What concerns OpenSSL as a whole, and timingSafeEqual.
import * as check from 'gyre:internal/check';
import { checkBytes } from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';

export function timingSafeEqual(buf1: unknown, buf2: unknown): boolean {
  const first = checkBytes('buf1', buf1);
  const second = checkBytes('buf2', buf2);
  if (first.byteLength === second.byteLength) return native.equalInConstantTime(first, second);
  throw cryptoErrors.ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH();
}

export function getFips(): number {
  return Number(native.isFips());
}

export function setFips(enabled: unknown): void {
  if (Boolean(enabled) !== native.isFips()) throw errors.ERR_GYRE_NOT_BUILT('crypto.setFips');
}

export function setEngine(id: unknown, flags?: unknown): never {
  check.string('id', id);
  if (flags) check.number('flags', flags);
  throw errors.ERR_GYRE_NOT_BUILT('crypto.setEngine');
}

/** What Node reports without --secure-heap, which gyre lacks. */
export function secureHeapUsed(): object {
  return { total: 0, used: 0, utilization: Number.NaN, min: 2 };
}
