// Data over TLS, on sockets and on other streams.
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { constants, randomBytes } = require('node:crypto');
const { once } = require('node:events');
const net = require('node:net');
const { Duplex } = require('node:stream');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const tls = require('node:tls');
const { makeRandom } = require('../../support/random.js');
const { connectTo, listening, readAll } = require('../../support/sockets.js');
const { authority, dial, localhost, serveSecurely, shakeHands } = require('../../support/tls.js');

const echo = (socket) => socket.pipe(socket);
const over = (socket) => tls.connect({ socket, ca: authority.cert, servername: 'localhost' });
const under = (socket) => new tls.TLSSocket(socket, { isServer: true, ...localhost });

/** Two joined streams. `carry` makes the pieces that arrive from each chunk that is written. */
function wire(carry) {
  const ends = [1, 0].map(
    (other) =>
      new Duplex({
        read() {},
        write(chunk, _, done) {
          for (const piece of carry(chunk)) setImmediate(() => ends[other].push(piece));
          setImmediate(done);
        },
        final(done) {
          setImmediate(() => ends[other].push(null));
          done();
        },
      }),
  );
  return ends;
}

test('writes of any size come back whole and in order, whatever the pace', async (t) => {
  const random = makeRandom();
  const server = await serveSecurely(t, {}, echo);
  for (const longest of [50, 20_000, 3_000_000]) {
    const sent = randomBytes(longest * 4);
    const client = dial(t, server);
    const received = readAll(client);
    client.on(
      'data',
      () => random.chance(0.2) && setImmediate(() => client.resume(), client.pause()),
    );
    for (const piece of random.split(sent, longest)) {
      client.write(piece);
      if (random.chance(0.5)) await turn();
    }
    client.end();
    assert.ok(sent.equals(await received), `seed ${random.seed}`);
  }
});

test('a reader that has paused holds the writer back, and loses nothing', async (t) => {
  const { client, accepted } = await shakeHands(t, await serveSecurely(t));
  const sent = randomBytes(32 << 20);
  let written = false;
  accepted.write(sent, () => {
    written = true;
    accepted.destroy();
  });
  for (let i = 0; i < 50; i++) await turn();
  assert.equal(written, false);
  assert.ok(sent.equals(await readAll(client)));
});

test('a reply may follow the end of the request', async (t) => {
  const server = await serveSecurely(t, { allowHalfOpen: true }, async (socket) => {
    const request = await readAll(socket);
    setImmediate(() => socket.end(`got ${request}`));
  });
  assert.equal(await text(dial(t, server).end('this')), 'got this');
});

test('STARTTLS secures a connection that began in plain text', async (t) => {
  const server = await listening(
    t,
    net.createServer((socket) =>
      socket.once('data', () => {
        socket.write('ready');
        echo(under(socket));
      }),
    ),
  );
  const plain = connectTo(t, server);
  plain.write('STARTTLS');
  assert.equal(`${await once(plain, 'data')}`, 'ready');
  const closed = once(plain, 'close');
  assert.equal(await text(over(plain).end('secret')), 'secret');
  await closed;
});

test('TLS runs inside TLS', async (t) => {
  const outer = dial(t, await serveSecurely(t, {}, (socket) => echo(under(socket))));
  const sent = randomBytes(200_000);
  assert.ok(sent.equals(await readAll(over(outer).end(sent))));
});

test('TLS runs over any Duplex, however it cuts the records', async () => {
  const random = makeRandom();
  for (const longest of [1, 7, 5000]) {
    const [near, far] = wire((chunk) => random.split(chunk, longest));
    echo(under(far));
    const sent = random.bytes(longest * 20);
    const client = over(near);
    client.write(sent);
    let received = Buffer.alloc(0);
    for await (const chunk of client) {
      received = Buffer.concat([received, chunk]);
      if (received.length >= sent.length) break;
    }
    assert.deepEqual(received, sent);
  }
});

test('a record that was altered is an error, and is not delivered', async () => {
  let tampering = false;
  const [near, far] = wire((chunk) => [tampering ? chunk.with(-1, ~chunk.at(-1)) : chunk]);
  const server = under(far).on('error', () => {});
  const client = over(near).on('data', assert.fail);
  await once(client, 'session');
  tampering = true;
  server.write('genuine');
  assert.match((await once(client, 'error'))[0].code, /BAD_RECORD_MAC/);
});

test('a secure socket has addresses, counts, a time-out and its async context', async (t) => {
  const storage = new AsyncLocalStorage();
  const server = await serveSecurely(t, {}, echo);
  const client = storage.run('mine', () => dial(t, server));
  client.write('12345');
  assert.equal(
    await new Promise((resolve) => client.once('data', () => resolve(storage.getStore()))),
    'mine',
  );
  assert.deepEqual([client.remotePort, client.bytesRead, client.bytesWritten], [server.port, 5, 5]);
  await once(client.setTimeout(5), 'timeout');
});

test('a TLS 1.2 server can ask for a certificate later', async (t) => {
  const secureOptions = constants.SSL_OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION;
  const server = await serveSecurely(t, {
    secureOptions,
    maxVersion: 'TLSv1.2',
    ca: authority.cert,
  });
  const { client, accepted } = await shakeHands(t, server, localhost);
  client.resume();
  assert.deepEqual(accepted.getPeerCertificate(), {});
  assert.ifError(
    await new Promise((done) => accepted.resume().renegotiate({ requestCert: true }, done)),
  );
  assert.equal(accepted.getPeerCertificate().subject.CN, 'localhost');
});
