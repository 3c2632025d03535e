// Where gyre's streams do better than Node's on purpose.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { compose, Writable } = require('node:stream');
const { test } = require('node:test');
const zlib = require('node:zlib');

test('the callback of end() on a destroyed stream is called', async () => {
  const error = await new Promise((resolve) => new Writable().destroy().end(resolve));
  assert.equal(error.code, 'ERR_STREAM_DESTROYED');
});

test('params() takes effect on a stream that began with a large write', async () => {
  const packer = zlib.createGzip();
  packer.write(Buffer.alloc(20_000));
  packer.params(0, zlib.constants.Z_DEFAULT_STRATEGY);
  const { length } = Buffer.concat(await packer.end(Buffer.alloc(20_000)).toArray());
  assert.ok(length > 20_000 && length < 20_500, `${length} bytes`);
});

test('tiny writes to a compressor share a turn of the loop', async () => {
  const packer = zlib.createGzip().resume();
  for (let row = 0; row < 1000; row++) packer.write(`row ${row}\n`);
  let turns = 0;
  for (; packer.writableLength > 0; turns++) await new Promise(setImmediate);
  assert.ok(turns <= 3, `${turns} turns`);
});

test('a composed stream that ends in a web stream reports its error and closes', async () => {
  const composed = compose(ReadableStream.from(['chunk']), new TransformStream());
  const closed = new Promise((resolve) => composed.on('close', resolve));
  const [error] = await once(composed.end('it has no writable side'), 'error');
  assert.equal(error.code, 'ERR_STREAM_WRITE_AFTER_END');
  await closed;
});
