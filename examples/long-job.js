// Counts primes twice: in one go, and in slices with setImmediate between them. A heartbeat shows
// whether anything else got to run meanwhile.
const { setImmediate: nextTurn } = require('node:timers/promises');

function isPrime(n) {
  for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
  return true;
}

async function countPrimes(label, sliceMs) {
  let beats = 0;
  let primes = 0;
  const heartbeat = setInterval(() => beats++, 1);
  let sliceEnd = performance.now() + sliceMs;
  for (let n = 2; n < 1_000_000; n++) {
    if (isPrime(n)) primes++;
    if (n % 1000 === 0 && performance.now() > sliceEnd) {
      await nextTurn();
      sliceEnd = performance.now() + sliceMs;
    }
  }
  clearInterval(heartbeat);
  console.log(`${label}: ${primes} primes, ${beats} heartbeats`);
}

countPrimes('in one go', Infinity).then(() => countPrimes('in slices', 2));
