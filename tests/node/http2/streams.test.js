const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const fs = require('node:fs');
const http2 = require('node:http2');
const { Duplex } = require('node:stream');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { answerOf, closeOf, pair } = require('../../support/http2.js');
const { makeRandom } = require('../../support/random.js');

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM } = http2.constants;
const POST = { ':method': 'POST' };

function echo(stream) {
  stream.respond();
  stream.pipe(stream);
}

const roundTrip = (session) => promisify(session.ping).call(session);

test('repeated fields are merged by name, and sensitive ones stay marked', async (t) => {
  const { client } = await pair(t, (stream, headers) => {
    stream.respond({
      'Set-Cookie': ['a=1', 'b=2'],
      token: 'x',
      [http2.sensitiveHeaders]: ['Token'],
    });
    stream.end(JSON.stringify([headers.cookie, headers.accept, headers.latin]));
  });
  const { headers, body } = await answerOf(
    client.request({ cookie: ['a=1', 'b=2'], accept: ['x', 'y'], latin: 'é' }),
  );
  assert.deepEqual(JSON.parse(body), ['a=1; b=2', 'x, y', 'é']);
  assert.deepEqual(headers['set-cookie'], ['a=1', 'b=2']);
  assert.deepEqual(headers[http2.sensitiveHeaders], ['token']);
});

test('a value cannot smuggle in another field', async (t) => {
  const { client } = await pair(t, (stream) => {
    stream.respond(
      { a: 'x\r\nevil: 1', b: 'x\u010d\u010aevil: 1', c: 'kept' },
      { endStream: true },
    );
  });
  const { headers } = await answerOf(client.request());
  assert.deepEqual(Object.keys(headers), [':status', 'c', 'date']);
});

test('interim responses, the response and trailers can each be awaited in turn', async (t) => {
  const { client } = await pair(t, (stream) => {
    stream.additionalHeaders({ ':status': 103, link: '</a>' });
    stream.respond({ ':status': 201 }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ sum: 7 })).end('body');
  });
  const request = client.request().resume();
  assert.equal((await once(request, 'headers'))[0].link, '</a>');
  assert.equal((await once(request, 'response'))[0][':status'], 201);
  assert.equal((await once(request, 'trailers'))[0].sum, '7');
});

test('a stream that is not read holds back its writer, and no other stream', async (t) => {
  const whole = Buffer.alloc(1 << 20, 'abc');
  let written = false;
  const { client } = await pair(t, (stream, headers) => {
    if (headers[':path'] === '/small') stream.end('small');
    else stream.end(whole, () => (written = true));
  });
  const large = client.request();
  await once(large, 'response');
  for (let i = 0; i < 40; i++)
    assert.equal(await text(client.request({ ':path': '/small' })), 'small');
  assert.equal(written, false);
  assert.ok(large.readableLength < whole.length / 4);
  assert.ok((await answerOf(large)).body.equals(whole));
});

test('bodies survive any window, padding and cutting of the bytes, over any Duplex', async () => {
  const random = makeRandom();
  function end(other) {
    return new Duplex({
      read() {},
      write(bytes, _, done) {
        for (const piece of random.split(bytes, random.pick([7, 900, 70_000]))) other().push(piece);
        setImmediate(done);
      },
    });
  }
  const options = () => ({
    paddingStrategy: random.integer(0, 1),
    settings: { initialWindowSize: random.pick([65_535, 70_000, 1 << 20]) },
  });
  for (let round = 0; round < 6; round++) {
    const near = end(() => far);
    const far = end(() => near);
    const session = http2.performServerHandshake(far, options()).on('stream', echo);
    const client = http2.connect('http://example.test', {
      ...options(),
      createConnection: () => near,
    });
    const exchanges = random.array(4, async () => {
      const body = Buffer.alloc(random.pick([0, 1, 16_384, 16_385, 140_000]), random.bytes(251));
      const request = client.request(POST);
      for (const piece of random.split(body, 30_000)) request.write(piece);
      assert.ok((await answerOf(request.end())).body.equals(body));
    });
    await Promise.all(exchanges);
    client.destroy();
    session.destroy();
  }
});

