const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { listen } = require('../../support/http2.js');

const serve = async (t, onRequest) =>
  `http://127.0.0.1:${await listen(t, http.createServer(onRequest))}`;

function echo(req, res) {
  res.setHeader('content-type', req.headers['content-type'] ?? 'text/plain');
  req.pipe(res);
}

test('fetch follows a redirect and inflates the answer', async (t) => {
  const origin = await serve(t, (req, res) => {
    if (req.url === '/') res.writeHead(302, { location: '/there' }).end();
    else
      res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(req.headers)));
  });
  const response = await fetch(new Request(origin, { headers: new Headers({ a: 'b' }) }));
  assert.ok(response instanceof Response);
  assert.equal(response.url, `${origin}/there`);
  assert.partialDeepStrictEqual(await response.json(), { a: 'b', 'user-agent': 'node' });
});

test('a form with a file comes back as it was sent', async (t) => {
  const body = new FormData();
  body.append('name', 'Zoë');
  body.append('upload', new File(['content'], 'a b.txt'));
  const form = await (await fetch(await serve(t, echo), { method: 'POST', body })).formData();
  const file = form.get('upload');
  assert.deepEqual([form.get('name'), file.name, await file.text()], ['Zoë', 'a b.txt', 'content']);
});

test('bodies stream in both directions', async (t) => {
  const { readable, writable } = new TextEncoderStream();
  const writer = writable.getWriter();
  writer.write('first');
  const response = await fetch(await serve(t, echo), {
    method: 'POST',
    body: readable,
    duplex: 'half',
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  assert.equal((await reader.read()).value, 'first');
  await writer.close();
  assert.equal((await reader.read()).done, true);
});

test('an abort and a lost connection reject with their causes', async (t) => {
  const controller = new AbortController();
  const origin = await serve(t, (req) =>
    req.url === '/' ? controller.abort() : req.socket.destroy(),
  );
  await assert.rejects(fetch(origin, { signal: controller.signal }), { name: 'AbortError' });
  await assert.rejects(fetch(`${origin}/lost`), (error) => error.cause.code === 'UND_ERR_SOCKET');
});

test('a WebSocket exchanges messages and closes cleanly', async (t) => {
  const server = http.createServer().on('upgrade', (req, socket) => {
    const key = `${req.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    socket.write(
      `HTTP/1.1 101 \r\nConnection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    // Sends each short frame back without its mask.
    socket.on('data', (frame) => {
      const payload = frame.subarray(6).map((byte, i) => byte ^ frame[2 + (i % 4)]);
      socket.write(Buffer.from([frame[0], payload.length, ...payload]));
      if (frame[0] === 0x88) socket.end();
    });
  });
  const socket = new WebSocket(`ws://127.0.0.1:${await listen(t, server)}`);
  await once(socket, 'open');
  assert.equal(socket.readyState, WebSocket.OPEN);
  assert.ok(socket instanceof http.WebSocket && socket.constructor === WebSocket);
  socket.send('héllo');
  const [message] = await once(socket, 'message');
  assert.ok(message instanceof MessageEvent);
  assert.equal(message.data, 'héllo');
  socket.close(4000, 'done');
  const [end] = await once(socket, 'close');
  assert.ok(end instanceof CloseEvent);
  assert.deepEqual([end.code, end.reason, end.wasClean], [4000, 'done', true]);
});

test('CloseEvent can be extended', () => {
  class Farewell extends CloseEvent {}
  const event = new Farewell('close', { code: 1000 });
  assert.ok(event instanceof Farewell && event instanceof Event);
  assert.equal(event.code, 1000);
  assert.throws(() => CloseEvent('close'), TypeError);
});

test('WebAssembly is made from a response of the right type', async (t) => {
  // Exports `f`, which returns 42.
  const hex = '0061736d010000000105016000017f03020100070501016600000a06010400412a0b';
  const origin = await serve(t, (req, res) => {
    res.setHeader('content-type', req.url === '/' ? 'application/wasm' : 'text/html');
    res.end(Buffer.from(hex, 'hex'));
  });
  const { instance } = await WebAssembly.instantiateStreaming(fetch(origin));
  assert.equal(instance.exports.f(), 42);
  assert.ok(
    (await WebAssembly.compileStreaming(await fetch(origin))) instanceof WebAssembly.Module,
  );
  await assert.rejects(WebAssembly.compileStreaming(fetch(`${origin}/page`)), {
    code: 'ERR_WEBASSEMBLY_RESPONSE',
  });
});

test('each class of fetch and of streams goes by its own name', () => {
  const names = Object.getOwnPropertyNames(globalThis).filter((name) =>
    /Stream|Strategy$|^(Headers|Request|Response|FormData|WebSocket|(Close|Message)Event)$/.test(
      name,
    ),
  );
  assert.ok(names.length > 20);
  assert.deepEqual(
    names.map((name) => globalThis[name].name),
    names,
  );
});
