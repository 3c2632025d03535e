// A peer that misbehaves loses its own stream or session, and the server goes on serving others.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http2 = require('node:http2');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { answerOf, closeOf, frame, listen, pair, sendFrames } = require('../../support/http2.js');
const { runScript } = require('../../support/script.js');

const END_HEADERS = 4;
/** POST http://a/, from the static table. */
const REQUEST = [0x83, 0x86, 0x84, 0x01, 1, 0x61];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(2 * i + 1)).flat();
const opening = frame('HEADERS', END_HEADERS, 1, REQUEST);

const ABUSES = {
  'a flood of resets': times(5000, (id) => [
    frame('HEADERS', END_HEADERS, id, REQUEST),
    frame('RST_STREAM', 0, id, [0, 0, 0, 8]),
  ]),
  'a header block without end': [
    frame('HEADERS', 0, 1, REQUEST),
    ...times(20, () => frame('CONTINUATION', 0, 1)),
  ],
  'a flood of empty frames': [opening, ...times(1100, () => frame('DATA', 0, 1))],
  'a flood of malformed requests': times(1100, (id) => frame('HEADERS', END_HEADERS, id, [0x88])),
  'a flood of requests with too many fields': times(110, (id) =>
    frame('HEADERS', END_HEADERS, id, [...REQUEST, ...Array(130).fill(0x90)]),
  ),
  'too many settings in a frame': [
    frame(
      'SETTINGS',
      0,
      0,
      times(33, () => [0, 3, 0, 0, 0, 1]),
    ),
  ],
  'an answer to a ping that was never sent': [frame('PING', 1, 0, Array(8).fill(0))],
};

for (const [abuse, frames] of Object.entries(ABUSES)) {
  test(`${abuse} ends the session`, async (t) => {
    let handled = 0;
    const server = http2.createServer((req, res) => {
      handled++;
      if (req.method === 'GET') res.end('well');
    });
    const port = await listen(t, server);
    await closeOf(sendFrames(port, frames));
    assert.ok(handled <= 2002);
    const client = http2.connect(`http://127.0.0.1:${port}`);
    assert.equal(await text(client.request()), 'well');
    client.close();
  });
}

test('oversized headers cost only their stream, and never reach the handler', async (t) => {
  const seen = [];
  const server = { settings: { maxHeaderListSize: 1000 } };
  const { client, session } = await pair(
    t,
    (stream, headers) => stream.end(`${seen.push(headers.a)}`),
    { server },
  );
  if (session.pendingSettingsAck) await once(session, 'localSettings');
  const [error] = await once(client.request({ a: 'x'.repeat(1000) }), 'error');
  assert.match(error.message, /ENHANCE_YOUR_CALM/);
  await text(client.request({ a: 'small' }));
  assert.deepEqual(seen, ['small']);
});

test('a session over its memory refuses new streams until it is under again', async (t) => {
  const { client } = await pair(t, (stream) => stream.end(Buffer.alloc(2e6)), {
    server: { maxSessionMemory: 1 },
  });
  const first = client.request();
  await once(first, 'response');
  assert.match((await once(client.request(), 'error'))[0].message, /ENHANCE_YOUR_CALM/);
  assert.equal((await answerOf(first)).body.length, 2e6);
  assert.equal((await answerOf(client.request())).body.length, 2e6);
});

test('a NUL in a value does not split the field', async (t) => {
  const { client } = await pair(t, (stream, _, __, raw) => stream.end(raw.slice(8).join()));
  assert.equal(
    await text(client.request({ a: 'x\0evil\0y', b: 'x\u0100evil\u0100y', c: 1 })),
    'c,1',
  );
});

test('a body that is cut short by an error does not look whole', async (t) => {
  const { client } = await pair(t, (stream) => {
    stream
      .on('error', () => {})
      .write('half', () => stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR));
  });
  await assert.rejects(text(client.request()), { code: 'ERR_HTTP2_STREAM_ERROR' });
});

test('a response that has arrived can be read after the connection has gone', async (t) => {
  const { server, client } = await pair(t, (stream) => stream.end('kept'));
  const request = client.request().pause();
  await once(request, 'response');
  server.close();
  await once(client, 'close');
  assert.equal(await text(request), 'kept');
});

test('the frames behind one whose listener throws are still delivered', () => {
  const { stdout } = runScript(() => {
    const http2 = require('node:http2');
    process.on('uncaughtException', ({ message }) => console.log(message));
    const server = http2.createServer((req, res) => {
      if (req.url === '/throw') throw new Error('thrown');
      res.end('answered');
    });
    server.listen(0, '127.0.0.1', () => {
      const client = http2.connect(`http://127.0.0.1:${server.address().port}`);
      client.request({ ':path': '/throw' });
      client.request().on('data', (bytes) => {
        console.log(`${bytes}`);
        process.exit();
      });
    });
  });
  assert.equal(stdout, 'thrown\nanswered\n');
});