test('a reset reaches the other end with its code', async (t) => {
  const { client } = await pair(t, (stream) =>
    stream.on('error', () => {}).close(NGHTTP2_REFUSED_STREAM),
  );
  const request = client.request(POST);
  const [error] = await once(request, 'error');
  assert.equal(error.message, 'Stream closed with error code NGHTTP2_REFUSED_STREAM');
  assert.equal(request.aborted, true);
});

test('an abort signal cancels the stream at the server', async (t) => {
  const { server, client } = await pair(t);
  const controller = new AbortController();
  const request = client.request(POST, { signal: controller.signal });
  const [stream] = await once(server, 'stream');
  controller.abort();
  const [[error]] = await Promise.all([once(request, 'error'), closeOf(stream.resume())]);
  assert.equal(error.name, 'AbortError');
  assert.equal(stream.rstCode, NGHTTP2_CANCEL);
});

test('a push arrives with its own request and response', async (t) => {
  const { client } = await pair(t, (stream) => {
    stream.pushStream({ ':path': '/style' }, (_, pushed) => pushed.end('pushed'));
    stream.end('page');
  });
  const page = text(client.request());
  const [pushed, headers] = await once(client, 'stream');
  assert.deepEqual(
    [headers[':path'], await text(pushed), await page],
    ['/style', 'pushed', 'page'],
  );
});

test('respondWithFile sends a range with its length, and reports a missing file', async (t) => {
  const { client } = await pair(t, (stream, headers) => {
    const onError = ({ code }) => stream.end(code);
    stream.respondWithFile(
      headers[':path'] === '/' ? __filename : `${__filename}.absent`,
      {},
      { offset: 6, length: 100, onError },
    );
  });
  const { headers, body } = await answerOf(client.request());
  assert.equal(headers['content-length'], '100');
  assert.deepEqual(body, fs.readFileSync(__filename).subarray(6, 106));
  assert.equal(await text(client.request({ ':path': '/absent' })), 'ENOENT');
});

test('closing a server lets the streams under way finish, and takes no more', async (t) => {
  const { server, client } = await pair(t, echo);
  const request = client.request(POST);
  await once(request, 'response');
  const closed = promisify(server.close).call(server);
  assert.deepEqual((await once(client, 'goaway')).slice(0, 2), [0, 1]);
  assert.equal((await once(client.request(), 'error'))[0].code, 'ERR_HTTP2_GOAWAY_SESSION');
  assert.equal(await text(request.end('last words')), 'last words');
  await closed;
});

test('settings and pings are acknowledged', async (t) => {
  const { session, client } = await pair(t, undefined, { server: { remoteCustomSettings: [99] } });
  await promisify(client.settings).call(client, {
    maxFrameSize: 20_000,
    customSettings: { 99: 5 },
  });
  await roundTrip(session);
  assert.equal(client.localSettings.maxFrameSize, 20_000);
  assert.equal(session.remoteSettings.maxFrameSize, 20_000);
  assert.deepEqual({ ...session.remoteSettings.customSettings }, { 99: 5 });
});

test('each response comes in the context of its request', async (t) => {
  const { client } = await pair(t, (stream) => stream.end(''));
  const storage = new AsyncLocalStorage();
  const ask = () =>
    new Promise((resolve) =>
      client
        .request()
        .on('response', () => resolve(storage.getStore()))
        .resume(),
    );
  assert.deepEqual(await Promise.all([storage.run(1, ask), storage.run(2, ask)]), [1, 2]);
});

test('the end of a request without a body waits for a late reader', async (t) => {
  const { client } = await pair(t, async (stream) => {
    await new Promise((resolve) => stream.session.ping(resolve));
    stream.on('end', () => stream.end('heard')).resume();
  });
  assert.equal(await text(client.request()), 'heard');
});
