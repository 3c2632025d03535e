// Node 26 hangs in this test, so it is for gyre alone.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { locks } = require('node:worker_threads');
const { outcomeOf, startWorker } = require('../../support/workers.js');

test('threads take turns, and one that is ended lets go', async () => {
  const count = new Int32Array(new SharedArrayBuffer(4));
  const program = async ({ locks, workerData }) => {
    const alive = setInterval(() => {}, 1000);
    for (let round = 0; round < 50; round++) {
      await locks.request('count', async () => {
        const before = workerData[0];
        await new Promise(setImmediate);
        workerData[0] = before + 1;
      });
    }
    clearInterval(alive);
  };
  await Promise.all([1, 2].map(() => outcomeOf(startWorker(program, { workerData: count }))));
  assert.equal(count[0], 100);

  const holder = startWorker((w) => {
    setInterval(() => {}, 1000);
    w.locks.request('c', () => new Promise(() => w.parentPort.postMessage('held')));
  });
  await once(holder, 'message');
  const [name] = await Promise.all([locks.request('c', (lock) => lock.name), holder.terminate()]);
  assert.equal(name, 'c');
});
