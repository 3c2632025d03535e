// Making connections: names, several addresses, failures and aborts.
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const net = require('node:net');
const { test } = require('node:test');
const { inherits } = require('node:util');
const {
  connectTo,
  hasIpv6,
  listening,
  pair,
  readAll,
  socketPath,
} = require('../../support/sockets');

/** A `lookup` that finds these. */
function finding(...addresses) {
  const found = addresses.map((address) => ({ address, family: net.isIP(address) }));
  return (_host, { all }, done) =>
    setImmediate(done, null, ...(all ? [found] : Object.values(found[0])));
}

test('both ends agree on the addresses, and the peer is remembered', async (t) => {
  const { server, client, accepted } = await pair(t);
  assert.deepEqual(accepted.address(), server.address());
  assert.deepEqual(
    [accepted.remoteAddress, accepted.remotePort, accepted.remoteFamily],
    ['127.0.0.1', client.localPort, 'IPv4'],
  );
  assert.equal(accepted.destroy().remoteAddress, '127.0.0.1');
  assert.equal(accepted.localPort, undefined);
});

test('IPv6', { skip: !hasIpv6 }, async (t) => {
  const { accepted } = await pair(t, { where: { host: '::1', port: 0 } });
  assert.deepEqual([accepted.remoteAddress, accepted.remoteFamily], ['::1', 'IPv6']);
});

test('addresses are tried in turn, without repeats', async (t) => {
  const server = await listening(t);
  const { port } = server.address();
  const lookup = finding('127.0.0.2', '127.0.0.2', '127.0.0.1', '127.0.0.3');
  const client = connectTo(t, server, {
    host: 'several.test',
    lookup,
    autoSelectFamilyAttemptTimeout: 60_000,
  });
  const failed = [];
  client.on('connectionAttemptFailed', (ip, _port, _family, error) =>
    failed.push([ip, error.code]),
  );
  client.write('early', () => client.end());
  const [accepted] = await once(server, 'connection');
  assert.equal(`${await readAll(accepted)}`, 'early');
  assert.deepEqual(failed, [['127.0.0.2', 'ECONNREFUSED']]);
  assert.deepEqual(client.autoSelectFamilyAttemptedAddresses, [
    `127.0.0.2:${port}`,
    `127.0.0.1:${port}`,
  ]);
});

test('families alternate, and all the failures are reported', { skip: !hasIpv6 }, async (t) => {
  const server = await listening(t);
  const lookup = finding('127.0.0.2', '127.0.0.3', '::ffff:127.0.0.4');
  const [error] = await once(connectTo(t, server, { host: 'several.test', lookup }), 'error');
  assert.ok(error instanceof AggregateError);
  assert.equal(error.code, 'ECONNREFUSED');
  assert.deepEqual(
    error.errors.map(({ address }) => address),
    ['127.0.0.2', '::ffff:127.0.0.4', '127.0.0.3'],
  );
});

test('a failure names what was tried', async (t) => {
  const server = await listening(t);
  const { port } = server.address();
  await assert.rejects(once(connectTo(t, server, { host: '127.0.0.2' }), 'connect'), {
    message: `connect ECONNREFUSED 127.0.0.2:${port}`,
    syscall: 'connect',
    address: '127.0.0.2',
    port,
  });
  const path = socketPath(t);
  await assert.rejects(once(net.connect(path), 'connect'), { message: `connect ENOENT ${path}` });
  const lookup = finding('nonsense');
  await assert.rejects(once(connectTo(t, server, { host: 'bad.test', lookup }), 'connect'), {
    code: 'ERR_INVALID_IP_ADDRESS',
  });
});

test('a block list is applied to what the name resolves to', async (t) => {
  const blockList = new net.BlockList();
  blockList.addSubnet('127.0.0.0', 8);
  const client = connectTo(t, await listening(t), {
    host: 'a.test',
    lookup: finding('127.0.0.1'),
    blockList,
  });
  await assert.rejects(once(client, 'connect'), { code: 'ERR_IP_BLOCKED' });
});

test('aborting fails the connection and the write that waited for it', async (t) => {
  const controller = new AbortController();
  const client = connectTo(t, await listening(t), { signal: controller.signal });
  const written = new Promise((resolve) => client.write('x', resolve));
  controller.abort();
  await assert.rejects(once(client, 'connect'), { name: 'AbortError' });
  assert.equal((await written).code, 'ERR_SOCKET_CLOSED_BEFORE_CONNECTION');
});

test('a closed socket can connect again', async (t) => {
  const server = await listening(
    t,
    net.createServer((socket) => socket.end('hello')),
  );
  const client = new net.Socket();
  for (let round = 0; round < 2; round++) {
    assert.equal(`${await readAll(client.connect(server.address().port, '127.0.0.1'))}`, 'hello');
    await once(client, 'close');
  }
});

test('options set before connecting reach the socket', async (t) => {
  const { client } = await pair(t, {
    client: { typeOfService: 0x20, keepAlive: true, noDelay: true },
  });
  assert.equal(client.getTypeOfService(), 0x20);
  assert.equal(client.setTypeOfService(0x40).getTypeOfService(), 0x40);
  assert.ok(client._handle.fd > 2);
});

test('packages may patch connect() and inherit from Socket', async (t) => {
  const server = await listening(t);
  const patched = t.mock.method(net.Socket.prototype, 'connect');
  function Old() {
    net.Socket.call(this);
  }
  inherits(Old, net.Socket);
  const { port } = server.address();
  for (const socket of [net.connect(port, '127.0.0.1'), new Old().connect(port, '127.0.0.1')]) {
    if (socket.connecting) await once(socket, 'connect');
    assert.equal(socket.remotePort, port);
    socket.destroy();
  }
  assert.deepEqual(patched.mock.calls[0].arguments[0][0], { port, host: '127.0.0.1' });
  assert.equal(patched.mock.callCount(), 2);
});

test('a time-out has the context of the call that set it', async (t) => {
  const storage = new AsyncLocalStorage();
  const { client } = await pair(t);
  const store = await new Promise((resolve) => {
    storage.run('setter', () => client.setTimeout(1, () => resolve(storage.getStore())));
  });
  assert.equal(store, 'setter');
});

test('bad options are refused by name', () => {
  for (const [options, code] of [
    [{}, 'ERR_MISSING_ARGS'],
    [{ port: 65536 }, 'ERR_SOCKET_BAD_PORT'],
    [{ port: ' ' }, 'ERR_SOCKET_BAD_PORT'],
    [{ port: true }, 'ERR_INVALID_ARG_TYPE'],
    [{ port: 1, host: 'local\0host' }, 'ERR_INVALID_ARG_VALUE'],
    [{ port: 1, localAddress: 'name' }, 'ERR_INVALID_IP_ADDRESS'],
    [{ port: 1, objectMode: true }, 'ERR_INVALID_ARG_VALUE'],
    [{ fd: 2 ** 20 }, 'ERR_INVALID_FD_TYPE'],
  ]) {
    assert.throws(() => net.connect(options), { code });
  }
});
