// UDP on loopback.
const assert = require('node:assert/strict');
const dgram = require('node:dgram');
const { once } = require('node:events');
const net = require('node:net');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random');
const { hasIpv6 } = require('../../support/sockets');

function open(t, options) {
  const socket = dgram.createSocket({ type: 'udp4', ...options });
  t.after(() => socket[Symbol.asyncDispose]());
  return socket;
}

async function bound(t, options, address = '127.0.0.1') {
  const socket = open(t, options);
  await once(socket.bind(0, address), 'listening');
  return socket;
}

const send = (socket, ...args) => promisify(socket.send).call(socket, ...args);

test('a datagram arrives as one, however it was given', async (t) => {
  const random = makeRandom();
  const [sender, receiver] = [await bound(t), await bound(t)];
  const { port } = receiver.address();
  for (let i = 0; i < 60; i++) {
    const bytes = Buffer.alloc(random.pick([0, 1, 1500, 20_000]), random.bytes(7));
    const padded = Buffer.concat([Buffer.alloc(3), bytes, Buffer.alloc(2)]);
    const message = random.pick([[bytes], [random.split(bytes)], [padded, 3, bytes.length]]);
    const [[received, from], size] = await Promise.all([
      once(receiver, 'message'),
      send(sender, ...message, port, '127.0.0.1'),
    ]);
    assert.ok(received.equals(bytes));
    assert.equal(size, bytes.length);
    assert.deepEqual(from, { ...sender.address(), size });
  }
});

test('IPv6', { skip: !hasIpv6 }, async (t) => {
  const receiver = await bound(t, { type: 'udp6' }, '::1');
  open(t, { type: 'udp6' }).send('é', receiver.address().port);
  const [message, from] = await once(receiver, 'message');
  assert.deepEqual([`${message}`, from.address, from.family], ['é', '::1', 'IPv6']);
});

test('a connected socket needs no address, and takes none', async (t) => {
  const receiver = await bound(t);
  const sender = open(t);
  sender.connect(receiver.address().port);
  await once(sender, 'connect');
  assert.deepEqual(sender.remoteAddress(), receiver.address());
  assert.throws(() => sender.send('x', 0, 1, 9), { code: 'ERR_SOCKET_DGRAM_IS_CONNECTED' });
  sender.send('abcd', 1, 2);
  assert.equal(`${(await once(receiver, 'message'))[0]}`, 'bc');
  sender.disconnect();
  assert.throws(() => sender.remoteAddress(), { code: 'ERR_SOCKET_DGRAM_NOT_CONNECTED' });
});

test('one that is too large fails with its destination', async (t) => {
  const socket = await bound(t);
  const { port } = socket.address();
  await assert.rejects(send(socket, Buffer.alloc(70_000), port, '127.0.0.1'), {
    message: `send EMSGSIZE 127.0.0.1:${port}`,
  });
});

test('a failed bind() can be tried again', async (t) => {
  const { port } = (await bound(t)).address();
  const socket = open(t);
  await assert.rejects(once(socket.bind(port, '127.0.0.1', assert.fail), 'listening'), {
    code: 'EADDRINUSE',
    syscall: 'bind',
    port,
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  assert.throws(() => socket.bind(), { code: 'ERR_SOCKET_ALREADY_BOUND' });
});

test('block lists hold in both directions', async (t) => {
  const list = new net.BlockList();
  list.addAddress('127.0.0.2');
  const guarded = await bound(t, { receiveBlockList: list, sendBlockList: list });
  const blocked = await bound(t, {}, '127.0.0.2');
  const { port } = guarded.address();
  await assert.rejects(send(guarded, 'x', blocked.address().port, '127.0.0.2'), {
    code: 'ERR_IP_BLOCKED',
  });
  const first = once(guarded, 'message');
  await send(blocked, 'blocked', port, '127.0.0.1');
  await send(guarded, 'allowed', port, '127.0.0.1');
  assert.equal(`${(await first)[0]}`, 'allowed');
});

test('multicast reaches a member through the loopback interface', async (t) => {
  const group = '239.255.0.1';
  const member = await bound(t, {}, group);
  member.addMembership(group, '127.0.0.1');
  const sender = await bound(t);
  sender.setMulticastInterface('127.0.0.1');
  sender.setMulticastTTL(0);
  sender.send('to all', member.address().port, group);
  assert.equal(`${(await once(member, 'message'))[0]}`, 'to all');
  member.dropMembership(group, '127.0.0.1');
  assert.throws(() => member.dropMembership(group, '127.0.0.1'), { code: 'EADDRNOTAVAIL' });
});

test('options are applied and checked', async (t) => {
  const socket = await bound(t, { recvBufferSize: 10_000 });
  assert.ok([10_000, 20_000].includes(socket.getRecvBufferSize()));
  assert.throws(() => socket.setTTL(256), { message: 'setTTL EINVAL' });
  assert.throws(() => open(t).getSendBufferSize(), { code: 'ERR_SOCKET_BUFFER_SIZE' });
  assert.throws(() => socket.close().address(), { code: 'ERR_SOCKET_DGRAM_NOT_RUNNING' });
});
