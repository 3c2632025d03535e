// The options that say how a key pair's half is written, on the way in and on the way out.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import {
  BYTE_TYPES,
  type Bytes,
  checkBytes,
  isBytes,
  type KeyHandle,
  type Options,
  present,
  toSecret,
} from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { type Jwk, readJwk, writeJwk } from 'gyre:internal/crypto/jwk';
import { findKind } from 'gyre:internal/crypto/key-kinds';
import { expectType, materialOf } from 'gyre:internal/crypto/key-store';
import { isRawFormat, rawPart, readRaw, writeRaw } from 'gyre:internal/crypto/raw-keys';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';

export type Half = 'public' | 'private';

const STRUCTURES = { public: ['pkcs1', 'spki'], private: ['pkcs1', 'pkcs8', 'sec1'] };
const ANY_STRUCTURE = [...STRUCTURES.public, ...STRUCTURES.private];
const KEY_TYPES = [...BYTE_TYPES, 'string', 'KeyObject', 'CryptoKey'];

const isData = (value: unknown): boolean => typeof value === 'string' || isBytes(value);

function wipeable(name: string, value: unknown, encoding: unknown): Bytes {
  return isBytes(value) ? value : native.secretBytes(toSecret(name, value, encoding));
}

function readPassphrase(owner: string, options: Options): Bytes | undefined {
  const { passphrase, encoding } = options;
  if (passphrase === undefined) return undefined;
  if (isData(passphrase)) return wipeable('passphrase', passphrase, encoding);
  throw errors.ERR_INVALID_ARG_VALUE(`${owner}.passphrase`, passphrase);
}

function readEncoded(name: string, options: Options, half: Half): KeyHandle {
  const { key, format = 'pem', type, encoding } = options;
  if (!isData(key)) throw errors.ERR_INVALID_ARG_TYPE(`${name}.key`, KEY_TYPES, key);
  if (format !== 'pem' && format !== 'der') {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.format`, format);
  }
  const structures = half === 'public' ? ANY_STRUCTURE : STRUCTURES.private;
  if (!structures.includes(type as string) && (format === 'der' || type !== undefined)) {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.type`, type);
  }
  const bytes = wipeable(name, key, encoding);
  const passphrase = readPassphrase(name, options);
  if (format === 'pem') {
    return (half === 'public' ? native.readPublicPem : native.readPrivatePem)(bytes, passphrase);
  }
  const structure = type as string;
  if (STRUCTURES.public.includes(structure) && half === 'public') {
    return native.readPublicDer(bytes, structure);
  }
  return native.readPrivateDer(bytes, structure, passphrase);
}

function readBare(name: string, options: Options, half: Half): KeyHandle {
  const { key, format, asymmetricKeyType, namedCurve } = options;
  if (!isRawFormat(format) || (format === 'raw-public' && half === 'private')) {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.format`, format);
  }
  const bytes = checkBytes(`${name}.key`, key);
  const kind = findKind(check.string(`${name}.asymmetricKeyType`, asymmetricKeyType));
  if (kind === undefined) {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.asymmetricKeyType`, asymmetricKeyType);
  }
  if (kind.family === 'EC') check.string(`${name}.namedCurve`, namedCurve);
  return readRaw(format, kind, bytes, namedCurve);
}

/** A key in any form that the functions of node:crypto take. A private one will do for a public. */
export function readKey(given: unknown, half: Half, name = 'key'): KeyHandle {
  const known = materialOf(given);
  if (known === undefined && !isData(given) && (typeof given !== 'object' || given === null)) {
    throw errors.ERR_INVALID_ARG_TYPE(name, KEY_TYPES, given);
  }
  const options = (known !== undefined || isData(given) ? { key: given } : given) as Options;
  const material = known ?? materialOf(options.key);
  if (material !== undefined) {
    if (half === 'private') return expectType(material, 'private');
    if (material.type !== 'secret') return material.handle;
    throw cryptoErrors.ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE('secret', 'private or public');
  }
  if (options.format === 'jwk') {
    return readJwk(check.object(`${name}.key`, options.key) as Options, half === 'private');
  }
  return (isRawFormat(options.format) ? readBare : readEncoded)(name, options, half);
}

export type WrittenKey = string | Buffer | Jwk;

const incompatible = (encoding: unknown, how: string): Error =>
  cryptoErrors.ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS(`${encoding} ${how}.`);

function checkStructure(name: string, type: unknown, half: Half, keyType?: string): string {
  if (!STRUCTURES[half].includes(type as string)) {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.type`, type);
  }
  if (type === 'pkcs1' && keyType !== 'rsa')
    throw incompatible(type, 'can only be used for RSA keys');
  if (type === 'sec1' && keyType !== 'ec') throw incompatible(type, 'can only be used for EC keys');
  return type as string;
}

/** Checks the options now, so that key generation can refuse them before it starts. */
export function keyWriter(
  name: string,
  given: unknown,
  half: Half,
  keyType: string | undefined,
): (key: KeyHandle) => WrittenKey {
  const options = check.object(name, given) as Options;
  const { format, type, cipher } = options;
  const sealed = half === 'private' && (cipher ?? options.passphrase) !== undefined;
  if (format === 'jwk' || isRawFormat(format)) {
    if (sealed) throw incompatible(format, 'does not support encryption');
    if (format === 'jwk') return (handle) => writeJwk({ type: half, handle });
    if ((format === 'raw-public') !== (half === 'public')) {
      throw errors.ERR_INVALID_ARG_VALUE(`${name}.format`, format);
    }
    rawPart(format, findKind(keyType ?? ''));
    return (key) => present(writeRaw(format, key, type));
  }
  if (format !== 'pem' && format !== 'der') {
    throw errors.ERR_INVALID_ARG_VALUE(`${name}.format`, format);
  }
  const structure = checkStructure(name, type, half, keyType);
  const pem = format === 'pem';
  const encoding = pem ? 'latin1' : undefined;
  if (half === 'public') return (key) => present(native.writePublic(key, structure, pem), encoding);
  let passphrase: Bytes | undefined;
  if (sealed) {
    if (typeof cipher !== 'string') throw errors.ERR_INVALID_ARG_VALUE(`${name}.cipher`, cipher);
    if (!pem && structure !== 'pkcs8') throw incompatible(structure, 'does not support encryption');
    passphrase = readPassphrase(name, options);
    if (passphrase === undefined)
      throw errors.ERR_INVALID_ARG_VALUE(`${name}.passphrase`, undefined);
    if (native.findCipher(cipher) === undefined) throw cryptoErrors.ERR_CRYPTO_UNKNOWN_CIPHER();
  }
  const seal = cipher as string | undefined;
  return (key) => present(native.writePrivate(key, structure, pem, seal, passphrase), encoding);
}
