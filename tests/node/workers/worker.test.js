const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const threads = require('node:worker_threads');
const { scratch } = require('../../support/scratch.js');
const { runScript } = require('../../support/script.js');
const { outcomeOf, startWorker } = require('../../support/workers.js');

const run = (program, options) => outcomeOf(startWorker(program, options));

test('a worker knows its data, name, arguments and limits', async () => {
  threads.setEnvironmentData('key', 'inherited');
  const { messages, code } = await run(
    (w) =>
      w.parentPort.postMessage([
        w.isMainThread,
        w.workerData,
        w.threadName,
        w.getEnvironmentData('key'),
        w.resourceLimits.maxOldGenerationSizeMb,
        process.argv.slice(2),
      ]),
    { workerData: [1n], name: 'w', argv: [5], resourceLimits: { maxOldGenerationSizeMb: 64 } },
  );
  assert.deepEqual([messages, code], [[[false, [1n], 'w', 'inherited', 64, ['5']]], 0]);
});

test('it runs CommonJS, an ES module or a data: URL', async (t) => {
  const send = (value) =>
    `process.getBuiltinModule('worker_threads').parentPort.postMessage(${value})`;
  const at = scratch(t, {
    'é a.cjs': send('require.main === module'),
    'b.mjs': `await 0; ${send('import.meta.main')}`,
  });
  const entries = [at('é a.cjs'), at('b.mjs'), new URL(`data:text/javascript,${send(true)}`)];
  for (const outcome of await Promise.all(entries.map((e) => outcomeOf(new threads.Worker(e))))) {
    assert.deepEqual(outcome, { messages: [true], errors: [], code: 0 });
  }
});

test("it reads its parent's clock", async () => {
  const before = performance.now();
  const { messages } = await run((w) =>
    w.parentPort.postMessage([performance.timeOrigin, performance.now()]),
  );
  const [[origin, reading]] = messages;
  assert.equal(origin, performance.timeOrigin);
  assert.ok(before < reading && reading < performance.now());
});

