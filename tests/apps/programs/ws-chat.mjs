// A WebSocket hub: authenticated upgrade, ordered broadcast, compression, pings, limits, close codes.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { WebSocket as Client, WebSocketServer } from 'ws';
import { close, listen, until } from './lib/util.cjs';

const hub = new WebSocketServer({ noServer: true, perMessageDeflate: true, maxPayload: 2 ** 21 });
const errors = [];
const server = http.createServer().on('upgrade', (req, socket, head) => {
  if (!req.url.endsWith('token=sesame'))
    return socket.end('HTTP/1.1 401 Unauthorized\r\nConnection: close\r\n\r\n');
  hub.handleUpgrade(req, socket, head, (peer) => {
    peer.on('error', (error) => errors.push(error.code));
    peer.on('message', (data, binary) => {
      for (const other of hub.clients) other.send(data, { binary });
    });
  });
});
const url = `ws://127.0.0.1:${await listen(server)}/?token=`;

assert.match((await once(new Client(`${url}wrong`), 'error'))[0].message, /401/);
const clients = Array.from({ length: 10 }, () => new Client(`${url}sesame`));
await Promise.all(clients.map((client) => once(client, 'open')));
assert.match(clients[0].extensions, /permessage-deflate/);
const inboxes = clients.map((client) => {
  const inbox = [];
  client.on('message', (data, binary) => inbox.push(binary ? data : data.toString()));
  return inbox;
});
const sent = [...Array.from({ length: 200 }, (_, i) => `message ${i} ✓`), randomBytes(2 ** 20)];
for (const message of sent) clients[0].send(message);
await until('the broadcast', () => inboxes.every((inbox) => inbox.length === sent.length));
for (const inbox of inboxes) assert.deepEqual(inbox, sent);

clients[1].ping('alive?');
assert.equal(`${(await once(clients[1], 'pong'))[0]}`, 'alive?');
clients[2].send(Buffer.alloc(2 ** 22));
assert.equal((await once(clients[2], 'close'))[0], 1009);
assert.deepEqual(errors, ['WS_ERR_UNSUPPORTED_MESSAGE_LENGTH']);

const builtIn = new WebSocket(`${url}sesame`);
await once(builtIn, 'open');
builtIn.send('from the built-in client');
assert.equal((await once(builtIn, 'message'))[0].data, 'from the built-in client');
const closed = once(builtIn, 'close');
for (const peer of hub.clients) peer.close(4000, 'restarting');
const [{ code, reason }] = await closed;
assert.deepEqual([code, reason], [4000, 'restarting']);
await close(server);
console.log('ok ws-chat');
