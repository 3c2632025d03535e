// Key pairs: their formats, signatures, encryption and agreement.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const { constants } = crypto;
const rsaPem = fs.readFileSync(`${__dirname}/fixtures/authority-key.pem`, 'utf8');
const rsa = {
  privateKey: crypto.createPrivateKey(rsaPem),
  publicKey: crypto.createPublicKey(rsaPem),
};
const pairs = {
  rsa,
  ec: crypto.generateKeyPairSync('ec', { namedCurve: 'P-521' }),
  ...Object.fromEntries(
    ['ed25519', 'ed448', 'x25519', 'ml-dsa-44', 'ml-kem-512'].map((type) => [
      type,
      crypto.generateKeyPairSync(type),
    ]),
  ),
};
const READERS = { public: crypto.createPublicKey, private: crypto.createPrivateKey };

function formsOf({ type: half, asymmetricKeyType: type }) {
  const older = { rsa: ['pkcs1'], ec: half === 'private' ? ['sec1'] : [] }[type] ?? [];
  const raw =
    half === 'public' ? 'raw-public' : type.startsWith('ml-') ? 'raw-seed' : 'raw-private';
  return [
    { format: 'jwk' },
    ...(type === 'rsa' ? [] : [{ format: raw, asymmetricKeyType: type, namedCurve: 'P-521' }]),
    ...[half === 'public' ? 'spki' : 'pkcs8', ...older].flatMap((type) => [
      { type, format: 'pem' },
      { type, format: 'der' },
    ]),
  ];
}

test('every key comes back from every format, and a public one holds no secret', () => {
  for (const key of Object.values(pairs).flatMap(Object.values)) {
    for (const form of formsOf(key)) {
      const written = key.export(form);
      assert.ok(READERS[key.type]({ ...form, key: written }).equals(key), JSON.stringify(form));
      if (key.type === 'public')
        assert.throws(() => crypto.createPrivateKey({ ...form, key: written }));
    }
  }
});

test('PEM is read with CRLF, a byte order mark, or text around it', () => {
  for (const text of [rsaPem.replaceAll('\n', '\r\n'), `\ufeff${rsaPem}`, `Bag\n${rsaPem}end`]) {
    assert.ok(crypto.createPrivateKey(text).equals(rsa.privateKey));
  }
});

test('an encrypted key needs its passphrase', () => {
  for (const form of [
    { type: 'pkcs8', format: 'der' },
    { type: 'pkcs8', format: 'pem' },
    { type: 'pkcs1', format: 'pem' },
  ]) {
    for (const passphrase of ['sésame', '']) {
      const key = rsa.privateKey.export({ ...form, cipher: 'aes-128-cbc', passphrase });
      assert.ok(crypto.createPrivateKey({ ...form, key, passphrase }).equals(rsa.privateKey));
      assert.throws(() => crypto.createPrivateKey({ ...form, key, passphrase: 'wrong' }));
      assert.throws(() => crypto.createPrivateKey({ ...form, key }));
    }
  }
});

test('a damaged key is an error or another key, and leaves no error behind', () => {
  for (let round = 0; round < 100; round++) {
    const key = random.pick(Object.values(random.pick(Object.values(pairs))));
    const form = { type: key.type === 'public' ? 'spki' : 'pkcs8', format: 'der' };
    const der = key.export(form);
    der[random.integer(0, 40)] ^= random.integer(1, 255);
    try {
      assert.equal(READERS[key.type]({ ...form, key: der }).type, key.type);
    } catch (error) {
      assert.match(error.code, /^ERR_(OSSL|CRYPTO)_/);
    }
  }
  assert.throws(() => crypto.createPrivateKey('no key'), { code: 'ERR_OSSL_UNSUPPORTED' });
});

test('a JWK whose halves do not belong together is refused', () => {
  const other = crypto.generateKeyPairSync('ec', { namedCurve: 'P-521' }).privateKey;
  const key = {
    ...pairs.ec.privateKey.export({ format: 'jwk' }),
    d: other.export({ format: 'jwk' }).d,
  };
  assert.throws(() => crypto.createPrivateKey({ key, format: 'jwk' }), {
    code: 'ERR_CRYPTO_INVALID_JWK',
  });
});

test('Ed25519 gives the first case of RFC 8032', () => {
  const seed = Buffer.from(
    '9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60',
    'hex',
  );
  const key = { key: seed, format: 'raw-private', asymmetricKeyType: 'ed25519' };
  assert.match(
    crypto.sign(null, Buffer.alloc(0), key).toString('hex'),
    /^e5564300c360ac72.*655141438e7a100b$/,
  );
});

