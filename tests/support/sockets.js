// Servers and connections on loopback that end with their test.
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const LOOPBACK = { host: '127.0.0.1', port: 0 };

async function listening(t, server = net.createServer(), where = LOOPBACK) {
  server.on('connection', (socket) => t.after(() => socket.destroy()));
  t.after(() => server.close());
  await once(server.listen(where), 'listening');
  return server;
}

function connectTo(t, server, options) {
  const address = server.address();
  const where =
    typeof address === 'string' ? { path: address } : { host: address.address, port: address.port };
  const socket = net.connect({ ...where, ...options });
  t.after(() => socket.destroy());
  return socket;
}

/** Both ends of a new connection. */
async function pair(t, { client: clientOptions, server: serverOptions, where } = {}) {
  const server = await listening(t, net.createServer(serverOptions), where);
  const client = connectTo(t, server, clientOptions);
  const [[accepted]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  return { server, client, accepted };
}

/** Everything up to the peer's end. Unlike iterating, it leaves the socket open. */
async function readAll(socket) {
  const chunks = [];
  await once(
    socket.on('data', (chunk) => chunks.push(chunk)),
    'end',
  );
  return Buffer.concat(chunks);
}

function socketPath(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gyre-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return path.join(folder, 'é.sock');
}

const hasIpv6 = Object.values(os.networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');

module.exports = { connectTo, hasIpv6, listening, pair, readAll, socketPath };
