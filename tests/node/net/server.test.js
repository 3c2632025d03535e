// Listening, admitting and closing.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { connectTo, listening, pair, readAll, socketPath } = require('../../support/sockets');

test('a port in use is an error event', async (t) => {
  const { port } = (await listening(t)).address();
  const second = net.createServer().listen(port, '127.0.0.1');
  await assert.rejects(once(second, 'listening'), {
    message: `listen EADDRINUSE: address already in use 127.0.0.1:${port}`,
    code: 'EADDRINUSE',
    port,
  });
  assert.equal(second.listening, false);
});

test('reusePort lets two servers share one', async (t) => {
  const where = { host: '127.0.0.1', port: 0, reusePort: true };
  const { port } = (await listening(t, undefined, where)).address();
  assert.equal((await listening(t, undefined, { ...where, port })).address().port, port);
});

test("a Unix socket's file has the asked permissions, and goes with the server", async (t) => {
  const path = socketPath(t);
  const server = await listening(t, undefined, { path, readableAll: true, writableAll: true });
  assert.equal(server.address(), path);
  assert.equal(fs.statSync(path).mode & 0o666, 0o666);
  await server[Symbol.asyncDispose]();
  assert.equal(fs.existsSync(path), false);
});

test('close() waits for the connections', async (t) => {
  const { server, client, accepted } = await pair(t);
  const closed = once(server.close(), 'close').then(() => accepted.destroyed);
  assert.equal(await promisify(server.getConnections).call(server), 1);
  await new Promise(setImmediate);
  client.end();
  assert.equal(await closed, true);
  await assert.rejects(promisify(server.close).call(server), { code: 'ERR_SERVER_NOT_RUNNING' });
});

test('connections past the limit are dropped, and described', async (t) => {
  const { server } = await pair(t);
  server.maxConnections = 1;
  const extra = connectTo(t, server);
  const port = once(extra, 'connect').then(() => extra.localPort);
  const ended = readAll(extra);
  const [dropped] = await once(server, 'drop');
  assert.equal(dropped.remotePort, await port);
  assert.equal((await ended).length, 0);
});

test('a blocked peer never reaches the program', async (t) => {
  const blockList = new net.BlockList();
  blockList.addAddress('127.0.0.2');
  const server = await listening(
    t,
    net.createServer({ blockList }, (socket) => socket.end('welcome')),
  );
  assert.equal(`${await readAll(connectTo(t, server, { localAddress: '127.0.0.2' }))}`, '');
  assert.equal(`${await readAll(connectTo(t, server, { localAddress: '127.0.0.3' }))}`, 'welcome');
});

test('pauseOnConnect leaves the data with the kernel', async (t) => {
  const { client, accepted } = await pair(t, { server: { pauseOnConnect: true } });
  await once(client.end('held'), 'finish');
  await new Promise(setImmediate);
  assert.equal(accepted.bytesRead, 0);
  assert.equal(`${await readAll(accepted.resume())}`, 'held');
});

test('a signal closes the server', async (t) => {
  const controller = new AbortController();
  const server = await listening(t, undefined, {
    host: '127.0.0.1',
    port: 0,
    signal: controller.signal,
  });
  controller.abort();
  assert.equal(server.listening, false);
});

test('a BoundSocket reserves an address for a server or a client', async (t) => {
  const [forServer, forClient] = [0, 1].map(() => new net.BoundSocket({ host: '127.0.0.1' }));
  const [serverEnd, clientEnd] = [forServer.address(), forClient.address()];
  const server = await listening(t, undefined, forServer);
  assert.deepEqual(server.address(), serverEnd);
  assert.throws(() => forServer.fd(), { code: 'ERR_SOCKET_HANDLE_ADOPTED' });
  connectTo(t, server, { handle: forClient });
  const [accepted] = await once(server, 'connection');
  assert.equal(accepted.remotePort, clientEnd.port);
});
