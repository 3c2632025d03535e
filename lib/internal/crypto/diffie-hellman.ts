// Diffie-Hellman in a group of integers.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { encodingId } from 'gyre:internal/buffer/encodings';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import {
  BYTE_TYPES,
  type Bytes,
  isBytes,
  type KeyHandle,
  present,
  type Settings,
  toBigInt,
  toBytes,
  toSecret,
} from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { numberIn } from 'gyre:internal/crypto/key-kinds';
import { errors } from 'gyre:internal/errors';
import { defineLazy } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';

export function groupDomain(name: string): KeyHandle {
  const number = /^modp([1-9]\d?)$/i.exec(name)?.[1] ?? 0;
  return native.assembleKey('DH', { p: { bigEndian: native.groupPrime(Number(number)) }, g: 2n });
}

/** One side of an exchange. Its two keys may be set apart from each other. */
class Party {
  readonly domain: KeyHandle;
  readonly #p: bigint;
  readonly #g: bigint;
  publicKey: KeyHandle | undefined;
  privateKey: KeyHandle | undefined;

  constructor(domain: KeyHandle) {
    this.domain = domain;
    this.#p = toBigInt(numberIn(domain, 'p'));
    this.#g = toBigInt(numberIn(domain, 'g'));
  }

  keyOf(parts: Settings): KeyHandle {
    return native.assembleKey('DH', { p: this.#p, g: this.#g, ...parts });
  }

  generate(): void {
    if (this.privateKey === undefined) {
      this.privateKey = native.generateWithinSync(this.domain);
      this.publicKey = this.privateKey;
    }
    if (this.publicKey === this.privateKey) return;
    // The public key is the secret that is shared with a peer whose own is the generator.
    this.publicKey = this.keyOf({ pub: toBigInt(this.agree(this.#g)) });
  }

  agree(peer: bigint): ArrayBuffer {
    if (peer <= 1n) throw cryptoErrors.ERR_CRYPTO_INVALID_KEYLEN('Supplied key is too small');
    if (peer >= this.#p - 1n)
      throw cryptoErrors.ERR_CRYPTO_INVALID_KEYLEN('Supplied key is too large');
    if (this.privateKey === undefined) {
      throw cryptoErrors.ERR_CRYPTO_INVALID_STATE(
        'Cannot compute shared secret without a private key',
      );
    }
    return native.agreeSync(this.privateKey, this.keyOf({ pub: peer }), false);
  }
}

const party = Symbol('party');

function presentKey(half: string, key: KeyHandle | undefined, encoding: unknown): Buffer | string {
  if (key !== undefined)
    return present(numberIn(key, half === 'public' ? 'pub' : 'priv'), encoding);
  throw cryptoErrors.ERR_CRYPTO_INVALID_STATE(`No ${half} key - did you forget to generate one?`);
}

class GroupShape {
  declare [party]: Party;
  declare verifyError: number;

  generateKeys(encoding?: unknown): Buffer | string {
    this[party].generate();
    return presentKey('public', this[party].publicKey, encoding);
  }

  computeSecret(key: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    return present(this[party].agree(toBigInt(toBytes('key', key, inputEncoding))), outputEncoding);
  }

  getPrime(encoding?: unknown): Buffer | string {
    return present(numberIn(this[party].domain, 'p'), encoding);
  }

  getGenerator(encoding?: unknown): Buffer | string {
    return present(numberIn(this[party].domain, 'g'), encoding);
  }

  getPublicKey(encoding?: unknown): Buffer | string {
    return presentKey('public', this[party].publicKey, encoding);
  }

  getPrivateKey(encoding?: unknown): Buffer | string {
    return presentKey('private', this[party].privateKey, encoding);
  }
}

class Shape extends GroupShape {
  setPublicKey(key: unknown, encoding?: unknown): this {
    this[party].publicKey = this[party].keyOf({ pub: toBigInt(toBytes('key', key, encoding)) });
    return this;
  }

  setPrivateKey(key: unknown, encoding?: unknown): this {
    const bigEndian = native.secretBytes(toSecret('key', key, encoding));
    this[party].privateKey = this[party].keyOf({ priv: { bigEndian } });
    return this;
  }
}

function begin(exchange: GroupShape, domain: KeyHandle): void {
  exchange[party] = new Party(domain);
  // Testing the prime takes far longer than an exchange.
  defineLazy(exchange, 'verifyError', () => native.groupFlaws(domain));
}

export const DiffieHellmanGroup = callable(
  GroupShape,
  function DiffieHellmanGroup(name: string): unknown {
    if (!(this instanceof DiffieHellmanGroup)) return Reflect.construct(DiffieHellmanGroup, [name]);
    begin(this as GroupShape, groupDomain(check.string('name', name)));
    return undefined;
  },
);

type Given = [sizeOrKey: unknown, keyEncoding?: unknown, generator?: unknown, encoding?: unknown];

function numberOrBytes(name: string, value: unknown, encoding: unknown): number | Bytes {
  if (typeof value === 'number') return check.integer(name, value, check.INT32);
  if (typeof value === 'string' || isBytes(value))
    return toBytes(name, value, encoding || undefined);
  throw errors.ERR_INVALID_ARG_TYPE(name, ['number', 'string', ...BYTE_TYPES], value);
}

function readDomain(...[sizeOrKey, keyEncoding, generator, encoding]: Given): KeyHandle {
  if (keyEncoding && keyEncoding !== 'buffer' && encodingId(keyEncoding) === undefined) {
    [keyEncoding, generator, encoding] = [undefined, keyEncoding, generator];
  }
  const prime = numberOrBytes('sizeOrKey', sizeOrKey, keyEncoding);
  const base = numberOrBytes('generator', generator || 2, encoding);
  const g = typeof base === 'number' ? BigInt(base) : toBigInt(base);
  if (g <= 1n) throw cryptoErrors.ERR_OSSL_DH_BAD_GENERATOR();
  if (typeof prime !== 'number') return native.assembleKey('DH', { p: toBigInt(prime), g });
  const wanted = { pbits: Math.max(prime, 0), 'safeprime-generator': Number(g) };
  return native.generateDomain('DH', { type: 'generator', ...wanted });
}

export const DiffieHellman = callable(Shape, function DiffieHellman(...given: Given): unknown {
  if (!(this instanceof DiffieHellman)) return Reflect.construct(DiffieHellman, given);
  begin(this as Shape, readDomain(...given));
  return undefined;
});
