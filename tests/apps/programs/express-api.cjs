// A REST service: router, JSON bodies, uploads, static files, compression, error handling.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const compression = require('compression');
const express = require('express');
const multer = require('multer');
const { close, listen, tempDir } = require('./lib/util.cjs');

async function main() {
  const dir = tempDir();
  const page = '<p>héllo wörld</p>\n'.repeat(5000);
  fs.mkdirSync(`${dir}/public`);
  fs.writeFileSync(`${dir}/public/index.html`, page);
  fs.writeFileSync(`${dir}/secret.txt`, 'private');

  const orders = [];
  const api = express
    .Router()
    .post('/orders', (req, res) =>
      res
        .status(201)
        .cookie('a', '1')
        .cookie('b', '2')
        .json({ id: orders.push(req.body) }),
    )
    .get('/orders/:id', (req, res) =>
      res.json({ ...orders[req.params.id - 1], view: req.query.view, ip: req.ip }),
    )
    .post('/files', multer({ dest: `${dir}/uploads` }).single('file'), (req, res) =>
      res.json(req.file),
    )
    .get('/broken', async () => {
      throw new Error('boom');
    });
  const app = express()
    .use(compression(), express.json({ limit: '10kb' }), express.static(`${dir}/public`))
    .use('/api', api);
  app.use((error, _req, res, _next) =>
    res.status(error.status ?? 500).json({ error: error.type ?? error.message }),
  );
  const server = http.createServer(app);
  const base = `http://127.0.0.1:${await listen(server)}`;
  const call = async (path, init) => {
    const res = await fetch(base + path, init);
    return { status: res.status, headers: res.headers, body: await res.text() };
  };
  const post = (body) =>
    call('/api/orders', { method: 'POST', body, headers: { 'content-type': 'application/json' } });

  const created = await post('{"item":"café ☕"}');
  assert.deepEqual(
    [created.status, created.headers.getSetCookie()],
    [201, ['a=1; Path=/', 'b=2; Path=/']],
  );
  assert.deepEqual(JSON.parse((await call('/api/orders/1?view=a%20b')).body), {
    item: 'café ☕',
    view: 'a b',
    ip: '127.0.0.1',
  });
  assert.equal((await post('{"item":')).status, 400);
  assert.equal((await post(JSON.stringify({ item: 'x'.repeat(20000) }))).status, 413);
  assert.equal((await call('/api/broken')).body, '{"error":"boom"}');

  for (const encoding of ['gzip', 'deflate', 'br']) {
    const res = await call('/', { headers: { 'accept-encoding': encoding } });
    assert.equal(res.headers.get('content-encoding'), encoding);
    assert.ok(res.body === page, `the ${encoding} body is wrong`);
  }
  const part = await call('/index.html', { headers: { range: 'bytes=0-2' } });
  assert.deepEqual([part.status, part.body], [206, '<p>']);
  const cached = await call('/index.html', {
    headers: { 'if-none-match': part.headers.get('etag'), 'cache-control': 'max-age=0' },
  });
  assert.equal(cached.status, 304);
  assert.equal((await call('/..%2fsecret.txt')).status, 404);

  const form = new FormData();
  const photo = Buffer.alloc(3_000_000, '\r\n--not-a-boundary');
  form.set('file', new Blob([photo]), 'photo.bin');
  const stored = JSON.parse((await call('/api/files', { method: 'POST', body: form })).body);
  assert.equal(stored.originalname, 'photo.bin');
  assert.ok(fs.readFileSync(stored.path).equals(photo));
  await close(server);
  console.log('ok express-api');
}
main();
