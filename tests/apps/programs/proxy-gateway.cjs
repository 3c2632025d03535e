// An API gateway: streamed bodies, a Unix-socket upstream, WebSocket upgrades, and upstream failures.
const assert = require('node:assert/strict');
const { createHash, randomBytes } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const express = require('express');
const { createProxyMiddleware } = require('http-proxy-middleware');
const { WebSocket, WebSocketServer } = require('ws');
const { close, listen, tempDir } = require('./lib/util.cjs');

async function main() {
  const socketPath = `${tempDir()}/upstream.sock`;
  const upstream = http.createServer(async (req, res) => {
    if (req.url === '/crash') return req.socket.destroy();
    const hash = createHash('sha256');
    for await (const chunk of req) hash.update(chunk);
    res.writeHead(202, 'Queued', ['Set-Cookie', 'a=1', 'Set-Cookie', 'b=2']);
    res.end(`${req.url} ${req.headers['x-forwarded-for']} ${hash.digest('hex')}`);
  });
  new WebSocketServer({ server: upstream }).on('connection', (peer) =>
    peer.on('message', (data) => peer.send(`echo ${data}`)),
  );
  await once(upstream.listen(socketPath), 'listening');
  const proxy = createProxyMiddleware({
    target: { protocol: 'http:', host: 'localhost', socketPath },
    xfwd: true,
    pathRewrite: { '^/v1': '' },
    on: { error: (error, _req, res) => res.status(502).send(error.code) },
  });
  const gateway = http.createServer(express().use(proxy)).on('upgrade', proxy.upgrade);
  const port = await listen(gateway);
  const request = (path, options) => http.request({ host: '127.0.0.1', port, path, ...options });
  const response = async (req) => (await once(req, 'response'))[0];

  const body = randomBytes(16_000_000);
  const res = await response(request('/v1/upload?x=1', { method: 'PUT' }).end(body));
  assert.deepEqual(
    [res.statusCode, res.statusMessage, res.headers['set-cookie']],
    [202, 'Queued', ['a=1', 'b=2']],
  );
  assert.equal(
    await text(res),
    `/upload?x=1 127.0.0.1 ${createHash('sha256').update(body).digest('hex')}`,
  );
  assert.equal(
    (
      await response(request('/v1/', { headers: { big: 'x'.repeat(20_000) }, agent: false }).end())
    ).resume().statusCode,
    431,
  );

  const live = new WebSocket(`ws://127.0.0.1:${port}/v1/live`);
  await once(live, 'open');
  live.send('through');
  assert.equal(`${(await once(live, 'message'))[0]}`, 'echo through');
  live.close();
  await once(live, 'close');

  assert.equal(await text(await response(request('/v1/crash').end())), 'ECONNRESET');
  await close(upstream);
  assert.equal(await text(await response(request('/v1/gone').end())), 'ENOENT');
  await close(gateway);
  console.log('ok proxy-gateway');
}
main();
