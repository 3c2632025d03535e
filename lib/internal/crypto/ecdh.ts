// Diffie-Hellman on an elliptic curve.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { type KeyHandle, present, toBytes, toSecret } from 'gyre:internal/crypto/bytes';
import {
  type Curve,
  curveNamed,
  keyFromPoint,
  keyFromScalar,
  pointForm,
} from 'gyre:internal/crypto/curves';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { numberIn } from 'gyre:internal/crypto/key-kinds';
import { writeRaw } from 'gyre:internal/crypto/raw-keys';
import * as native from 'gyre:native/crypto';

const state = Symbol('state');

class Shape {
  /** setPublicKey can make the two keys disagree. */
  declare [state]: { curve: Curve; publicKey?: KeyHandle; privateKey?: KeyHandle };

  static convertKey(
    key: unknown,
    curve: unknown,
    inputEncoding?: unknown,
    outputEncoding?: unknown,
    format?: unknown,
  ): Buffer | string {
    check.string('curve', curve);
    const point = toBytes('key', key, inputEncoding);
    const form = pointForm(format);
    const { name } = curveNamed(curve);
    if (point.byteLength === 0) return '';
    return present(native.convertPoint(name, point, form), outputEncoding);
  }

  generateKeys(encoding?: unknown, format?: unknown): Buffer | string {
    const { curve } = this[state];
    const key = native.generatePairSync('EC', { group: curve.name }, false);
    this[state] = { curve, publicKey: key, privateKey: key };
    return this.getPublicKey(encoding, format);
  }

  computeSecret(key: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    const { curve, publicKey, privateKey } = this[state];
    const point = toBytes('key', key, inputEncoding);
    if (!privateKey || !publicKey || !native.keysEqual(privateKey, publicKey)) {
      throw cryptoErrors.ERR_CRYPTO_INVALID_KEYPAIR('Invalid key pair');
    }
    let secret: ArrayBuffer;
    try {
      secret = native.agreeSync(privateKey, keyFromPoint(curve, point), true);
    } catch {
      throw cryptoErrors.ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY();
    }
    return present(secret, outputEncoding);
  }

  getPublicKey(encoding?: unknown, format?: unknown): Buffer | string {
    const { publicKey } = this[state];
    pointForm(format);
    if (publicKey !== undefined)
      return present(writeRaw('raw-public', publicKey, format), encoding);
    throw cryptoErrors.ERR_CRYPTO_OPERATION_FAILED('Failed to get ECDH public key');
  }

  getPrivateKey(encoding?: unknown): Buffer | string {
    const { privateKey } = this[state];
    if (privateKey !== undefined) return present(numberIn(privateKey, 'priv'), encoding);
    throw cryptoErrors.ERR_CRYPTO_OPERATION_FAILED('Failed to get ECDH private key');
  }

  setPublicKey(key: unknown, encoding?: unknown): this {
    this[state].publicKey = keyFromPoint(this[state].curve, toBytes('key', key, encoding));
    return this;
  }

  setPrivateKey(given: unknown, encoding?: unknown): this {
    const { curve } = this[state];
    const key = keyFromScalar(curve, native.secretBytes(toSecret('key', given, encoding)));
    this[state] = { curve, publicKey: key, privateKey: key };
    return this;
  }
}

export const ECDH = callable(Shape, function ECDH(curve: string): unknown {
  if (!(this instanceof ECDH)) return Reflect.construct(ECDH, [curve]);
  (this as Shape)[state] = { curve: curveNamed(check.string('curve', curve)) };
  return undefined;
});
