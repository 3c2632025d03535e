// HKDF, PBKDF2 and Argon2.
import type { KeyHandle } from 'gyre:internal/crypto/bytes';
import { argon2Plan, type Derivation, pbkdf2Plan } from 'gyre:internal/crypto/derive';
import * as native from 'gyre:native/crypto';
import {
  failure,
  inPool,
  type Members,
  toBufferSource,
  toLong,
  toOctet,
} from 'gyre:web/crypto/convert';
import { toHash } from 'gyre:web/crypto/digests';
import type { Params, Scheme } from 'gyre:web/crypto/scheme';

interface Method {
  members: Members;
  /** Why the parameters will not do, if so. */
  objection?(params: Params, bits: number): string | false;
  plan(params: Params, key: KeyHandle, size: number): Derivation;
}

function derivation(name: string, { members, objection, plan }: Method): Scheme {
  return {
    name,
    takes: { importKey: {}, keyLength: {}, deriveBits: members },
    vet(params, operation, bits) {
      if (operation !== 'deriveBits') return;
      if (typeof bits !== 'number') throw failure('Operation', 'length cannot be null');
      const complaint =
        bits % 8 === 0 ? objection?.(params, bits) : 'length must be a multiple of 8';
      if (complaint) throw failure('Operation', complaint);
    },
    derive: (params, key, bits) =>
      inPool('DERIVEBITSREQUEST', (request) =>
        native.derive(...plan(params, key.handle, (bits ?? 0) / 8), request),
      ),
    keyLength: () => null,
    keys: {
      usages: { secret: ['deriveKey', 'deriveBits'] },
      formats: name.startsWith('Argon2') ? ['raw-secret'] : ['raw', 'raw-secret'],
      sealed: true,
    },
  };
}

const ARGON2_VERSION = 0x13;

const argon2: Method = {
  members: {
    'associatedData?': toBufferSource,
    memory: toLong,
    nonce: toBufferSource,
    parallelism: toLong,
    passes: toLong,
    'secretValue?': toBufferSource,
    'version?': toOctet,
  },
  objection: ({ parallelism, memory, passes, nonce, version = ARGON2_VERSION }, bits) =>
    (bits < 32 && 'length must be >= 32') ||
    (version !== ARGON2_VERSION && `${version} is not a valid Argon2 version`) ||
    (nonce.length < 8 && 'nonce must be at least 8 bytes') ||
    ((parallelism === 0 || parallelism >= 2 ** 24) && 'parallelism must be > 0 and < 16777216') ||
    (memory < 8 * parallelism && 'memory must be at least 8 times the degree of parallelism') ||
    (passes === 0 && 'passes must be > 0'),
  plan: (params, key, tagLength) =>
    argon2Plan(
      params.name.toLowerCase(),
      { ...params, secret: params.secretValue, tagLength },
      key,
    ),
};

export const DERIVATIONS = [
  derivation('HKDF', {
    members: { hash: toHash, info: toBufferSource, salt: toBufferSource },
    plan: ({ hash, salt, info }, key, size) => [
      'HKDF',
      { digest: hash.name, key, salt, info },
      size,
    ],
  }),
  derivation('PBKDF2', {
    members: { hash: toHash, iterations: toLong, salt: toBufferSource },
    objection: ({ iterations }) => iterations === 0 && 'iterations cannot be zero',
    plan: ({ hash, salt, iterations }, key, size) =>
      pbkdf2Plan(key, salt, iterations, size, hash.name),
  }),
  ...['Argon2d', 'Argon2i', 'Argon2id'].map((name) => derivation(name, argon2)),
];
