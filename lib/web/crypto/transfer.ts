// How keys come to be and leave: generation, import and export, by each scheme's KeyRules.
import { type Options, toSecret } from 'gyre:internal/crypto/bytes';
import { holdsPrivateKey, readJwk, writeJwk } from 'gyre:internal/crypto/jwk';
import { findKind, type KeyKind, kindOf } from 'gyre:internal/crypto/key-kinds';
import type { KeyMaterial, KeyType } from 'gyre:internal/crypto/key-store';
import { fillRandom } from 'gyre:internal/crypto/random';
import { readRaw, writeRaw } from 'gyre:internal/crypto/raw-keys';
import * as native from 'gyre:native/crypto';
import { normalize, rulesOf } from 'gyre:web/crypto/algorithms';
import {
  type Format,
  failure,
  operationFailed,
  toUsages,
  type Usage,
} from 'gyre:web/crypto/convert';
import { type CryptoKey, cryptoKeyFrom, type Key } from 'gyre:web/crypto/key';
import { type Choice, type Data, type KeyRules, leadingBits } from 'gyre:web/crypto/scheme';

/** What the caller wants of a new key. */
export interface Order extends Choice {
  extractable: boolean;
  usages: Usage[];
}

const rulesFor = ({ scheme }: Choice): KeyRules => scheme.keys as KeyRules;

export function checkUsages(name: string, usages: Usage[], allowed: Usage[] = []): void {
  if (usages.every((usage) => allowed.includes(usage))) return;
  throw failure('Syntax', `Unsupported key usage for ${name} key`);
}

function keyFrom(order: Order, material: KeyMaterial): Key {
  const { params, extractable, usages } = order;
  const rules = rulesFor(order);
  if (rules.sealed && extractable)
    throw failure('Syntax', `${params.name} keys are not extractable`);
  if (
    (material.type === 'secret' ? undefined : (kindOf(material.handle)?.type ?? '')) !== rules.kind
  ) {
    throw failure('Data', 'Invalid key type');
  }
  const algorithm = rules.describe?.(params, material) ?? { name: params.name };
  return { type: material.type, handle: material.handle, algorithm, extractable, usages };
}

function usable(key: Key, occasion: string): CryptoKey {
  if (key.type === 'public' || key.usages.length > 0) return cryptoKeyFrom(key);
  throw failure('Syntax', `Usages cannot be empty when ${occasion}.`);
}

const imported = (key: Key): CryptoKey => usable(key, `importing a ${key.type} key`);

/** Wipes the bytes. An HMAC key may end within its last byte. */
function takeSecret({ params }: Choice, bytes: Data): KeyMaterial {
  const bits = params.length;
  const partial = bits !== undefined && Math.ceil(bits / 8) === bytes.length;
  const handle = toSecret('keyData', partial ? leadingBits(bytes.buffer, bits) : bytes);
  bytes.fill(0);
  return { type: 'secret', handle };
}

export async function generateKey(order: Order): Promise<CryptoKey | object> {
  const { scheme, params, usages } = order;
  const allowed = rulesFor(order).usages;
  checkUsages(params.name, usages, Object.values(allowed).flat());
  if (scheme.generatePair === undefined) {
    const bytes = new Uint8Array(Math.ceil((scheme.keyLength?.(params) ?? 0) / 8));
    fillRandom(bytes);
    return usable(keyFrom(order, takeSecret(order, bytes)), 'creating a key');
  }
  const key = keyFrom(order, { type: 'public', handle: await scheme.generatePair(params) });
  const half = (type: KeyType, extractable: boolean): CryptoKey => {
    const own = usages.filter((usage) => allowed[type]?.includes(usage));
    return usable({ ...key, type, extractable, usages: own }, 'creating a key');
  };
  return { publicKey: half('public', true), privateKey: half('private', order.extractable) };
}

function typeIn(format: Format, rules: KeyRules, data: Data | Options): KeyType {
  if (rules.kind === undefined) return 'secret';
  if (format === 'jwk') return holdsPrivateKey(data as Options) ? 'private' : 'public';
  return format === 'pkcs8' || format === 'raw-seed' ? 'private' : 'public';
}

const kindFor = (rules: KeyRules): KeyKind | undefined => findKind(rules.kind ?? '');

function checkJwk(order: Order, jwk: Options): void {
  const rules = rulesFor(order);
  const kind = kindFor(rules);
  const refuse = (message: string): never => {
    throw failure('Data', message);
  };
  if (jwk.kty === undefined) refuse('Invalid keyData');
  if (jwk.kty !== (kind?.family ?? 'oct')) refuse('Invalid JWK "kty" Parameter');
  const use = 'sign' in order.scheme.takes ? 'sig' : 'enc';
  if (order.usages.length > 0 && (jwk.use ?? use) !== use) refuse('Invalid JWK "use" Parameter');
  const operations = jwk.key_ops as string[] | undefined;
  if (operations && new Set(operations).size < operations.length) refuse('Duplicate key operation');
  if (operations && !order.usages.every((usage) => operations.includes(usage))) {
    refuse('Key operations and usage mismatch');
  }
  if (jwk.ext === false && order.extractable)
    refuse('JWK "ext" Parameter and extractable mismatch');
  const curve = kind?.family === 'OKP' ? kind.name : order.params.namedCurve;
  if (curve !== undefined && jwk.crv !== undefined && jwk.crv !== curve) {
    refuse('JWK "crv" does not match the requested algorithm');
  }
}

