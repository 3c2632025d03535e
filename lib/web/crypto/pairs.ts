// The algorithms with key pairs: RSA, the elliptic curves, ML-DSA and ML-KEM.
import { copyOf, type KeyHandle, type Settings, toBigInt } from 'gyre:internal/crypto/bytes';
import { constants } from 'gyre:internal/crypto/constants';
import { curveOf, scalarSize } from 'gyre:internal/crypto/curves';
import { detailsOf, kindOf, numberIn } from 'gyre:internal/crypto/key-kinds';
import { contextSettings, fromP1363 } from 'gyre:internal/crypto/signatures';
import * as native from 'gyre:native/crypto';
import {
  type Format,
  failure,
  inPool,
  type Members,
  toBufferSource,
  toLong,
  toText,
} from 'gyre:web/crypto/convert';
import { hashOf, joseNames, toHash } from 'gyre:web/crypto/digests';
import { type Key, toKey } from 'gyre:web/crypto/key';
import { type KeyRules, leadingBits, type Params, type Scheme } from 'gyre:web/crypto/scheme';

const ENCODED: Format[] = ['spki', 'pkcs8', 'jwk'];
const SIGNING: KeyRules['usages'] = { public: ['verify'], private: ['sign'] };
const AGREEING: KeyRules['usages'] = { public: [], private: ['deriveKey', 'deriveBits'] };

function generate(type: string, settings: Settings = {}): Promise<KeyHandle> {
  return inPool('KEYPAIRGENREQUEST', (request) =>
    native.generatePair(type, settings, false, request),
  );
}

type Signing = Required<Pick<Scheme, 'sign' | 'verify'>>;

function signing(
  plan: (params: Params, key: Key) => [digest: string | undefined, Settings],
): Signing {
  return {
    sign: (params, key, data) =>
      inPool('SIGNREQUEST', (request) =>
        native.signMessage(key.handle, ...plan(params, key), data, request),
      ),
    verify: (params, key, data, signature) =>
      inPool('SIGNREQUEST', (request) =>
        native.verifyMessage(key.handle, ...plan(params, key), data, signature, request),
      ),
  };
}

/** What a scheme adds to its family. */
type Variant = Omit<Scheme, 'name' | 'keys'> & Pick<KeyRules, 'usages' | 'jwkNames'>;

function rsa(name: string, { takes, usages, jwkNames, ...operations }: Variant): Scheme {
  const generateKey = { modulusLength: toLong, publicExponent: toBufferSource, hash: toHash };
  return {
    name,
    takes: { ...takes, generateKey, importKey: { hash: toHash } },
    ...operations,
    generatePair: ({ modulusLength, publicExponent }) =>
      generate('RSA', { bits: modulusLength, e: toBigInt(publicExponent) }),
    keys: {
      kind: 'rsa',
      usages,
      formats: ENCODED,
      jwkNames,
      describe: ({ hash }, { handle }) => ({
        name,
        modulusLength: detailsOf(handle).modulusLength,
        publicExponent: new Uint8Array(numberIn(handle, 'e')),
        hash,
      }),
    },
  };
}

const oaep: Variant = {
  takes: { encrypt: { 'label?': toBufferSource } },
  usages: { public: ['encrypt', 'wrapKey'], private: ['decrypt', 'unwrapKey'] },
  jwkNames: ({ hash }) => joseNames('RSA-OAEP-', hash).map((name) => name.replace(/-1$/, '')),
  cipher({ label }, key, data, encrypting) {
    const settings = {
      'pad-mode': constants.RSA_PKCS1_OAEP_PADDING,
      digest: hashOf(key),
      'oaep-label': label,
    };
    const run = encrypting ? native.encrypt : native.decrypt;
    return inPool('CIPHERREQUEST', (request) => run(key.handle, settings, data, request));
  },
};

const agreement: Variant = {
  takes: { deriveBits: { public: toKey } },
  usages: AGREEING,
  vet({ name, public: peer }, operation) {
    if (operation !== 'deriveBits') return;
    if (peer.type !== 'public')
      throw failure('InvalidAccess', 'algorithm.public must be a public key');
    if (peer.algorithm.name !== name) throw failure('InvalidAccess', 'key algorithm mismatch');
  },
  async derive({ public: peer }, key, bits) {
    if (peer.algorithm.namedCurve !== key.algorithm.namedCurve) {
      throw failure('InvalidAccess', 'Named curve mismatch');
    }
    // A point was checked when it was imported, and these curves have no small subgroups.
    const secret = await inPool<ArrayBuffer>('DERIVEBITSREQUEST', (request) =>
      native.agree(key.handle, peer.handle, false, request),
    );
    if (bits === null) return secret;
    if (bits > 8 * secret.byteLength) throw failure('Operation', 'derived bit length is too small');
    return leadingBits(secret, bits);
  },
};

