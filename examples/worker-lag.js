// Counts primes on the main thread and then in a worker, and shows how late a timer ran meanwhile.
const { once } = require('node:events');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

function countPrimes(limit) {
  let count = 0;
  for (let candidate = 2; candidate < limit; candidate++) {
    let divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor !== 0) divisor++;
    if (divisor * divisor > candidate) count++;
  }
  return count;
}

async function countInWorker(limit) {
  const [count] = await once(new Worker(__filename, { workerData: limit }), 'message');
  return count;
}

async function measure(label, count) {
  let last = performance.now();
  let lag = 0;
  let beats = 0;
  function noteLag() {
    lag = Math.max(lag, performance.now() - last);
    last = performance.now();
  }
  const heartbeat = setInterval(() => {
    beats++;
    noteLag();
  }, 1);
  const primes = await count(2_000_000);
  noteLag();
  clearInterval(heartbeat);
  console.log(`${label}: ${primes} primes, ${beats} beats, longest lag ${Math.round(lag)} ms`);
}

if (isMainThread) {
  measure('main thread', countPrimes).then(() => measure('worker', countInWorker));
} else {
  parentPort.postMessage(countPrimes(workerData));
}
