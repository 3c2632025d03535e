// Generated streams, interleaved and some of them malformed, must look the same as under Node.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { compareServers, skip } = require('../../support/against-node.js');
const { frame, PREFACE } = require('../../support/http2.js');
const { makeRandom } = require('../../support/random.js');

const END_STREAM = 1;
const END_HEADERS = 4;
const PADDED = 8;

/** Runs in each runtime, and returns what the server saw of one connection. */
async function observe(pieces, connect) {
  const seen = [];
  const server = require('node:http2').createServer();
  server.on('stream', (stream, headers, flags, raw) => {
    const entry = { id: stream.id, headers, flags, raw };
    let body = '';
    stream.setEncoding('latin1').on('data', (chunk) => (body += chunk));
    stream.on('trailers', (trailers) => Object.assign(entry, { trailers }));
    stream.on('end', () => Object.assign(entry, { body }));
    stream.on('error', ({ message }) => Object.assign(entry, { error: message, body: undefined }));
    seen.push(entry);
  });
  let failure;
  server.on('sessionError', ({ code }) => (failure = code));
  const send = await connect(server);
  for (const piece of pieces) await send(piece);
  for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
  return { seen, failure };
}

const random = makeRandom();
const word = (letters, most) =>
  random.array(random.integer(1, most), () => random.pick(letters)).join('');
const NAMES = ['a', 'b-c', 'cookie', 'set-cookie', 'etag', 'accept', '__proto__'];
const fields = () =>
  random.array(random.integer(0, 5), () => [random.pick(NAMES), word('v:,;"\xe9', 8)]);

const FAULTS = [
  (list) => list.slice(1),
  (list) => [list[0], ...list],
  (list) => [...list, ['a', 'b'], [':path', '/late']],
  (list) => [...list, ['Upper', 'v']],
  (list) => [...list, ['a b', 'v']],
  (list) => [...list, ['a', random.pick([' v', 'v\t', 'v\r\nx: y', 'v\0'])]],
  (list) => [
    ...list,
    random.pick([
      ['connection', 'close'],
      ['te', 'gzip'],
    ]),
  ],
  (list) => [...list, ['content-length', random.pick(['3', '-1', 'x'])]],
];

/** HPACK's literals, which are added to the table, left out of it, or marked as sensitive. */
function blockOf(list) {
  const text = (string) => [string.length, ...Buffer.from(string, 'latin1')];
  return list.flatMap(([name, value]) => [
    random.pick([0x40, 0, 0x10]),
    ...text(name),
    ...text(value),
  ]);
}

function padded(type, flags, id, payload) {
  if (random.chance(0.7)) return frame(type, flags, id, payload);
  const padding = Array(random.integer(0, 9)).fill(0);
  return frame(type, flags | PADDED, id, [padding.length, ...payload, ...padding]);
}

function headers(id, list, ends) {
  const block = blockOf(list);
  const parts = random.split(block, random.pick([60, 1000]));
  return Buffer.concat(
    parts.map((part, index) => {
      const flags = index === parts.length - 1 ? END_HEADERS : 0;
      if (index > 0) return frame('CONTINUATION', flags, id, part);
      return padded('HEADERS', flags | (ends ? END_STREAM : 0), id, part);
    }),
  );
}

/** One stream's frames, in their order. */
function requestOf(id) {
  const target = {
    ':method': random.pick(['GET', 'POST']),
    ':scheme': 'http',
    ':authority': 'a',
    ':path': `/${word('ab/?%', 9)}`,
  };
  const sound = [...Object.entries(target), ...fields()];
  const list = random.chance(0.25) ? random.pick(FAULTS)(sound) : sound;
  if (random.chance(0.3)) return [headers(id, list, true)];
  const data = (flags) => padded('DATA', flags, id, [...random.bytes(random.integer(1, 20))]);
  const last = random.chance(0.5) ? data(END_STREAM) : headers(id, [['z', '1'], ...fields()], true);
  return [headers(id, list, false), ...random.array(random.integer(0, 3), () => data(0)), last];
}

function generate() {
  const requests = random.array(random.integer(1, 3), (index) => requestOf(2 * index + 1));
  const frames = [PREFACE, ...requests.map((request) => request.shift())];
  while (requests.some(({ length }) => length > 0)) {
    frames.push(...random.pick(requests).splice(0, 1));
  }
  return Buffer.concat(frames).toString('latin1');
}

test('streams split at random look as they do in Node', { skip }, () => {
  const cases = random.array(300, () => random.split(generate(), random.pick([9, 60, 1000])));
  const streams = compareServers(observe, 'duplex', cases).flatMap(({ seen }) => seen);
  assert.ok(streams.some(({ trailers }) => trailers) && streams.some(({ error }) => error));
});
