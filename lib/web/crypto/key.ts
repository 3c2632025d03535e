// CryptoKey: key material, and what it may be used for.
import { cloneable } from 'gyre:internal/clone/traits';
import type { KeyMaterial } from 'gyre:internal/crypto/key-store';
import { keyObjectFrom } from 'gyre:internal/crypto/keys';
import { errors } from 'gyre:internal/errors';
import { cryptoKeys } from 'gyre:internal/util/types';
import { type Convert, typeErrors, type Usage } from 'gyre:web/crypto/convert';
import { defineInterface, inspectAs } from 'gyre:web/idl';

export interface KeyAlgorithm {
  name: string;
  length?: number;
  modulusLength?: number;
  publicExponent?: Uint8Array;
  hash?: { name: string };
  namedCurve?: string;
}

/** What the operations go by. A program sees only copies, so it cannot widen a key's rights. */
export interface Key extends KeyMaterial {
  readonly algorithm: KeyAlgorithm;
  readonly extractable: boolean;
  readonly usages: Usage[];
}

interface Slots {
  key: Key;
  algorithm: KeyAlgorithm;
  usages: Usage[];
}

const slots = new WeakMap<object, Slots>();

function slotsOf(key: object): Slots {
  const found = slots.get(key);
  if (found === undefined) throw errors.ERR_INVALID_THIS('CryptoKey');
  return found;
}

export class CryptoKey {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  get type(): string {
    return slotsOf(this).key.type;
  }

  get extractable(): boolean {
    return slotsOf(this).key.extractable;
  }

  get algorithm(): KeyAlgorithm {
    return slotsOf(this).algorithm;
  }

  get usages(): Usage[] {
    return slotsOf(this).usages;
  }
}

defineInterface(CryptoKey);
inspectAs(CryptoKey, ['type', 'extractable', 'algorithm', 'usages']);

export function cryptoKeyFrom(key: Key): CryptoKey {
  const { hash, publicExponent } = key.algorithm;
  const algorithm = {
    ...key.algorithm,
    ...(hash && { hash: { ...hash } }),
    ...(publicExponent && { publicExponent: publicExponent.slice() }),
  };
  const cryptoKey: CryptoKey = Object.create(CryptoKey.prototype);
  slots.set(cryptoKey, { key, algorithm, usages: [...key.usages] });
  cryptoKeys.set(cryptoKey, keyObjectFrom(key));
  return cryptoKey;
}

cloneable(CryptoKey, 'gyre:web/crypto/key', {
  pack: (cryptoKey) => slotsOf(cryptoKey).key,
  unpack: cryptoKeyFrom,
});

export const toKey: Convert<Key> = (value, label) => {
  const found = slots.get(value as object);
  if (found === undefined)
    throw typeErrors.ERR_INVALID_ARG_TYPE(`${label} is not of type CryptoKey.`);
  return found.key;
};
