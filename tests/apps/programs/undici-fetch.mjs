// Calling another service: a bounded pool, retries, timeouts, and fetch with streams and aborts.
import assert from 'node:assert/strict';
import http from 'node:http';
import { gzipSync } from 'node:zlib';
import { Agent, Pool, RetryAgent, request } from 'undici';
import { close, listen, until } from './lib/util.cjs';

let [connections, attempts, abandoned] = [0, 0, 0];
const routes = {
  '/echo': (req, res) => req.pipe(res),
  '/flaky': (_req, res) => res.writeHead(++attempts < 3 ? 503 : 200).end(`attempt ${attempts}`),
  '/moved': (_req, res) => res.writeHead(302, { location: '/gzip' }).end(),
  '/gzip': (_req, res) =>
    res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('{"fine":true}')),
  '/silent': (_req, res) => res.on('close', () => abandoned++),
  '/cut': (_req, res) =>
    res
      .writeHead(200, { 'content-length': 100 })
      .write('partial', () => setTimeout(() => res.destroy(), 50)),
};
const server = http
  .createServer((req, res) => routes[req.url](req, res))
  .on('connection', () => connections++);
const base = `http://127.0.0.1:${await listen(server)}`;

const pool = new Pool(base, { connections: 4 });
await Promise.all(
  Array.from({ length: 300 }, async (_, i) => {
    const { body } = await pool.request({ path: '/echo', method: 'POST', body: `call ${i}` });
    assert.equal(await body.text(), `call ${i}`);
  }),
);
assert.equal(connections, 4);
await assert.rejects(pool.request({ path: '/silent', method: 'GET', headersTimeout: 100 }), {
  code: 'UND_ERR_HEADERS_TIMEOUT',
});
await pool.close();
const dispatcher = new RetryAgent(new Agent(), { minTimeout: 10 });
assert.equal(await (await request(`${base}/flaky`, { dispatcher })).body.text(), 'attempt 3');
await dispatcher.close();

const moved = await fetch(`${base}/moved`);
assert.deepEqual(
  [moved.redirected, moved.url, await moved.json()],
  [true, `${base}/gzip`, { fine: true }],
);
const upload = ReadableStream.from(['één ', 'twee ', 'drie']).pipeThrough(new TextEncoderStream());
const echoed = await fetch(`${base}/echo`, { method: 'POST', body: upload, duplex: 'half' });
assert.equal(
  (await Array.fromAsync(echoed.body.pipeThrough(new TextDecoderStream()))).join(''),
  'één twee drie',
);
await assert.rejects(fetch(`${base}/silent`, { signal: AbortSignal.timeout(300) }), {
  name: 'TimeoutError',
});
await until('the server to see both callers leave', () => abandoned === 2);
await assert.rejects(
  fetch(`${base}/cut`).then((res) => res.text()),
  TypeError,
);
const closed = close(server);
server.closeAllConnections();
await closed;
await assert.rejects(
  fetch(`${base}/echo`),
  (error) => error instanceof TypeError && /^(ECONN|UND_ERR_SOCKET)/.test(error.cause.code),
);
console.log('ok undici-fetch');
