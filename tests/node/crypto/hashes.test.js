// Hashes, MACs, key derivation and randomness.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const hex = (bytes) => Buffer.from(bytes).toString('hex');

test('hashes of "abc" are the published ones', () => {
  const known = {
    md5: '900150983cd24fb0d6963f7d28e17f72',
    'RSA-SHA1': 'a9993e364706816aba3e25717850c26c9cd0d89d',
    sha256: 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
    'sha3-256': '3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532',
  };
  for (const [name, digest] of Object.entries(known)) {
    assert.equal(crypto.createHash(name).update('abc').digest('hex'), digest);
    assert.equal(crypto.hash(name, Buffer.from('abc')), digest);
  }
  assert.equal(crypto.hash('shake128', '', { outputLength: 4 }), '7f9c2ba4');
});

test('hashes that are in progress together keep apart, however the input is cut', async () => {
  for (let round = 0; round < 20; round++) {
    const name = random.pick(['sha1', 'sha512', 'blake2b512']);
    const data = random.bytes(random.integer(1, 3000));
    const hashes = [crypto.createHash(name), crypto.createHash(name)];
    for (const piece of random.split(data)) {
      hashes[0].update(piece);
      hashes[1] = hashes[1].update(piece.toString('base64'), 'base64').copy();
    }
    const streamed = await buffer(Readable.from(random.split(data)).pipe(crypto.createHash(name)));
    const all = [...hashes.map((hash) => hash.digest('hex')), hex(streamed)];
    assert.deepEqual(all, Array(3).fill(crypto.hash(name, data)));
  }
});

test('a finished hash and an unknown one are refused', () => {
  const hash = crypto.createHash('sha1');
  hash.digest();
  assert.throws(() => hash.update('x'), { code: 'ERR_CRYPTO_HASH_FINALIZED' });
  assert.throws(() => hash.copy(), { code: 'ERR_CRYPTO_HASH_FINALIZED' });
  assert.throws(() => crypto.createHash('sha0'), /Digest method not supported/);
});

test('HMAC gives the second case of RFC 4231 with a key in any form', () => {
  const wanted = '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843';
  const message = 'what do ya want for nothing?';
  for (const key of ['Jefe', Buffer.from('Jefe'), crypto.createSecretKey('Jefe')]) {
    assert.equal(crypto.createHmac('sha256', key).update(message).digest('hex'), wanted);
  }
  const mac = crypto.createMac('hmac', Buffer.from('Jefe'), { digest: 'sha256' });
  assert.equal(mac.update(message).final('hex'), wanted);
  assert.throws(() => mac.final(), { code: 'ERR_CRYPTO_MAC_FINALIZED' });
});

test('CMAC gives the first case of RFC 4493, and needs its cipher', () => {
  const key = Buffer.from('2b7e151628aed2a6abf7158809cf4f3c', 'hex');
  const mac = crypto.createMac('cmac', key, { cipher: 'aes-128-cbc' });
  assert.equal(mac.final('hex'), 'bb1d6929e95937287fa37d129b756746');
  assert.throws(() => crypto.createMac('cmac', key), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('each derivation gives its RFC’s answer, at once and in the pool', async () => {
  const filled = (size, byte) => Buffer.alloc(size, byte);
  const argon = {
    message: filled(32, 1),
    nonce: filled(16, 2),
    secret: filled(8, 3),
    associatedData: filled(12, 4),
    parallelism: 4,
    memory: 32,
    passes: 3,
    tagLength: 32,
  };
  const cases = [
    ['pbkdf2', ['password', 'salt', 2, 20, 'sha1'], 'ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957'],
    ['scrypt', ['', '', 16, { N: 16, r: 1, p: 1 }], '77d6576238657b203b19ca42c18a0497'],
    ['hkdf', ['sha256', filled(22, 11), '', '', 16], '8da4e775a563c18f715f802a063c5a31'],
    [
      'argon2',
      ['argon2id', argon],
      '0d640df58d78766c08c037a34a8b53c9d01ef0452d75b65eb52520e96b01e659',
    ],
  ];
  for (const [name, args, wanted] of cases) {
    assert.equal(hex(crypto[`${name}Sync`](...args)), wanted);
    assert.equal(hex(await promisify(crypto[name])(...args)), wanted);
  }
  assert.throws(() => crypto.scryptSync('', '', 16, { N: 2 ** 20 }), {
    code: 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS',
  });
});

test('random values stay in their bounds and never repeat', async () => {
  const values = random.array(2000, () =>
    hex(crypto.randomBytes(random.integer(12, 300)).subarray(-12)),
  );
  assert.equal(new Set(values).size, values.length);
  assert.deepEqual(
    new Set(random.array(500, () => crypto.randomInt(-2, 2))),
    new Set([-2, -1, 0, 1]),
  );
  assert.match(
    crypto.randomUUID(),
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
  );
  const filled = await promisify(crypto.randomFill)(Buffer.alloc(48), 16, 16);
  assert.match(hex(filled), /^0{32}(?!0{32}).{32}0{32}$/);
});

test('primes are found and recognised', async () => {
  const prime = await promisify(crypto.generatePrime)(64, { bigint: true, add: 12n, rem: 11n });
  assert.equal(prime % 12n, 11n);
  assert.deepEqual(
    [prime, prime * 3n].map((number) => crypto.checkPrimeSync(number)),
    [true, false],
  );
});

test('timingSafeEqual compares bytes of one length', () => {
  assert.equal(crypto.timingSafeEqual(Buffer.from('ab'), Buffer.from('ab')), true);
  assert.equal(crypto.timingSafeEqual(Buffer.from('ab'), Buffer.from('ac')), false);
  assert.throws(() => crypto.timingSafeEqual(Buffer.alloc(1), Buffer.alloc(2)), RangeError);
});

test('node:constants has the constants of crypto', () => {
  assert.equal(require('node:constants').RSA_PKCS1_OAEP_PADDING, 4);
});
