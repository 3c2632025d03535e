// Deflate streams that start with a large write, which gyre gives to a compressor of its own.
const assert = require('node:assert/strict');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const zlib = require('node:zlib');
const { makeRandom } = require('../../support/random.js');

const { constants } = zlib;
const random = makeRandom();
const noise = random.bytes(70_000);
const LARGE = 20_000;

/** Noise, runs, skewed bytes, and repeats from every distance up to and past the window. */
function patchwork(size) {
  const data = Buffer.alloc(size);
  const longest = random.pick([4, 40, 600, 70_000]);
  for (let at = 0; at < size; ) {
    const end = Math.min(size, at + random.integer(1, longest));
    const distance = random.pick([1, 2, random.integer(1, 40_000), 32_767, 32_768, 32_769, 65_536]);
    const kind = distance > at ? random.integer(1, 2) : random.integer(0, 3);
    if (kind === 1) noise.copy(data, at, random.integer(0, noise.length - (end - at)));
    for (; at < end; at++) {
      // Each value half as likely as the last, which makes the deepest Huffman tree.
      if (kind === 2) data[at] = Math.clz32(random.fraction() * 2 ** 32);
      else if (kind !== 1) data[at] = data[at - distance];
    }
  }
  return data;
}

test('any data comes back, at sizes around the edges of blocks', () => {
  for (const size of [16_384, 65_535, 65_536, 65_537, 131_072, 200_001]) {
    for (const data of [
      patchwork(size),
      patchwork(size),
      Buffer.alloc(size),
      Buffer.alloc(size, noise),
    ]) {
      assert.ok(data.equals(zlib.gunzipSync(zlib.gzipSync(data))));
      assert.ok(data.equals(zlib.inflateSync(zlib.deflateSync(data))));
      assert.ok(data.equals(zlib.inflateRawSync(zlib.deflateRawSync(data))));
    }
  }
});

test('noise hardly grows, and text shrinks about as it does at level 7', () => {
  assert.ok(zlib.deflateRawSync(noise).length < noise.length + 40);
  const words = random.array(500, () => random.bytes(random.integer(1, 5)).toString('hex'));
  const text = random.array(40_000, () => random.pick(words)).join(' ');
  assert.ok(zlib.gzipSync(text).length < 1.08 * zlib.gzipSync(text, { level: 7 }).length);
});

test('after each flush, all that was written can be read', async () => {
  const data = patchwork(300_000);
  const packer = zlib.createGzip();
  const chunks = [];
  packer.on('data', (chunk) => chunks.push(chunk));
  const kinds = [constants.Z_PARTIAL_FLUSH, constants.Z_SYNC_FLUSH, constants.Z_FULL_FLUSH];
  let written = 0;
  for (const piece of [data.subarray(0, LARGE), ...random.split(data.subarray(LARGE), 30_000)]) {
    packer.write(piece);
    written += piece.length;
    await new Promise((resolve) => packer.flush(random.pick(kinds), resolve));
    const soFar = zlib.gunzipSync(Buffer.concat(chunks), { finishFlush: constants.Z_SYNC_FLUSH });
    assert.ok(soFar.equals(data.subarray(0, written)));
  }
});

test('after a full flush, or a reset, nothing refers back', async () => {
  const data = noise.subarray(0, LARGE);
  for (const kind of [constants.Z_FULL_FLUSH, undefined]) {
    const packer = zlib.createDeflateRaw();
    packer.write(data);
    await new Promise((resolve) => packer.flush(kind ?? constants.Z_SYNC_FLUSH, resolve));
    while (packer.read() !== null);
    if (kind === undefined) packer.reset();
    assert.ok(data.equals(zlib.inflateRawSync(await buffer(packer.end(data)))));
  }
});

test('the level can change in mid-stream', async () => {
  const packer = zlib.createGzip();
  const output = buffer(packer);
  for (const level of [0, 9]) {
    packer.write(Buffer.alloc(LARGE));
    await new Promise((resolve) => packer.params(level, constants.Z_DEFAULT_STRATEGY, resolve));
  }
  packer.end(Buffer.alloc(LARGE));
  const packed = await output;
  assert.ok(zlib.gunzipSync(packed).equals(Buffer.alloc(3 * LARGE)));
});
