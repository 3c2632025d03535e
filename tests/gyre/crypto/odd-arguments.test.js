// Each sound call is made again with one argument or option replaced by something odd. Node aborts
// or never returns on a few of these.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const { test } = require('node:test');
const { promisify } = require('node:util');
const zlib = require('node:zlib');

const { subtle } = crypto;
const fixture = (name) => fs.readFileSync(`${__dirname}/../../node/crypto/fixtures/${name}`);
const bytes = (size) => Buffer.alloc(size, 7);
const rsa = crypto.generateKeyPairSync('rsa', { modulusLength: 1024 });
const ec = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const kem = crypto.generateKeyPairSync('ml-kem-512');
const secret = crypto.createSecretKey(bytes(16));
const certificate = new crypto.X509Certificate(fixture('leaf.pem'));
const prime = crypto.getDiffieHellman('modp1').getPrime();
const detached = new Uint8Array(16);
detached.buffer.transfer();

const ODD = [
  ...[
    undefined,
    null,
    true,
    0,
    -1,
    1.5,
    Number.NaN,
    2 ** 53,
    5n,
    '',
    'a\0b',
    Symbol('odd'),
    {},
    [],
  ],
  ...[bytes(0), bytes(3), new ArrayBuffer(16), detached, secret, kem.publicKey, ec.privateKey],
];

function* variations(args) {
  for (const [index, given] of args.entries()) {
    for (const odd of ODD) {
      yield args.with(index, odd);
      if (given?.constructor !== Object) continue;
      for (const name in given) yield args.with(index, { ...given, [name]: odd });
    }
  }
}

/** A method of a fresh object. */
const of =
  (make, name) =>
  (...args) =>
    make()[name](...args);
const web = (name) => of(() => subtle, name);
const ccm = () => crypto.createCipheriv('aes-128-ccm', secret, bytes(12), { authTagLength: 8 });
const gcm = () => crypto.createDecipheriv('aes-128-gcm', secret, bytes(12));
const fromJwk = (key) => crypto.createPrivateKey({ key, format: 'jwk' });

function withKeys(party) {
  party.generateKeys();
  return party;
}
const ecdh = () => withKeys(crypto.createECDH('prime256v1'));
const dh = () => withKeys(crypto.createDiffieHellman(prime));

const aes = secret.toCryptoKey('AES-GCM', true, ['encrypt', 'wrapKey']);
const password = secret.toCryptoKey('PBKDF2', false, ['deriveBits']);
const pkcs8 = { type: 'pkcs8', format: 'der' };
const costs = { parallelism: 1, tagLength: 8, memory: 8, passes: 1 };

