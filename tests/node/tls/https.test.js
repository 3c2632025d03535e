const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const https = require('node:https');
const { buffer, text } = require('node:stream/consumers');
const { test } = require('node:test');
const { get } = require('../../support/http.js');
const { authority, dial, serveSecurely } = require('../../support/tls.js');

const serve = (t, handler) => serveSecurely(t, {}, handler, https);

async function ask({ port }, options, body) {
  const request = https.request(`https://127.0.0.1:${port}/`, { ca: authority.cert, ...options });
  return buffer((await once(request.end(body), 'response'))[0]);
}

test('bodies of any size go both ways on one connection', async (t) => {
  const server = await serve(t, async (req, res) => res.end(await buffer(req)));
  let connections = 0;
  server.on('secureConnection', () => connections++);
  for (const size of [0, 1, 16_384, 16_385, 60_000, 3_000_000]) {
    const body = randomBytes(size);
    assert.ok(body.equals(await ask(server, { method: 'POST' }, body)));
  }
  assert.equal(connections, 1);
});

test('pipelined responses arrive whole at a client that reads late', async (t) => {
  const body = (url) => url.repeat(12_000);
  const server = await serve(t, (req, res) => res.end(body(req.url)));
  const urls = Array.from({ length: 200 }, (_, index) => `/${index}`);
  const socket = dial(t, server);
  socket.write(urls.map((url) => get(url)).join('') + get('/end', 'Connection: close'));
  await once(server, 'request');
  const bodies = (await text(socket)).split(/HTTP\/1\.1 200 OK.*?\r\n\r\n/s).slice(1);
  assert.ok(bodies.join() === [...urls, '/end'].map(body).join());
});

test('an agent resumes its sessions', async (t) => {
  const server = await serve(t, (req, res) => res.end(`${req.socket.isSessionReused()}`));
  const agent = new https.Agent();
  assert.equal(`${await ask(server, { agent })} ${await ask(server, { agent })}`, 'false true');
});

test('a connection that was not verified is not lent to a request that verifies', async (t) => {
  const server = await serve(t, (_, res) => res.end('ok'));
  assert.equal(`${await ask(server, { ca: undefined, rejectUnauthorized: false })}`, 'ok');
  await assert.rejects(ask(server, { ca: undefined }), { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' });
});

test('the Host header gives the name that the certificate must have', async (t) => {
  const server = await serve(t, (req, res) => res.end(req.socket.servername));
  assert.equal(`${await ask(server, { headers: { host: 'localhost:1' } })}`, 'localhost');
  await assert.rejects(ask(server, { headers: { host: 'other.test' } }), {
    code: 'ERR_TLS_CERT_ALTNAME_INVALID',
  });
});

test('an upgrade hands over the secure socket', async (t) => {
  const server = await serve(t);
  server.on('upgrade', (_, socket) => {
    socket.write('go ');
    socket.pipe(socket);
  });
  const socket = dial(t, server);
  socket.write(get('/', 'Connection: Upgrade', 'Upgrade: x'));
  await once(server, 'upgrade');
  assert.equal(await text(socket.end(get('/raw'))), `go ${get('/raw')}`);
});

test('close() ends idle connections', async (t) => {
  const server = await serve(t, (_, res) => res.end());
  server.keepAliveTimeout = 0;
  const socket = dial(t, server);
  socket.write(get('/'));
  await once(socket, 'data');
  await Promise.all([once(server.close(), 'close'), once(socket, 'close')]);
});
