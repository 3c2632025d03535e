// zlib, Brotli and Zstandard: whole buffers and streams.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { buffer } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { makeRandom } = require('../../support/random.js');

const { constants } = zlib;
const FORMATS = [
  ['deflate', 'inflate'],
  ['deflateRaw', 'inflateRaw'],
  ['gzip', 'gunzip'],
  ['gzip', 'unzip'],
  ['brotliCompress', 'brotliDecompress', { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }],
  ['zstdCompress', 'zstdDecompress'],
];

const create = (verb, options) => zlib[`create${verb[0].toUpperCase()}${verb.slice(1)}`](options);

function sample(random, size) {
  const spread = random.pick([2, 16, 256]);
  return Buffer.alloc(size).map(() => random.integer(0, spread - 1));
}

const pieces = (random, data) => random.split(data, random.pick([200, 3000, 200_000]));

for (const [pack, unpack, options] of FORMATS) {
  test(`${unpack} undoes ${pack}, however the bytes are cut up`, async () => {
    const random = makeRandom();
    for (const size of [0, 1, 5000, 131_072, 300_000]) {
      const data = sample(random, size);
      const streamed = await pipeline(pieces(random, data), create(pack, options), buffer);
      assert.ok(data.equals(zlib[`${unpack}Sync`](streamed)));
      assert.ok(data.equals(await promisify(zlib[unpack])(zlib[`${pack}Sync`](data, options))));
      const whole = await promisify(zlib[pack])(data, options);
      assert.ok(data.equals(await pipeline(pieces(random, whole), create(unpack), buffer)));
    }
  });

  test(`${unpack} refuses a cut stream, and one that expands past the limit`, async () => {
    const packed = zlib[`${pack}Sync`](Buffer.alloc(1_000_000), options);
    const cut = packed.subarray(0, -1);
    const truncated = { code: 'Z_BUF_ERROR', message: 'unexpected end of file' };
    assert.throws(() => zlib[`${unpack}Sync`](cut), truncated);
    await assert.rejects(buffer(create(unpack).end(cut)), truncated);
    for (const run of [
      async (...args) => zlib[`${unpack}Sync`](...args),
      promisify(zlib[unpack]),
    ]) {
      assert.equal((await run(packed, { maxOutputLength: 1_000_000 })).length, 1_000_000);
      await assert.rejects(run(packed, { maxOutputLength: 999_999 }), {
        code: 'ERR_BUFFER_TOO_LARGE',
      });
    }
  });

  test(`${unpack} gives output or a coded error for damaged input`, () => {
    const random = makeRandom();
    const packed = zlib[`${pack}Sync`](sample(random, 2000), options);
    let refused = 0;
    for (let round = 0; round < 100; round++) {
      const damaged = Buffer.from(packed.subarray(0, packed.length - (round % 2)));
      damaged[random.integer(0, damaged.length - 1)] ^= 1 << random.integer(0, 7);
      try {
        zlib[`${unpack}Sync`](damaged, { maxOutputLength: 1e6 });
      } catch (error) {
        assert.match(error.code, /^(Z_|ERR_|ZSTD_)/);
        refused++;
      }
    }
    assert.ok(refused > 0);
  });

  test(`a flush of ${pack} lets all that was written be read`, async () => {
    const packer = create(pack, options);
    const unpacker = packer.pipe(create(unpack));
    for (const word of ['first', 'second']) {
      packer.write(word);
      packer.flush();
      assert.equal(`${(await once(unpacker, 'data'))[0]}`, word);
    }
  });
}

test('a dictionary shrinks the output, and is needed to read it', () => {
  const dictionary = Buffer.from('a phrase that both ends know in advance, word for word');
  for (const [pack, unpack] of FORMATS.filter(([verb]) => verb !== 'gzip')) {
    const packed = zlib[`${pack}Sync`](dictionary, { dictionary });
    assert.ok(packed.length < zlib[`${pack}Sync`](dictionary).length);
    assert.deepEqual(zlib[`${unpack}Sync`](packed, { dictionary }), dictionary);
    assert.throws(() => zlib[`${unpack}Sync`](packed), Error);
  }
});

