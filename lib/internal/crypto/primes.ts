// Making primes, and testing for them.
import * as check from 'gyre:internal/check';
import {
  answering,
  BYTE_TYPES,
  type Bytes,
  type Callback,
  copyOf,
  fromBigInt,
  isBytes,
  type Options,
  type Settings,
  SIZES,
  toBigInt,
} from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';

function unsigned(name: string, value: unknown): bigint | Bytes {
  if (isBytes(value)) return value;
  if (typeof value !== 'bigint') {
    throw errors.ERR_INVALID_ARG_TYPE(name, [...BYTE_TYPES, 'bigint'], value);
  }
  if (value < 0n) throw errors.ERR_OUT_OF_RANGE(name, '>= 0', value);
  return value;
}

function optionalNumber(name: string, given: unknown): bigint | undefined {
  if (given === undefined) return undefined;
  const value = unsigned(name, given);
  return typeof value === 'bigint' ? value : toBigInt(value);
}

function coprime(first: bigint, second: bigint): boolean {
  while (second !== 0n) [first, second] = [second, first % second];
  return first === 1n;
}

/** A safe prime is 2q + 1 for an odd prime q, so p - 1 shares at most one factor 2 with `add`. */
function admitsPrimes(add: bigint, rem: bigint, safe: unknown): boolean {
  if (!coprime(add, rem)) return false;
  if (!safe) return true;
  return add % 2n === 0n ? coprime(add / 2n, rem / 2n) : coprime(add, rem + add - 1n);
}

interface Search {
  wanted: [bits: number, safe: boolean, congruence: Settings];
  convert(prime: ArrayBuffer): ArrayBuffer | bigint;
}

function readSearch(size: unknown, options: Options): Search {
  const bits = check.integer('size', size, { ...SIZES, min: 1 });
  const {
    safe = false,
    bigint = false,
    add: modulus,
    rem: remainder,
  } = check.object('options', options);
  check.boolean('options.bigint', bigint);
  const add = optionalNumber('options.add', modulus);
  const rem = optionalNumber('options.rem', remainder);
  // OpenSSL would search for ever, or return the same number every time.
  if (add !== undefined && add.toString(2).length > bits) {
    throw cryptoErrors.ERR_OUT_OF_RANGE('invalid options.add');
  }
  if (add !== undefined && rem !== undefined && rem >= add) {
    throw cryptoErrors.ERR_OUT_OF_RANGE('invalid options.rem');
  }
  if (add !== undefined && !admitsPrimes(add, rem ?? (safe ? 3n : 1n), safe)) {
    throw cryptoErrors.ERR_OUT_OF_RANGE('no such prime leaves options.rem modulo options.add');
  }
  return {
    wanted: [bits, check.boolean('options.safe', safe), { add, rem }],
    convert: bigint ? toBigInt : (prime) => prime,
  };
}

export function generatePrime(size: number, options: unknown, callback?: unknown): void {
  if (typeof options === 'function') [options, callback] = [{}, options];
  const { wanted, convert } = readSearch(size, options as Options);
  const done = check.func('callback', callback as Callback<unknown>);
  native.generatePrime(...wanted, answering('RANDOMPRIMEREQUEST', done, convert));
}

export function generatePrimeSync(size: number, options: Options = {}): ArrayBuffer | bigint {
  const { wanted, convert } = readSearch(size, options);
  return convert(native.generatePrimeSync(...wanted));
}

/** OpenSSL's numbers end here. */
const LARGEST_CANDIDATE = 2 ** 26 - 8;

function readCandidate(candidate: unknown, options: Options = {}): Bytes {
  const value = unsigned('candidate', candidate);
  // OpenSSL 3 chooses the number of rounds itself, for an error rate of at most 2^-128.
  const { checks = 0 } = check.object('options', options);
  check.integer('options.checks', checks, SIZES);
  return typeof value === 'bigint' ? fromBigInt(value) : value;
}

export function checkPrime(candidate: unknown, options: unknown, callback?: unknown): void {
  if (typeof options === 'function') [options, callback] = [{}, options];
  const bytes = readCandidate(candidate, options as Options);
  const done = check.func('callback', callback as Callback<boolean>);
  // Refused at once, as in Node.
  if (bytes.byteLength > LARGEST_CANDIDATE) native.checkPrimeSync(bytes);
  native.checkPrime(copyOf(bytes), answering('CHECKPRIMEREQUEST', done, Boolean));
}

export function checkPrimeSync(candidate: unknown, options?: Options): boolean {
  return native.checkPrimeSync(readCandidate(candidate, options));
}
