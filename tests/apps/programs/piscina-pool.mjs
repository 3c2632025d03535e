// CPU work on a thread pool: shared memory, transfers, errors, and cancelling a runaway task.
import assert from 'node:assert/strict';
import Piscina from 'piscina';
import { until } from './lib/util.cjs';

const pool = new Piscina({
  filename: new URL('./fixtures/tasks.mjs', import.meta.url).href,
  minThreads: 2,
  maxThreads: 2,
});
const counter = () => new Int32Array(new SharedArrayBuffer(4));

const progress = counter();
const parts = await Promise.all(
  Array.from({ length: 20 }, (_, i) =>
    pool.run({ from: i * 50_000, to: (i + 1) * 50_000, progress }, { name: 'countPrimes' }),
  ),
);
assert.equal(
  parts.reduce((sum, part) => sum + part.count, 0),
  78_498,
);
assert.equal(new Set(parts.map((part) => part.threadId)).size, 2);
assert.equal(Atomics.load(progress, 0), 20);

const image = new Uint8Array(4_000_000).fill(5);
const inverted = await pool.run(image, { name: 'invert', transferList: [image.buffer] });
assert.deepEqual([image.length, inverted.length, inverted.at(-1)], [0, 4_000_000, 250]);
await assert.rejects(pool.run(null, { name: 'fail' }), {
  name: 'RangeError',
  message: 'bad job',
  cause: new Map([['id', 7n]]),
});

const [started, cancel] = [counter(), new AbortController()];
const runaway = pool.run(started, { name: 'spin', signal: cancel.signal });
await until('the runaway task to start', () => Atomics.load(started, 0));
cancel.abort();
await assert.rejects(runaway, { name: 'AbortError' });
assert.equal((await pool.run({ from: 0, to: 100, progress }, { name: 'countPrimes' })).count, 25);
assert.ok(pool.histogram.runTime.max > 0);
await pool.close();
console.log('ok piscina-pool');