test('gzip members and Zstandard frames may follow one another', () => {
  const padded = Buffer.concat([zlib.gzipSync('a'), zlib.gzipSync('b'), Buffer.alloc(9)]);
  assert.equal(`${zlib.gunzipSync(padded)}`, 'ab');
  const frames = Buffer.concat([zlib.zstdCompressSync('a'), zlib.zstdCompressSync('b')]);
  assert.equal(`${zlib.zstdDecompressSync(frames)}`, 'ab');
});

test('an unread decompressor stops, and gives chunks no larger than asked', async () => {
  const unpacker = zlib.createGunzip({ chunkSize: 1000 }).end(zlib.gzipSync(Buffer.alloc(8 << 20)));
  await once(unpacker, 'readable');
  for (let i = 0; i < 50; i++) await turn();
  assert.ok(unpacker.readableLength < 1 << 20);
  let total = 0;
  for await (const chunk of unpacker) {
    assert.ok(chunk.length <= 1000);
    total += chunk.length;
  }
  assert.equal(total, 8 << 20);
});

test("a flush's callback sees the output of earlier writes only", async () => {
  const packer = zlib.createDeflateRaw();
  const [chunks, seen] = [[], []];
  const soFar = () =>
    `${zlib.inflateRawSync(Buffer.concat(chunks), { finishFlush: constants.Z_SYNC_FLUSH })}`;
  packer.on('data', (chunk) => chunks.push(chunk));
  for (const word of ['a', 'b', 'c']) {
    packer.write(word);
    packer.flush(() => seen.push(soFar()));
  }
  await once(packer.end(), 'end');
  assert.deepEqual(seen, ['a', 'ab', 'abc']);
});

test('params() applies to what is written after it', async () => {
  const packer = zlib.createDeflate();
  const output = buffer(packer);
  packer.write('a'.repeat(5000));
  await new Promise((resolve) => packer.params(0, constants.Z_DEFAULT_STRATEGY, resolve));
  packer.end('b'.repeat(5000));
  const packed = await output;
  assert.ok(packed.length > 5000 && packed.length < 5200);
  assert.equal(`${zlib.inflateSync(packed)}`, 'a'.repeat(5000) + 'b'.repeat(5000));
});

test('closing or resetting in the middle of a write is safe', async () => {
  const packer = zlib.createGzip();
  const input = Buffer.alloc(4 << 20);
  packer.write(input);
  assert.throws(() => packer.reset(), /write is in progress/);
  packer.close();
  await once(packer, 'close');
  assert.equal(packer._handle, null);
});

test('_processChunk() continues a stream while the handle is kept open, as tar does', () => {
  const packer = new zlib.Gzip();
  const handle = packer._handle;
  handle.close = () => {};
  const output = [constants.Z_NO_FLUSH, constants.Z_FINISH].map((flush) => {
    packer._handle = handle;
    return Buffer.from(packer._processChunk(Buffer.from('half '), flush));
  });
  assert.equal(`${zlib.gunzipSync(Buffer.concat(output))}`, 'half half ');
});

test('info gives the engine, which knows how much input it took', () => {
  const packed = zlib.deflateSync('abc');
  const { buffer: output, engine } = zlib.inflateSync(Buffer.concat([packed, packed]), {
    info: true,
  });
  assert.ok(engine instanceof zlib.Inflate);
  assert.deepEqual([`${output}`, engine.bytesWritten], ['abc', packed.length]);
});

test('crc32 has the standard check value, and can be continued', () => {
  assert.equal(zlib.crc32('123456789'), 0xcbf43926);
  assert.equal(zlib.crc32('', zlib.crc32('6789', zlib.crc32(Buffer.from('12345')))), 0xcbf43926);
});

test('corrupt input is an error of the stream, and not of the write', async () => {
  const inflate = zlib.createInflateRaw();
  const calls = [];
  inflate.write(Buffer.from('invalid'), () => calls.push('write'));
  inflate.flush(() => calls.push('flush'));
  inflate.on('error', (error) => calls.push(error.code));
  await new Promise((resolve) => inflate.on('close', resolve));
  assert.deepEqual(calls, ['Z_DATA_ERROR']);
});
