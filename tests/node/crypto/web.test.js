// Web Crypto, checked against node:crypto and published answers.
const assert = require('node:assert/strict');
const nodeCrypto = require('node:crypto');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const { subtle } = crypto;
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const RSA = { modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1), hash: 'SHA-256' };

test('a digest is of the bytes as they were at the call', async () => {
  const data = random.bytes(20_000);
  const wanted = nodeCrypto.hash('sha384', data);
  const pending = subtle.digest('sha-384', data);
  data.fill(0);
  assert.equal(hex(await pending), wanted);
});

test('cSHAKE and KMAC give the first samples of NIST', async () => {
  const data = Uint8Array.of(0, 1, 2, 3);
  const cshake = {
    name: 'cSHAKE128',
    outputLength: 256,
    customization: Buffer.from('Email Signature'),
  };
  assert.match(hex(await subtle.digest(cshake, data)), /^c1c36925b6409a04/);
  const bytes = Uint8Array.from({ length: 32 }, (_, index) => 0x40 + index);
  const key = await subtle.importKey('raw-secret', bytes, 'KMAC128', false, ['sign']);
  assert.match(
    hex(await subtle.sign({ name: 'KMAC128', outputLength: 256 }, key, data)),
    /^e5780b0d3ea6f7d3/,
  );
});

test('each cipher decrypts what it encrypted', async () => {
  const algorithms = [
    { name: 'AES-CBC', iv: random.bytes(16) },
    { name: 'AES-GCM', iv: random.bytes(12), additionalData: random.bytes(5), tagLength: 96 },
    { name: 'AES-OCB', iv: random.bytes(15), tagLength: 64 },
    { name: 'ChaCha20-Poly1305', iv: random.bytes(12) },
  ];
  for (const algorithm of algorithms) {
    const key = await subtle.generateKey({ ...algorithm, length: 256 }, false, [
      'encrypt',
      'decrypt',
    ]);
    for (const message of [random.bytes(0), random.bytes(random.integer(1, 9000))]) {
      const sealed = Buffer.from(await subtle.encrypt(algorithm, key, message));
      assert.equal(hex(await subtle.decrypt(algorithm, key, sealed)), hex(message));
      await assert.rejects(subtle.decrypt(algorithm, key, sealed.subarray(1)), {
        name: 'OperationError',
      });
    }
  }
});

test('the counter of AES-CTR wraps within its length, and is never used twice', async () => {
  const bytes = random.bytes(16);
  const key = await subtle.importKey('raw', bytes, 'AES-CTR', false, ['encrypt']);
  const algorithm = { name: 'AES-CTR', counter: Buffer.alloc(16, 0xff), length: 2 };
  const counters = Buffer.alloc(48, 0xff);
  counters[31] = 0xfc;
  counters[47] = 0xfd;
  const stream = nodeCrypto.createCipheriv('aes-128-ecb', bytes, null).update(counters);
  assert.equal(hex(await subtle.encrypt(algorithm, key, Buffer.alloc(48))), hex(stream));
  await assert.rejects(subtle.encrypt(algorithm, key, Buffer.alloc(65)), {
    name: 'OperationError',
  });
});

