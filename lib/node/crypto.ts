// node:crypto. Each part loads when it is first used, and OpenSSL starts only then.
import type { AnyFunction } from 'gyre:internal/check';
import { constants } from 'gyre:internal/crypto/constants';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { resultNames } from 'gyre:internal/util/promisify';

const hashes = lazy(() => import('gyre:internal/crypto/hash'));
const random = lazy(() => import('gyre:internal/crypto/random'));
const library = lazy(() => import('gyre:internal/crypto/library'));
const keys = lazy(() => import('gyre:internal/crypto/keys'));
const signatures = lazy(() => import('gyre:internal/crypto/signatures'));
const ciphering = lazy(() => import('gyre:internal/crypto/cipher'));
const groups = lazy(() => import('gyre:internal/crypto/diffie-hellman'));
const certificates = lazy(() => import('gyre:internal/crypto/x509'));
const web = lazy(() => import('gyre:web/crypto/crypto'));
const deprecation = lazy(() => import('gyre:internal/util/deprecate'));

// These are written out, so that the compiler can inline them.
const crypto: Record<string, unknown> = {
  constants,
  createHash: function createHash(algorithm: string, options?: object) {
    return new (hashes().Hash)(algorithm, options);
  },
  createHmac: function createHmac(algorithm: string, key: unknown, options?: object) {
    return new (hashes().Hmac)(algorithm, key, options);
  },
};

/** Plain functions and not getters, since mocking libraries treat the two differently. */
function functions<Module>(module: () => Module, names: (keyof Module & string)[]): void {
  for (const name of names) {
    let target: AnyFunction | undefined;
    crypto[name] = {
      [name]: function (...args: never[]) {
        target ??= module()[name] as AnyFunction;
        return target(...args);
      },
    }[name];
  }
}

/** Each class, and the function that makes one. */
function classes<Module>(
  module: () => Module,
  makers: Record<string, keyof Module & string>,
): void {
  for (const [maker, name] of Object.entries(makers)) {
    defineLazy(crypto, name, () => module()[name]);
    crypto[maker] = {
      [maker]: function (...args: unknown[]) {
        return Reflect.construct(module()[name] as AnyFunction, args);
      },
    }[maker];
  }
}

functions(
  lazy(() => import('gyre:internal/crypto/hash-once')),
  ['hash'],
);
functions(
  lazy(() => import('gyre:internal/crypto/digests')),
  ['getHashes'],
);
functions(random, [
  'randomBytes',
  'randomFill',
  'randomFillSync',
  'randomInt',
  'randomUUID',
  'randomUUIDv7',
]);
functions(
  lazy(() => import('gyre:internal/crypto/derive')),
  ['argon2', 'argon2Sync', 'hkdf', 'hkdfSync', 'pbkdf2', 'pbkdf2Sync', 'scrypt', 'scryptSync'],
);
functions(
  lazy(() => import('gyre:internal/crypto/primes')),
  ['checkPrime', 'checkPrimeSync', 'generatePrime', 'generatePrimeSync'],
);
functions(library, ['getFips', 'setFips', 'setEngine', 'secureHeapUsed', 'timingSafeEqual']);
functions(keys, ['createPrivateKey', 'createPublicKey', 'createSecretKey']);
functions(
  lazy(() => import('gyre:internal/crypto/keygen')),
  ['generateKey', 'generateKeySync', 'generateKeyPair', 'generateKeyPairSync'],
);
functions(
  lazy(() => import('gyre:internal/crypto/key-exchange')),
  [
    'decapsulate',
    'diffieHellman',
    'encapsulate',
    'privateDecrypt',
    'privateEncrypt',
    'publicDecrypt',
    'publicEncrypt',
  ],
);
functions(signatures, ['sign', 'verify']);
functions(
  lazy(() => import('gyre:internal/crypto/ciphers')),
  ['getCipherInfo', 'getCiphers'],
);
functions(
  lazy(() => import('gyre:internal/crypto/curves')),
  ['getCurves'],
);
functions(
  lazy(() => import('gyre:internal/crypto/mac')),
  ['createMac', 'getMacs'],
);
functions(certificates, ['parsePKCS12']);
Object.defineProperty(crypto.generateKeyPair, resultNames, { value: ['publicKey', 'privateKey'] });

classes(signatures, { createSign: 'Sign', createVerify: 'Verify' });
classes(ciphering, { createCipheriv: 'Cipheriv', createDecipheriv: 'Decipheriv' });
classes(groups, {
  createDiffieHellman: 'DiffieHellman',
  createDiffieHellmanGroup: 'DiffieHellmanGroup',
});
classes(
  lazy(() => import('gyre:internal/crypto/ecdh')),
  { createECDH: 'ECDH' },
);
crypto.getDiffieHellman = crypto.createDiffieHellmanGroup;

const spkac = lazy(() => import('gyre:internal/crypto/spkac'));
defineLazy(crypto, 'Certificate', () => spkac().Certificate);
defineLazy(crypto, 'KeyObject', () => keys().KeyObject);
defineLazy(crypto, 'X509Certificate', () => certificates().X509Certificate);
defineLazy(crypto, 'webcrypto', () => web().crypto);
defineLazy(crypto, 'subtle', () => web().crypto.subtle);
crypto.getRandomValues = function getRandomValues(array: unknown) {
  return web().crypto.getRandomValues(array);
};

for (const [name, code] of [
  ['Hash', 'DEP0179'],
  ['Hmac', 'DEP0181'],
] as const) {
  const message = `crypto.${name} constructor is deprecated.`;
  defineLazy(crypto, name, () => deprecation().deprecate(hashes()[name], message, code));
}
for (const name of ['prng', 'pseudoRandomBytes', 'rng']) {
  defineLazy(crypto, name, () => crypto.randomBytes, false);
}
Object.defineProperty(crypto, 'fips', {
  get: () => library().getFips(),
  set: (enabled: unknown) => library().setFips(enabled),
});

export default crypto;
