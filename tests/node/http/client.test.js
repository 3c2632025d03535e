const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { ask, serve } = require('../../support/http.js');

async function answering(t, bytes) {
  const server = net.createServer((socket) => socket.once('data', () => socket.end(bytes)));
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

function pool(t, options) {
  const agent = new http.Agent({ keepAlive: true, ...options });
  t.after(() => agent.destroy());
  return agent;
}

test('a request carries its method, path, credentials and body', async (t) => {
  const { port } = await serve(t, async (req, res) => {
    res.end(
      [
        req.method,
        req.url,
        req.headers.authorization,
        req.headers['content-length'],
        await text(req),
      ].join(' '),
    );
  });
  const response = await ask(port, { method: 'put', path: '/a?b', auth: 'u:p' }, 'é');
  assert.equal(response.text, 'PUT /a?b Basic dTpw 2 é');
});

test('requests past maxSockets wait for the same socket, each in its own context', async (t) => {
  const { port } = await serve(t, (req, res) => res.end(`${req.socket.remotePort}`));
  const agent = pool(t, { maxSockets: 1 });
  const storage = new AsyncLocalStorage();
  const one = (resolve) =>
    http.get({ port, host: '127.0.0.1', agent }, (res) =>
      res.on('data', (from) => resolve([storage.getStore(), `${from}`])),
    );
  const answers = await Promise.all([1, 2, 3].map((id) => storage.run(id, () => new Promise(one))));
  assert.deepEqual(
    answers,
    [1, 2, 3].map((id) => [id, answers[0][1]]),
  );
});

test('a body may end with the connection, and interim responses come first', async (t) => {
  const port = await answering(
    t,
    'HTTP/1.1 103 Early Hints\r\nLink: <a>\r\n\r\nHTTP/1.0 200 Fine\r\n\r\nall of it',
  );
  const request = http.get({ port, host: '127.0.0.1', agent: false });
  const [[interim], [response]] = await Promise.all([
    once(request, 'information'),
    once(request, 'response'),
  ]);
  assert.deepEqual(
    [interim.headers.link, response.statusMessage, await text(response)],
    ['<a>', 'Fine', 'all of it'],
  );
});

const FAILURES = [
  ['', { code: 'ECONNRESET', message: 'socket hang up' }],
  ['HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart', { code: 'ECONNRESET', message: 'aborted' }],
  ['HTTP/1.1 2x0 OK\r\n\r\n', { code: 'HPE_INVALID_STATUS', bytesParsed: 10 }],
  [
    'HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 1\r\n\r\n',
    { code: 'HPE_UNEXPECTED_CONTENT_LENGTH' },
  ],
];

for (const [bytes, error] of FAILURES) {
  test(`fails on ${JSON.stringify(bytes)}`, async (t) => {
    await assert.rejects(ask(await answering(t, bytes)), error);
  });
}

test('a signal ends a request that gets no answer', async (t) => {
  const controller = new AbortController();
  const { port } = await serve(t, () => controller.abort());
  await assert.rejects(ask(port, { signal: controller.signal }), { name: 'AbortError' });
});

test('what would break the request line is refused before any connection', () => {
  const createConnection = assert.fail;
  assert.throws(() => http.request({ createConnection, path: '/a b' }), {
    code: 'ERR_UNESCAPED_CHARACTERS',
  });
  assert.throws(() => http.request({ createConnection, method: 'GET\r\n' }), {
    code: 'ERR_INVALID_HTTP_TOKEN',
  });
  assert.throws(() => http.request('ftp://127.0.0.1/'), { code: 'ERR_INVALID_PROTOCOL' });
});
