// Key derivation: PBKDF2, scrypt, HKDF and Argon2. Each turns its arguments into a Derivation.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import {
  answering,
  BYTE_TYPES,
  type Bytes,
  type Callback,
  isBytes,
  type KeyHandle,
  type Options,
  type Settings,
  SIZES,
  toBuffer,
  toBytes,
  toSecret,
} from 'gyre:internal/crypto/bytes';
import { digestNamed } from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { materialOf, secretFrom } from 'gyre:internal/crypto/key-store';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';

/** OpenSSL's name for the function, its settings, and how many bytes to make. */
export type Derivation = [name: string, settings: Settings, size: number];

function later(type: string, derivation: Derivation, callback: unknown): void {
  const done = check.func('callback', callback as Callback<Buffer>);
  native.derive(...derivation, answering(type, done, toBuffer));
}

const now = (derivation: Derivation): Buffer => toBuffer(native.deriveSync(...derivation));

const passwordFrom = (name: string, value: unknown): KeyHandle | Bytes =>
  isBytes(value) ? value : toSecret(name, value);

export function pbkdf2Plan(
  pass: KeyHandle | Bytes,
  salt: Bytes,
  iterations: unknown,
  keylen: unknown,
  digest: string,
): Derivation {
  const iter = check.integer('iterations', iterations, { ...SIZES, min: 1 });
  const size = check.integer('keylen', keylen, SIZES);
  return ['PBKDF2', { pass, salt, iter, digest: digestNamed(digest).name, pkcs5: 1 }, size];
}

type Pbkdf2 = [password: unknown, salt: unknown, rounds: unknown, size: unknown, digest: unknown];

function readPbkdf2(...[password, salt, rounds, size, digest]: Pbkdf2): Derivation {
  const name = check.string('digest', typeof digest === 'function' ? undefined : digest);
  return pbkdf2Plan(passwordFrom('password', password), toBytes('salt', salt), rounds, size, name);
}

export function pbkdf2(
  ...[password, salt, rounds, size, digest, done]: [...Pbkdf2, unknown]
): void {
  later('PBKDF2REQUEST', readPbkdf2(password, salt, rounds, size, digest), done);
}

export function pbkdf2Sync(...args: Pbkdf2): Buffer {
  return now(readPbkdf2(...args));
}

/** Zero asks for the default. */
function scryptOption(options: Options, short: string, long: string, otherwise: number): number {
  const [first, second] = [options[short], options[long]];
  if (first !== undefined && second !== undefined) {
    throw errors.ERR_INCOMPATIBLE_OPTION_PAIR(short, long);
  }
  if (first === undefined && second === undefined) return otherwise;
  const [name, value] = first === undefined ? [long, second] : [short, first];
  return check.integer(name, value, check.UINT32) || otherwise;
}

function readScrypt(password: unknown, given: unknown, keylen: unknown, more: unknown): Derivation {
  const pass = passwordFrom('password', password);
  const salt = toBytes('salt', given);
  const size = check.integer('keylen', keylen, SIZES);
  const options = (more || {}) as Options;
  const n = scryptOption(options, 'N', 'cost', 16384);
  const r = scryptOption(options, 'r', 'blockSize', 8);
  const p = scryptOption(options, 'p', 'parallelization', 1);
  const { maxmem = 0 } = options;
  const memory = check.integer('maxmem', maxmem, check.NON_NEGATIVE) || 32 * 2 ** 20;
  const objection = native.scryptObjection(n, r, p, memory);
  if (objection !== undefined) throw cryptoErrors.ERR_CRYPTO_INVALID_SCRYPT_PARAMS(objection);
  return ['SCRYPT', { pass, salt, n, r, p, maxmem_bytes: memory }, size];
}

export function scrypt(
  password: unknown,
  salt: unknown,
  keylen: unknown,
  options: unknown,
  callback?: unknown,
): void {
  if (callback === undefined) [options, callback] = [undefined, options];
  later('SCRYPTREQUEST', readScrypt(password, salt, keylen, options), callback);
}

