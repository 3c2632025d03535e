// What lies inside a KeyObject or a CryptoKey, for the modules that use keys and do not make them.
import { BYTE_TYPES, isBytes, type KeyHandle, toSecret } from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { errors } from 'gyre:internal/errors';
import { cryptoKeys } from 'gyre:internal/util/types';

export type KeyType = 'secret' | 'public' | 'private';

/** A public key may share the handle of its private key. Only `type` tells them apart. */
export interface KeyMaterial {
  readonly type: KeyType;
  readonly handle: KeyHandle;
}

/** By KeyObject. */
export const materials = new WeakMap<object, KeyMaterial>();

/** Undefined unless the value is a KeyObject or a CryptoKey. */
export function materialOf(value: unknown): KeyMaterial | undefined {
  return materials.get(cryptoKeys.get(value as object) ?? (value as object));
}

export function expectType(key: KeyMaterial, wanted: KeyType): KeyHandle {
  if (key.type === wanted) return key.handle;
  throw cryptoErrors.ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE(key.type, wanted);
}

/** A secret key, given as one or as its bytes. */
export function secretFrom(name: string, value: unknown, encoding?: unknown): KeyHandle {
  if (typeof value === 'string' || isBytes(value)) return toSecret(name, value, encoding);
  const key = materialOf(value);
  if (key !== undefined) return expectType(key, 'secret');
  const wanted = [...BYTE_TYPES, 'KeyObject', 'CryptoKey', 'string'];
  throw errors.ERR_INVALID_ARG_TYPE(name, wanted, value);
}
