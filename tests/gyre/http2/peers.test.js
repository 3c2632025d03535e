// HTTP/2 against other implementations: curl, and Node on either end, in the clear and over TLS.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const http2 = require('node:http2');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { start } = require('../../support/gyre.js');
const { listen } = require('../../support/http2.js');
const { authority, localhost } = require('../../support/tls.js');

const node = process.env.GYRE_REFERENCE_NODE;
const { key, cert } = localhost;
const CREATE = { http: 'createServer', https: 'createSecureServer' };

async function run(command, args, input = '') {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: authority.certFile };
  const settings = { env, encoding: 'latin1', maxBuffer: 2 ** 24, timeout: 60_000 };
  const running = promisify(execFile)(command, args, settings);
  running.child.stdin.end(input, 'latin1');
  return (await running).stdout;
}

const calling = (program, ...args) => ['-e', `(${program})(...${JSON.stringify(args)})`];

function serve(create, options) {
  const server = require('node:http2')[create](options, (req, res) => {
    res.createPushResponse({ ':path': '/pushed' }, (_, pushed) => pushed.end(req.url));
    res.writeEarlyHints({ link: '</pushed>' });
    res.flushHeaders();
    req.on('end', () => res.addTrailers(req.trailers)).pipe(res);
  });
  server.listen(0, '127.0.0.1', () => console.log(`${server.address().port}`));
}

async function ask(origin) {
  const { buffer, text } = require('node:stream/consumers');
  const client = require('node:http2').connect(origin);
  const pushes = [];
  client.on('stream', (stream) => pushes.push(text(stream)));
  async function exchange(size) {
    const body = Buffer.alloc(size, `${size}`);
    const seen = {};
    const request = client.request(
      { ':method': 'POST', ':path': `/${size}` },
      { waitForTrailers: true },
    );
    request.on('wantTrailers', () => request.sendTrailers({ size }));
    request.on('headers', ({ link }) => Object.assign(seen, { link }));
    request.on('trailers', (trailers) => Object.assign(seen, trailers));
    seen.echoed = body.equals(await buffer(request.end(body)));
    return seen;
  }
  const answers = await Promise.all([0, 5, 500_000].map(exchange));
  console.log(JSON.stringify({ answers, pushes: await Promise.all(pushes) }));
  client.close();
}

async function echo(req, res) {
  res.end(Buffer.concat([Buffer.from(`${req.httpVersion} `), ...(await req.toArray())]));
}

for (const [scheme, create] of Object.entries(CREATE)) {
  test(`curl uploads and downloads over ${scheme}`, async (t) => {
    const url = `${scheme}://127.0.0.1:${await listen(t, http2[create]({ key, cert }, echo))}/`;
    const body = randomBytes(2 << 20).toString('latin1');
    const args = ['--disable', '--noproxy', '*', '-sS', '--cacert', authority.certFile];
    const version = scheme === 'http' ? '--http2-prior-knowledge' : '--http2';
    assert.ok(
      (await run('curl', [...args, version, '--upload-file', '-', url], body)) === `2.0 ${body}`,
    );
  });

  for (const [name, client, server] of [
    ['gyre asks and Node answers', process.execPath, node],
    ['Node asks and gyre answers', node, process.execPath],
  ]) {
    test(`${name} over ${scheme}`, { skip: !node }, async (t) => {
      const { line: port } = await start(t, server, calling(serve, create, { key, cert }));
      assert.deepEqual(
        JSON.parse(await run(client, calling(ask, `${scheme}://127.0.0.1:${port}`))),
        {
          answers: ['0', '5', '500000'].map((size) => ({ link: '</pushed>', size, echoed: true })),
          pushes: ['/0', '/5', '/500000'],
        },
      );
    });
  }
}

test('fetch speaks HTTP/2 where it is offered, and the process then ends', async (t) => {
  const port = await listen(t, http2.createSecureServer({ key, cert, allowHTTP1: true }, echo));
  async function post(url) {
    for (const body of 'ab') console.log(await (await fetch(url, { method: 'POST', body })).text());
  }
  assert.equal(
    await run(process.execPath, calling(post, `https://127.0.0.1:${port}`)),
    '2.0 a\n2.0 b\n',
  );
});
