// Long polling that upgrades to WebSocket, rooms, acknowledgements, and reconnection after a drop.
import assert from 'node:assert/strict';
import http from 'node:http';
import { Server } from 'socket.io';
import { io as connect } from 'socket.io-client';
import { listen, until } from './lib/util.cjs';

const next = (socket, event) => new Promise((resolve) => socket.once(event, resolve));
const server = http.createServer();
const io = new Server(server);
io.use((socket, proceed) => proceed(socket.handshake.auth.room ? undefined : new Error('no room')));
io.on('connection', (socket) => {
  socket.join(socket.handshake.auth.room);
  socket.on('reverse', (bytes, acknowledge) => acknowledge(Buffer.from(bytes).reverse()));
});
const url = `http://127.0.0.1:${await listen(server)}`;
const open = (room, options) =>
  connect(url, { auth: { room }, forceNew: true, reconnectionDelay: 20, ...options });

const stranger = open();
assert.equal((await next(stranger, 'connect_error')).message, 'no room');
const clients = [
  open('red'),
  open('red', { transports: ['polling'] }),
  open('blue', { transports: ['websocket'] }),
];
await Promise.all(clients.map((client) => next(client, 'connect')));
await until('the upgrade', () => clients[0].io.engine.transport.name === 'websocket');
for (const [i, client] of clients.entries()) {
  client.on('roll call', (answer) => answer(i));
  assert.deepEqual(
    [...(await client.timeout(3000).emitWithAck('reverse', Buffer.from([1, 2, 255])))],
    [255, 2, 1],
  );
}
const rollCall = async (room) => (await io.to(room).timeout(3000).emitWithAck('roll call')).sort();
assert.deepEqual([await rollCall('red'), await rollCall('blue')], [[0, 1], [2]]);

const before = clients[2].id;
io.sockets.sockets.get(before).conn.close();
await next(clients[2], 'connect');
assert.notEqual(clients[2].id, before);
assert.deepEqual(await rollCall('blue'), [2]);

for (const client of [stranger, ...clients]) client.disconnect();
await until('every client to leave', () => io.sockets.sockets.size === 0);
const closed = io.close();
server.closeAllConnections();
await closed;
console.log('ok socketio-rooms');
