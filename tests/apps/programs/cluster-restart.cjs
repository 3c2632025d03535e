// Two processes share a port and are replaced one at a time, under load, without losing a request.
const assert = require('node:assert/strict');
const cluster = require('node:cluster');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { until } = require('./lib/util.cjs');

function serve() {
  const server = require('express')()
    .get('/', (_req, res) =>
      setTimeout(() => res.send(`${process.env.RELEASE}:${cluster.worker.id}`), 30),
    )
    .listen(0, '127.0.0.1'); // in a cluster, every process that asks for port 0 shares one port
  // Node's close() counts a connection that is accepted but not yet read as idle, and resets it.
  server.closeIdleConnections = () => {};
  process.on('SIGTERM', () => server.close(() => cluster.worker.disconnect()));
}

async function supervise() {
  async function start(RELEASE) {
    const worker = cluster.fork({ RELEASE });
    return { worker, port: (await once(worker, 'listening'))[0].port };
  }
  async function retire({ worker }) {
    worker.process.kill('SIGTERM');
    assert.deepEqual(await once(worker, 'exit'), [0, null]);
  }
  const old = [await start('v1'), await start('v1')];
  const { port } = old[0];
  assert.equal(old[1].port, port);

  const seen = new Set();
  let running = true;
  const load = Promise.all(
    Array.from({ length: 6 }, async () => {
      for (let i = 0; running && i < 1000; i++) {
        const [res] = await once(http.get({ host: '127.0.0.1', port, agent: false }), 'response');
        seen.add(await text(res));
      }
    }),
  );
  await until('both old processes to answer', () => seen.size === 2);
  const fresh = [];
  for (const member of old) {
    fresh.push(await start('v2'));
    await retire(member);
  }
  await until('both new processes to answer', () => seen.size === 4);
  running = false;
  await load;
  assert.deepEqual([...seen].sort(), ['v1:1', 'v1:2', 'v2:3', 'v2:4']);
  await Promise.all(fresh.map(retire));
  console.log('ok cluster-restart');
}

if (cluster.isPrimary) supervise();
else serve();
