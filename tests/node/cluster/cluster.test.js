const assert = require('node:assert/strict');
const cluster = require('node:cluster');
const dgram = require('node:dgram');
const { once } = require('node:events');
const net = require('node:net');
const path = require('node:path');
const { afterEach, test } = require('node:test');
const { runScript } = require('../../support/script.js');
const { listening } = require('../../support/sockets.js');

const exec = path.join(__dirname, 'fixtures', 'server.js');
cluster.setupPrimary({ exec, execArgv: [] });
afterEach(() => new Promise((resolve) => cluster.disconnect(resolve)));

async function start(env) {
  const worker = cluster.fork(env);
  const [{ port }] = await once(worker, 'listening');
  return { worker, port };
}

async function visit(port) {
  const socket = net.connect(port, '127.0.0.1');
  const [id] = await once(socket, 'data');
  return { socket, id: Number(id) };
}

test('workers share a port, and take connections in turn', async () => {
  const [one, two] = await Promise.all([start(), start()]);
  assert.equal(one.port, two.port);
  const ids = [];
  for (let count = 0; count < 6; count++) {
    const { socket, id } = await visit(one.port);
    ids.push(id);
    await once(socket.end(), 'close');
  }
  assert.deepEqual(
    ids.sort(),
    [one, one, one, two, two, two].map(({ worker }) => worker.id).sort(),
  );
});

test('a worker that is full is passed over', async () => {
  const [, open] = await Promise.all([start({ MAX: '0' }), start()]);
  const visits = await Promise.all([1, 2, 3].map(() => visit(open.port)));
  for (const { socket } of visits) socket.end();
  assert.deepEqual(new Set(visits.map(({ id }) => id)), new Set([open.worker.id]));
});

test('disconnect() waits for open connections, and then the worker ends cleanly', async () => {
  const [leaving, staying] = await Promise.all([start(), start()]);
  const visits = [await visit(leaving.port), await visit(leaving.port)];
  const exited = once(leaving.worker.disconnect(), 'exit');
  visits.push(await visit(leaving.port), await visit(leaving.port));
  assert.deepEqual([visits[2].id, visits[3].id], [staying.worker.id, staying.worker.id]);
  assert.ok(leaving.worker.isConnected());
  assert.deepEqual(Object.values(cluster.workers), [staying.worker]);
  for (const { socket } of visits) socket.end();
  assert.deepEqual(await exited, [0, null]);
  assert.equal(leaving.worker.exitedAfterDisconnect, true);
});

test('the port is freed when the last worker dies', async () => {
  const { worker, port } = await start();
  worker.kill('SIGKILL');
  await Promise.all([once(worker, 'exit'), once(worker, 'disconnect')]);
  assert.deepEqual([worker.exitedAfterDisconnect, cluster.workers], [false, {}]);
  await assert.rejects(visit(port), { code: 'ECONNREFUSED' });
});

test('a port that is taken is an error in the worker', async (t) => {
  const { port } = (await listening(t)).address();
  assert.equal((await once(cluster.fork({ PORT: port }), 'message'))[0], 'EADDRINUSE');
});

test('a UDP socket is shared', async (t) => {
  const [one, two] = await Promise.all([start({ UDP: '1' }), start({ UDP: '1' })]);
  assert.equal(one.port, two.port);
  const client = dgram.createSocket('udp4');
  t.after(() => client.close());
  client.send('?', one.port, '127.0.0.1');
  const [id] = await once(client, 'message');
  assert.ok(Number(id) in cluster.workers);
});

test('with SCHED_NONE the worker accepts by itself', () => {
  const program = () => {
    const cluster = require('node:cluster');
    cluster.setupPrimary({ exec: process.env.EXEC, execArgv: [] });
    cluster.fork().on('listening', ({ port }) => {
      // While this blocks, the primary can hand nothing over.
      const client = `net.connect(${port}, '127.0.0.1').on('data', (id) => { console.log(+id); process.exit(); })`;
      require('node:child_process').execFileSync(process.execPath, ['-e', client], {
        stdio: 'inherit',
      });
      cluster.disconnect();
    });
  };
  const env = { ...process.env, EXEC: exec, NODE_CLUSTER_SCHED_POLICY: 'none' };
  assert.equal(runScript(program, [], { env }).stdout, '1\n');
});
