// Elliptic curves by name, and keys on them.
import type { Bytes, KeyHandle } from 'gyre:internal/crypto/bytes';
import { constants } from 'gyre:internal/crypto/constants';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';

export type Curve = ReturnType<typeof native.listCurves>[number];

const curves = once(() => native.listCurves());

export function getCurves(): string[] {
  return curves()
    .map(({ name }) => name)
    .sort();
}

/** By OpenSSL's name or NIST's. */
export function findCurve(wanted: unknown): Curve | undefined {
  return curves().find(({ name, nistName = name }) => wanted === name || wanted === nistName);
}

export function curveNamed(name: unknown): Curve {
  const curve = findCurve(name);
  if (curve === undefined) throw cryptoErrors.ERR_CRYPTO_INVALID_CURVE();
  return curve;
}

export function curveOf(key: KeyHandle): Curve | undefined {
  return findCurve(native.keyText(key, 'group'));
}

/** The size of a private key, and of each half of a signature. */
export function scalarSize(key: KeyHandle): number {
  return Math.ceil((native.keyInteger(key, 'bits') ?? 0) / 8);
}

export function keyFromPoint({ name }: Curve, point: Bytes): KeyHandle {
  const pub = native.convertPoint(name, point, constants.POINT_CONVERSION_UNCOMPRESSED);
  return native.assembleKey('EC', { group: name, pub });
}

export function keyFromScalar({ name }: Curve, scalar: Bytes): KeyHandle {
  const pub = native.publicPoint(name, scalar);
  return native.assembleKey('EC', { group: name, pub, priv: { bigEndian: scalar } });
}

export function pointForm(format: unknown): number {
  if (format === 'compressed') return constants.POINT_CONVERSION_COMPRESSED;
  if (format === 'hybrid') return constants.POINT_CONVERSION_HYBRID;
  if (!format || format === 'uncompressed') return constants.POINT_CONVERSION_UNCOMPRESSED;
  throw cryptoErrors.ERR_CRYPTO_ECDH_INVALID_FORMAT(format);
}
