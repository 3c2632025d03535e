// Long streams into a compressor, whose writer gyre lets run ahead.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate: turn, setTimeout: sleep } = require('node:timers/promises');
const zlib = require('node:zlib');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const FIRST = 1 << 16;
const words = Array.from({ length: 500 }, () => random.bytes(random.integer(2, 9)));
const data = Buffer.concat(
  Array.from({ length: 600_000 }, () => random.pick(words)),
  40 * FIRST,
);

/** Writes the data in pieces of any size, and does `between` after each. */
async function compress(between) {
  const gzip = zlib.createGzip();
  const output = buffer(gzip);
  let written;
  gzip.on('finish', () => {
    written = gzip.bytesWritten;
  });
  for (let at = 0, size = FIRST; at < data.length; ) {
    if (!gzip.write(data.subarray(at, at + size))) await once(gzip, 'drain');
    at += size;
    await between(gzip, Math.min(at, data.length));
    size = random.integer(1, random.pick([100, 20_000, 20_000, 100_000, 400_000]));
  }
  gzip.end();
  const compressed = await output;
  assert.equal(written, data.length);
  assert.ok(data.equals(zlib.gunzipSync(compressed)));
  return compressed;
}

test('the output does not depend on the timing or the size of writes', async () => {
  const hurried = await compress(() => {});
  assert.ok(hurried.equals(await compress(() => turn())));
  assert.ok(hurried.equals(await compress(() => random.integer(0, 5) === 0 && sleep(1))));
});

test('flush() and params() keep their place among the writes', async () => {
  await compress(async (gzip, taken) => {
    if (random.integer(0, 9) > 0) return;
    await new Promise((done) => gzip.flush(done));
    assert.equal(gzip.bytesWritten, taken);
    if (taken > data.length / 2) await new Promise((done) => gzip.params(1, 0, done));
  });
});

test('a reader that stops holds the writer back', async () => {
  const gzip = zlib.createGzip();
  const noise = random.bytes(FIRST);
  let pieces = 0;
  function fill() {
    if (++pieces === 20) gzip.pause();
    if (pieces < 200 && gzip.write(noise)) fill();
  }
  gzip.on('drain', fill).on('data', () => {});
  fill();
  while (pieces < 20) await sleep(5);
  await sleep(200);
  assert.ok(pieces < 40, `${pieces} pieces were taken`);
  gzip.destroy();
});

test('destroy() in mid-stream closes it without an error', async () => {
  for (let pieces = 5; pieces < 15; pieces++) {
    const gzip = zlib.createGzip().resume();
    for (let i = 0; i < pieces; i++) {
      if (!gzip.write(data.subarray(0, FIRST))) await once(gzip, 'drain');
    }
    await once(gzip.end(data).destroy(), 'close');
    assert.equal(gzip.errored, null);
  }
});
