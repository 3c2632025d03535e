// Whatever the peer sends and in whatever order a program calls, nothing is thrown from the loop,
// and every stream and session closes once its connection has gone.
const assert = require('node:assert/strict');
const http2 = require('node:http2');
const { Duplex } = require('node:stream');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const turn = () => new Promise(setImmediate);

/** Two ends of a connection that changes a byte in this share of its writes. */
function wires(damage) {
  const ends = random.array(2, (side) => {
    function write(chunk, _, done) {
      const bytes = Buffer.from(chunk);
      if (random.chance(damage))
        bytes[random.integer(0, bytes.length - 1)] ^= 1 << random.integer(0, 7);
      for (const piece of random.split(bytes)) ends[1 - side].push(piece);
      setImmediate(done);
    }
    return new Duplex({ read() {}, write });
  });
  return ends;
}

const body = () => Buffer.alloc(random.pick([0, 1, 100, 70_000]));
const ON_STREAM = [
  (stream) => stream.write(body()),
  (stream) => stream.end(body()),
  (stream) => stream.resume(),
  (stream) => stream.pause(),
  (stream) => stream.close(random.pick([0, 7, 8])),
  (stream) => stream.destroy(random.pick([undefined, new Error('chosen')])),
  (stream) =>
    stream.respond?.(
      { ':status': random.pick([200, 204]) },
      { waitForTrailers: random.chance(0.5) },
    ),
  (stream) => stream.additionalHeaders?.({ ':status': 103 }),
  (stream, watch) => stream.pushStream?.({}, (_, pushed) => pushed && watch(pushed)),
];
const ON_SESSION = [
  (session) => session.ping(() => {}),
  (session) => session.settings({ initialWindowSize: random.pick([0, 5, 100_000]) }),
  (session) => session.settings({ maxConcurrentStreams: 1, enablePush: false }),
  (session) => session.goaway(random.pick([0, 11])),
  (session) => session.close(),
  (session) => session.destroy(),
];

async function converse(damage, errors) {
  const open = new Set();
  const streams = [];
  function watch(emitter) {
    open.add(emitter);
    emitter.on('error', ({ code }) => errors.add(code)).on('close', () => open.delete(emitter));
    if (emitter instanceof Duplex) streams.push(emitter);
    return emitter;
  }
  const [near, far] = wires(damage);
  const client = http2.connect('http://localhost', { createConnection: () => near });
  const sessions = [client, http2.performServerHandshake(far)];
  for (const session of sessions) watch(session).on('stream', watch);

  function act() {
    if (streams.length === 0 || random.chance(0.15)) {
      const options = { waitForTrailers: random.chance(0.3) };
      watch(client.request({ ':method': random.pick(['GET', 'HEAD', 'POST']) }, options));
    } else if (random.chance(0.05)) {
      random.pick(ON_SESSION)(random.pick(sessions));
    } else {
      random.pick(ON_STREAM)(random.pick(streams), watch);
    }
  }
  for (let step = 0; step < 60; step++) {
    try {
      act();
    } catch (error) {
      if (!error.code?.startsWith('ERR_HTTP2_')) throw error;
    }
    if (random.chance(0.5)) await turn();
  }
  near.destroy();
  far.destroy();
  for (let wait = 0; wait < 20 && open.size > 0; wait++) {
    for (const stream of streams) stream.resume();
    await turn();
  }
  assert.equal(open.size, 0);
}

for (const [name, damage, expected] of [
  ['calls in any order', 0, 'ERR_HTTP2_STREAM_ERROR'],
  ['damaged frames', 0.2, 'ERR_HTTP2_ERROR'],
]) {
  test(`${name} leave nothing open`, async () => {
    const errors = new Set();
    for (let round = 0; round < 300; round++) await converse(damage, errors);
    assert.ok(errors.has(expected));
  });
}
