// What the two sides agree on, and handshakes that go wrong.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const tls = require('node:tls');
const { makeRandom } = require('../../support/random.js');
const { connectTo, listening } = require('../../support/sockets.js');
const support = require('../../support/tls.js');

const { authority, dial, localhost, makeLeaf, openssl, serveSecurely, shakeHands } = support;

const named = makeLeaf('named.test', authority);
const nameOf = (socket) => socket.getPeerCertificate().subject.CN;

test('the name that a client asks for chooses the certificate', async (t) => {
  const fixed = await serveSecurely(t);
  fixed.addContext('*.test', named);
  const late = await serveSecurely(t, {
    SNICallback: (name, done) =>
      setImmediate(done, null, name === 'named.test' ? tls.createSecureContext(named) : undefined),
  });
  for (const server of [fixed, late]) {
    for (const servername of ['named.test', 'localhost']) {
      const { client, accepted } = await shakeHands(t, server, { servername });
      assert.deepEqual([nameOf(client), accepted.servername], [servername, servername]);
    }
  }
});

test("ALPN takes the server's first choice, and fails with none in common", async (t) => {
  const server = await serveSecurely(t, { ALPNProtocols: ['b', 'a'] });
  const { client, accepted } = await shakeHands(t, server, { ALPNProtocols: ['a', 'b'] });
  assert.deepEqual([client.alpnProtocol, accepted.alpnProtocol], ['b', 'b']);
  assert.equal((await shakeHands(t, server)).client.alpnProtocol, false);
  await assert.rejects(once(dial(t, server, { ALPNProtocols: ['c'] }), 'secureConnect'), {
    code: 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL',
  });
  const choosy = await serveSecurely(t, { ALPNCallback: ({ protocols }) => protocols.at(-1) });
  assert.equal(
    (await shakeHands(t, choosy, { ALPNProtocols: ['a', 'z'] })).client.alpnProtocol,
    'z',
  );
});

for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
  test(`a ticket resumes at every server with the same keys, in ${maxVersion}`, async (t) => {
    const answer = (socket) => socket.end(`${socket.getProtocol()} ${socket.isSessionReused()}`);
    const first = await serveSecurely(t, { maxVersion }, answer);
    const twin = await serveSecurely(t, { maxVersion, ticketKeys: first.getTicketKeys() }, answer);
    const other = await serveSecurely(t, { maxVersion }, answer);
    const [session] = await once(dial(t, first).resume(), 'session');
    assert.equal(await text(dial(t, twin, { session })), `${maxVersion} true`);
    assert.equal(await text(dial(t, other, { session })), `${maxVersion} false`);
  });
}

test('without tickets, the program stores the sessions', async (t) => {
  const secureOptions = require('node:crypto').constants.SSL_OP_NO_TICKET;
  const server = await serveSecurely(t, { maxVersion: 'TLSv1.2', secureOptions });
  const store = new Map();
  server.on('newSession', (id, data, done) =>
    setImmediate(done, store.set(id.toString('hex'), data)),
  );
  server.on('resumeSession', (id, done) => setImmediate(done, null, store.get(id.toString('hex'))));
  const { client } = await shakeHands(t, server);
  const second = await shakeHands(t, server, { session: client.getSession() });
  assert.deepEqual([store.size, second.accepted.isSessionReused()], [1, true]);
});

test('both sides see the same cipher, keys and last messages', async (t) => {
  const { client, accepted } = await shakeHands(t, await serveSecurely(t), {
    ciphers: 'TLS_CHACHA20_POLY1305_SHA256',
  });
  assert.equal(accepted.getCipher().name, 'TLS_CHACHA20_POLY1305_SHA256');
  assert.deepEqual(client.exportKeyingMaterial(32, 'a'), accepted.exportKeyingMaterial(32, 'a'));
  assert.notDeepEqual(client.exportKeyingMaterial(32, 'a'), client.exportKeyingMaterial(32, 'b'));
  assert.deepEqual(client.getFinished(), accepted.getPeerFinished());
});

