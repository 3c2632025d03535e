// AES in its modes, and ChaCha20-Poly1305.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { fromBigInt, toBigInt } from 'gyre:internal/crypto/bytes';
import { cipherNamed } from 'gyre:internal/crypto/ciphers';
import * as native from 'gyre:native/crypto';
import {
  failure,
  inPool,
  type Members,
  operationFailed,
  toBufferSource,
  toOctet,
  toShort,
  type Usage,
} from 'gyre:web/crypto/convert';
import type { Key } from 'gyre:web/crypto/key';
import type { Data, Params, Scheme } from 'gyre:web/crypto/scheme';

const BLOCK = 16;
const AES_LENGTHS = [128, 192, 256];
const NOTHING = new Uint8Array();
const WRAPPING: Usage[] = ['wrapKey', 'unwrapKey'];
const CIPHERING: Usage[] = ['encrypt', 'decrypt', ...WRAPPING];
const AEAD: Members = {
  'additionalData?': toBufferSource,
  iv: toBufferSource,
  'tagLength?': toOctet,
};

interface Framing {
  iv: Uint8Array;
  additionalData?: Uint8Array;
  tagLength?: number;
}

function run(
  name: string,
  framing: Framing,
  key: Key,
  data: Uint8Array,
  encrypting: boolean,
): Promise<ArrayBuffer> {
  const { iv, additionalData = NOTHING, tagLength = 0 } = framing;
  const { handle } = cipherNamed(name);
  return inPool('CIPHERREQUEST', (request) =>
    native.cipherWhole(
      handle,
      encrypting,
      key.handle,
      iv,
      additionalData,
      tagLength / 8,
      data,
      request,
    ),
  );
}

function runAead(
  name: string,
  params: Params,
  key: Key,
  data: Data,
  encrypting: boolean,
): Promise<ArrayBuffer> {
  const { tagLength = 128 } = params;
  if (!encrypting && data.length < tagLength / 8) {
    throw failure('Operation', 'The provided data is too small.');
  }
  return run(name, { ...params, tagLength }, key, data, encrypting);
}

function vetTag({ name, tagLength = 128 }: Params, lengths: number[]): void {
  if (!lengths.includes(tagLength))
    throw failure('Operation', `${tagLength} is not a valid ${name} tag length`);
}

function vetSize(member: string, bytes: Data, size: number): void {
  if (bytes.length === size) return;
  throw failure('Operation', `algorithm.${member} must contain exactly ${size} bytes`);
}

const aesName = (key: Key, mode: string): string => `aes-${key.algorithm.length}-${mode}`;

/** OpenSSL counts in all 128 bits. Here only the last `length` count, and they wrap round. */
async function runCounter(
  { counter, length = 0 }: Params,
  key: Key,
  data: Data,
): Promise<ArrayBuffer> {
  const from = (iv: Uint8Array, part: Uint8Array) =>
    run(aesName(key, 'ctr'), { iv }, key, part, true);
  const period = 1n << BigInt(length);
  const start = toBigInt(counter);
  const blocks = BigInt(Math.ceil(data.length / BLOCK));
  const left = period - (start % period);
  if (blocks > period) throw operationFailed();
  if (blocks <= left) return from(counter, data);
  const wrapped = new Uint8Array(BLOCK);
  const fixed = fromBigInt(start - (start % period));
  wrapped.set(fixed, BLOCK - fixed.length);
  const cut = Number(left) * BLOCK;
  const parts = await Promise.all([
    from(counter, data.subarray(0, cut)),
    from(wrapped, data.subarray(cut)),
  ]);
  return new Uint8Array(Buffer.concat(parts.map((part) => new Uint8Array(part)))).buffer;
}

interface Mode {
  /** Without any, the mode only wraps keys. */
  members?: Members;
  vet?(params: Params): void;
  cipher: NonNullable<Scheme['cipher']>;
}

function aes(mode: string, { members, vet, cipher }: Mode): Scheme {
  const sized = { length: toShort };
  return {
    name: `AES-${mode}`,
    takes: {
      generateKey: sized,
      keyLength: sized,
      importKey: {},
      [members ? 'encrypt' : 'wrapKey']: members ?? {},
    },
    vet(params, operation) {
      if (operation === 'encrypt') vet?.(params);
      if (
        (operation === 'generateKey' || operation === 'keyLength') &&
        !AES_LENGTHS.includes(params.length ?? 0)
      ) {
        throw failure('Operation', 'AES key length must be 128, 192, or 256 bits');
      }
    },
    cipher,
    keyLength: ({ length = 0 }) => length,
    keys: {
      usages: { secret: members ? CIPHERING : WRAPPING },
      formats: mode === 'OCB' ? ['raw-secret', 'jwk'] : ['raw', 'raw-secret', 'jwk'],
      describe({ name }, { handle }) {
        const length = 8 * native.secretSize(handle);
        if (!AES_LENGTHS.includes(length)) throw failure('Data', 'Invalid key length');
        return { name, length };
      },
      jwkNames: ({ length }) => [`A${length}${mode}`],
    },
  };
}

/** RFC 3394's. */
const WRAP_IV = new Uint8Array(8).fill(0xa6);

export const CIPHERS: Scheme[] = [
  aes('CBC', {
    members: { iv: toBufferSource },
    vet: ({ iv }) => vetSize('iv', iv, BLOCK),
    cipher: (params, key, ...rest) => run(aesName(key, 'cbc'), params, key, ...rest),
  }),
  aes('CTR', {
    members: { counter: toBufferSource, length: toOctet },
    vet({ counter, length = 0 }) {
      vetSize('counter', counter, BLOCK);
      if (length >= 1 && length <= 128) return;
      throw failure('Operation', 'AES-CTR algorithm.length must be between 1 and 128');
    },
    cipher: runCounter,
  }),
  aes('GCM', {
    members: AEAD,
    vet: (params) => vetTag(params, [32, 64, 96, 104, 112, 120, 128]),
    cipher: (params, key, ...rest) => runAead(aesName(key, 'gcm'), params, key, ...rest),
  }),
  aes('OCB', {
    members: AEAD,
    vet(params) {
      vetTag(params, [64, 96, 128]);
      if (params.iv.length < BLOCK) return;
      throw failure('Operation', 'AES-OCB algorithm.iv must be no more than 15 bytes');
    },
    cipher: (params, key, ...rest) => runAead(aesName(key, 'ocb'), params, key, ...rest),
  }),
  aes('KW', {
    cipher(_, key, data, encrypting) {
      if (data.length === 0) throw operationFailed();
      return run(aesName(key, 'wrap'), { iv: WRAP_IV }, key, data, encrypting);
    },
  }),
  {
    name: 'ChaCha20-Poly1305',
    takes: { generateKey: {}, keyLength: {}, importKey: {}, encrypt: AEAD },
    vet(params, operation) {
      if (operation !== 'encrypt') return;
      vetSize('iv', params.iv, 12);
      vetTag(params, [128]);
    },
    cipher: (params, ...rest) => runAead(params.name, params, ...rest),
    keyLength: () => 256,
    keys: {
      usages: { secret: CIPHERING },
      formats: ['raw-secret', 'jwk'],
      describe({ name }, { handle }) {
        if (native.secretSize(handle) !== 32) throw failure('Data', 'Invalid key length');
        return { name };
      },
      jwkNames: () => ['C20P'],
    },
  },
];
