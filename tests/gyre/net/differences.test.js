// Where sockets and lookups do better than Node's, on purpose.
const assert = require('node:assert/strict');
const { AsyncLocalStorage, createHook } = require('node:async_hooks');
const dns = require('node:dns');
const net = require('node:net');
const { test } = require('node:test');
const { pair, socketPath } = require('../../support/sockets');

test('data that waited out a stall beats the idle time-out', async (t) => {
  const { client, accepted } = await pair(t, { where: { path: socketPath(t) } });
  const first = new Promise((resolve) => {
    accepted.on('data', () => resolve('data')).on('timeout', () => resolve('timeout'));
  });
  // Timers come next after the check phase, and poll only after them.
  setImmediate(() => {
    accepted.setTimeout(5);
    client.write('in good time');
    for (const end = performance.now() + 15; performance.now() < end; );
  });
  assert.equal(await first, 'data');
});

test('identical lookups share one job, but not a context or a result', async (t) => {
  let jobs = 0;
  const hook = createHook({
    init(_id, type) {
      if (type === 'GETADDRINFOREQWRAP') jobs++;
    },
  }).enable();
  t.after(() => hook.disable());
  const storage = new AsyncLocalStorage();
  // The system's resolver reads this as an address, and asks no server.
  const ask = (i) =>
    new Promise((resolve) => {
      storage.run(i, dns.lookup, '127.1', { all: true }, (_, found) =>
        resolve([storage.getStore(), found.pop()]),
      );
    });
  const answers = await Promise.all([0, 1, 2].map(ask));
  assert.deepEqual(
    answers,
    [0, 1, 2].map((i) => [i, { address: '127.0.0.1', family: 4 }]),
  );
  assert.equal(jobs, 1);
  await ask(3);
  assert.equal(jobs, 2);
});

test('SocketAddress.parse() keeps port 80', () => {
  assert.equal(net.SocketAddress.parse('1.2.3.4:80').port, 80);
});
