// nock replaces parts of a socket and its handle, for mocked and for real requests alike.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const { text } = require('node:stream/consumers');
const { after, test } = require('node:test');
const { default: nock } = require('nock');
const { listening } = require('../support/sockets.js');
const { authority, localhost } = require('../support/tls.js');

after(() => nock.restore());

async function post(kind, url, body, options) {
  const request = kind.request(url, { method: 'POST', ...options }).end(body);
  const [response] = await once(request, 'response');
  return text(response);
}

for (const [scheme, kind] of Object.entries({ http, https })) {
  test(`${scheme} requests are mocked, on one connection too`, async () => {
    const base = `${scheme}://localhost:4999`;
    const scope = nock(base).post('/', 'ask').times(3).reply(200, 'mocked');
    assert.equal(await post(kind, base, 'ask'), 'mocked');
    assert.equal(await post(kind, base, 'ask'), 'mocked');
    const response = await fetch(base, { method: 'POST', body: 'ask' });
    assert.equal(await response.text(), 'mocked');
    scope.done();
  });

  test(`${scheme} requests that match nothing reach their server`, async (t) => {
    const { key, cert } = localhost;
    const echo = (request, response) => request.pipe(response);
    const server = await listening(t, kind.createServer({ key, cert }, echo));
    const agent = new kind.Agent({ keepAlive: true, ca: authority.cert });
    t.after(() => agent.destroy());
    const url = `${scheme}://127.0.0.1:${server.address().port}`;
    for (const body of ['first', 'second'.repeat(100_000)]) {
      assert.equal(await post(kind, url, body, { agent }), body);
    }
  });
}
