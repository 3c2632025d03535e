const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const { X509Certificate } = crypto;
const fixture = (name) => fs.readFileSync(`${__dirname}/fixtures/${name}`);
const authority = new X509Certificate(fixture('authority.pem'));
const leaf = new X509Certificate(fixture('leaf.pem'));
const leafKey = crypto.createPrivateKey(fixture('leaf-key.pem'));

test('a certificate tells its fields', () => {
  assert.equal(leaf.subject, 'O=Bücher\\, Inc.\nOU=one\nOU=two\nCN=leaf.test');
  assert.equal(leaf.issuer, 'CN=Test authority');
  assert.equal(leaf.serialNumber, '0ABC');
  assert.equal(leaf.validFrom, 'Jan  2 03:04:05 2020 GMT');
  assert.deepEqual(leaf.validToDate, new Date('2220-01-01Z'));
  assert.deepEqual(leaf.keyUsage, ['1.3.6.1.5.5.7.3.1', '1.3.6.1.5.5.7.3.2']);
  assert.equal(
    leaf.infoAccess,
    'OCSP - URI:http://ocsp.example.test/\nCA Issuers - URI:http://ca.example.test/ca.crt',
  );
  assert.equal(leaf.signatureAlgorithm, 'sha256WithRSAEncryption');
  assert.equal(
    leaf.fingerprint256.replaceAll(':', '').toLowerCase(),
    crypto.hash('sha256', leaf.raw),
  );
  assert.deepEqual([authority.ca, leaf.ca], [true, false]);
});

test('one alternative name cannot pass for two', () => {
  assert.deepEqual(leaf.subjectAltName.split(', '), [
    'DNS:*.example.test',
    'DNS:"evil.test\\u002c DNS:bank.test"',
    'IP Address:127.0.0.1',
    'IP Address:0:0:0:0:0:0:0:1',
    'email:me@example.test',
    'Registered ID:1.2.3.4',
    'othername:XmppAddr:me@chat.test',
    'DirName:"CN=dir\\u002cO=A\\\\\\u002c B"',
  ]);
  assert.equal(leaf.checkHost('bank.test'), undefined);
});

test('names are matched as the options say', () => {
  assert.equal(leaf.checkHost('www.example.test'), '*.example.test');
  assert.equal(leaf.checkHost('www.example.test', { wildcards: false }), undefined);
  assert.equal(leaf.checkHost('leaf.test'), undefined);
  assert.equal(leaf.checkHost('leaf.test', { subject: 'always' }), 'leaf.test');
  assert.equal(leaf.checkEmail('me@example.test'), 'me@example.test');
  assert.deepEqual([leaf.checkIP('::1'), leaf.checkIP('::2')], ['::1', undefined]);
  assert.throws(() => leaf.checkHost('a\0b'), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a certificate knows its issuer and its key', () => {
  assert.deepEqual([leaf.checkIssued(authority), authority.checkIssued(leaf)], [true, false]);
  assert.deepEqual([leaf.verify(authority.publicKey), leaf.verify(leaf.publicKey)], [true, false]);
  assert.deepEqual(
    [leaf.checkPrivateKey(leafKey), authority.checkPrivateKey(leafKey)],
    [true, false],
  );
});

test('the legacy object has names as objects, and the key’s numbers', () => {
  const { subject, infoAccess, nistCurve, bits, pubkey } = leaf.toLegacyObject();
  assert.deepEqual({ ...subject }, { O: 'Bücher, Inc.', OU: ['one', 'two'], CN: 'leaf.test' });
  assert.deepEqual(infoAccess['OCSP - URI'], ['http://ocsp.example.test/']);
  assert.deepEqual([nistCurve, bits, pubkey.length], ['P-256', 256, 65]);
  assert.equal(authority.toLegacyObject().exponent, '0x10001');
});

test('it comes back from DER, PEM and a clone', () => {
  for (const copy of [
    new X509Certificate(leaf.raw),
    new X509Certificate(`${leaf}`),
    structuredClone(leaf),
  ]) {
    assert.equal(copy.fingerprint, leaf.fingerprint);
  }
});

test('a damaged certificate is refused, or read and found unsigned', () => {
  const random = makeRandom();
  for (let round = 0; round < 200; round++) {
    const der = Buffer.from(leaf.raw);
    der[random.integer(10, der.length - 1)] ^= random.integer(1, 255);
    let damaged;
    try {
      damaged = new X509Certificate(der);
    } catch (error) {
      assert.match(error.code, /^ERR_OSSL_/);
      continue;
    }
    assert.equal(typeof damaged.toLegacyObject().serialNumber, 'string');
    assert.ok(!damaged.verify(authority.publicKey) || damaged.raw.equals(leaf.raw));
  }
});

test('a PKCS #12 bundle opens with its passphrase', () => {
  const bundle = crypto.parsePKCS12(fixture('leaf.p12'), { passphrase: 'sesame' });
  assert.ok(bundle.privateKey.equals(leafKey));
  const subjects = [bundle.certificate, ...bundle.additionalCertificates].map(
    (each) => each.subject,
  );
  assert.deepEqual(subjects, [leaf.subject, authority.subject]);
  assert.throws(() => crypto.parsePKCS12(fixture('leaf.p12')), /mac verify failure/);
});

test('an SPKAC gives its challenge and key', () => {
  const spkac = fixture('request.spkac');
  assert.equal(crypto.Certificate.verifySpkac(spkac), true);
  assert.equal(`${crypto.Certificate.exportChallenge(spkac)}`, 'riddle');
  assert.ok(
    crypto.createPublicKey(crypto.Certificate.exportPublicKey(spkac)).equals(authority.publicKey),
  );
  assert.equal(crypto.Certificate.verifySpkac('nonsense'), false);
});
