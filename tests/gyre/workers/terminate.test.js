// A worker may be ended at any moment. Each job keeps one part of the runtime busy for ever.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');
const { authority, localhost } = require('../../support/tls.js');
const { outcomeOf, startWorker } = require('../../support/workers.js');

const JOBS = {
  microtasks: async () => {
    for (;;) await null;
  },
  'Atomics.wait': () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  'scripts with a time limit': () => {
    for (;;) assert.throws(() => vm.runInNewContext('for (;;);', {}, { timeout: 1 }));
  },
  cloning: () => {
    for (;;) {
      const { port1 } = new MessageChannel();
      structuredClone([new Blob(['x']), port1, v8.serialize(Buffer.alloc(9))], {
        transfer: [port1],
      });
    }
  },
  imports: async () => {
    for (let n = 0; ; n++) await import(`data:text/javascript,export default ${n}`);
  },
  files: async () => {
    for (;;) await Promise.all([fs.promises.readFile(process.execPath), fs.promises.readdir('.')]);
  },
  watchers: () =>
    setInterval(() => fs.watch('.') && perf_hooks.monitorEventLoopDelay().enable(), 1),
  compression: () =>
    fs.createReadStream('/dev/zero').pipe(zlib.createGzip()).pipe(zlib.createGunzip()).resume(),
  hashing: function again() {
    require('node:crypto').pbkdf2('a', 'b', 500, 32, 'sha256', again);
  },
  lookups: function again() {
    dns.lookup('localhost', again);
  },
  'unread writes': () => {
    const server = net.createServer((socket) => socket.write(Buffer.alloc(1 << 23)));
    server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1'));
  },
  http: () => {
    const server = http
      .createServer((_, response) => response.end('ok'))
      .listen(0, '127.0.0.1', ask);
    function ask() {
      http.get(`http://127.0.0.1:${server.address().port}`, (got) => got.resume().on('end', ask));
    }
  },
  'HTTP/2 over TLS': () => {
    const http2 = require('node:http2');
    const { key, cert, ca } = worker_threads.workerData;
    const server = http2.createSecureServer({ key, cert }, (_, response) => response.end('ok'));
    server.listen(0, '127.0.0.1', () => {
      const session = http2.connect(`https://127.0.0.1:${server.address().port}`, { ca });
      const ask = () => session.request().resume().on('end', ask);
      ask();
    });
  },
  keys: async () => {
    for (;;) structuredClone(await crypto.subtle.generateKey('Ed25519', true, ['sign']));
  },
  profiling: () => {
    for (const start of [v8.startCpuProfile, v8.startHeapProfile]) start();
    for (new v8.GCProfiler().start(); ; ) new Array(1000).fill(0);
  },
  datagrams: () => {
    const socket = dgram.createSocket('udp4').bind(0, '127.0.0.1');
    const send = () => socket.send('x', socket.address().port, '127.0.0.1');
    socket.on('listening', send).on('message', send);
  },
  locks: async () => {
    for (;;) await navigator.locks.request('name', () => new Promise(setImmediate));
  },
  children: function again() {
    child_process.exec('true', again);
  },
  workers: () => new worker_threads.Worker('for (;;);', { eval: true }),
};

const MODULES = 'assert child_process dgram dns fs http net perf_hooks v8 vm worker_threads zlib';
const PRELUDE = `for (const name of '${MODULES}'.split(' ')) globalThis[name] = require(name);
  worker_threads.parentPort.postMessage(0);`;

const openDescriptors = () => fs.readdirSync('/proc/self/fd').length;

test('terminate() ends any work, and leaves no descriptor behind', async (t) => {
  const random = makeRandom();
  // The process keeps one descriptor from its first child on, and one from its first server on.
  await outcomeOf(
    startWorker(() => {
      require('node:child_process').exec('true');
      require('node:net').createServer().listen(0, '127.0.0.1').unref();
    }),
  );
  const workerData = { ...localhost, ca: authority.cert };
  const before = openDescriptors();
  for (const [name, job] of Object.entries(JOBS)) {
    await t.test(name, async () => {
      const worker = new Worker(`${PRELUDE} (${job})()`, { eval: true, workerData });
      const outcome = outcomeOf(worker);
      await once(worker, 'message');
      await sleep(random.integer(10, 40));
      worker.terminate();
      assert.deepEqual(await outcome, { messages: [0], errors: [], code: 1 });
    });
  }
  // A thread that had to wait for a slow job clears up after 'exit'.
  for (let tries = 0; tries < 500 && openDescriptors() > before; tries++) await sleep(20);
  assert.equal(openDescriptors(), before);
});

test('terminate() may come at any point of the start', async () => {
  for (let delay = 0; delay < 8; delay++) {
    const worker = new Worker('setInterval(() => {}, 1000)', { eval: true });
    if (delay > 0) await sleep(delay);
    assert.equal(await worker.terminate(), 1);
  }
});

test('a job that is stuck does not hold up the exit', async (t) => {
  const fifo = scratch(t)('fifo');
  execFileSync('mkfifo', [fifo]);
  const writer = fs.openSync(fifo, 'r+');
  const worker = startWorker(
    (w) => {
      require('node:fs').read(w.workerData, () => {});
      setTimeout(() => w.parentPort.postMessage('reading'), 10);
    },
    { workerData: writer },
  );
  await once(worker, 'message');
  assert.equal(await worker.terminate(), 1);
  fs.writeSync(writer, 'x');
  fs.closeSync(writer);
});