test('bad arguments are refused by name', () => {
  const start = (options) => () => new threads.Worker('./absent.js', options);
  assert.throws(() => new threads.Worker('bare.js'), { code: 'ERR_WORKER_PATH' });
  assert.throws(start({ env: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(start({ execArgv: ['--no-such-flag'] }), { code: 'ERR_WORKER_INVALID_EXEC_ARGV' });
  assert.throws(start({ workerData: assert }), { name: 'DataCloneError' });
});

test('its variables are a copy, unless they are shared', async () => {
  const program = (w) => {
    process.env[w.workerData] = 'set';
  };
  await Promise.all([
    run(program, { workerData: 'WORKER_COPY' }),
    run(program, { workerData: 'WORKER_SHARED', env: threads.SHARE_ENV }),
  ]);
  assert.deepEqual([process.env.WORKER_COPY, process.env.WORKER_SHARED], [undefined, 'set']);
});

test('a worker shares its own variables with its child', async () => {
  const { messages } = await run((w) => {
    const child = new w.Worker("process.env.NESTED = 'set'", { eval: true, env: w.SHARE_ENV });
    child.on('exit', () => w.parentPort.postMessage(process.env.NESTED));
  });
  assert.deepEqual([messages, process.env.NESTED], [['set'], undefined]);
});

test('it reads its own NODE_OPTIONS', async (t) => {
  const preload = scratch(t, { 'first.js': 'globalThis.first = 1' })('first.js');
  const env = { NODE_OPTIONS: `--require "${preload}"` };
  const { messages } = await run((w) => w.parentPort.postMessage(globalThis.first), { env });
  assert.deepEqual(messages, [1]);
  assert.throws(() => run(() => {}, { env: { NODE_OPTIONS: '--eval 1' } }), {
    code: 'ERR_WORKER_INVALID_EXEC_ARGV',
    message: /NODE_OPTIONS/,
  });
});

test('an uncaught error arrives with its class, stack and properties', async () => {
  const { errors, code } = await run(() => {
    throw Object.assign(new RangeError('bad', { cause: new TypeError('why') }), { code: 'E_BAD' });
  });
  const [error] = errors;
  assert.ok(error instanceof RangeError && error.cause instanceof TypeError);
  assert.deepEqual([error.message, error.code, code], ['bad', 'E_BAD', 1]);
  assert.match(error.stack, /worker eval/);
});

test('process.exit() ends the worker alone, at once', async () => {
  const outcome = await run((w) => {
    process.on('exit', (code) => w.parentPort.postMessage(code));
    try {
      process.exit(5);
    } finally {
      w.parentPort.postMessage('went on');
    }
  });
  assert.deepEqual(outcome, { messages: [5], errors: [], code: 5 });
});

test('a full heap and a full stack are errors of the worker', async () => {
  const [heap, stack] = await Promise.all([
    run(
      () => {
        for (const kept = []; ; ) kept.push(new Array(8192).fill(0.5));
      },
      { resourceLimits: { maxOldGenerationSizeMb: 16 } },
    ),
    run(function recurse() {
      recurse();
    }),
  ]);
  assert.equal(heap.errors[0].code, 'ERR_WORKER_OUT_OF_MEMORY');
  assert.ok(stack.errors[0] instanceof RangeError);
});

test('more than a window of input and output passes through', async () => {
  const worker = startWorker(() => process.stdin.pipe(process.stdout), {
    stdin: true,
    stdout: true,
  });
  const line = `${'é'.repeat(999)}\n`;
  for (let count = 0; count < 500; count++) worker.stdin.write(line);
  worker.stdin.end();
  assert.equal(await text(worker.stdout), line.repeat(500));
});

test('output is not lost when a worker exits', () => {
  const { stdout } = runScript(() => {
    const program = "for (let i = 0; i < 600; i++) console.log('x'.repeat(999)); process.exit()";
    new (require('node:worker_threads').Worker)(program, { eval: true });
  });
  assert.equal(stdout.length, 600_000);
});

test('Atomics.waitAsync is woken from another thread', async () => {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const { value } = Atomics.waitAsync(cell, 0, 0);
  const keepAlive = setInterval(() => {}, 1000);
  startWorker((w) => Atomics.notify(w.workerData, 0), { workerData: cell });
  assert.equal(await value, 'ok');
  clearInterval(keepAlive);
});

test('a class that the worker has not loaded yet arrives all the same', async () => {
  const workerData = new (require('node:net').SocketAddress)({ port: 81 });
  const { messages } = await run((w) => w.parentPort.postMessage(w.workerData.port), {
    workerData,
  });
  assert.deepEqual(messages, [81]);
});

test('broadcasts and letters cross threads', async () => {
  const channel = new BroadcastChannel('news');
  const worker = startWorker((w) => {
    const news = new BroadcastChannel('news');
    process.on('workerMessage', (value, sender) => {
      news.postMessage([value, sender]);
      news.close();
    });
    w.parentPort.postMessage('listening');
  });
  await once(worker, 'message');
  const heard = once(channel, 'message');
  await threads.postMessageToThread(worker.threadId, 'letter');
  assert.deepEqual((await heard)[0].data, ['letter', 0]);
  channel.close();
  await assert.rejects(threads.postMessageToThread(1e9), { code: 'ERR_WORKER_MESSAGING_FAILED' });
});

test('files that it leaves open are closed', async () => {
  const program = (w) => w.parentPort.postMessage(require('node:fs').openSync(w.workerData));
  const { messages } = await run(program, { workerData: __filename });
  assert.throws(() => fs.fstatSync(messages[0]), { code: 'EBADF' });
});

test('a busy worker still reports on itself', async () => {
  const worker = startWorker((w) => {
    for (w.parentPort.postMessage('busy'); ; );
  });
  await once(worker, 'message');
  const profile = await worker.startCpuProfile();
  const { user, system } = await worker.cpuUsage();
  assert.ok(user + system > 0);
  assert.ok((await worker.getHeapStatistics()).used_heap_size > 0);
  assert.ok(JSON.parse(await profile.stop()).nodes.length > 0);
  assert.equal(await worker.terminate(), 1);
  await assert.rejects(worker.cpuUsage(), { code: 'ERR_WORKER_NOT_RUNNING' });
});
