// JSON Web Keys: RFC 7518, RFC 8037 for OKP, and AKP for the post-quantum kinds.
import { fromText } from 'gyre:internal/buffer/codec';
import { BASE64URL } from 'gyre:internal/buffer/encodings';
import {
  type Bytes,
  type KeyHandle,
  type Options,
  present,
  type Settings,
  toSecret,
} from 'gyre:internal/crypto/bytes';
import { curveNamed, curveOf, keyFromScalar, scalarSize } from 'gyre:internal/crypto/curves';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { findKind, type KeyKind, kindOf, numberIn } from 'gyre:internal/crypto/key-kinds';
import type { KeyMaterial } from 'gyre:internal/crypto/key-store';
import { writeRaw } from 'gyre:internal/crypto/raw-keys';
import * as native from 'gyre:native/crypto';

export type Jwk = Record<string, string>;

const RSA_PUBLIC = { n: 'n', e: 'e' };
const RSA_PRIVATE = {
  ...RSA_PUBLIC,
  d: 'd',
  p: 'rsa-factor1',
  q: 'rsa-factor2',
  dp: 'rsa-exponent1',
  dq: 'rsa-exponent2',
  qi: 'rsa-coefficient1',
};
const JWK_CURVES = ['P-256', 'P-384', 'P-521', 'secp256k1'];
/** The members that name the kind and hold the two halves. */
const MEMBERS = { OKP: ['crv', 'x', 'd'], AKP: ['alg', 'pub', 'priv'] } as const;

const spell = (bytes: Bytes): string => present(bytes, 'base64url') as string;

function writeCurved(key: KeyHandle, isPrivate: boolean): Jwk {
  const curve = curveOf(key);
  const crv = curve?.nistName ?? curve?.name ?? '';
  if (!JWK_CURVES.includes(crv)) throw cryptoErrors.ERR_CRYPTO_JWK_UNSUPPORTED_CURVE(curve?.name);
  const member = (name: string): string => spell(numberIn(key, name, scalarSize(key)));
  const jwk = { kty: 'EC', x: member('qx'), y: member('qy'), crv };
  return isPrivate ? { ...jwk, d: member('priv') } : jwk;
}

export function writeJwk({ type, handle }: KeyMaterial): Jwk {
  if (type === 'secret') return { kty: 'oct', k: spell(native.secretBytes(handle)) };
  const isPrivate = type === 'private';
  const kind = kindOf(handle);
  if (kind?.family === undefined) throw cryptoErrors.ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE();
  if (kind.family === 'EC') return writeCurved(handle, isPrivate);
  const jwk: Jwk = { kty: kind.family };
  if (kind.family === 'RSA') {
    for (const [member, name] of Object.entries(isPrivate ? RSA_PRIVATE : RSA_PUBLIC)) {
      jwk[member] = spell(numberIn(handle, name));
    }
    return jwk;
  }
  const [label, open, secret] = MEMBERS[kind.family];
  jwk[label] = kind.name;
  jwk[open] = spell(writeRaw('raw-public', handle));
  const format = kind.secretPart === 'seed' ? 'raw-seed' : 'raw-private';
  if (isPrivate) jwk[secret] = spell(writeRaw(format, handle));
  return jwk;
}

const invalid = (jwk: Options): Error =>
  cryptoErrors.ERR_CRYPTO_INVALID_JWK(`Invalid JWK ${jwk.kty} key`);

/** In memory that is wiped. */
function bytesIn(jwk: Options, member: string): ArrayBuffer {
  const text = jwk[member];
  if (typeof text !== 'string') throw invalid(jwk);
  return native.secretBytes(toSecret(member, text, 'base64url'));
}

/** OpenSSL's complaint about a member says less than that the JWK is invalid. */
function assembled(jwk: Options, assemble: () => KeyHandle): KeyHandle {
  try {
    return assemble();
  } catch {
    throw invalid(jwk);
  }
}

function readRsa(jwk: Options, isPrivate: boolean): KeyHandle {
  const parts: Settings = {};
  for (const [member, name] of Object.entries(isPrivate ? RSA_PRIVATE : RSA_PUBLIC)) {
    parts[name] = { bigEndian: bytesIn(jwk, member) };
  }
  const key = assembled(jwk, () => native.assembleKey('RSA', parts));
  if (isPrivate && !native.factorsFit(key)) throw invalid(jwk);
  return key;
}

function readCurved(jwk: Options, isPrivate: boolean): KeyHandle {
  if (typeof jwk.crv !== 'string') throw invalid(jwk);
  const curve = curveNamed(jwk.crv);
  return assembled(jwk, () => {
    // Some writers drop the leading zeros of a coordinate.
    const size = scalarSize(native.assembleKey('EC', { group: curve.name }));
    const pub = new Uint8Array(1 + 2 * size);
    pub[0] = 4;
    for (const [index, member] of ['x', 'y'].entries()) {
      const bytes = new Uint8Array(bytesIn(jwk, member));
      const digits = bytes.subarray(Math.max(0, bytes.findIndex(Boolean)));
      if (digits.length > size) throw invalid(jwk);
      pub.set(digits, 1 + size * (index + 1) - digits.length);
    }
    const open = native.assembleKey('EC', { group: curve.name, pub });
    return isPrivate ? matching(jwk, open, keyFromScalar(curve, bytesIn(jwk, 'd'))) : open;
  });
}

function matching(jwk: Options, open: KeyHandle, whole: KeyHandle): KeyHandle {
  if (native.keysEqual(open, whole)) return whole;
  throw invalid(jwk);
}

function readBytewise(jwk: Options, family: 'OKP' | 'AKP', isPrivate: boolean): KeyHandle {
  const [label, open, secret] = MEMBERS[family];
  const name = jwk[label];
  const kind = typeof name === 'string' ? findKind(name.toLowerCase()) : undefined;
  if (kind?.family !== family || kind.name !== name) throw invalid(jwk);
  const { secretPart } = kind as Required<KeyKind>;
  return assembled(jwk, () => {
    const half = native.assembleKey(kind.name, { pub: fromText(jwk[open] as string, BASE64URL) });
    if (!isPrivate) return half;
    return matching(
      jwk,
      half,
      native.assembleKey(kind.name, { [secretPart]: bytesIn(jwk, secret) }),
    );
  });
}

export function holdsPrivateKey(jwk: Options): boolean {
  return (jwk.kty === 'AKP' ? jwk.priv : jwk.d) !== undefined;
}

/** Reads the private members only if asked to. */
export function readJwk(jwk: Options, isPrivate: boolean): KeyHandle {
  const { kty } = jwk;
  if (kty !== 'RSA' && kty !== 'EC' && kty !== 'OKP' && kty !== 'AKP') {
    const known = typeof kty === 'string';
    throw cryptoErrors.ERR_CRYPTO_INVALID_JWK(
      known ? `Invalid JWK key type: ${kty}` : 'Invalid JWK format',
    );
  }
  if (isPrivate && !holdsPrivateKey(jwk)) {
    throw cryptoErrors.ERR_CRYPTO_INVALID_JWK('JWK does not contain private key material');
  }
  if (kty === 'RSA') return readRsa(jwk, isPrivate);
  return kty === 'EC' ? readCurved(jwk, isPrivate) : readBytewise(jwk, kty, isPrivate);
}