const CALLS = {
  createHash: [crypto.createHash, 'shake128', { outputLength: 4 }],
  hash: [crypto.hash, 'sha1', 'a', 'hex'],
  createHmac: [crypto.createHmac, 'sha1', 'key'],
  createCipheriv: [crypto.createCipheriv, 'aes-128-gcm', secret, bytes(12), { authTagLength: 16 }],
  update: [of(ccm, 'update'), 'aa', 'utf8', 'hex'],
  setAAD: [of(ccm, 'setAAD'), bytes(2), { plaintextLength: 3 }],
  setAuthTag: [of(gcm, 'setAuthTag'), bytes(16)],
  pbkdf2: [promisify(crypto.pbkdf2), 'pass', 'salt', 2, 8, 'sha1'],
  scrypt: [crypto.scryptSync, 'pass', 'salt', 8, { N: 16, r: 1, p: 1, maxmem: 1e6 }],
  hkdf: [crypto.hkdfSync, 'sha1', 'key', 'salt', 'info', 8],
  argon2: [crypto.argon2Sync, 'argon2id', { message: 'm', nonce: bytes(8), ...costs }],
  randomFill: [crypto.randomFillSync, bytes(8), 1, 2],
  generatePrime: [crypto.generatePrimeSync, 16, { add: 12n, rem: 11n, safe: false }],
  createPrivateKey: [crypto.createPrivateKey, { key: ec.privateKey.export(pkcs8), ...pkcs8 }],
  'an EC JWK': [fromJwk, ec.privateKey.export({ format: 'jwk' })],
  'an RSA JWK': [fromJwk, rsa.privateKey.export({ format: 'jwk' })],
  export: [
    of(() => ec.privateKey, 'export'),
    { type: 'sec1', format: 'pem', cipher: 'aes128', passphrase: 'x' },
  ],
  generateKeyPair: [crypto.generateKeyPairSync, 'dh', { prime, generator: 2 }],
  sign: [crypto.sign, 'sha256', bytes(3), { key: rsa.privateKey, padding: 6, saltLength: 4 }],
  verify: [
    crypto.verify,
    'sha256',
    bytes(3),
    { key: ec.publicKey, dsaEncoding: 'ieee-p1363' },
    bytes(64),
  ],
  publicEncrypt: [
    crypto.publicEncrypt,
    { key: rsa.publicKey, padding: 4, oaepLabel: bytes(1) },
    bytes(3),
  ],
  decapsulate: [crypto.decapsulate, kem.privateKey, bytes(768)],
  diffieHellman: [crypto.diffieHellman, { ...ec }],
  'ECDH computeSecret': [of(ecdh, 'computeSecret'), ecdh().getPublicKey()],
  'ECDH setPrivateKey': [of(ecdh, 'setPrivateKey'), bytes(32)],
  createDiffieHellman: [crypto.createDiffieHellman, prime, 2],
  'DiffieHellman computeSecret': [of(dh, 'computeSecret'), bytes(20)],
  X509Certificate: [(text) => new crypto.X509Certificate(text), certificate.raw],
  checkHost: [of(() => certificate, 'checkHost'), 'a.test', { subject: 'always' }],
  checkPrivateKey: [of(() => certificate, 'checkPrivateKey'), ec.privateKey],
  verifySpkac: [crypto.Certificate.verifySpkac, fixture('request.spkac')],
  'subtle.encrypt': [
    web('encrypt'),
    { name: 'AES-GCM', iv: bytes(12), tagLength: 96 },
    aes,
    bytes(3),
  ],
  'subtle.deriveBits': [
    web('deriveBits'),
    { name: 'PBKDF2', hash: 'SHA-1', salt: bytes(1), iterations: 2 },
    password,
    64,
  ],
  'subtle.importKey': [
    web('importKey'),
    'raw',
    bytes(16),
    { name: 'HMAC', hash: 'SHA-1', length: 128 },
    true,
    ['sign'],
  ],
  gzip: [zlib.gzipSync, bytes(9), { windowBits: 9, memLevel: 1, chunkSize: 64, finishFlush: 4 }],
  zstd: [
    zlib.zstdCompressSync,
    bytes(9),
    { params: { 100: 3 }, pledgedSrcSize: 9, dictionary: bytes(3) },
  ],
};

for (const [name, [call, ...sound]] of Object.entries(CALLS)) {
  test(`${name} refuses odd arguments with errors, and works afterwards`, async () => {
    const refusals = [];
    for (const args of variations(sound)) {
      await Promise.try(call, ...args).catch((error) => refusals.push(error));
    }
    assert.ok(refusals.length > 0);
    assert.deepEqual(
      refusals.filter((error) => !(error instanceof Error)),
      [],
    );
    await call(...sound);
  });
}

test('memory may shrink or be taken away while the pool has a job on it', async () => {
  const size = 1 << 20;
  const jobs = [
    (data) => promisify(crypto.randomFill)(data),
    (data) => promisify(crypto.sign)('sha256', data, ec.privateKey),
    (data) => promisify(crypto.pbkdf2)(data, data, 1, 8, 'sha1'),
    (data) => subtle.digest('SHA-256', data),
    (data) => promisify(zlib.gzip)(data),
    (data) => promisify(zlib.zstdCompress)(data),
    (data) => promisify(zlib.brotliCompress)(data),
  ];
  for (const job of jobs) {
    for (const withdraw of [(buffer) => buffer.resize(0), (buffer) => buffer.transfer(0)]) {
      const buffer = new ArrayBuffer(size, { maxByteLength: size });
      const pending = Promise.try(job, new Uint8Array(buffer));
      withdraw(buffer);
      await pending.catch((error) => assert.ok(error instanceof Error));
    }
  }
});
