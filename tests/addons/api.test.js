// Node-API, through add-ons of our own. These pass under Node too.
const assert = require('node:assert/strict');
const { AsyncLocalStorage, createHook } = require('node:async_hooks');
const { once } = require('node:events');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { Worker } = require('node:worker_threads');
const { runScript } = require('../support/script.js');
const { load, pathOf } = require('./built.js');

const [probe, lifetime, threads] = ['probe', 'lifetime', 'threads'].map(load);

/** The program is given both add-ons, and a function that collects garbage until it is told to stop. */
function printedBy(program) {
  const prepared = `() => {
    const lifetime = require(${JSON.stringify(pathOf('lifetime'))});
    const threads = require(${JSON.stringify(pathOf('threads'))});
    async function collect() {
      for (let i = 0; i < 5; i++) await new Promise((resolve) => setTimeout(resolve, 5)).then(() => gc());
    }
    (${program})({ ...lifetime, ...threads, collect, paths: ${JSON.stringify(['lifetime', 'threads'].map(pathOf))} });
  }`;
  const { status, stdout, stderr } = runScript(prepared, ['--expose-gc']);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout.split('\n').slice(0, -1);
}

test('numbers and strings cross as the API says', () => {
  assert.deepEqual(probe.napi_get_value_int32(2 ** 32 + 5.9), ['ok', 5]);
  assert.deepEqual(probe.napi_get_value_int64(Infinity), ['ok', 0n]);
  assert.deepEqual(probe.napi_get_value_double('1'), ['A number was expected']);
  assert.deepEqual(probe.copy_bigint(-(2n ** 130n)), ['ok', 3, -(2n ** 130n)]);
  assert.deepEqual(probe.copy_utf8('aé😀', 7), ['ok', 7, 'aé']);
  assert.deepEqual(probe.copy_utf16('aé😀', 5), ['ok', 4, 'aé😀']);
  assert.deepEqual(probe.reverse_bytes(Buffer.from('abcd').subarray(1)), [
    'ok',
    Buffer.from('dcb'),
  ]);
  assert.equal(lifetime.externalString('outside'), 'outside');
});

test('an exception is pending until it is cleared, and stops further calls', () => {
  const [status, error] = probe.call_while_pending(assert.fail);
  assert.deepEqual([status, error.message], ['An exception is pending', 'first']);
  assert.throws(() => lifetime.Label(), { name: 'TypeError', code: 'ERR_NEW' });
});

test('a class wraps its data, can be extended, and guards its methods', () => {
  const { Label } = lifetime;
  class Derived extends Label {}
  const label = new Derived('one');
  label.text = 'two';
  assert.deepEqual(
    [label.readOnly, label.kind, Label.name, label.take.name],
    ['two', 'label', 'Label', 'take'],
  );
  assert.deepEqual(Object.keys(Label.prototype), ['text']);
  assert.throws(() => label.take.call({}), /Illegal invocation/);
  assert.deepEqual([label.take(), label.text], ['two', undefined]);
  assert.deepEqual(Label.describeCall('only'), [1, undefined, 'data']);
});

test('an add-on knows its file and its runtime', () => {
  assert.deepEqual(lifetime.identity(), [
    pathToFileURL(pathOf('lifetime')).href,
    process.versions.node,
  ]);
});

test('finalizers run after collection, and may call JavaScript', () => {
  const lines = printedBy(async ({ Label, external, externalBuffer, whenFinal, collect }) => {
    (() => {
      new Label('wrapped');
      new Label('taken').take();
      external('external');
      console.log(`${externalBuffer('buffer')} was read`);
      whenFinal({}, () => console.log('called'));
    })();
    await collect();
    process.exit();
  });
  assert.deepEqual(lines.sort(), ['buffer', 'buffer was read', 'called', 'external', 'wrapped']);
});

test("an external buffer's memory lasts while a copy of its ArrayBuffer does", () => {
  const lines = printedBy(async ({ externalBuffer, collect }) => {
    const view = new Uint8Array(externalBuffer('freed').buffer);
    await collect();
    console.log(view.length);
  });
  assert.deepEqual(lines, ['5', 'freed']);
});

test('a reference is strong while it is counted', () => {
  const lines = printedBy(async ({ refer, follow, ref, unref, collect }) => {
    const [object, text] = [refer({ kept: true }, 0), refer('text', 1)];
    console.log(ref(object), follow(text), unref(text), follow(text));
    await collect();
    console.log(follow(object), unref(object), unref(object));
    await collect();
    console.log(follow(object), ref(object));
  });
  assert.deepEqual(lines, ['1 text 0 undefined', '{ kept: true } 0 undefined', 'undefined 0']);
});

const CLEANUP = ['last hook', 'async hook', 'first hook', 'still alive', 'instance data'];

