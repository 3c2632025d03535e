const assert = require('node:assert');
const { resolveObjectURL } = require('node:buffer');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();

test('TextDecoder reads each kind of encoding, however the bytes are cut', () => {
  for (const [label, hex, text] of [
    ['utf8', 'efbbbf61f09f9880efbbbfe282', 'a😀\ufeff\ufffd'],
    ['utf-16', 'fffe3dd800de00d8', '😀\ufffd'],
    [' UTF-16BE\n', 'feffd83dde000061', '😀a'],
    ['latin1', '618081e9', 'a€\x81é'],
    ['koi8-r', 'f0d2c9', 'При'],
    ['iso-8859-16', 'aafe', 'Șț'],
    ['sjis', '93fa967b61', '日本a'],
    ['gb18030', 'd6d09439fc36', '中😀'],
    ['euc-kr', 'c7d1', '한'],
    ['iso-2022-jp', '1b2442467c1b284261', '日a'],
  ]) {
    const decoder = new TextDecoder(label);
    const bytes = Buffer.from(hex, 'hex');
    for (let longest = 1; longest <= bytes.length; longest++) {
      const pieces = random
        .split(bytes, longest)
        .map((cut) => decoder.decode(cut, { stream: true }));
      assert.strictEqual(pieces.join('') + decoder.decode(), text, label);
    }
  }
});

test('a fatal TextDecoder throws, and then starts afresh', () => {
  for (const label of ['utf-8', 'utf-16le', 'shift_jis']) {
    const decoder = new TextDecoder(label, { fatal: true });
    const expected = { code: 'ERR_ENCODING_INVALID_ENCODED_DATA' };
    assert.throws(() => decoder.decode(Uint8Array.of(0xe2)), expected);
    assert.strictEqual(decoder.decode(Uint8Array.of(0x61, 0))[0], 'a');
  }
  assert.throws(() => new TextDecoder('utf-7'), { code: 'ERR_ENCODING_NOT_SUPPORTED' });
});

test('TextEncoder gives bytes of their own, and writes only whole characters', () => {
  const encoder = new TextEncoder();
  assert.deepStrictEqual(new Uint8Array(encoder.encode('é').buffer), Uint8Array.of(0xc3, 0xa9));
  assert.deepStrictEqual(
    { ...encoder.encodeInto('a😀😀', new Uint8Array(8)) },
    { read: 3, written: 5 },
  );
});

test('a Blob copies its parts, and slices across them', async () => {
  const bytes = Buffer.from('cde');
  const blob = new Blob(['ab', bytes, '', new Blob(['fg'])], { type: 'Text/Plain' });
  bytes.fill(0);
  assert.deepStrictEqual([blob.size, blob.type], [7, 'text/plain']);
  for (let round = 0; round < 100; round++) {
    const range = random.array(2, () => random.integer(-9, 9));
    assert.strictEqual(await blob.slice(...range).text(), 'abcdefg'.slice(...range));
  }
  assert.strictEqual(`${Buffer.concat(await Array.fromAsync(blob.stream()))}`, 'abcdefg');
});

test('an object URL finds its File until it is revoked', async () => {
  const file = new File(['x'], 'a.txt', { lastModified: 5 });
  assert.deepStrictEqual([file.name, file.lastModified], ['a.txt', 5]);
  const url = URL.createObjectURL(file);
  assert.strictEqual(await resolveObjectURL(url).text(), 'x');
  URL.revokeObjectURL(url);
  assert.strictEqual(resolveObjectURL(url), undefined);
});
