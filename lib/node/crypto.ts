// node:crypto. Each part loads when it is first used, and OpenSSL starts only then.
import type { AnyFunction } from 'gyre:internal/check';
import { constants } from 'gyre:internal/crypto/constants';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const hashes = lazy(() => import('gyre:internal/crypto/hash'));
const random = lazy(() => import('gyre:internal/crypto/random'));
const library = lazy(() => import('gyre:internal/crypto/library'));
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

functions(lazy(() => import('gyre:internal/crypto/hash-once')), ['hash']);
functions(lazy(() => import('gyre:internal/crypto/digests')), ['getHashes']);
functions(random, ['randomBytes', 'randomFill', 'randomFillSync', 'randomInt', 'randomUUID', 'randomUUIDv7']);
functions(lazy(() => import('gyre:internal/crypto/derive')), ['argon2', 'argon2Sync', 'hkdf', 'hkdfSync', 'pbkdf2', 'pbkdf2Sync', 'scrypt', 'scryptSync']);
functions(lazy(() => import('gyre:internal/crypto/primes')), ['checkPrime', 'checkPrimeSync', 'generatePrime', 'generatePrimeSync']);
functions(library, ['getFips', 'setFips', 'setEngine', 'secureHeapUsed', 'timingSafeEqual']);

for (const [name, code] of [['Hash', 'DEP0179'], ['Hmac', 'DEP0181']] as const) {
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
