const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { Writable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { finished } = require('node:stream/promises');
const { test } = require('node:test');
const { ask, connect, exchange, get, serve } = require('../../support/http.js');

const CLOSE = 'Connection: close';
const KEPT = 'Connection: keep-alive\r\nKeep-Alive: timeout=5';
const reply = (status, ...rest) => [`HTTP/1.1 ${status}`, ...rest].join('\r\n');

const FRAMINGS = {
  'end() gives a length': [
    (res) => res.end('é'),
    reply('200 OK', CLOSE, 'Content-Length: 2', '', '\xc3\xa9'),
  ],
  'writeHead() commits to chunks': [
    (res) => res.writeHead(201, 'Made', { A: ['1', '2'] }).end('ab'),
    reply(
      '201 Made',
      'A: 1',
      'A: 2',
      CLOSE,
      'Transfer-Encoding: chunked',
      '',
      '2',
      'ab',
      '0',
      '',
      '',
    ),
  ],
  'trailers follow the last chunk': [
    (res) => {
      res.write('6162', 'hex');
      res.addTrailers({ Sum: 3 });
      setImmediate(() => res.end(new Uint8Array([99])));
    },
    reply(
      '200 OK',
      CLOSE,
      'Transfer-Encoding: chunked',
      '',
      '2',
      'ab',
      '1',
      'c',
      '0',
      'Sum: 3',
      '',
      '',
    ),
  ],
  'a 204 has no body': [
    (res) => res.writeHead(204).end('ignored'),
    reply('204 No Content', CLOSE, '', ''),
  ],
  'writeHead() overrides what was set': [
    (res) =>
      res.setHeader('a', 1).setHeader('B', 2).writeHead(200, { A: 3, 'Content-Length': 0 }).end(),
    reply('200 OK', 'A: 3', 'B: 2', 'Content-Length: 0', CLOSE, '', ''),
  ],
};

for (const [name, [respond, expected]] of Object.entries(FRAMINGS)) {
  test(name, async (t) => {
    const { port } = await serve(t, (_, res) => respond(res));
    assert.equal(await exchange(port, get('/', CLOSE)), expected);
  });
}

test('pipelined responses leave in order, however they finish', async (t) => {
  const waiting = [];
  const { port } = await serve(t, (req, res) => {
    waiting.unshift(() => res.end(req.url));
    if (waiting.length === 2) for (const answer of waiting) answer();
  });
  assert.equal(
    await exchange(port, get('/a') + get('/b', CLOSE)),
    reply('200 OK', KEPT, 'Content-Length: 2', '', '/a') +
      reply('200 OK', CLOSE, 'Content-Length: 2', '', '/b'),
  );
});

test('repeated headers merge by their kind', async (t) => {
  const { port } = await serve(t, (req, res) => res.end(JSON.stringify(req.headers)));
  const twice = ['X', 'Cookie', 'Set-Cookie', 'Age'].flatMap((name) => [
    `${name}: 1`,
    `${name.toUpperCase()}:\t2 `,
  ]);
  const body = (await exchange(port, get('/', ...twice, CLOSE))).split('\r\n\r\n')[1];
  const merged = { x: '1, 2', cookie: '1; 2', 'set-cookie': ['1', '2'], age: '1' };
  assert.deepEqual(JSON.parse(body), { host: 'a', ...merged, connection: 'close' });
});

test('names that differ in one letter or in case are told apart', async (t) => {
  const { port } = await serve(t, (req, res) => res.end(JSON.stringify(req.rawHeaders)));
  const names = [...'abAB'].flatMap((one) => [...'abAB'].map((other) => `x${one}-y-${other}z`));
  const lines = [...names, ...names.toReversed()].map((name) => `${name}: 1`);
  const body = (await exchange(port, get('/', ...lines, CLOSE))).split('\r\n\r\n')[1];
  assert.deepEqual(
    JSON.parse(body).slice(2, -2),
    lines.flatMap((line) => line.split(': ')),
  );
});

test('a body that looks like a request stays a body', async (t) => {
  const inner = get('/inner');
  const server = await serve(t, async (req, res) => res.end(`${req.url} ${await text(req)}`));
  const socket = connect(server.port);
  socket.write(
    `POST /outer HTTP/1.1\r\nHost: a\r\n${CLOSE}\r\nContent-Length: ${inner.length}\r\n\r\n`,
  );
  await once(server, 'request');
  socket.write(inner);
  assert.ok((await text(socket)).endsWith(`\r\n\r\n/outer ${inner}`));
});

test('a request that nobody read has ended by the time anyone looks', async (t) => {
  const server = await serve(t, (_, res) => res.end());
  const arrived = once(server, 'request');
  await ask(server.port, { headers: { Connection: 'keep-alive' } });
  const [req, res] = await arrived;
  await Promise.all([finished(req), finished(res)]);
  assert.deepEqual(
    [req.complete, req.readableEnded, req.destroyed, res.closed],
    [true, true, true, true],
  );
});

test("a socket's own listener sees the requests too", async (t) => {
  const server = await serve(t, (_, res) => res.end());
  const seen = Promise.withResolvers();
  server.on('connection', (socket) => socket.on('data', seen.resolve));
  const socket = connect(server.port);
  socket.write(get('/'));
  assert.equal(`${await seen.promise}`, get('/'));
  socket.destroy();
});

test('a response larger than the socket can take arrives whole', async (t) => {
  const body = 'x'.repeat(60_000);
  const { port } = await serve(t, (_, res) => res.end(body));
  const all = await exchange(port, get('/').repeat(199) + get('/', CLOSE));
  assert.equal(all.split(body).length, 201);
});

test('a client that leaves aborts the request and closes the response', async (t) => {
  const server = await serve(t, () => {});
  const socket = connect(server.port);
  socket.write('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\npart');
  const [req, res] = await once(server, 'request');
  const { signal } = req;
  server.on('clientError', (_, peer) => peer.destroy());
  socket.destroy();
  await Promise.all([assert.rejects(text(req), { code: 'ECONNRESET' }), once(res, 'close')]);
  assert.equal(signal.aborted, true);
});

test('an upgrade hands over the socket and what followed the request', async (t) => {
  const server = await serve(t);
  server.on('upgrade', (_, socket, head) => socket.end(`got ${head}`));
  assert.equal(
    await exchange(server.port, `${get('/', 'Connection: Upgrade', 'Upgrade: x')}raw`),
    'got raw',
  );
});

test('slow headers get 408 and oversized ones 431', async (t) => {
  const { port } = await serve(t, assert.fail, {
    headersTimeout: 20,
    connectionsCheckingInterval: 5,
  });
  // If the time is up before the server has read the line, a reset follows the answer.
  const slow = connect(port).on('error', () => {});
  slow.write('GET / HTTP/1.1\r\n');
  assert.deepEqual(await once(slow, 'data'), [reply('408 Request Timeout', CLOSE, '', '')]);
  const patient = await serve(t, assert.fail, { maxHeaderSize: 100 });
  assert.match(await exchange(patient.port, get('/', `A: ${'a'.repeat(100)}`)), /^HTTP\/1.1 431 /);
});

test('a line break in a head throws', () => {
  const response = () =>
    new http.ServerResponse({ method: 'GET', httpVersionMajor: 1, httpVersionMinor: 1 });
  for (const text of ['a\r\nB: 1', 'a\nb', 'a\u010ab']) {
    const code = 'ERR_INVALID_CHAR';
    assert.throws(() => response().setHeader('A', ['a', text]), { code });
    assert.throws(() => response().writeHead(200, { A: text }), { code });
    assert.throws(() => response().writeHead(200, text), { code });
    assert.throws(() => response().addTrailers({ A: text }), { code });
    assert.throws(() => response().setHeader(text, 'a'), { code: 'ERR_INVALID_HTTP_TOKEN' });
  }
});

test('a response works without `new`, with another prototype, over any Writable', async () => {
  const response = Object.create(http.ServerResponse.prototype);
  http.ServerResponse.call(response, { method: 'GET', httpVersionMajor: 1, httpVersionMinor: 1 });
  Object.setPrototypeOf(response, Object.create(http.ServerResponse.prototype));
  let written = '';
  const write = (chunk, _, done) => {
    written += chunk;
    done();
  };
  response.assignSocket(new Writable({ write }));
  await once(response.end('hi'), 'finish');
  assert.equal(written, `${response._header}hi`);
});
