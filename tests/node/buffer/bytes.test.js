const assert = require('node:assert');
const { test } = require('node:test');
const { inspect } = require('node:util');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();

test('pooled buffers are aligned, never overlap, and cannot be detached', () => {
  const makers = [
    (size, byte) => Buffer.allocUnsafe(size).fill(byte),
    (size, byte) => Buffer.from(String.fromCharCode(byte).repeat(size)),
    (size, byte) => Buffer.concat([Buffer.alloc(size + 3, byte)], size),
  ];
  const made = random.array(600, (index) =>
    random.pick(makers)(random.integer(1, 900), index % 128),
  );
  for (const [index, buffer] of made.entries()) {
    assert.strictEqual(buffer.byteOffset % 8, 0);
    assert.ok(buffer.equals(new Uint8Array(buffer.length).fill(index % 128)));
  }
  assert.throws(() => Buffer.from('pooled').buffer.transfer(), TypeError);
});

test('numbers are read and written as DataView does it', () => {
  const types = { Int16: 'Int16', UInt32: 'Uint32', Int32: 'Int32', Float: 'Float32' };
  Object.assign(types, { Double: 'Float64', BigInt64: 'BigInt64', BigUInt64: 'BigUint64' });
  for (let round = 0; round < 500; round++) {
    const [ours, theirs] = random.pick(Object.entries(types));
    const order = random.pick(['LE', 'BE']);
    const source = random.bytes(11);
    const value = new DataView(source.buffer, source.byteOffset)[`get${theirs}`](3, order === 'LE');
    assert.strictEqual(source[`read${ours}${order}`](3), value);
    const target = Buffer.alloc(11);
    const end = target[`write${ours}${order}`](value, 3);
    if (!Number.isNaN(value)) assert.strictEqual(target.compare(source, 3, end, 3, end), 0);
  }
});

test('integers of any width keep their sign and their range', () => {
  const bytes = Buffer.alloc(6);
  for (let width = 1; width <= 6; width++) {
    const lowest = -(2 ** (8 * width - 1));
    bytes.writeIntBE(lowest + 1, 0, width);
    assert.strictEqual(bytes.readIntBE(0, width), lowest + 1);
    assert.strictEqual(bytes.readUIntBE(0, width), 1 - lowest);
    assert.throws(() => bytes.writeIntLE(lowest - 1, 0, width), { code: 'ERR_OUT_OF_RANGE' });
  }
  assert.throws(() => bytes.readUInt32LE(3), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => bytes.readDoubleLE(), { code: 'ERR_BUFFER_OUT_OF_BOUNDS' });
});

test('searches agree with those of strings', () => {
  const anyText = (length) => random.array(length, () => random.pick('ab')).join('');
  for (let round = 0; round < 500; round++) {
    const [text, needle] = [anyText(12), anyText(random.integer(0, 3))];
    const from = random.integer(0, 14);
    const form = random.pick([
      needle,
      Buffer.from(needle),
      needle.length === 1 ? needle.charCodeAt(0) : needle,
    ]);
    for (const method of ['indexOf', 'lastIndexOf']) {
      assert.strictEqual(Buffer.from(text)[method](form, from), text[method](needle, from));
    }
  }
  assert.strictEqual(Buffer.from('\u6100\u6200', 'utf16le').indexOf('a', 0, 'utf16le'), -1);
  assert.strictEqual(Buffer.from('abc').indexOf('bc', 0, 2), -1);
});

test('copy allows overlap, fill repeats, and concat pads with zeros', () => {
  const bytes = Buffer.from('abcdef');
  assert.strictEqual(bytes.copy(bytes, 2), 4);
  assert.strictEqual(`${bytes}`, 'ababcd');
  assert.strictEqual(`${bytes.fill('xyz', 1, 5)}`, 'axyzxd');
  assert.strictEqual(`${Buffer.concat([bytes], 8)}`, 'axyzxd\0\0');
  assert.strictEqual(`${bytes.swap16()}`, 'xazydx');
});

test('concat joins any number of pieces, up to a length', () => {
  for (let round = 0; round < 200; round++) {
    const pieces = random.array(random.integer(1, 10), () => random.bytes(random.integer(0, 9)));
    const length = random.integer(0, 60);
    const expected = [...pieces.flatMap((piece) => [...piece]), ...Array(60).fill(0)];
    assert.deepStrictEqual([...Buffer.concat(pieces, length)], expected.slice(0, length));
  }
});

test('a buffer that shrinks in the middle of a call is not overrun', () => {
  const memory = new ArrayBuffer(1 << 20, { maxByteLength: 1 << 20 });
  const bytes = Buffer.from(memory);
  const shrinking = {
    valueOf() {
      memory.resize(4);
      return 0;
    },
  };
  assert.strictEqual(Buffer.alloc(1 << 20, 1).copy(bytes, 0, shrinking), 4);
  assert.strictEqual(bytes.toString('hex'), '01010101');
});

test('slices share memory, and derived arrays are Buffers', () => {
  const bytes = Buffer.from('abc');
  bytes.slice(-2)[0] = 0x21;
  assert.strictEqual(inspect(bytes.map((byte) => byte + 1)), '<Buffer 62 22 64>');
  assert.deepStrictEqual(Buffer.from(JSON.parse(JSON.stringify(bytes))), bytes);
});

test('lastIndexOf agrees with that of strings where near misses abound', () => {
  for (let round = 0; round < 300; round++) {
    const letters = (length) => random.array(length, () => random.pick('aab')).join('');
    const text = letters(random.integer(0, 3000));
    const needle = letters(random.integer(1, 18));
    const from = random.integer(0, text.length);
    assert.strictEqual(Buffer.from(text).lastIndexOf(needle, from), text.lastIndexOf(needle, from));
  }
});

test('memory that dead buffers gave up comes back zeroed, and to one buffer at a time', async () => {
  const sizes = random.array(200, () => Math.floor(2 ** (6 + 11 * random.fraction())));
  for (let round = 1; round <= 30; round++) {
    const buffers = sizes.map((size) => Buffer.from(new ArrayBuffer(size + round)));
    const zeros = Buffer.alloc(2 ** 18);
    assert.ok(buffers.every((buffer) => buffer.equals(zeros.subarray(0, buffer.length))));
    for (const [index, buffer] of buffers.entries()) buffer.fill(index + 1);
    assert.ok(
      buffers.every((buffer, index) => buffer[0] === index + 1 && buffer.at(-1) === index + 1),
    );
    // Detaching frees at once, where the collector would take its time.
    for (const buffer of buffers) buffer.buffer.transfer(0);
    await new Promise(setImmediate);
  }
});