const ECDSA_NAMES = new Map([
  ['P-256', 'ES256'],
  ['P-384', 'ES384'],
  ['P-521', 'ES512'],
]);

function ec(name: string, { takes, usages, vet, ...operations }: Variant): Scheme {
  const curved: Members = { namedCurve: toText };
  return {
    name,
    takes: { ...takes, generateKey: curved, importKey: curved },
    ...operations,
    vet(params, operation) {
      vet?.(params, operation);
      if (params.namedCurve === undefined || ECDSA_NAMES.has(params.namedCurve)) return;
      throw failure('NotSupported', 'Unrecognized namedCurve');
    },
    generatePair: ({ namedCurve }) => generate('EC', { group: namedCurve }),
    keys: {
      kind: 'ec',
      usages,
      formats: [...ENCODED, 'raw', 'raw-public'],
      // An exported key has no `alg`.
      jwkNames: ({ namedCurve = '' }) =>
        name === 'ECDSA' ? ['', ECDSA_NAMES.get(namedCurve) ?? ''] : [],
      describe({ namedCurve }, { type, handle }) {
        if (curveOf(handle)?.nistName !== namedCurve) throw failure('Data', 'Named curve mismatch');
        if (!native.isSound(handle, type === 'private')) throw failure('Data', 'Invalid keyData');
        return { name, namedCurve };
      },
    },
  };
}

const derSigning = signing(({ hash }) => [hash.name, {}]);

const ecdsa: Variant = {
  takes: { sign: { hash: toHash } },
  usages: SIGNING,
  sign: async (params, key, data) =>
    native.signatureToP1363(await derSigning.sign(params, key, data), scalarSize(key.handle)),
  verify: (params, key, data, signature) =>
    derSigning.verify(params, key, data, copyOf(fromP1363(signature, scalarSize(key.handle)))),
};

/** One whose name says all there is to know about a key. */
function fixed(name: string, { takes, usages, jwkNames, ...operations }: Variant): Scheme {
  return {
    name,
    takes: { ...takes, generateKey: {}, importKey: {} },
    ...operations,
    generatePair: () => generate(name),
    keys: {
      kind: name.toLowerCase(),
      usages,
      formats: [...ENCODED, 'raw-public', name.startsWith('ML-') ? 'raw-seed' : 'raw'],
      jwkNames,
    },
  };
}

const wholeMessage: Variant = {
  takes: { sign: { 'context?': toBufferSource } },
  usages: SIGNING,
  vet({ context }) {
    if (context && context.length > 255)
      throw failure('Operation', 'context must be at most 255 bytes');
  },
  ...signing(({ context }, key) => [undefined, contextSettings(kindOf(key.handle), context)]),
};

const edwards: Variant = { ...wholeMessage, jwkNames: ({ name }) => [name, 'EdDSA'] };

const encapsulation: Variant = {
  takes: { encapsulate: {} },
  usages: {
    public: ['encapsulateKey', 'encapsulateBits'],
    private: ['decapsulateKey', 'decapsulateBits'],
  },
};

export const PAIRS = [
  rsa('RSASSA-PKCS1-v1_5', {
    takes: { sign: {} },
    usages: SIGNING,
    jwkNames: ({ hash }) => joseNames('RS', hash),
    ...signing((_, key) => [hashOf(key), {}]),
  }),
  rsa('RSA-PSS', {
    takes: { sign: { saltLength: toLong } },
    usages: SIGNING,
    jwkNames: ({ hash }) => joseNames('PS', hash),
    ...signing(({ saltLength }, key) => [
      hashOf(key),
      { 'pad-mode': constants.RSA_PKCS1_PSS_PADDING, saltlen: saltLength },
    ]),
  }),
  rsa('RSA-OAEP', oaep),
  ec('ECDSA', ecdsa),
  ec('ECDH', agreement),
  fixed('Ed25519', { ...edwards, takes: { sign: {} } }),
  fixed('Ed448', edwards),
  fixed('X25519', agreement),
  fixed('X448', agreement),
  ...[44, 65, 87].map((size) => fixed(`ML-DSA-${size}`, wholeMessage)),
  ...[512, 768, 1024].map((size) => fixed(`ML-KEM-${size}`, encapsulation)),
];
