// Bytes through a connected socket: order, back-pressure, counts and endings.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random');
const { pair, readAll, socketPath } = require('../../support/sockets');

const ENCODINGS = ['utf8', 'latin1', 'ascii', 'utf16le', 'hex', 'base64', 'base64url'];

function randomWrite(random) {
  const size = random.pick([0, 1, 63, 1024, 1025, 5461, 16384, 70_000]) + random.integer(0, 2);
  const bytes = Buffer.alloc(size, random.bytes(61));
  if (random.chance(0.4)) return [new Uint8Array(bytes).subarray(random.integer(0, 1))];
  const encoding = random.pick(ENCODINGS);
  return [bytes.toString(encoding), encoding];
}

for (const transport of ['tcp', 'unix']) {
  test(`any mix of writes arrives whole and in order over ${transport}`, async (t) => {
    const random = makeRandom();
    const where = transport === 'unix' ? { path: socketPath(t) } : undefined;
    const { client, accepted } = await pair(t, { where });
    const received = readAll(accepted);
    const expected = [];
    const completed = [];
    for (let i = 0; i < 400; i++) {
      const [chunk, encoding] = randomWrite(random);
      expected.push(Buffer.from(chunk, encoding));
      if (random.chance(0.2)) client.cork();
      client.write(chunk, encoding, () => completed.push(i));
      if (random.chance(0.4)) client.uncork();
      if (random.chance(0.05)) await new Promise(setImmediate);
    }
    const whole = Buffer.concat(expected);
    assert.equal(client.bytesWritten, whole.length);
    client.end();
    assert.ok((await received).equals(whole));
    await once(client.resume(), 'close');
    assert.deepEqual(completed, [...expected.keys()]);
    assert.equal(client.bytesWritten, whole.length);
    assert.equal(accepted.bytesRead, whole.length);
  });
}

test('a write that has to wait survives its buffer being transferred', async (t) => {
  const { client, accepted } = await pair(t, { where: { path: socketPath(t) } });
  const bytes = new Uint8Array(4 << 20).fill(7);
  client.end(bytes);
  const moved = bytes.buffer.transfer();
  assert.ok((await readAll(accepted)).equals(Buffer.from(moved)));
});

test('a paused reader holds the writer up, until it reads again', async (t) => {
  const { client, accepted } = await pair(t, { where: { path: socketPath(t) } });
  const size = 8 << 20;
  assert.equal(client.write(Buffer.alloc(size)), false);
  for (let i = 0; i < 20; i++) await new Promise(setImmediate);
  assert.ok(accepted.bytesRead < 1 << 20);
  assert.ok(client._handle.writeQueueSize > 0);
  const received = readAll(accepted);
  await once(client, 'drain');
  client.end();
  assert.equal((await received).length, size);
});

test('each chunk has its memory to itself', async (t) => {
  const { client, accepted } = await pair(t);
  client.write('abc');
  const [chunk] = await once(accepted, 'data');
  assert.deepEqual([...new Uint8Array(chunk.buffer)], [97, 98, 99]);
});

test('with allowHalfOpen a reply may follow the end of the request', async (t) => {
  const { client, accepted } = await pair(t, { server: { allowHalfOpen: true } });
  client.end('question');
  assert.equal(`${await readAll(accepted)}`, 'question');
  await new Promise(setImmediate);
  assert.equal(accepted.readyState, 'writeOnly');
  accepted.end('answer');
  assert.equal(`${await readAll(client)}`, 'answer');
});

test('without it, a later write is EPIPE', async (t) => {
  const { client, accepted } = await pair(t);
  client.end();
  await once(accepted.resume(), 'close');
  const error = await new Promise((resolve) => accepted.write('late', resolve));
  assert.equal(error.code, 'EPIPE');
});

test('resetAndDestroy() is ECONNRESET at the other end', async (t) => {
  const { client, accepted } = await pair(t);
  client.resetAndDestroy();
  const [error] = await once(accepted, 'error');
  assert.deepEqual([error.message, error.errno, error.syscall], ['read ECONNRESET', -104, 'read']);
});

test('destroy() answers a write that was waiting, before close', async (t) => {
  const { client } = await pair(t, { where: { path: socketPath(t) } });
  let answered = false;
  client.write(Buffer.alloc(8 << 20), () => {
    answered = true;
  });
  assert.deepEqual(await once(client.destroy(), 'close'), [false]);
  assert.ok(answered);
});

test('onread fills the given buffer, and false pauses', async (t) => {
  const buffer = Buffer.alloc(4);
  const seen = [];
  let paused = false;
  function callback(size, filled) {
    seen.push([paused, filled === buffer, filled.toString('latin1', 0, size)]);
    paused = true;
    setImmediate(() => {
      paused = false;
      this.resume();
    });
    return false;
  }
  const { client, accepted } = await pair(t, { client: { onread: { buffer, callback } } });
  accepted.end('0123456789');
  await once(client, 'end');
  assert.deepEqual(
    seen,
    ['0123', '4567', '89'].map((text) => [false, true, text]),
  );
});

test('the idle time-out fires once, and again after activity', async (t) => {
  const { client, accepted } = await pair(t);
  let count = 0;
  accepted.on('timeout', () => count++).setTimeout(2);
  await once(accepted, 'timeout');
  await new Promise((resolve) => setTimeout(resolve, 10));
  assert.equal(count, 1);
  client.write('x');
  await once(accepted.resume(), 'timeout');
  accepted.setTimeout(2).setTimeout(0);
  await new Promise((resolve) => setTimeout(resolve, 10));
  assert.equal(count, 2);
});

test('shortening the idle time-out takes effect at once', async (t) => {
  const { client } = await pair(t);
  await once(client.setTimeout(1e9).setTimeout(1), 'timeout');
  assert.equal(client.timeout, 1);
});
