const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const zeros = Buffer.alloc;
const through = (cipher, pieces) =>
  Buffer.concat([...pieces.map((piece) => cipher.update(piece)), cipher.final()]);

test('AES-GCM gives the second case of its specification', () => {
  const cipher = crypto.createCipheriv('aes-128-gcm', zeros(16), zeros(12));
  assert.equal(through(cipher, [zeros(16)]).toString('hex'), '0388dace60b6a392f328c2b971b2fe78');
  assert.equal(cipher.getAuthTag().toString('hex'), 'ab6e47d42cec13bdf53a67b21257bddf');
});

test('a message comes back however it is cut, through calls or streams', async () => {
  for (const name of ['aes-128-cbc', 'aes-256-ctr', 'aes-192-ecb', 'des-ede3-cbc', 'chacha20']) {
    const { keyLength, ivLength } = crypto.getCipherInfo(name);
    const args = [name, random.bytes(keyLength), ivLength ? random.bytes(ivLength) : null];
    const message = random.bytes(random.integer(1, 500));
    const sealed = through(crypto.createCipheriv(...args), random.split(message, 40));
    assert.deepEqual(sealed, through(crypto.createCipheriv(...args), [message]));
    const opened = Readable.from(random.split(sealed, 40)).pipe(crypto.createDecipheriv(...args));
    assert.deepEqual(await buffer(opened), message);
  }
});

test('characters that span two calls arrive whole', () => {
  const args = ['aes-128-ctr', zeros(16), zeros(16)];
  const sealed = through(crypto.createCipheriv(...args), [Buffer.from('añ€😀')]);
  const decipher = crypto.createDecipheriv(...args);
  const pieces = [...sealed].map((byte) => decipher.update(Buffer.of(byte), undefined, 'utf8'));
  assert.equal(pieces.join('') + decipher.final('utf8'), 'añ€😀');
});

for (const name of [
  'aes-256-gcm',
  'aes-128-ccm',
  'aes-128-ocb',
  'chacha20-poly1305',
  'aes-128-siv',
  'aes-128-gcm-siv',
]) {
  test(`${name} refuses a change to any part, and a missing tag`, () => {
    const { keyLength, ivLength } = crypto.getCipherInfo(name);
    const args = [
      name,
      random.bytes(keyLength),
      ivLength ? random.bytes(12) : null,
      { authTagLength: 16 },
    ];
    const message = random.bytes(50);
    const header = random.bytes(9);
    const cipher = crypto.createCipheriv(...args).setAAD(header, { plaintextLength: 50 });
    const parts = { body: through(cipher, [message]), header, tag: cipher.getAuthTag() };
    function open({ body, header, tag }) {
      const decipher = crypto.createDecipheriv(...args);
      if (tag) decipher.setAuthTag(tag);
      return through(decipher.setAAD(header, { plaintextLength: 50 }), [body]);
    }
    assert.deepEqual(open(parts), message);
    for (const [part, bytes] of Object.entries(parts)) {
      const changed = Buffer.from(bytes);
      changed[random.integer(0, bytes.length - 1)] ^= 1 << random.integer(0, 7);
      assert.throws(() => open({ ...parts, [part]: changed }), /unable to authenticate/);
    }
    assert.throws(() => open({ ...parts, tag: undefined }));
    assert.throws(() => open({ ...parts, tag: parts.tag.subarray(0, 12) }), {
      code: 'ERR_CRYPTO_INVALID_AUTH_TAG',
    });
  });
}

test('each wrong argument has its code', () => {
  const cases = {
    ERR_CRYPTO_UNKNOWN_CIPHER: ['rot13', zeros(16), zeros(16)],
    ERR_CRYPTO_INVALID_KEYLEN: ['aes-128-cbc', zeros(15), zeros(16)],
    ERR_CRYPTO_INVALID_IV: ['aes-128-cbc', zeros(16), null],
    ERR_CRYPTO_INVALID_AUTH_TAG: ['aes-128-ccm', zeros(16), zeros(12)],
    ERR_INVALID_ARG_TYPE: ['aes-128-cbc', 7, zeros(16)],
  };
  for (const [code, args] of Object.entries(cases)) {
    assert.throws(() => crypto.createCipheriv(...args), { code });
  }
});

test('a wrong key is the error of the stream', async () => {
  const sealed = through(crypto.createCipheriv('aes-128-cbc', zeros(16), zeros(16)), [zeros(5)]);
  const decipher = crypto.createDecipheriv('aes-128-cbc', zeros(16, 1), zeros(16));
  await assert.rejects(buffer(decipher.end(sealed)), { code: 'ERR_OSSL_BAD_DECRYPT' });
});
