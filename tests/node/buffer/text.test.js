// Strings to bytes and back. Lengths straddle each point where the work takes another route.
const assert = require('node:assert');
const { isAscii, isUtf8, transcode } = require('node:buffer');
const { StringDecoder } = require('node:string_decoder');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const LENGTHS = [0, 1, 2, 3, 15, 16, 17, 127, 129, 255, 256, 257, 9000, 33000];
const ALPHABETS = [
  'ab',
  'abcdefgé',
  'a€é',
  '日本',
  '\x7f\x80\u07ff\u0800\ud7ff\uffff',
  'abcdefghijklmnopqrstuvwxyz😀',
];
const anyText = (length, chars) => random.array(length, () => random.pick(chars)).join('');

/** By the language's own UTF-8 encoder. */
const utf8Of = (text) =>
  Uint8Array.from(unescape(encodeURIComponent(text)), (char) => char.charCodeAt(0));

test('UTF-8 agrees with the language in both directions', () => {
  for (const length of LENGTHS) {
    for (const alphabet of ALPHABETS) {
      const text = anyText(length, [...alphabet]);
      const bytes = Buffer.from(text);
      assert.ok(bytes.equals(utf8Of(text)));
      assert.strictEqual(Buffer.byteLength(text), bytes.length);
      assert.strictEqual(bytes.toString(), text);
      assert.deepStrictEqual([isUtf8(bytes), isAscii(bytes)], [true, bytes.length === text.length]);
    }
  }
});

test('bytes survive every binary encoding, at any offset', () => {
  for (const length of LENGTHS) {
    const bytes = random.bytes(length + 1).subarray(1);
    assert.strictEqual(bytes.toString('base64'), bytes.toBase64());
    assert.strictEqual(bytes.toString('hex'), bytes.toHex());
    for (const encoding of ['latin1', 'base64', 'base64url', 'hex', 'utf16le']) {
      const kept = bytes.subarray(0, encoding === 'utf16le' ? length & ~1 : length);
      const text = bytes.toString(encoding);
      assert.ok(Buffer.from(text, encoding).equals(kept), `${length} bytes as ${encoding}`);
      assert.strictEqual(Buffer.byteLength(text, encoding), kept.length);
    }
  }
});

test('base64 skips stray characters and stops at padding; hex stops at the first stray', () => {
  for (const count of [1, 200]) {
    const abc = 'abc'.repeat(count);
    assert.strictEqual(`${Buffer.from('YW\n*Jj'.repeat(count), 'base64')}`, abc);
    assert.strictEqual(`${Buffer.from(`${'YWJj'.repeat(count)}YQ==YWJj`, 'base64')}`, `${abc}a`);
    assert.strictEqual(`${Buffer.from(`${'616263'.repeat(count)}6x61`, 'hex')}`, abc);
    const room = Buffer.alloc(abc.length - 1);
    assert.strictEqual(room.write('YWJj'.repeat(count), 'base64'), room.length);
    assert.strictEqual(`${room}`, abc.slice(0, -1));
  }
  assert.deepStrictEqual(Buffer.from('-_+/', 'base64'), Buffer.from('+/-_', 'base64url'));
});

test('each malformed run of UTF-8 becomes one replacement character', () => {
  for (const [hex, count] of Object.entries({ c080: 2, e282: 1, eda080: 3, f4908080: 4, ff: 1 })) {
    const bytes = Buffer.from(`${hex}21`, 'hex');
    assert.strictEqual(bytes.toString(), `${'\ufffd'.repeat(count)}!`);
    assert.strictEqual(isUtf8(bytes), false);
  }
  assert.strictEqual(Buffer.from('\ud800').toString('hex'), 'efbfbd');
});

test('write never cuts a character, nor touches what follows', () => {
  const bytes = Buffer.alloc(5, '.');
  assert.strictEqual(bytes.write('a€€'), 4);
  assert.strictEqual(bytes.toString(), 'a€.');
  assert.strictEqual(bytes.utf8Write('😀', 2), 0);
  assert.strictEqual(bytes.write('abc', 'utf16le'), 4);
  assert.strictEqual(bytes.latin1Slice(2), 'b\0.');
});

test('damage is found wherever it lies in a long text', () => {
  const text = `${'aé€'.repeat(12)}${'a'.repeat(80)}é`;
  const clean = Buffer.from(text);
  for (const hex of [
    '80',
    'c1bf',
    'e09fbf',
    'eda080',
    'e282',
    'f08fbfbf',
    'f09f98',
    'f4908080',
    'f5808080',
  ]) {
    const damage = Buffer.from(hex, 'hex');
    for (let at = 0; at <= text.length; at++) {
      const cut = Buffer.byteLength(text.slice(0, at));
      const bytes = Buffer.concat([clean.subarray(0, cut), damage, clean.subarray(cut)]);
      assert.strictEqual(bytes.toString(), text.slice(0, at) + damage.toString() + text.slice(at));
      assert.strictEqual(isUtf8(bytes), false);
    }
  }
});

test('a lone surrogate measures as the replacement character that it becomes', () => {
  for (let round = 0; round < 300; round++) {
    const text = anyText(random.integer(0, 70), ['a', 'é', '€', '\ud83d', '\ude00']);
    assert.strictEqual(Buffer.byteLength(text), utf8Of(text.toWellFormed()).length);
  }
});

test('a long write leaves alone every byte past what it reports', () => {
  for (let round = 0; round < 300; round++) {
    const text = anyText(random.integer(20, 90), [...random.pick(ALPHABETS)]);
    const room = Buffer.alloc(random.integer(40, 300), 0xff);
    const written = room.write(text);
    assert.ok(text.startsWith(room.toString('utf8', 0, written)));
    assert.ok(room.subarray(written).every((byte) => byte === 0xff));
  }
});

test('a StringDecoder gives the same text however the bytes are cut', () => {
  for (let round = 0; round < 300; round++) {
    const encoding = random.pick(['utf8', 'utf16le', 'base64', 'base64url', 'hex']);
    const bytes = round % 2 ? random.bytes(24) : Buffer.from(anyText(12, [...'aé€😀']));
    const decoder = new StringDecoder(encoding);
    const pieces = random.split(bytes, 4).map((chunk) => decoder.write(chunk));
    assert.strictEqual(pieces.join('') + decoder.end(), bytes.toString(encoding));
  }
});

test('a StringDecoder can be inherited from without new', () => {
  function Child() {
    StringDecoder.call(this, 'HEX');
  }
  Child.prototype = StringDecoder.prototype;
  assert.strictEqual(new Child().end(Uint8Array.of(171)), 'ab');
});

test('atob, btoa and transcode refuse or mark what does not fit', () => {
  assert.strictEqual(atob(` ${btoa('\xff\0a')}\n`), '\xff\0a');
  for (const length of [...LENGTHS, 6143, 6144, 8191, 8192]) {
    const bytes = random.bytes(length);
    assert.strictEqual(btoa(bytes.toString('latin1')), bytes.toString('base64'));
    assert.strictEqual(atob(bytes.toString('base64')), bytes.toString('latin1'));
    assert.throws(() => atob(`${bytes.toString('base64')}!`), { name: 'InvalidCharacterError' });
  }
  assert.throws(() => btoa('€'), { name: 'InvalidCharacterError' });
  assert.throws(() => atob('YQ='), { name: 'InvalidCharacterError' });
  assert.strictEqual(transcode(Buffer.from('é😀'), 'utf8', 'latin1').toString('latin1'), 'é?');
});