export function scryptSync(
  password: unknown,
  salt: unknown,
  size: unknown,
  options?: unknown,
): Buffer {
  return now(readScrypt(password, salt, size, options));
}

const LONGEST_INFO = 1024;

export function hkdfPlan(
  name: string,
  key: KeyHandle,
  salt: Bytes,
  info: Bytes,
  size: number,
): Derivation {
  if (info.byteLength > LONGEST_INFO) {
    const range = `must not contain more than ${LONGEST_INFO} bytes`;
    throw errors.ERR_OUT_OF_RANGE('info', range, info.byteLength);
  }
  const digest = digestNamed(name);
  if (size > 255 * digest.size) throw cryptoErrors.ERR_CRYPTO_INVALID_KEYLEN();
  return ['HKDF', { digest: digest.name, key, salt, info }, size];
}

type Hkdf = [digest: unknown, ikm: unknown, salt: unknown, info: unknown, length: unknown];

function readHkdf(...[digest, ikm, salt, info, length]: Hkdf): Derivation {
  const name = check.string('digest', digest);
  if (typeof ikm !== 'string' && !isBytes(ikm) && materialOf(ikm) === undefined) {
    throw errors.ERR_INVALID_ARG_TYPE('ikm', ['string', 'SecretKeyObject', ...BYTE_TYPES], ikm);
  }
  return hkdfPlan(
    name,
    secretFrom('ikm', ikm),
    toBytes('salt', salt),
    toBytes('info', info),
    check.integer('length', length, check.NON_NEGATIVE),
  );
}

export function hkdf(...[digest, ikm, salt, info, length, callback]: [...Hkdf, unknown]): void {
  const derivation = readHkdf(digest, ikm, salt, info, length);
  const done = check.func('callback', callback as Callback<ArrayBuffer>);
  native.derive(
    ...derivation,
    answering('DERIVEBITSREQUEST', done, (bits: ArrayBuffer) => bits),
  );
}

export function hkdfSync(...args: Hkdf): ArrayBuffer {
  return native.deriveSync(...readHkdf(...args));
}

/** `key` stands in for `parameters.message`. */
export function argon2Plan(algorithm: unknown, parameters: Options, key?: KeyHandle): Derivation {
  check.string('algorithm', algorithm);
  const name = check.oneOf('algorithm', algorithm, ['argon2d', 'argon2i', 'argon2id']);
  check.object('parameters', parameters);
  const amount = (field: string, min: number, max = check.UINT32.max): number =>
    check.integer(`parameters.${field}`, parameters[field], { min, max });
  const optional = (field: string): KeyHandle | Bytes | undefined =>
    parameters[field] === undefined
      ? undefined
      : passwordFrom(`parameters.${field}`, parameters[field]);
  const pass = key ?? passwordFrom('parameters.message', parameters.message);
  const salt = toBytes('parameters.nonce', parameters.nonce);
  check.integer('parameters.nonce.byteLength', salt.byteLength, { ...check.UINT32, min: 8 });
  const lanes = amount('parallelism', 1, 2 ** 24 - 1);
  const size = amount('tagLength', 4);
  const costs = { memcost: amount('memory', 8 * lanes), iter: amount('passes', 1) };
  const extras = { secret: optional('secret'), ad: optional('associatedData') };
  // The lanes are computed in turn: threads belong to the pool.
  return [name, { pass, salt, lanes, threads: 1, size, ...costs, ...extras }, size];
}

export function argon2(algorithm: string, parameters: Options, callback: unknown): void {
  later('ARGON2REQUEST', argon2Plan(algorithm, parameters), callback);
}

export function argon2Sync(algorithm: string, parameters: Options): Buffer {
  return now(argon2Plan(algorithm, parameters));
}