test('signatures verify here and in node:crypto, after the keys have travelled', async () => {
  const cases = [
    [{ name: 'RSASSA-PKCS1-v1_5', ...RSA }, 'sha256', {}],
    [{ name: 'RSA-PSS', ...RSA, saltLength: 8 }, 'sha256', { padding: 6, saltLength: 8 }],
    [
      { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-512' },
      'sha512',
      { dsaEncoding: 'ieee-p1363' },
    ],
    [{ name: 'Ed25519' }, null, {}],
    [{ name: 'ML-DSA-44' }, null, {}],
  ];
  for (const [algorithm, digest, options] of cases) {
    const pair = await subtle.generateKey(algorithm, true, ['sign', 'verify']);
    const moved = async (format, key) =>
      subtle.importKey(format, await subtle.exportKey(format, key), algorithm, true, key.usages);
    const privateKey = await moved('jwk', await moved('pkcs8', pair.privateKey));
    const publicKey = await moved('jwk', await moved('spki', pair.publicKey));
    const message = random.bytes(64);
    const signature = Buffer.from(await subtle.sign(algorithm, privateKey, message));
    assert.equal(await subtle.verify(algorithm, publicKey, signature, message), true);
    assert.equal(await subtle.verify(algorithm, publicKey, signature.subarray(1), message), false);
    const key = nodeCrypto.KeyObject.from(pair.publicKey);
    assert.equal(nodeCrypto.verify(digest, message, { ...options, key }, signature), true);
  }
});

test('both sides of ECDH derive a key that unwraps what the other wrapped', async () => {
  const make = () =>
    subtle.generateKey({ name: 'ECDH', namedCurve: 'P-256' }, false, ['deriveKey']);
  const [alice, bob] = await Promise.all([make(), make()]);
  const shared = (own, peer, usage) =>
    subtle.deriveKey(
      { name: 'ECDH', public: peer.publicKey },
      own.privateKey,
      { name: 'AES-KW', length: 256 },
      false,
      [usage],
    );
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const key = await subtle.generateKey(hmac, true, ['sign']);
  const wrapped = await subtle.wrapKey('jwk', key, await shared(alice, bob, 'wrapKey'), 'AES-KW');
  const opener = await shared(bob, alice, 'unwrapKey');
  assert.deepEqual(
    await subtle.unwrapKey('jwk', wrapped, opener, 'AES-KW', hmac, true, ['sign']),
    key,
  );
});

test('PBKDF2 gives the answer of RFC 6070', async () => {
  const key = await subtle.importKey('raw', Buffer.from('password'), 'PBKDF2', false, [
    'deriveBits',
  ]);
  const algorithm = { name: 'PBKDF2', hash: 'SHA-1', salt: Buffer.from('salt'), iterations: 2 };
  assert.equal(hex(await subtle.deriveBits(algorithm, key, 64)), 'ea6c014dc72d6f8c');
});

test('a key keeps its limits when it is tampered with or cloned', async () => {
  const original = await subtle.generateKey({ name: 'HMAC', hash: 'SHA-1' }, false, ['verify']);
  original.usages.push('sign');
  for (const key of [original, structuredClone(original)]) {
    await assert.rejects(subtle.sign('HMAC', key, Buffer.alloc(1)), { name: 'InvalidAccessError' });
    await assert.rejects(subtle.exportKey('raw', key), { name: 'InvalidAccessError' });
    assert.equal(await subtle.verify('HMAC', key, Buffer.alloc(20), Buffer.alloc(1)), false);
  }
});

test('each mistake has the standard’s error', async () => {
  const bytes = Buffer.alloc(16);
  const p256 = { name: 'ECDSA', namedCurve: 'P-256' };
  const cases = [
    ['NotSupportedError', () => subtle.digest('MD5', bytes)],
    ['TypeError', () => subtle.digest('SHA-1', 'text')],
    ['SyntaxError', () => subtle.importKey('raw', bytes, 'AES-GCM', true, ['sign'])],
    ['SyntaxError', () => subtle.importKey('raw', bytes, 'AES-GCM', true, [])],
    ['SyntaxError', () => subtle.importKey('raw', bytes, 'HKDF', true, ['deriveBits'])],
    ['DataError', () => subtle.importKey('raw', bytes.subarray(1), 'AES-GCM', true, ['encrypt'])],
    ['DataError', () => subtle.importKey('raw', Buffer.alloc(65, 4), p256, true, [])],
    ['DataError', () => subtle.importKey('raw', Buffer.of(0), p256, true, [])],
    ['DataError', () => subtle.importKey('jwk', { kty: 'oct' }, 'AES-GCM', true, ['encrypt'])],
    [
      'OperationError',
      () => subtle.generateKey({ name: 'AES-GCM', length: 100 }, true, ['encrypt']),
    ],
  ];
  for (const [name, attempt] of cases) await assert.rejects(attempt, { name }, `${attempt}`);
  assert.throws(() => crypto.getRandomValues(new Float32Array(1)), { name: 'TypeMismatchError' });
  assert.throws(() => crypto.getRandomValues(new Uint8Array(65_537)), {
    name: 'QuotaExceededError',
  });
});

test('supports answers by operation and parameters', () => {
  assert.equal(SubtleCrypto.supports('sign', 'Ed25519'), true);
  assert.equal(SubtleCrypto.supports('encrypt', 'Ed25519'), false);
  assert.equal(SubtleCrypto.supports('generateKey', { name: 'AES-GCM', length: 100 }), false);
});
