const assert = require('node:assert/strict');
const { once } = require('node:events');
const http2 = require('node:http2');
const https = require('node:https');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { closeOf, listen } = require('../../support/http2.js');
const { authority, dial, localhost } = require('../../support/tls.js');

const ca = authority.cert;

async function serve(t, options) {
  const { key, cert } = localhost;
  const server = http2.createSecureServer({ key, cert, ...options }, (req, res) =>
    res.end(`${req.httpVersion} ${req.socket.encrypted}`),
  );
  return { server, origin: `https://127.0.0.1:${await listen(t, server)}` };
}

test('ALPN chooses between HTTP/2 and HTTP/1 for one handler', async (t) => {
  const { origin } = await serve(t, { allowHTTP1: true });
  const client = http2.connect(origin, { ca });
  assert.equal(await text(client.request()), '2.0 true');
  assert.deepEqual([client.alpnProtocol, client.originSet], ['h2', [origin]]);
  client.close();
  const [response] = await once(https.get(origin, { ca, agent: false }), 'response');
  assert.equal(await text(response), '1.1 true');
});

test('without allowHTTP1, a client that does not offer h2 is refused', async (t) => {
  const { server } = await serve(t);
  assert.match(await text(dial(t, server)), /^HTTP\/1\.0 403 /);
});

test('a server that is not trusted fails the session and its requests', async (t) => {
  const client = http2.connect((await serve(t)).origin);
  const [[ofSession], [ofStream]] = await Promise.all([
    once(client, 'error'),
    once(client.request(), 'error'),
  ]);
  assert.equal(ofSession.code, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE');
  assert.equal(ofStream.cause, ofSession);
});

test('a server that closes ends its idle sessions', async (t) => {
  const { server, origin } = await serve(t);
  const client = http2.connect(origin, { ca });
  await text(client.request());
  server.close();
  await Promise.all([closeOf(client), once(server, 'close')]);
  assert.equal(client.destroyed, true);
});
