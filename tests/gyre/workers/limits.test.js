const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { outcomeOf, startWorker } = require('../../support/workers.js');

test("another thread's backlog is delivered a thousand messages at a time", async () => {
  const sent = new Int32Array(new SharedArrayBuffer(4));
  const worker = startWorker(
    (w) => {
      for (let n = 0; n < 5000; n++) w.parentPort.postMessage(n);
      Atomics.store(w.workerData, 0, 1);
      Atomics.notify(w.workerData, 0);
      setInterval(() => {}, 1000);
    },
    { workerData: sent },
  );
  Atomics.wait(sent, 0, 0);
  let received = 0;
  const atImmediate = await new Promise((resolve) => {
    worker.on('message', () => received++ === 0 && setImmediate(() => resolve(received)));
  });
  await worker.terminate();
  assert.deepEqual([atImmediate, received], [1000, 5000]);
});

test('absurd limits end the worker at worst', async () => {
  for (const size of [1e-9, 1e30]) {
    const resourceLimits = {
      maxYoungGenerationSizeMb: size,
      maxOldGenerationSizeMb: size,
      codeRangeSizeMb: size,
      stackSizeMb: size,
    };
    const { errors } = await outcomeOf(startWorker(() => {}, { resourceLimits }));
    for (const { code } of errors) assert.match(code, /^ERR_WORKER_(OUT_OF_MEMORY|INIT_FAILED)$/);
  }
});

test('one allocation far past the limit ends only the worker', async () => {
  const program = () => {
    for (const kept = []; ; ) kept.push(new Array(2e7).fill(0.5));
  };
  const resourceLimits = { maxOldGenerationSizeMb: 16 };
  const { errors } = await outcomeOf(startWorker(program, { resourceLimits }));
  assert.equal(errors[0].code, 'ERR_WORKER_OUT_OF_MEMORY');
});

test('a long chain of ports within messages is closed without recursion', async () => {
  const { port1: watcher, port2: innermost } = new MessageChannel();
  let carried = innermost;
  for (let depth = 0; depth < 20_000; depth++) {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(carried, [carried]);
    port1.close();
    carried = port2;
  }
  carried.close();
  await once(watcher.on('message', assert.fail), 'close');
});