test('hooks and finalizers run when the program ends by itself, and not on process.exit()', () => {
  const lines = printedBy(({ addHooks, Label }) => {
    addHooks();
    globalThis.kept = new Label('still alive');
  });
  assert.deepEqual(lines, CLEANUP);
  const afterExit = printedBy(({ addHooks }) => {
    addHooks();
    process.exit();
  });
  assert.deepEqual(afterExit, []);
});

test('a worker that is terminated cleans up, with threads calling and work in flight', () => {
  const lines = printedBy(({ paths }) => {
    function inWorker() {
      const { parentPort, workerData } = require('node:worker_threads');
      const [{ addHooks, Label }, { stream, square }] = workerData.map(require);
      addHooks();
      globalThis.kept = new Label('still alive');
      stream((n) => void (n === 50 ? parentPort.postMessage(0) : square(3)), 2, 1e9, 4);
    }
    const worker = new (require('node:worker_threads').Worker)(`(${inWorker})()`, {
      eval: true,
      workerData: paths,
    });
    worker.on('message', () => worker.terminate());
  });
  assert.deepEqual(lines, CLEANUP);
});

test('async work settles in its context, and can be cancelled while it is queued', async () => {
  const types = [];
  const hook = createHook({ init: (_id, type) => types.push(type) }).enable();
  threads.setGate(0);
  const squares = Array.from({ length: 300 }, (_, n) => threads.square(n + 2));
  hook.disable();
  await assert.rejects(threads.square(2, 1), (reason) => reason === 'cancelled');
  threads.setGate(1);
  assert.deepEqual(
    await Promise.all(squares),
    squares.map((_, n) => (n + 2) ** 2),
  );
  assert.ok(types.includes('SQUARE'));
});

test('exceptions with no JavaScript to catch them are uncaught', () => {
  const lines = printedBy(async ({ square, stream, failUncaught }) => {
    process.on('uncaughtException', (error) => console.log(error.message));
    failUncaught(new Error('fatal'));
    await square(1);
    await stream(() => JSON.parse('{}', () => [].reduce(Boolean)), 1, 1, 0);
  });
  assert.deepEqual(lines, [
    'fatal',
    'thrown on completion',
    'Reduce of empty array with no initial value',
  ]);
});

test("a thread-safe function delivers each thread's calls in order, in its context", async () => {
  const storage = new AsyncLocalStorage();
  for (const capacity of [0, 1, 7]) {
    const seen = [];
    const listener = (n) => void seen.push(storage.getStore() === 'own' ? n : -1);
    assert.equal(await storage.run('own', () => threads.stream(listener, 3, 1500, capacity)), 4500);
    const byThread = seen.toSorted((a, b) => Math.floor(a / 1500) - Math.floor(b / 1500));
    assert.deepEqual(byThread, [...Array(4500).keys()]);
  }
});

test('aborting one frees the threads that wait for room', async () => {
  let calls = 0;
  assert.ok((await threads.stream(() => ++calls === 10, 1, 1e9, 2)) <= 12);
  assert.equal(calls, 10);
});

test('a full queue refuses a call that may not block', async () => {
  const QUEUE_FULL = 15;
  const { promise, resolve } = Promise.withResolvers();
  let calls = 0;
  assert.deepEqual(
    threads.overfill(() => ++calls === 2 && resolve()),
    [0, 0, QUEUE_FULL],
  );
  await promise;
});

test('an unreferenced one lets the program end', () => {
  assert.deepEqual(
    printedBy(({ stream }) => stream(() => {}, 1, 1e9, 1, 1)),
    [],
  );
});

test('napi_make_callback restores the context that was captured', () => {
  const storage = new AsyncLocalStorage();
  const context = storage.run('captured', threads.capture);
  const seen = storage.run('outer', () => [
    threads.callIn(context, () => storage.getStore()),
    storage.getStore(),
  ]);
  assert.deepEqual(seen, ['captured', 'outer']);
});

test('an add-on that registers itself in the old way loads again, in a worker too', async () => {
  assert.equal(load('old'), 42);
  const module = { exports: {} };
  process.dlopen(module, pathOf('old'));
  assert.equal(module.exports, 42);
  const code =
    "const w = require('node:worker_threads'); w.parentPort.postMessage(require(w.workerData))";
  assert.deepEqual(
    await once(new Worker(code, { eval: true, workerData: pathOf('old') }), 'message'),
    [42],
  );
});

test('a file that is no add-on is refused', () => {
  for (const file of [__filename, `${__filename}.absent`, __dirname]) {
    assert.throws(() => process.dlopen({ exports: {} }, file), { code: 'ERR_DLOPEN_FAILED' });
  }
  assert.throws(() => process.dlopen({}), { code: 'ERR_MISSING_ARGS' });
  const { stderr } = runScript(`() => require(${JSON.stringify(pathOf('old'))})`, ['--no-addons']);
  assert.match(stderr, /ERR_DLOPEN_DISABLED/);
});
