// Signed cookies, then a streamed export: a stalled client must pause it and a vanished one must end it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { bodyParser } from '@koa/bodyparser';
import Router from '@koa/router';
import Koa from 'koa';
import { close, listen, sleep, until } from './lib/util.cjs';

let produced = 0;
let released = false;
async function* report() {
  try {
    for (; produced < 4096; produced++) yield Buffer.alloc(65536, 'row\n'); // 256 MiB in all
  } finally {
    released = true;
  }
}
const app = new Koa({ keys: ['signing key'], asyncLocalStorage: true });
app.silent = true;
const router = new Router()
  .post('/login', (ctx) => {
    ctx.cookies.set('user', ctx.request.body.user, { signed: true });
    ctx.status = 204;
  })
  .get('/me', async (ctx) => {
    await sleep(1);
    ctx.body = app.currentContext.cookies.get('user', { signed: true }) ?? ctx.throw(401);
  })
  .get('/export', (ctx) => {
    ctx.body = Readable.from(report(), { objectMode: false });
  });
const server = http.createServer(
  app.use(bodyParser()).use(router.routes()).use(router.allowedMethods()).callback(),
);
const port = await listen(server);
const call = async (path, options, body) =>
  (
    await once(http.request({ host: '127.0.0.1', port, path, ...options }).end(body), 'response')
  )[0];

const login = (
  await call(
    '/login',
    { method: 'POST', headers: { 'content-type': 'application/json' } },
    '{"user":"u1"}',
  )
).resume();
const cookie = login.headers['set-cookie'].map((c) => c.split(';')[0]).join('; ');
assert.equal(await text(await call('/me', { headers: { cookie } })), 'u1');
assert.equal(
  await text(await call('/me', { headers: { cookie: cookie.replace('u1', 'u2') } })),
  'Unauthorized',
);
assert.equal((await call('/me', { method: 'DELETE' })).resume().statusCode, 405);

const download = await call('/export');
assert.equal(download.headers['transfer-encoding'], 'chunked');
await sleep(700); // read nothing
assert.ok(
  produced > 0 && produced < 1024,
  `no backpressure: ${produced} chunks made for a stalled client`,
);
download.destroy();
await until('the export to be released', () => released);
assert.ok(produced < 4096, 'the export ran on after the client left');
await close(server);
console.log('ok koa-stream');
