// SHA-1, SHA-2, SHA-3 and cSHAKE.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { fromBigInt } from 'gyre:internal/crypto/bytes';
import { digestNamed } from 'gyre:internal/crypto/digests';
import * as native from 'gyre:native/crypto';
import { type Convert, failure, inPool, toBufferSource, toLong } from 'gyre:web/crypto/convert';
import type { Key } from 'gyre:web/crypto/key';
import { choose, indexed, leadingBits, type Scheme } from 'gyre:web/crypto/scheme';

function hash(name: string, data: Uint8Array, size?: number): Promise<ArrayBuffer> {
  const digest = digestNamed(name);
  return inPool('HASHREQUEST', (request) =>
    native.hash(digest.handle, data, size ?? digest.size, request),
  );
}

const FIXED = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512', 'SHA3-256', 'SHA3-384', 'SHA3-512'].map(
  (name): Scheme => ({ name, takes: { digest: {} }, digest: (_, data) => hash(name, data) }),
);

/** NIST SP 800-185's left_encode. */
function counted(number: number): Uint8Array {
  const digits = fromBigInt(BigInt(number));
  return Uint8Array.of(digits.length, ...digits);
}

/** OpenSSL has cSHAKE's sponge under KMAC's name, and leaves the prefix to its caller. */
function cshake(strength: number, rate: number): Scheme {
  return {
    name: `cSHAKE${strength}`,
    takes: {
      digest: {
        'customization?': toBufferSource,
        'functionName?': toBufferSource,
        outputLength: toLong,
      },
    },
    async digest({ functionName, customization, outputLength }, data) {
      const size = Math.ceil(outputLength / 8);
      const texts = [functionName, customization].map((text) => text ?? new Uint8Array());
      if (texts.every((text) => text.length === 0)) {
        return leadingBits(await hash(`SHAKE${strength}`, data, size), outputLength);
      }
      const head = Buffer.concat([
        counted(rate),
        ...texts.flatMap((text) => [counted(8 * text.length), text]),
      ]);
      const padding = new Uint8Array((rate - (head.length % rate)) % rate);
      const whole = Buffer.concat([head, padding, data]);
      return leadingBits(await hash(`KECCAK-KMAC-${strength}`, whole, size), outputLength);
    },
  };
}

export const DIGESTS = [...FIXED, cshake(128, 168), cshake(256, 136)];

const fixed = indexed(FIXED);

export const toHash: Convert<{ name: string }> = (value) => ({
  name: choose(fixed, value, 'digest').scheme.name,
});

export function hashOf({ algorithm }: Key): string {
  if (algorithm.hash === undefined) throw failure('InvalidAccess', 'The key has no hash');
  return algorithm.hash.name;
}

/** As in "HS256". JOSE has no names for SHA-3. */
export function joseNames(prefix: string, hash: { name: string } | undefined): string[] {
  return hash?.name.startsWith('SHA-') ? [prefix + hash.name.slice(4)] : [];
}
