// Searches for primes, which take no bounded time.
const assert = require('node:assert/strict');
const { generatePrimeSync } = require('node:crypto');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');

test('a congruence is refused just when no prime of that kind meets it', () => {
  const isPrime = (n) => {
    for (let factor = 2; factor * factor <= n; factor++) if (n % factor === 0) return false;
    return true;
  };
  const primes = Array.from({ length: 5000 }, (_, index) => 100 + index).filter(isPrime);
  for (const safe of [false, true]) {
    const known = safe ? primes.filter((prime) => isPrime((prime - 1) / 2)) : primes;
    for (const add of [2, 4, 6, 10, 12, 15]) {
      for (let rem = 0; rem < add; rem++) {
        const options = { add: BigInt(add), rem: BigInt(rem), safe, bigint: true };
        const search = () => generatePrimeSync(32, options);
        if (known.some((prime) => prime % add === rem)) assert.equal(Number(search()) % add, rem);
        else assert.throws(search, { code: 'ERR_OUT_OF_RANGE' });
      }
    }
  }
});

// Each would take many minutes.
for (const search of [
  'generatePrimeSync(8192, { safe: true })',
  'createDiffieHellman(8192)',
  'generateKeyPairSync("dh", { primeLength: 8192 })',
]) {
  test(`terminate() ends ${search}`, { timeout: 30_000 }, async () => {
    const source = `const crypto = require('node:crypto');
      crypto.getDiffieHellman('modp1');
      require('node:worker_threads').parentPort.postMessage('about to');
      crypto.${search}`;
    const worker = new Worker(source, { eval: true });
    await once(worker, 'message');
    await new Promise((resolve) => setTimeout(resolve, 50));
    assert.equal(await worker.terminate(), 1);
  });
}
