// server.close() loses nothing that was accepted or ended, where Node's can.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { connect, get, serve } = require('../../support/http.js');

test('a response that has ended is sent whole', async (t) => {
  const size = 32 << 20;
  const server = await serve(t, (_, res) => res.end(Buffer.alloc(size, 'x')));
  const socket = connect(server.port);
  socket.write(get('/'));
  await once(server, 'request');
  const closed = once(server.close(), 'close');
  const [, body] = (await text(socket)).split('\r\n\r\n');
  assert.equal(body.length, size);
  await closed;
});

test('a request that waits unread on an idle connection is answered', async (t) => {
  const server = await serve(t, (req, res) => res.end(req.url));
  const socket = connect(server.port);
  socket.write(get('/first'));
  await once(socket, 'data');
  socket.write(get('/second'));
  server.close();
  assert.match(await text(socket), /\r\n\r\n\/second$/);
});
