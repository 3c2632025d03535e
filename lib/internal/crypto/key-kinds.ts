// The kinds of key pair, and what can be told about one.
import { type KeyHandle, toBigInt } from 'gyre:internal/crypto/bytes';
import * as native from 'gyre:native/crypto';

export interface KeyKind {
  /** `asymmetricKeyType`. */
  readonly type: string;
  /** As the standards spell it. OpenSSL takes any case. */
  readonly name: string;
  /** Its `kty` in a JWK. */
  readonly family?: 'RSA' | 'EC' | 'OKP' | 'AKP';
  /** OpenSSL's name for the bytes that are the whole private key, if there are such. */
  readonly secretPart?: 'priv' | 'seed';
}

const kinds = new Map<string, KeyKind>();

function add(
  names: string[],
  family?: KeyKind['family'],
  secretPart?: KeyKind['secretPart'],
): void {
  for (const name of names) {
    const type = name.toLowerCase();
    kinds.set(type, { type, name, family, secretPart });
  }
}

add(['RSA'], 'RSA');
add(['EC'], 'EC');
add(['RSA-PSS', 'DSA', 'DH']);
add(['Ed25519', 'Ed448', 'X25519', 'X448'], 'OKP', 'priv');
add(['ML-DSA-44', 'ML-DSA-65', 'ML-DSA-87'], 'AKP', 'seed');
add(['ML-KEM-512', 'ML-KEM-768', 'ML-KEM-1024'], 'AKP', 'seed');
for (const variant of ['128f', '128s', '192f', '192s', '256f', '256s']) {
  add([`SLH-DSA-SHA2-${variant}`, `SLH-DSA-SHAKE-${variant}`], 'AKP', 'priv');
}

export function findKind(type: string): KeyKind | undefined {
  return kinds.get(type);
}

export function kindOf(key: KeyHandle): KeyKind | undefined {
  return kinds.get(native.keyType(key).toLowerCase());
}

export interface KeyDetails {
  modulusLength?: number;
  publicExponent?: bigint;
  hashAlgorithm?: string;
  mgf1HashAlgorithm?: string;
  saltLength?: number;
  divisorLength?: number;
  namedCurve?: string;
}

export function numberIn(key: KeyHandle, name: string, width = 0): ArrayBuffer {
  return native.keyNumber(key, name, width) ?? new ArrayBuffer(0);
}

/** OpenSSL reports a salt length for every restricted key, and a digest unless it is SHA-1. */
function restrictionsOf(key: KeyHandle): KeyDetails {
  const saltLength = native.keyInteger(key, 'saltlen');
  if (saltLength === undefined) return {};
  const digest = (name: string): string =>
    native.traditionalDigestName(native.keyText(key, name) || 'SHA1');
  return { hashAlgorithm: digest('digest'), mgf1HashAlgorithm: digest('mgf1-digest'), saltLength };
}

export function detailsOf(key: KeyHandle): KeyDetails {
  const type = kindOf(key)?.type;
  const modulusLength = native.keyInteger(key, 'bits');
  if (type === 'rsa' || type === 'rsa-pss') {
    const publicExponent = toBigInt(numberIn(key, 'e'));
    return { modulusLength, publicExponent, ...(type === 'rsa-pss' && restrictionsOf(key)) };
  }
  if (type === 'dsa') {
    return { modulusLength, divisorLength: toBigInt(numberIn(key, 'q')).toString(2).length };
  }
  const namedCurve = type === 'ec' ? native.keyText(key, 'group') : undefined;
  return namedCurve === undefined ? {} : { namedCurve };
}
