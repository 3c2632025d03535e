const assert = require('node:assert/strict');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { answerOf, pair } = require('../../support/http2.js');

async function clientOf(t, onRequest) {
  const { server, client } = await pair(t);
  server.on('request', onRequest);
  return client;
}

test('a handler written for HTTP/1 works', async (t) => {
  const client = await clientOf(t, async (req, res) => {
    const body = await text(req);
    res.setHeader('A', '1');
    res.writeHead(202, { b: ['2', '3'] });
    res.write(`${req.method} ${req.url} ${req.httpVersion} ${req.socket.remoteAddress} `);
    res.addTrailers({ sum: req.trailers.sum });
    res.end(body);
  });
  const request = client.request({ ':method': 'PUT', ':path': '/x?y' }, { waitForTrailers: true });
  request.on('wantTrailers', () => request.sendTrailers({ sum: 5 })).end('héllo');
  const { headers, body, trailers } = await answerOf(request);
  assert.deepEqual(
    [headers[':status'], headers.a, headers.b, trailers.sum],
    [202, '1', '2, 3', '5'],
  );
  assert.equal(`${body}`, 'PUT /x?y 2.0 127.0.0.1 héllo');
});

test('the answer to HEAD has no body, and still finishes', async (t) => {
  const finished = Promise.withResolvers();
  const client = await clientOf(t, (_, res) => res.on('finish', finished.resolve).end('unsent'));
  assert.equal(await text(client.request({ ':method': 'HEAD' })), '');
  await finished.promise;
});

test('an upload that the handler ignores is stopped without an error', async (t) => {
  const client = await clientOf(t, (_, res) => res.writeHead(413).end());
  const request = client.request({ ':method': 'POST' });
  request.write(Buffer.alloc(1 << 20));
  const [headers] = await once(request.resume(), 'response');
  await once(request, 'close');
  assert.deepEqual([headers[':status'], request.rstCode], [413, 0]);
});

test("a request is aborted when its client's connection goes", async (t) => {
  const { server, client } = await pair(t);
  client.request({ ':method': 'POST' });
  const [req, res] = await once(server, 'request');
  client.destroy();
  await Promise.all([once(req, 'aborted'), once(res, 'close')]);
  assert.equal(req.aborted, true);
});

test('the socket cannot be written to behind the session', async (t) => {
  const { server, client } = await pair(t);
  client.request();
  const [req] = await once(server, 'request');
  for (const { socket } of [req, client]) {
    assert.throws(() => socket.write('x'), { code: 'ERR_HTTP2_NO_SOCKET_MANIPULATION' });
  }
});

test('the channel of responses gives their flags as a number', async (t) => {
  const channel = require('node:diagnostics_channel').channel('http2.server.stream.finish');
  const seen = [];
  const note = ({ flags }) => seen.push(typeof flags);
  channel.subscribe(note);
  t.after(() => channel.unsubscribe(note));
  const client = await clientOf(t, (_, res) => res.writeHead(204).end());
  await answerOf(client.request());
  assert.deepEqual(seen, ['number']);
});
