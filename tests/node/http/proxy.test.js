// Clients that reach their servers through a proxy.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const { pipeline } = require('node:stream');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { serve } = require('../../support/http.js');
const { listening } = require('../../support/sockets.js');
const { authority, serveSecurely } = require('../../support/tls.js');

const sayOrigin = (req, res) => res.end(`origin ${req.headers['proxy-authorization']}`);

/** It answers plain requests itself, and notes the tunnels that it opens, all on loopback. */
function makeProxy(server) {
  server.tunnels = [];
  server.on('request', (req, res) =>
    res.end(`proxy ${req.url} ${req.headers['proxy-authorization']}`),
  );
  server.on('connect', (req, socket) => {
    server.tunnels.push(req.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, net.connect(req.url.split(':').at(-1), '127.0.0.1'), socket, () => {});
  });
  return server;
}

async function ask(url, proxyEnv, options) {
  const { Agent, get } = url.startsWith('https:') ? https : http;
  const request = get(url, { agent: new Agent({ proxyEnv }), ca: authority.cert, ...options });
  return text((await once(request, 'response'))[0]);
}

test('a plain request goes to the proxy with its whole URL and the credentials', async (t) => {
  const { port } = makeProxy(await serve(t));
  const env = { http_proxy: `http://u%40:p@127.0.0.1:${port}`, HTTP_PROXY: 'http://127.0.0.1:1' };
  for (const url of ['http://localhost/a?b', 'http://[::1]:81//127.0.0.1/']) {
    assert.equal(await ask(url, env), `proxy ${url} Basic ${btoa('u@:p')}`);
  }
});

test('NO_PROXY exempts names, domains, ports and ranges', async (t) => {
  const HTTP_PROXY = `http://127.0.0.1:${makeProxy(await serve(t)).port}`;
  const { port } = await serve(t, sayOrigin);
  const lookup = (_name, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]);
  for (const [host, NO_PROXY, answerer] of [
    ['a.test', '*', 'origin'],
    ['a.test', 'b.test, A.test', 'origin'],
    ['b.a.test', '.a.test', 'origin'],
    ['b.a.test', '*.a.test', 'origin'],
    ['ba.test', '.a.test,a.test,*.a.test', 'proxy'],
    ['a.test', `a.test:${port}`, 'origin'],
    ['a.test', 'a.test:1', 'proxy'],
    ['127.0.0.1', '127.0.0.0-127.0.0.9', 'origin'],
    ['127.0.0.1', '127.0.0.2-127.0.0.9', 'proxy'],
  ]) {
    const answer = await ask(`http://${host}:${port}/`, { HTTP_PROXY, NO_PROXY }, { lookup });
    assert.equal(answer.split(' ')[0], answerer, `${host} with ${NO_PROXY}`);
  }
});

test('HTTPS goes through a tunnel, which is kept, and verifies the origin', async (t) => {
  const proxy = makeProxy(await serve(t));
  const { port } = await serveSecurely(t, {}, sayOrigin, https);
  const proxyEnv = { HTTPS_PROXY: `http://u:p@127.0.0.1:${proxy.port}` };
  const agent = new https.Agent({ proxyEnv, keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  const again = () => ask(`https://localhost:${port}/`, {}, { agent });
  const answers = [await again(), ...(await Promise.all([again(), again()]))];
  assert.deepEqual(
    [new Set(answers), proxy.tunnels],
    [new Set(['origin undefined']), [`localhost:${port}`]],
  );
  await assert.rejects(ask(`https://127.0.0.2:${port}/`, proxyEnv), {
    code: 'ERR_TLS_CERT_ALTNAME_INVALID',
  });
});

test('a tunnel that is refused, dropped or never answered is an error', async (t) => {
  for (const [answer, details, timeout] of [
    ['HTTP/1.1 407 Who?\r\n\r\n', { statusCode: 407 }],
    ['HTTP/1.1 200', { message: /ended unexpectedly/ }],
    [null, { proxyTunnelTimeout: 20 }, 20],
  ]) {
    const reply = (socket) =>
      socket.on('error', () => {}).once('data', () => answer && socket.end(answer));
    const { port } = (await listening(t, net.createServer(reply))).address();
    await assert.rejects(
      ask('https://localhost/', { HTTPS_PROXY: `http://127.0.0.1:${port}` }, { timeout }),
      {
        code: 'ERR_PROXY_TUNNEL',
        ...details,
      },
    );
  }
  assert.throws(() => new http.Agent({ proxyEnv: { HTTP_PROXY: 'http://a b' } }), {
    code: 'ERR_PROXY_INVALID_CONFIG',
  });
});

test('the global agents and fetch obey the environment only when asked to', async (t) => {
  const proxy = makeProxy(await serveSecurely(t, {}, undefined, https));
  const { port } = await serveSecurely(t, {}, sayOrigin, https);
  const client = async (url, switches) => {
    const restore = switches && require('node:http').setGlobalProxyFromEnv();
    const both = async () => {
      await new Promise((done) => require('node:https').get(url, (res) => done(res.resume())));
      await (await fetch(url)).text();
    };
    await both();
    if (restore) await both(restore());
    process.exit();
  };
  const env = {
    HTTPS_PROXY: `https://localhost:${proxy.port}`,
    NODE_EXTRA_CA_CERTS: authority.certFile,
  };
  for (const [more, switches, tunnels] of [
    [{}, false, 0],
    [{ NODE_USE_ENV_PROXY: '1' }, false, 2],
    [{}, true, 2],
  ]) {
    const args = ['-e', `(${client})('https://127.0.0.1:${port}/', ${switches})`];
    await promisify(execFile)(process.execPath, args, { env: { ...env, ...more } });
    assert.equal(proxy.tunnels.splice(0).length, tunnels);
  }
});
