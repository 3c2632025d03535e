// HTTP and TLS against other implementations: curl, OpenSSL's tools, and Node on either end.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const https = require('node:https');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { start } = require('../../support/gyre.js');
const { serve } = require('../../support/http.js');
const { scratch } = require('../../support/scratch.js');
const { authority, localhost, makeLeaf, serveSecurely } = require('../../support/tls.js');

const node = process.env.GYRE_REFERENCE_NODE;
const alice = makeLeaf('alice', authority);
const VERSIONS = ['1.2', '1.3'];

async function run(command, args, input = '') {
  const running = promisify(execFile)(command, args, {
    encoding: 'latin1',
    maxBuffer: 2 ** 24,
    timeout: 60_000,
  });
  running.child.stdin.end(input, 'latin1');
  return (await running).stdout;
}

const curl = (args, input) =>
  run(
    'curl',
    ['--disable', '--noproxy', '*', '-sS', '--http1.1', '--cacert', authority.certFile, ...args],
    input,
  );

async function echo(req, res) {
  res.end(Buffer.concat(await req.toArray()));
}

for (const scheme of ['http', 'https']) {
  test(`curl uploads and downloads over ${scheme}, on one connection`, async (t) => {
    const { port } = await (scheme === 'http' ? serve(t, echo) : serveSecurely(t, {}, echo, https));
    const url = `${scheme}://127.0.0.1:${port}/`;
    const body = randomBytes(2 << 20).toString('latin1');
    // A body of unknown length is sent in chunks, after Expect: 100-continue.
    assert.ok((await curl(['--upload-file', '-', url], body)) === body);
    assert.equal(await curl(['-d', 'a', '-w', '%{num_connects} ', url, url]), 'a1 a0 ');
  });
}

for (const version of VERSIONS) {
  test(`curl shows its certificate in TLS ${version}`, async (t) => {
    const describe = ({ socket }, res) =>
      res.end(
        `${socket.getProtocol()} ${socket.alpnProtocol} ${socket.getPeerCertificate().subject.CN}`,
      );
    const { port } = await serveSecurely(
      t,
      { requestCert: true, ca: authority.cert },
      describe,
      https,
    );
    const args = ['--tls-max', version, `https://127.0.0.1:${port}/`];
    const answer = await curl(['--cert', alice.certFile, '--key', alice.keyFile, ...args]);
    assert.equal(answer, `TLSv${version} http/1.1 alice`);
    await assert.rejects(curl(args), /alert|reset/i);
  });

  test(`openssl s_client verifies, negotiates and resumes in TLS ${version}`, async (t) => {
    const describe = (socket) =>
      socket.end(`${socket.servername} ${socket.alpnProtocol} ${socket.isSessionReused()}`);
    const { port } = await serveSecurely(t, { ALPNProtocols: ['b'] }, describe);
    const session = scratch(t)('session');
    const args = [
      ...[
        's_client',
        '-quiet',
        '-connect',
        `127.0.0.1:${port}`,
        `-tls${version.replace('.', '_')}`,
      ],
      ...['-CAfile', authority.certFile, '-verify_return_error', '-verify_hostname', 'localhost'],
      ...['-servername', 'localhost', '-alpn', 'a,b'],
    ];
    assert.equal(await run('openssl', [...args, '-sess_out', session]), 'localhost b false');
    assert.equal(await run('openssl', [...args, '-sess_in', session]), 'localhost b true');
  });
}

/** A whole program. */
function server(scheme, options) {
  const listener = require(`node:${scheme}`).createServer(options, async (req, res) => {
    const body = Buffer.concat(await req.toArray());
    const { socket } = req;
    res.setHeader(
      'Seen',
      [socket.getProtocol?.(), socket.authorized, socket.isSessionReused?.()].join(),
    );
    res.write(body);
    res.addTrailers(req.trailers);
    res.end();
  });
  listener.listen(0, '127.0.0.1', () => console.log(listener.address().port));
}

/** A whole program. The third request has a connection of its own. */
async function client(scheme, options) {
  const { request, Agent } = require(`node:${scheme}`);
  const agent = new Agent({ keepAlive: true });
  for (const size of [1, 1 << 20, 20_000]) {
    const body = require('node:crypto').randomBytes(size);
    const req = request({ ...options, agent, method: 'PUT', host: '127.0.0.1' });
    req.write(body);
    req.addTrailers({ Size: size });
    const [res] = await require('node:events').once(req.end(), 'response');
    const same = body.equals(Buffer.concat(await res.toArray()));
    console.log(same, res.trailers.size, req.reusedSocket, res.headers.seen);
    await new Promise(setImmediate);
    if (size === 1) continue;
    await require('node:events').once(req.socket.destroy(), 'close');
  }
}

const calling = (program, ...args) => ['-e', `(${program})(...${JSON.stringify(args)})`];
const ROLES = { client: [process.execPath, node], server: [node, process.execPath] };

for (const [role, [serving, asking]] of Object.entries(ROLES)) {
  test(`Node as the ${role}, over HTTP`, { skip: !node }, async (t) => {
    const { line: port } = await start(t, serving, calling(server, 'http', {}));
    assert.equal(
      await run(asking, calling(client, 'http', { port })),
      'true 1 false ,,\ntrue 1048576 true ,,\ntrue 20000 false ,,\n',
    );
  });

  test(`Node as the ${role}, over HTTPS with certificates on both sides`, {
    skip: !node,
  }, async (t) => {
    const ca = authority.cert;
    const { line: port } = await start(
      t,
      serving,
      calling(server, 'https', { ...localhost, ca, requestCert: true }),
    );
    for (const version of VERSIONS) {
      const maxVersion = `TLSv${version}`;
      const output = await run(
        asking,
        calling(client, 'https', { ...alice, ca, port, maxVersion }),
      );
      assert.deepEqual(output.trimEnd().split('\n'), [
        `true 1 false ${maxVersion},true,false`,
        `true 1048576 true ${maxVersion},true,false`,
        `true 20000 false ${maxVersion},true,true`,
      ]);
    }
  });
}
