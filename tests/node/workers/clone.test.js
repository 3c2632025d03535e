const assert = require('node:assert/strict');
const fs = require('node:fs/promises');
const net = require('node:net');
const { createHistogram } = require('node:perf_hooks');
const { once } = require('node:events');
const { test } = require('node:test');
const util = require('node:util');
const { markAsUncloneable, markAsUntransferable } = require('node:worker_threads');
const { makeRandom } = require('../../support/random.js');
const { randomValue } = require('../../support/values.js');

const refusal = { name: 'DataCloneError', code: 25 };
const move = (value) => structuredClone(value, { transfer: [value] });

test('a clone equals its original', () => {
  const random = makeRandom();
  for (let round = 0; round < 500; round++) {
    const value = randomValue(random);
    assert.deepEqual(structuredClone(value), value, `seed ${random.seed}, round ${round}`);
  }
});

test('cycles and shared references survive, among classes of the library too', () => {
  const blob = new Blob(['x']);
  const value = { blobs: [blob, blob], after: {} };
  Object.assign(value, { value, again: value.after });
  const copy = structuredClone(value);
  assert.equal(copy.value, copy);
  assert.equal(copy.again, copy.after);
  assert.equal(copy.blobs[0], copy.blobs[1]);
});

test('what cannot be cloned is refused, and then nothing is transferred', () => {
  const marked = {};
  markAsUncloneable(marked);
  const buffer = new ArrayBuffer(8);
  const { port1 } = new MessageChannel();
  for (const bad of [
    () => {},
    Symbol(),
    new WeakMap(),
    new URL('a:b'),
    new Proxy({}, {}),
    marked,
  ]) {
    assert.throws(() => structuredClone([buffer, bad], { transfer: [buffer, port1] }), refusal);
  }
  assert.equal(buffer.byteLength, 8);
  move(port1).close();
});

test('nesting past the stack is a RangeError', () => {
  let deep = [];
  for (let level = 0; level < 100_000; level++) deep = [deep];
  assert.throws(() => structuredClone(deep), RangeError);
});

test('a transferred buffer is detached, and stays resizable', () => {
  const buffer = new ArrayBuffer(4, { maxByteLength: 16 });
  new Uint8Array(buffer).set([1, 2, 3, 4]);
  const moved = move(buffer);
  assert.equal(buffer.detached, true);
  assert.deepEqual([[...new Uint8Array(moved)], moved.maxByteLength], [[1, 2, 3, 4], 16]);
  assert.throws(() => move(buffer), refusal);
});

test('pooled and marked buffers stay where they are', () => {
  const marked = new ArrayBuffer(1);
  markAsUntransferable(marked);
  assert.throws(() => move(marked), refusal);
  assert.throws(() => move(Buffer.from('pooled').buffer), refusal);
});

test('classes of the library keep their class and contents', async () => {
  const list = new net.BlockList();
  list.addAddress('1.2.3.4');
  list.addSubnet('10.0.0.0', 8);
  const copy = structuredClone({
    file: new File(['text'], 'a.txt', { type: 'text/plain', lastModified: 5 }),
    exception: new DOMException('no', 'AbortError'),
    address: new net.SocketAddress({ address: '1.2.3.4', port: 81 }),
    list,
    env: process.env,
  });
  const { file, exception } = copy;
  assert.deepEqual([await file.text(), file.name, file.type], ['text', 'a.txt', 'text/plain']);
  assert.ok(exception instanceof DOMException);
  assert.deepEqual([exception.name, exception.message, exception.code], ['AbortError', 'no', 20]);
  assert.equal(copy.address.port, 81);
  assert.deepEqual(copy.list.rules, list.rules);
  assert.deepEqual(copy.env, { ...process.env });
});

test('a cloned histogram shares its samples', () => {
  const histogram = createHistogram();
  structuredClone(histogram).record(7);
  assert.equal(histogram.max, 7);
});

test('a FileHandle moves, unless it is in use', async () => {
  const handle = await fs.open(__filename);
  const reading = handle.readFile('utf8');
  assert.throws(() => move(handle), refusal);
  await reading;
  const moved = move(handle);
  assert.equal(handle.fd, -1);
  assert.ok((await moved.stat()).isFile());
  await moved.close();
});

test('web streams move, with their chunks and errors', async () => {
  const doubling = move(new TransformStream({ transform: (n, out) => out.enqueue(n * 2) }));
  const doubled = move(ReadableStream.from([1, 2, 3])).pipeThrough(doubling);
  assert.deepEqual(await Array.fromAsync(doubled), [2, 4, 6]);

  const broken = new ReadableStream({ pull: (out) => out.error(new RangeError('broken')) });
  await assert.rejects(move(broken).getReader().read(), RangeError);
  const locked = new ReadableStream();
  locked.getReader();
  assert.throws(() => move(locked), refusal);
});

test('a transferred signal aborts with its original', async () => {
  const controller = util.transferableAbortController();
  const signal = move(controller.signal);
  const keepAlive = setInterval(() => {}, 1000);
  controller.abort('why');
  await once(signal, 'abort');
  clearInterval(keepAlive);
  assert.equal(signal.reason, 'why');
});
