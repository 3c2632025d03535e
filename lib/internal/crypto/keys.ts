// KeyObject, and the functions that make one from a key that exists.
import * as check from 'gyre:internal/check';
import { cloneable } from 'gyre:internal/clone/traits';
import { BYTE_TYPES, type Options, toBuffer, toSecret } from 'gyre:internal/crypto/bytes';
import { writeJwk } from 'gyre:internal/crypto/jwk';
import { type Half, keyWriter, readKey, type WrittenKey } from 'gyre:internal/crypto/key-formats';
import { detailsOf, type KeyDetails, kindOf } from 'gyre:internal/crypto/key-kinds';
import {
  expectType,
  type KeyMaterial,
  materialOf,
  materials,
} from 'gyre:internal/crypto/key-store';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { cryptoKeys, keyObjects } from 'gyre:internal/util/types';
import * as native from 'gyre:native/crypto';

const web = lazy(() => import('gyre:web/crypto/transfer'));

/** Passed to the constructor by this module alone. */
const maker = Symbol('maker');

function own(key: object): KeyMaterial {
  const material = materials.get(key);
  if (material === undefined) throw errors.ERR_INVALID_THIS('KeyObject');
  return material;
}

export function checkKeyObject(name: string, value: unknown): KeyMaterial {
  const material = materials.get(value as object);
  if (material === undefined) throw errors.ERR_INVALID_ARG_TYPE(name, 'KeyObject', value);
  return material;
}

export class KeyObject {
  constructor(type: KeyMaterial['type'], handle: KeyMaterial['handle'], madeBy?: symbol) {
    if (type !== 'secret' && type !== 'public' && type !== 'private') {
      throw errors.ERR_INVALID_ARG_VALUE('type', type);
    }
    if (madeBy !== maker) throw errors.ERR_INVALID_ARG_TYPE('handle', 'object', handle);
    materials.set(this, { type, handle });
    keyObjects.add(this);
  }

  static from(key: unknown): KeyObject {
    const inner = cryptoKeys.get(key as object);
    if (inner === undefined) throw errors.ERR_INVALID_ARG_TYPE('key', 'CryptoKey', key);
    return inner as KeyObject;
  }

  get type(): string {
    return own(this).type;
  }

  toCryptoKey(algorithm: unknown, extractable: unknown, keyUsages: unknown): object {
    return web().adoptKey(own(this), algorithm, extractable, keyUsages);
  }

  equals(otherKeyObject: unknown): boolean {
    const other = checkKeyObject('otherKeyObject', otherKeyObject);
    return other.type === own(this).type && native.keysEqual(own(this).handle, other.handle);
  }
}

Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, {
  value: 'KeyObject',
  configurable: true,
});

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    return native.secretSize(own(this).handle);
  }

  export(options: Options = {}): WrittenKey {
    const { format } = check.object('options', options);
    check.oneOf('options.format', format, [undefined, 'buffer', 'jwk']);
    return format === 'jwk' ? writeJwk(own(this)) : toBuffer(native.secretBytes(own(this).handle));
  }
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType(): string | undefined {
    return kindOf(own(this).handle)?.type;
  }

  get asymmetricKeyDetails(): KeyDetails {
    return detailsOf(own(this).handle);
  }

  export(options: unknown): WrittenKey {
    const { type, handle } = own(this);
    return keyWriter('options', options, type as Half, kindOf(handle)?.type)(handle);
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const CLASSES = { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject };

export function keyObjectFrom({ type, handle }: KeyMaterial): KeyObject {
  return new CLASSES[type](type, handle, maker);
}

cloneable(KeyObject, 'gyre:internal/crypto/keys', { pack: own, unpack: keyObjectFrom });

export function createSecretKey(key: unknown, encoding?: unknown): KeyObject {
  return keyObjectFrom({ type: 'secret', handle: toSecret('key', key, encoding) });
}

const materialIn = (key: unknown): KeyMaterial | undefined =>
  materialOf(key) ?? materialOf((key as Options | undefined)?.key);

export function createPublicKey(key: unknown): KeyObject {
  const known = materialIn(key);
  const handle = known === undefined ? readKey(key, 'public') : expectType(known, 'private');
  return keyObjectFrom({ type: 'public', handle });
}

export function createPrivateKey(key: unknown): KeyObject {
  if (materialIn(key) !== undefined) {
    throw errors.ERR_INVALID_ARG_TYPE('key', ['string', ...BYTE_TYPES], key);
  }
  return keyObjectFrom({ type: 'private', handle: readKey(key, 'private') });
}
