// Runs of input so long that gyre cuts them into segments, for several threads to compress.
const assert = require('node:assert/strict');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { makeRandom } = require('../../support/random.js');

const { Z_BLOCK, Z_FULL_FLUSH, Z_SYNC_FLUSH } = zlib.constants;
const SEGMENT = 256 * 1024;
const random = makeRandom();
const words = random.array(500, () => random.bytes(random.integer(2, 9)));
const text = Buffer.concat(
  random.array(600_000, () => random.pick(words)),
  9 * SEGMENT,
);

const flush = (stream, kind) => new Promise((done) => stream.flush(kind, done));
const inflateSoFar = (parts) =>
  zlib.inflateRawSync(Buffer.concat(parts), { finishFlush: Z_SYNC_FLUSH });

test('any length comes back, and in the same bytes from the pool as from this thread', async () => {
  const noise = random.bytes(text.length);
  for (const segments of [1, 2, 8]) {
    for (const size of [-1, 0, 1].map((more) => segments * SEGMENT + more)) {
      const data = random.pick([text, noise]).subarray(0, size);
      const compressed = await promisify(zlib.gzip)(data);
      assert.ok(data.equals(zlib.gunzipSync(compressed)), `${size} bytes`);
      assert.ok(compressed.equals(zlib.gzipSync(data)), `${size} bytes`);
    }
  }
});

test('matches reach back across the edge of a segment', () => {
  const repeated = Buffer.alloc(8 * SEGMENT, random.bytes(20_000));
  assert.ok(zlib.deflateRawSync(repeated).length < 50_000);
});

test('a flush gives out everything so far, wherever it falls', async () => {
  for (const first of [SEGMENT, SEGMENT + 1, 2 * SEGMENT, 7 * SEGMENT - 5]) {
    const stream = zlib.createDeflateRaw();
    const parts = [];
    stream.on('data', (part) => parts.push(part));
    let written = 0;
    for (const size of [first, 100, SEGMENT + 100, 0]) {
      stream.write(text.subarray(written, written + size));
      written += size;
      await flush(stream, Z_SYNC_FLUSH);
      assert.ok(inflateSoFar(parts).equals(text.subarray(0, written)), `after ${written} bytes`);
    }
    stream.destroy();
  }
});

test('a writer that pauses is left waiting only for its latest input', async () => {
  const noise = random.bytes(6 * SEGMENT + 100);
  for (const size of [noise.length, 64 * 1024]) {
    const stream = zlib.createDeflateRaw();
    for (let at = 0; at < noise.length; at += size) stream.write(noise.subarray(at, at + size));
    let received = 0;
    for await (const part of stream) {
      received += part.length;
      if (received > 5.5 * SEGMENT) break;
    }
    assert.ok(received > 5.5 * SEGMENT);
  }
});

test('nothing after a full flush refers to what came before it', async () => {
  const stream = zlib.createDeflateRaw();
  const parts = [];
  stream.on('data', (part) => parts.push(part));
  stream.write(text.subarray(0, 3 * SEGMENT + 7));
  await flush(stream, Z_FULL_FLUSH);
  parts.length = 0;
  stream.write(text.subarray(0, 2 * SEGMENT));
  await flush(stream, Z_SYNC_FLUSH);
  assert.ok(inflateSoFar(parts).equals(text.subarray(0, 2 * SEGMENT)));
  stream.destroy();
});

test('more streams than there are threads all finish', async () => {
  const outputs = random.array(12, () => {
    const stream = zlib.createGzip({ chunkSize: random.pick([1024, 16_384, 1 << 20]) });
    stream.write(text.subarray(0, 6 * SEGMENT));
    stream.flush(Z_BLOCK);
    return buffer(stream.end(text.subarray(6 * SEGMENT)));
  });
  for (const output of await Promise.all(outputs)) assert.ok(text.equals(zlib.gunzipSync(output)));
});
