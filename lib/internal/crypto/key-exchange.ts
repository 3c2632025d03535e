// Passing a secret with a key pair: RSA encryption, key encapsulation and key agreement.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import {
  type Bytes,
  copyOf,
  type KeyHandle,
  nowOrLater,
  type Options,
  type Settings,
  toBuffer,
  toBytes,
} from 'gyre:internal/crypto/bytes';
import { constants } from 'gyre:internal/crypto/constants';
import { findDigest } from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { type Half, readKey } from 'gyre:internal/crypto/key-formats';
import { kindOf } from 'gyre:internal/crypto/key-kinds';
import * as native from 'gyre:native/crypto';

function oaepDigest(name: string, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const digest = findDigest(check.string(name, value));
  if (digest === undefined) throw cryptoErrors.ERR_OSSL_EVP_INVALID_DIGEST();
  return digest.name;
}

type Run = (key: KeyHandle, settings: Settings, input: Bytes) => ArrayBuffer;

function applyRsa(run: Run, half: Half, usual: number, key: unknown, buffer: unknown): Buffer {
  const { padding, oaepHash, mgf1Hash, oaepLabel, encoding } = (key ?? {}) as Options;
  const mode = check.integer('key.padding', padding || usual, check.UINT32);
  const oaep = {
    digest: oaepDigest('key.oaepHash', oaepHash),
    'mgf1-digest': oaepDigest('key.mgf1Hash', mgf1Hash),
    'oaep-label':
      oaepLabel === undefined ? undefined : toBytes('key.oaepLabel', oaepLabel, encoding),
  };
  const settings = { 'pad-mode': mode, ...(mode === constants.RSA_PKCS1_OAEP_PADDING && oaep) };
  return toBuffer(run(readKey(key, half), settings, toBytes('buffer', buffer, encoding)));
}

export function publicEncrypt(key: unknown, buffer: unknown): Buffer {
  return applyRsa(native.encryptSync, 'public', constants.RSA_PKCS1_OAEP_PADDING, key, buffer);
}

/** With PKCS #1 v1.5 padding OpenSSL rejects implicitly: a bad message gives random bytes. */
export function privateDecrypt(key: unknown, buffer: unknown): Buffer {
  return applyRsa(native.decryptSync, 'private', constants.RSA_PKCS1_OAEP_PADDING, key, buffer);
}

export function privateEncrypt(key: unknown, buffer: unknown): Buffer {
  return applyRsa(native.signHash, 'private', constants.RSA_PKCS1_PADDING, key, buffer);
}

export function publicDecrypt(key: unknown, buffer: unknown): Buffer {
  return applyRsa(native.recover, 'public', constants.RSA_PKCS1_PADDING, key, buffer);
}

function kemSettings(key: KeyHandle): Settings {
  const family = kindOf(key)?.family;
  return family === 'AKP' ? {} : { operation: family === 'RSA' ? 'RSASVE' : 'DHKEM' };
}

export function encapsulate(key: unknown, callback?: unknown): object | undefined {
  const handle = readKey(key, 'public');
  return nowOrLater(
    'DERIVEBITSREQUEST',
    [native.encapsulateSync, native.encapsulate],
    [handle, kemSettings(handle)],
    ([ciphertext, shared]) => ({ sharedKey: toBuffer(shared), ciphertext: toBuffer(ciphertext) }),
    callback,
  );
}

export function decapsulate(
  key: unknown,
  ciphertext: unknown,
  callback?: unknown,
): Buffer | undefined {
  const handle = readKey(key, 'private');
  return nowOrLater(
    'DERIVEBITSREQUEST',
    [native.decapsulateSync, native.decapsulate],
    [handle, kemSettings(handle), copyOf(toBytes('ciphertext', ciphertext))],
    toBuffer,
    callback,
  );
}

const AGREEING = ['dh', 'ec', 'x25519', 'x448'];

export function diffieHellman(options: Options, callback?: unknown): Buffer | undefined {
  const { privateKey, publicKey } = check.object('options', options);
  if (callback !== undefined) check.func('callback', callback);
  const own = readKey(privateKey, 'private', 'options.privateKey');
  const peer = readKey(publicKey, 'public', 'options.publicKey');
  const [ownType, peerType] = [own, peer].map((key) => kindOf(key)?.type ?? 'unknown');
  if (ownType !== peerType || !AGREEING.includes(ownType)) {
    const types = `${ownType} and ${peerType}`;
    throw cryptoErrors.ERR_CRYPTO_INCOMPATIBLE_KEY('key types for Diffie-Hellman', types);
  }
  return nowOrLater(
    'DERIVEBITSREQUEST',
    [native.agreeSync, native.agree],
    [own, peer, true],
    toBuffer,
    callback,
  );
}
