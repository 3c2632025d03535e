// Sockets that a process inherits.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const dgram = require('node:dgram');
const { once } = require('node:events');
const { test } = require('node:test');
const { connectTo, listening, pair, readAll } = require('../../support/sockets');

/** The program has the descriptor as its number 3. */
function inheriting(t, fd, program) {
  const child = spawn(process.execPath, ['-e', `(${program})()`], {
    stdio: ['ignore', 'inherit', 'inherit', fd],
  });
  t.after(() => child.kill());
}

test('a listening socket', async (t) => {
  const server = await listening(t);
  const address = server.address();
  inheriting(t, server._handle.fd, () => {
    require('node:net')
      .createServer((socket) => socket.end(`${socket.localPort}`))
      .listen({ fd: 3 });
  });
  server.close();
  assert.equal(`${await readAll(connectTo(t, { address: () => address }))}`, `${address.port}`);
});

test('a connection', async (t) => {
  const { client, accepted } = await pair(t, { server: { pauseOnConnect: true } });
  inheriting(t, accepted._handle.fd, () => {
    const socket = new (require('node:net').Socket)({ fd: 3 });
    socket.pipe(socket);
  });
  accepted.destroy();
  assert.equal(`${await readAll(client.end('echo'))}`, 'echo');
});

// Node keeps a UDP socket's handle out of reach.
test('a UDP socket', { skip: !process.versions.gyre }, async (t) => {
  const [shared, sender] = [dgram.createSocket('udp4'), dgram.createSocket('udp4')];
  t.after(() => sender.close());
  const { port } = shared.bindSync({ address: '127.0.0.1' });
  inheriting(t, shared._handle.fd, () => {
    const socket = require('node:dgram').createSocket('udp4').bind({ fd: 3 });
    socket.on('message', (message, from) => socket.send(message, from.port));
  });
  shared.close();
  sender.bind(0, '127.0.0.1').send('echo', port);
  assert.equal(`${(await once(sender, 'message'))[0]}`, 'echo');
});