test('a server staples the response that the program gives', async (t) => {
  const server = await serveSecurely(t, { ca: authority.cert, maxVersion: 'TLSv1.2' });
  // An OCSPResponse whose status is "try later".
  const response = Buffer.from('30030a0103', 'hex');
  server.on('OCSPRequest', (_certificate, _issuer, done) => done(null, response));
  assert.deepEqual(await once(dial(t, server, { requestOCSP: true }), 'OCSPResponse'), [response]);
});

test('keys come from a PKCS #12 archive, given its passphrase', async (t) => {
  const { keyFile, certFile } = localhost;
  const pfx = openssl(
    'pkcs12',
    '-export',
    '-inkey',
    keyFile,
    '-in',
    certFile,
    '-passout',
    'pass:sesame',
  );
  const server = await serveSecurely(t, {
    key: undefined,
    cert: undefined,
    pfx,
    passphrase: 'sesame',
  });
  assert.equal(nameOf((await shakeHands(t, server)).client), 'localhost');
  assert.throws(() => tls.createSecureContext({ pfx, passphrase: 'no' }), /mac verify failure/);
});

test('credentials that cannot work are refused at once', () => {
  assert.throws(() => tls.createServer({ key: named.key, cert: localhost.cert }), {
    code: 'ERR_OSSL_X509_KEY_VALUES_MISMATCH',
  });
  assert.throws(() => tls.createServer({ cert: 'server.pem' }), {
    code: 'ERR_OSSL_PEM_NO_START_LINE',
  });
  assert.throws(() => tls.createServer({ key: 7 }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => tls.createServer({ ciphers: 'none' }), { code: 'ERR_SSL_NO_CIPHER_MATCH' });
});

test('sides with no version in common both say so', async (t) => {
  const server = await serveSecurely(t, { minVersion: 'TLSv1.3' });
  const client = dial(t, server, { maxVersion: 'TLSv1.2' });
  const [[ours], [theirs]] = await Promise.all([
    once(server, 'tlsClientError'),
    once(client, 'error'),
  ]);
  assert.deepEqual(
    [ours.code, theirs.code],
    ['ERR_SSL_UNSUPPORTED_PROTOCOL', 'ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION'],
  );
});

test('a silent client times out, and one that speaks plain HTTP is named', async (t) => {
  const hasty = await serveSecurely(t, { handshakeTimeout: 20 });
  connectTo(t, hasty).on('error', () => {});
  assert.equal((await once(hasty, 'tlsClientError'))[0].code, 'ERR_TLS_HANDSHAKE_TIMEOUT');
  const server = await serveSecurely(t);
  connectTo(t, server)
    .on('error', () => {})
    .write('GET / HTTP/1.1\r\n\r\n');
  assert.equal((await once(server, 'tlsClientError'))[0].code, 'ERR_SSL_HTTP_REQUEST');
});

test('a server that hangs up in the handshake is an error', async (t) => {
  const server = await listening(
    t,
    net.createServer((socket) => socket.resume().end()),
  );
  await assert.rejects(once(dial(t, server), 'secureConnect'), { code: 'ECONNRESET' });
});

test('a damaged hello costs only its own connection', async (t) => {
  const recorder = await listening(t);
  dial(t, recorder, { servername: 'localhost', ALPNProtocols: ['a'] }).on('error', () => {});
  const [hello] = await once((await once(recorder, 'connection'))[0], 'data');
  const server = await serveSecurely(t, {
    SNICallback: (_, done) => done(),
    ALPNCallback: ({ protocols }) => protocols[0],
  });
  const random = makeRandom();
  for (let round = 0; round < 100; round++) {
    const damaged = Buffer.from(hello);
    // The lengths and the first extensions are near the start.
    for (let i = 0; i < 3; i++) damaged[random.integer(0, 300)] = random.integer(0, 255);
    const socket = connectTo(t, server).on('error', () => {});
    socket.resume().end(damaged);
    (await once(server, 'tlsClientError'))[1].destroy();
  }
  assert.equal((await shakeHands(t, server)).client.authorized, true);
});