test('a signature holds for its message alone, whichever way it is made', async () => {
  const cases = [
    ['rsa', 'sha256', {}],
    ['rsa', 'sha384', { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 20 }],
    ['ec', 'sha512', {}],
    ['ec', 'sha256', { dsaEncoding: 'ieee-p1363' }],
    ['ed25519', null, {}],
    ['ml-dsa-44', null, { context: Buffer.from('here') }],
  ];
  for (const [type, digest, options] of cases) {
    const [secret, open] = ['privateKey', 'publicKey'].map((half) => ({
      ...options,
      key: pairs[type][half],
    }));
    const message = random.bytes(100);
    const signatures = [
      crypto.sign(digest, message, secret),
      await promisify(crypto.sign)(digest, message, secret),
    ];
    if (digest) signatures.push(crypto.createSign(digest).update(message).sign(secret));
    for (const signature of signatures) {
      assert.equal(await promisify(crypto.verify)(digest, message, open, signature), true);
      if (digest)
        assert.equal(crypto.createVerify(digest).update(message).verify(open, signature), true);
      assert.equal(crypto.verify(digest, message.subarray(1), open, signature), false);
      assert.equal(crypto.verify(digest, message, open, signature.subarray(0, -1)), false);
    }
    assert.throws(() => crypto.sign(digest, message, open), {
      code: 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE',
    });
  }
});

test('RSA decrypts only with the label that it encrypted with', () => {
  const message = random.bytes(30);
  const options = { oaepHash: 'sha256', oaepLabel: Buffer.from('a') };
  const sealed = crypto.publicEncrypt({ ...options, key: rsa.publicKey }, message);
  assert.deepEqual(crypto.privateDecrypt({ ...options, key: rsaPem }, sealed), message);
  assert.throws(() => crypto.privateDecrypt({ key: rsaPem, oaepHash: 'sha256' }, sealed), /oaep/);
  assert.deepEqual(crypto.publicDecrypt(rsaPem, crypto.privateEncrypt(rsaPem, message)), message);
});

test('an encapsulated secret is recovered', async () => {
  for (const type of ['rsa', 'ec', 'x25519', 'ml-kem-512']) {
    const { sharedKey, ciphertext } = await promisify(crypto.encapsulate)(pairs[type].publicKey);
    assert.deepEqual(crypto.decapsulate(pairs[type].privateKey, ciphertext), sharedKey);
  }
});

test('two parties agree on a secret', async () => {
  for (const make of [
    () => crypto.getDiffieHellman('modp14'),
    () => crypto.createECDH('secp256k1'),
  ]) {
    const [alice, bob] = [make(), make()];
    const [fromAlice, fromBob] = [alice.generateKeys('hex'), bob.generateKeys('hex')];
    assert.deepEqual(alice.computeSecret(fromBob, 'hex'), bob.computeSecret(fromAlice, 'hex'));
    assert.throws(() => alice.computeSecret(Buffer.of(1)), { code: /^ERR_CRYPTO_/ });
  }
  const other = await promisify(crypto.generateKeyPair)('x25519');
  assert.deepEqual(
    crypto.diffieHellman({ ...pairs.x25519, publicKey: other.publicKey }),
    crypto.diffieHellman({ ...pairs.x25519, privateKey: other.privateKey }),
  );
});

test('a Diffie-Hellman public key follows from the private one that is set', () => {
  const group = crypto.getDiffieHellman('modp14');
  const party = crypto.createDiffieHellman(group.getPrime());
  party.setPrivateKey(Buffer.of(10));
  assert.equal(BigInt(`0x${party.generateKeys('hex')}`), 1024n);
  party.setPrivateKey(Buffer.of(11));
  assert.equal(BigInt(`0x${party.generateKeys('hex')}`), 2048n);
});

test('an RSA JWK whose primes do not make its modulus is refused', () => {
  const jwk = rsa.privateKey.export({ format: 'jwk' });
  for (const damage of [{ p: '' }, { q: jwk.p }, { n: jwk.d }]) {
    assert.throws(() => crypto.createPrivateKey({ key: { ...jwk, ...damage }, format: 'jwk' }), {
      code: 'ERR_CRYPTO_INVALID_JWK',
    });
  }
});

test('encapsulation refuses a key for signatures, and a ciphertext of the wrong size', () => {
  const refusal = { code: 'ERR_CRYPTO_OPERATION_FAILED' };
  assert.throws(() => crypto.encapsulate(pairs.ed25519.publicKey), refusal);
  assert.throws(() => crypto.decapsulate(pairs['ml-kem-512'].privateKey, Buffer.of(1)), refusal);
});

test('keys can be cloned', () => {
  for (const key of [
    rsa.privateKey,
    pairs.ec.publicKey,
    crypto.generateKeySync('aes', { length: 128 }),
  ]) {
    assert.ok(structuredClone(key).equals(key));
  }
});
