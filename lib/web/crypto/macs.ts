// HMAC and KMAC.
import type { KeyHandle, Settings } from 'gyre:internal/crypto/bytes';
import * as native from 'gyre:native/crypto';
import { failure, inPool, type Members, toBufferSource, toLong } from 'gyre:web/crypto/convert';
import { hashOf, joseNames, toHash } from 'gyre:web/crypto/digests';
import type { Key } from 'gyre:web/crypto/key';
import type { Operation, Params, Scheme } from 'gyre:web/crypto/scheme';

function signing(
  settings: (params: Params, key: Key) => Settings,
): Pick<Scheme, 'sign' | 'verify'> {
  const sign: NonNullable<Scheme['sign']> = (params, key, data) =>
    inPool('SIGNREQUEST', (request) =>
      native.authenticate(
        params.name,
        { ...settings(params, key), key: key.handle },
        data,
        request,
      ),
    );
  return {
    sign,
    verify: async (params, key, data, signature) =>
      native.equalInConstantTime(await sign(params, key, data), signature),
  };
}

/** A stated length may leave out up to seven bits of the last byte. */
function lengthOf({ length }: Params, handle: KeyHandle): number {
  const bits = 8 * native.secretSize(handle);
  if (bits === 0) throw failure('Data', 'Zero-length key is not supported');
  if (length === undefined || (length <= bits && length > bits - 8)) return length ?? bits;
  throw failure('Data', 'Invalid key length');
}

function vetLength({ name, length }: Params, operation: Operation): void {
  if (length !== 0) return;
  throw failure(
    operation === 'generateKey' ? 'Operation' : 'Data',
    `${name} key length cannot be 0`,
  );
}

const keyed = (members: Members): Scheme['takes'] => ({
  generateKey: members,
  importKey: members,
  keyLength: members,
});

const BLOCK_BITS: Record<string, number> = {
  'SHA-1': 512,
  'SHA-256': 512,
  'SHA-384': 1024,
  'SHA-512': 1024,
  'SHA3-256': 1088,
  'SHA3-384': 832,
  'SHA3-512': 576,
};

const hmac: Scheme = {
  name: 'HMAC',
  takes: { ...keyed({ hash: toHash, 'length?': toLong }), sign: {} },
  vet: vetLength,
  ...signing((_, key) => ({ digest: hashOf(key) })),
  keyLength: ({ hash, length }) => length ?? BLOCK_BITS[hash.name],
  keys: {
    usages: { secret: ['sign', 'verify'] },
    formats: ['raw', 'raw-secret', 'jwk'],
    describe: (params, { handle }) => ({
      name: 'HMAC',
      length: lengthOf(params, handle),
      hash: params.hash,
    }),
    jwkNames: ({ hash }) => joseNames('HS', hash),
  },
};

function kmac(strength: number): Scheme {
  return {
    name: `KMAC${strength}`,
    takes: {
      ...keyed({ 'length?': toLong }),
      sign: { 'customization?': toBufferSource, outputLength: toLong },
    },
    vet(params, operation) {
      vetLength(params, operation);
      if (((operation === 'sign' ? params.outputLength : params.length) ?? 0) % 8 === 0) return;
      throw failure('NotSupported', 'KMAC lengths must be multiples of 8');
    },
    ...signing(({ customization, outputLength }) => ({
      custom: customization,
      size: outputLength / 8,
    })),
    keyLength: ({ length = strength }) => length,
    keys: {
      usages: { secret: ['sign', 'verify'] },
      formats: ['raw-secret', 'jwk'],
      describe: (params, { handle }) => ({ name: params.name, length: lengthOf(params, handle) }),
      jwkNames: () => [`K${strength}`],
    },
  };
}

export const MACS = [hmac, kmac(128), kmac(256)];