function readMaterial(
  order: Order,
  format: Format,
  type: KeyType,
  data: Data | Options,
): KeyMaterial {
  if (format === 'jwk') {
    const jwk = data as Options;
    if (type !== 'secret') return { type, handle: readJwk(jwk, type === 'private') };
    return takeSecret(order, new Uint8Array(native.secretBytes(toSecret('k', jwk.k, 'base64url'))));
  }
  const bytes = data as Data;
  if (type === 'secret') return takeSecret(order, bytes);
  try {
    if (format === 'spki') return { type, handle: native.readPublicDer(bytes, format) };
    if (format === 'pkcs8')
      return { type, handle: native.readPrivateDer(bytes, format, undefined) };
    const raw = format === 'raw-seed' ? format : 'raw-public';
    return {
      type,
      handle: readRaw(raw, kindFor(rulesFor(order)) as KeyKind, bytes, order.params.namedCurve),
    };
  } finally {
    bytes.fill(0);
  }
}

/** Bytes are wiped once they are read. */
export function importKey(order: Order, format: Format, data: Data | Options): CryptoKey {
  const { name } = order.params;
  const rules = rulesFor(order);
  if (!rules.formats.includes(format)) {
    throw failure('NotSupported', `Unable to import ${name} using ${format} format`);
  }
  const type = typeIn(format, rules, data);
  checkUsages(name, order.usages, rules.usages[type]);
  if (format === 'jwk') checkJwk(order, data as Options);
  let material: KeyMaterial;
  try {
    material = readMaterial(order, format, type, data);
  } catch (cause) {
    throw failure('Data', 'Invalid keyData', cause);
  }
  const key = keyFrom(order, material);
  const alg = format === 'jwk' ? (data as Options).alg : undefined;
  const names = rules.jwkNames?.(key.algorithm).filter(Boolean) ?? [];
  if (alg !== undefined && names.length > 0 && !names.includes(alg as string)) {
    throw failure('Data', 'JWK "alg" does not match the requested algorithm');
  }
  return imported(key);
}

/** KeyObject's toCryptoKey. */
export function adoptKey(
  material: KeyMaterial,
  algorithm: unknown,
  extractable: unknown,
  keyUsages: unknown,
): CryptoKey {
  const choice = normalize(algorithm, 'importKey');
  const usages = toUsages(keyUsages, 'keyUsages');
  const allowed = rulesFor(choice).usages[material.type];
  if (allowed === undefined) throw failure('NotSupported', 'Unrecognized algorithm name');
  checkUsages(choice.params.name, usages, allowed);
  return imported(keyFrom({ ...choice, extractable: Boolean(extractable), usages }, material));
}

const FORMAT_HOLDS: Record<Format, KeyType[]> = {
  jwk: ['secret', 'public', 'private'],
  raw: ['secret', 'public'],
  'raw-secret': ['secret'],
  'raw-public': ['public'],
  spki: ['public'],
  'raw-private': ['private'],
  'raw-seed': ['private'],
  pkcs8: ['private'],
};

function writeBytes(format: Format, { type, handle, algorithm }: Key): ArrayBuffer {
  if (type === 'secret') return native.secretBytes(handle);
  if (format === 'pkcs8') return native.writePrivate(handle, format, false, undefined, undefined);
  if (format === 'raw-seed') return writeRaw(format, handle);
  if (format !== 'spki') return writeRaw('raw-public', handle);
  // A point is exported uncompressed, however it came.
  const { namedCurve } = algorithm;
  const kind = kindOf(handle) as KeyKind;
  const plain = namedCurve
    ? readRaw('raw-public', kind, writeRaw('raw-public', handle), namedCurve)
    : handle;
  return native.writePublic(plain, format, false);
}

export function exportKey(format: Format, key: Key): ArrayBuffer | object {
  const rules = rulesOf(key);
  const { name } = key.algorithm;
  if (rules.sealed) throw failure('NotSupported', `${name} key export is not supported`);
  if (!key.extractable) throw failure('InvalidAccess', 'key is not extractable');
  const known = rules.formats.includes(format);
  if (!known || !FORMAT_HOLDS[format].includes(key.type)) {
    const message = `Unable to export ${name} ${key.type} key using ${format} format`;
    throw failure(known ? 'InvalidAccess' : 'NotSupported', message);
  }
  try {
    if (format !== 'jwk') return writeBytes(format, key);
    const alg = rules.jwkNames?.(key.algorithm)[0];
    return { key_ops: [...key.usages], ext: true, ...(alg && { alg }), ...writeJwk(key) };
  } catch (cause) {
    throw operationFailed(cause);
  }
}
