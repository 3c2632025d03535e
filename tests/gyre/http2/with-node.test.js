// gyre's client with Node's server, and the other way round.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { start } = require('../../support/gyre.js');

function serve() {
  const server = require('node:http2').createServer((req, res) => {
    res.createPushResponse({ ':path': '/pushed' }, (_, pushed) => pushed.end(req.url));
    res.writeEarlyHints({ link: '</pushed>' });
    res.flushHeaders();
    req.on('end', () => res.addTrailers(req.trailers)).pipe(res);
  });
  server.listen(0, '127.0.0.1', () => console.log(`${server.address().port}`));
}

async function ask(port) {
  const { buffer, text } = require('node:stream/consumers');
  const client = require('node:http2').connect(`http://127.0.0.1:${port}`);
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

const node = process.env.GYRE_REFERENCE_NODE;

for (const [name, client, server] of [
  ['gyre asks and Node answers', process.execPath, node],
  ['Node asks and gyre answers', node, process.execPath],
]) {
  test(name, { skip: !node }, async (t) => {
    const { line: port } = await start(t, server, ['-e', `(${serve})()`]);
    const { stdout } = await promisify(execFile)(client, ['-e', `(${ask})(${port})`]);
    assert.deepEqual(JSON.parse(stdout), {
      answers: ['0', '5', '500000'].map((size) => ({ link: '</pushed>', size, echoed: true })),
      pushes: ['/0', '/5', '/500000'],
    });
  });
}
