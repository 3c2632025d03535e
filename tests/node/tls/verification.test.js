// Whom a client and a server believe.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const tls = require('node:tls');
const { promisify } = require('node:util');
const { scratch } = require('../../support/scratch.js');
const support = require('../../support/tls.js');

const { authority, dial, localhost, makeAuthority, makeLeaf, serveSecurely, shakeHands } = support;

const stranger = makeAuthority('Stranger');
const middle = makeAuthority('Middle', authority);
const deep = makeLeaf('*.deep.test', middle);
const chained = { key: deep.key, cert: deep.cert + middle.cert };
const alice = makeLeaf('alice', authority);
const mallory = makeLeaf('alice', stranger);

const REFUSALS = {
  'an authority that the system does not know': [
    {},
    { ca: undefined },
    'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
  ],
  'another authority': [{}, { ca: stranger.cert }, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
  'a self-signed certificate': [makeLeaf('localhost'), {}, 'DEPTH_ZERO_SELF_SIGNED_CERT'],
  'a missing link': [deep, { servername: 'a.deep.test' }, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
  'another name': [{}, { servername: 'other.test' }, 'ERR_TLS_CERT_ALTNAME_INVALID'],
  'an address that is not listed': [chained, {}, 'ERR_TLS_CERT_ALTNAME_INVALID'],
  'a wildcard for two labels': [
    chained,
    { servername: 'a.b.deep.test' },
    'ERR_TLS_CERT_ALTNAME_INVALID',
  ],
  "the program's own check": [
    {},
    { checkServerIdentity: () => Object.assign(new Error('no'), { code: 'PINNED' }) },
    'PINNED',
  ],
};

for (const [name, [serverOptions, clientOptions, code]] of Object.entries(REFUSALS)) {
  test(`a client refuses ${name}, and sends nothing`, async (t) => {
    const server = await serveSecurely(t, serverOptions, (socket) =>
      socket.on('data', assert.fail).on('error', () => {}),
    );
    const client = dial(t, server, clientOptions);
    client.write('secret');
    await assert.rejects(once(client, 'secureConnect'), { code });
    await once(server.close(), 'close');

    const again = await serveSecurely(t, serverOptions);
    const lax = await shakeHands(t, again, { ...clientOptions, rejectUnauthorized: false });
    assert.deepEqual([lax.client.authorized, lax.client.authorizationError], [false, code]);
  });
}

test('rejectUnauthorized is off only when it is false', async (t) => {
  const server = await serveSecurely(t);
  for (const rejectUnauthorized of [undefined, null, 0, '']) {
    const client = dial(t, server, { ca: stranger.cert, rejectUnauthorized });
    await assert.rejects(once(client, 'secureConnect'), {
      code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
    });
  }
});

test('a chain is followed to its root', async (t) => {
  const { client } = await shakeHands(t, await serveSecurely(t, chained), {
    servername: 'A.deep.test',
  });
  const leaf = client.getPeerCertificate(true);
  const root = leaf.issuerCertificate.issuerCertificate;
  assert.deepEqual(
    [client.authorized, leaf.subject.CN, leaf.issuerCertificate.subject.CN, root.subject.CN],
    [true, '*.deep.test', 'Middle', 'Test authority'],
  );
  assert.equal(root.issuerCertificate, root);
});

test('PEM files may have a byte order mark and CRLF', async (t) => {
  const saved = (pem) => Buffer.from(`\ufeff${pem.replaceAll('\n', '\r\n')}`);
  const server = await serveSecurely(t, { key: saved(localhost.key), cert: saved(localhost.cert) });
  const { client } = await shakeHands(t, server, { ca: saved(authority.cert) });
  assert.equal(client.authorized, true);
});

for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
  test(`a server admits only its authority's clients, in ${maxVersion}`, async (t) => {
    const options = { maxVersion, requestCert: true, ca: authority.cert };
    const admitted = [];
    const server = await serveSecurely(t, options, (socket) => {
      admitted.push(socket.getPeerCertificate().issuer.CN);
      socket.end('welcome');
    });
    const answers = [];
    for (const credentials of [{}, mallory, alice]) {
      answers.push(await text(dial(t, server, credentials)).catch(() => ''));
    }
    assert.deepEqual([answers, admitted], [['', '', 'welcome'], ['Test authority']]);
  });

  test(`resuming a session does not authorize a client, in ${maxVersion}`, async (t) => {
    const options = {
      maxVersion,
      requestCert: true,
      rejectUnauthorized: false,
      ca: authority.cert,
    };
    const server = await serveSecurely(t, options, (socket) =>
      socket.end(`${socket.isSessionReused()} ${socket.authorized}`),
    );
    for (const [credentials, authorized] of [
      [mallory, false],
      [alice, true],
    ]) {
      const first = dial(t, server, credentials);
      const [[session], answer] = await Promise.all([once(first, 'session'), text(first)]);
      assert.equal(answer, `false ${authorized}`);
      assert.equal(await text(dial(t, server, { session })), `true ${authorized}`);
    }
  });
}

test('NODE_EXTRA_CA_CERTS adds to the default authorities, and not to `ca`', async (t) => {
  const at = scratch(t, { 'é.pem': stranger.cert + authority.cert });
  const { port } = await serveSecurely(t, {}, (socket) => socket.end());
  const client = async (port, other) => {
    for (const ca of [undefined, other]) {
      const options = { host: '127.0.0.1', port, ca, rejectUnauthorized: false };
      const socket = require('node:tls').connect(options).resume();
      await require('node:events').once(socket, 'secureConnect');
      console.log(socket.authorized);
    }
  };
  const args = ['-e', `(${client})(${port}, ${JSON.stringify(stranger.cert)})`];
  const run = (file) =>
    promisify(execFile)(process.execPath, args, { env: { NODE_EXTRA_CA_CERTS: file } });
  assert.equal((await run(at('é.pem'))).stdout, 'true\nfalse\n');
  const missing = await run(at('absent.pem'));
  assert.equal(missing.stdout, 'false\nfalse\n');
  assert.match(missing.stderr, /Ignoring extra certs from .*absent\.pem/);
});

test('checkServerIdentity follows RFC 6125', () => {
  const cases = [
    ['a.test', { subjectaltname: 'DNS:b.test, DNS:A.TEST.' }, true],
    ['a.test', { subjectaltname: 'DNS:b.test', subject: { CN: 'a.test' } }, false],
    ['a.test', { subject: { CN: ['b.test', 'a.test'] } }, true],
    ['a.test', { subjectaltname: 'DNS:*.test' }, false],
    ['b.test', { subjectaltname: 'DNS:*.b.test' }, false],
    ['ab.c.test', { subjectaltname: 'DNS:a*.c.test' }, true],
    ['a.test', { subjectaltname: 'DNS:"b.test\\u002c DNS:a.test"' }, false],
    ['127.0.0.1', { subjectaltname: 'DNS:127.0.0.1' }, false],
    ['127.0.0.1', { subjectaltname: 'IP Address:127.0.0.1' }, true],
  ];
  for (const [host, certificate, matches] of cases) {
    const error = tls.checkServerIdentity(host, { subject: {}, ...certificate });
    assert.equal(error === undefined, matches, JSON.stringify([host, certificate]));
  }
});
