// Each kind of pool work in turn is saturated for 2 s, with 32 large jobs in flight, while a small
// job of each other kind starts every 5 ms. Prints the worst 99th percentile of their times, in ms,
// and on stderr all twelve. Every name is answered from the hosts file.
const { pbkdf2, randomBytes } = require('node:crypto');
const { lookup, lookupService } = require('node:dns/promises');
const { open, stat } = require('node:fs/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { gzip } = require('node:zlib');

const IN_FLIGHT = 32;
const hash = promisify(pbkdf2);
const compress = promisify(gzip);
const text = Buffer.from(randomBytes(1 << 19).toString('hex'));

/** The small jobs are still large enough to need a thread. */
function jobsOn(file) {
  const landing = Buffer.alloc(1 << 20);
  let port = 0;
  return {
    fs: { large: () => file.read(landing, 0, landing.length, 0), small: () => stat(__filename) },
    dns: {
      large: () => lookupService('127.0.0.1', 1 + (port++ % 60_000)),
      small: () => lookup('localhost'),
    },
    crypto: {
      large: () => hash('secret', 'salt', 30_000, 64, 'sha512'),
      small: () => hash('secret', 'salt', 10, 32, 'sha256'),
    },
    compress: { large: () => compress(text), small: () => compress(text.subarray(0, 4096)) },
  };
}

async function timed(job) {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

async function saturate(busy, jobs) {
  const end = performance.now() + 2000;
  const load = Array.from({ length: IN_FLIGHT }, async () => {
    while (performance.now() < end) await jobs[busy].large();
  });
  const probes = new Map(Object.keys(jobs).flatMap((kind) => (kind === busy ? [] : [[kind, []]])));
  while (performance.now() < end) {
    for (const [kind, times] of probes) times.push(timed(jobs[kind].small));
    await sleep(5);
  }
  await Promise.all(load);
  let worst = 0;
  for (const [kind, pending] of probes) {
    const times = (await Promise.all(pending)).sort((a, b) => a - b);
    const p99 = times[Math.floor(times.length * 0.99)];
    console.error(`${busy} saturated: ${kind} ${p99.toFixed(2)} ms`);
    worst = Math.max(worst, p99);
  }
  return worst;
}

async function main() {
  const file = await open(process.execPath);
  const jobs = jobsOn(file);
  let worst = 0;
  for (const busy of Object.keys(jobs)) worst = Math.max(worst, await saturate(busy, jobs));
  await file.close();
  console.log(worst);
}

main();
