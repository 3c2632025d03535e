// Ciphers by name.
import * as check from 'gyre:internal/check';
import type { Options } from 'gyre:internal/crypto/bytes';
import { distinctNames } from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';

export type Cipher = NonNullable<ReturnType<typeof native.findCipher>>;

const found = new Map<string, Cipher>();

function findCipher(name: string): Cipher | undefined {
  const key = name.toLowerCase();
  const cipher = found.get(key) ?? native.findCipher(name);
  if (cipher !== undefined) found.set(key, cipher);
  return cipher;
}

export function cipherNamed(name: string): Cipher {
  const cipher = findCipher(name);
  if (cipher === undefined) throw cryptoErrors.ERR_CRYPTO_UNKNOWN_CIPHER();
  return cipher;
}

const cipherNames = once(() => distinctNames(...native.cipherNames()));

export function getCiphers(): string[] {
  return [...cipherNames()];
}

const IV_LENGTHS: Record<string, [min: number, max: number]> = {
  gcm: [1, 128],
  ccm: [7, 13],
  ocb: [1, 15],
};

export function takesIv({ mode, ivLength }: Cipher, length: number): boolean {
  const [min, max] = IV_LENGTHS[mode] ?? [ivLength, ivLength];
  return min <= length && length <= max;
}

export function getCipherInfo(nameOrNid: unknown, options: Options = {}): object | undefined {
  if (typeof nameOrNid !== 'string' && typeof nameOrNid !== 'number') {
    throw errors.ERR_INVALID_ARG_TYPE('nameOrNid', ['string', 'number'], nameOrNid);
  }
  check.object('options', options);
  const [keyLength, ivLength] = ['keyLength', 'ivLength'].map((name) =>
    options[name] === undefined
      ? undefined
      : check.integer(`options.${name}`, options[name], check.INT32),
  );
  const cipher = findCipher(
    typeof nameOrNid === 'string'
      ? nameOrNid
      : native.nameOfNid(check.integer('nameOrNid', nameOrNid, check.INT32)),
  );
  if (cipher === undefined || (keyLength ?? cipher.keyLength) !== cipher.keyLength)
    return undefined;
  if (ivLength !== undefined && !takesIv(cipher, ivLength)) return undefined;
  return {
    __proto__: null,
    mode: cipher.mode,
    name: cipher.name.toLowerCase(),
    nid: cipher.nid || undefined,
    keyLength: cipher.keyLength,
    blockSize: cipher.mode === 'stream' ? undefined : cipher.blockSize,
    ivLength: (ivLength ?? cipher.ivLength) || undefined,
  };
}
