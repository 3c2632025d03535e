// Making new keys.
import * as check from 'gyre:internal/check';
import {
  answering,
  type Callback,
  type KeyHandle,
  type Options,
  type Settings,
  SIZES,
  toSecret,
} from 'gyre:internal/crypto/bytes';
import { curveNamed } from 'gyre:internal/crypto/curves';
import { groupDomain } from 'gyre:internal/crypto/diffie-hellman';
import { type Digest, digestNamed, findDigest } from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { type Half, keyWriter, type WrittenKey } from 'gyre:internal/crypto/key-formats';
import { findKind } from 'gyre:internal/crypto/key-kinds';
import { type KeyObject, keyObjectFrom } from 'gyre:internal/crypto/keys';
import { fillRandom } from 'gyre:internal/crypto/random';
import { errors } from 'gyre:internal/errors';
import { Request } from 'gyre:internal/request';
import * as native from 'gyre:native/crypto';

/** What OpenSSL is to be told, or a domain that is known already. */
type Recipe = { settings: Settings; newDomain?: boolean } | { domain: KeyHandle };

function rsaSettings(options: Options): Settings {
  const { modulusLength, publicExponent } = options;
  return {
    bits: check.integer('options.modulusLength', modulusLength, check.UINT32),
    e: BigInt(check.integer('options.publicExponent', publicExponent ?? 0x10001, check.UINT32)),
  };
}

function maskDigest(name: string): Digest {
  const digest = findDigest(name);
  if (digest === undefined)
    throw cryptoErrors.ERR_CRYPTO_INVALID_DIGEST(`Invalid MGF1 digest: ${name}`);
  return digest;
}

function pssSettings(options: Options): Settings {
  const { hashAlgorithm, mgf1HashAlgorithm, saltLength } = options;
  const settings = rsaSettings(options);
  if (saltLength !== undefined) check.integer('options.saltLength', saltLength, SIZES);
  const hash =
    hashAlgorithm === undefined
      ? undefined
      : digestNamed(check.string('options.hashAlgorithm', hashAlgorithm));
  const mask =
    mgf1HashAlgorithm === undefined
      ? hash
      : maskDigest(check.string('options.mgf1HashAlgorithm', mgf1HashAlgorithm));
  const saltlen = (saltLength as number | undefined) ?? hash?.size;
  return { ...settings, digest: hash?.name, 'mgf1-digest': mask?.name, saltlen };
}

function dsaRecipe({ modulusLength, divisorLength }: Options): Recipe {
  const pbits = check.integer('options.modulusLength', modulusLength, check.UINT32);
  const qbits = check.integer('options.divisorLength', divisorLength ?? 0, SIZES) || undefined;
  return { settings: { pbits, qbits }, newDomain: true };
}

function ecSettings({ namedCurve, paramEncoding }: Options): Settings {
  const { name } = curveNamed(check.string('options.namedCurve', namedCurve));
  if (paramEncoding === 'explicit') return { group: name, encoding: 'explicit' };
  if ((paramEncoding ?? 'named') === 'named') return { group: name };
  throw errors.ERR_INVALID_ARG_VALUE('options.paramEncoding', paramEncoding);
}

function dhRecipe(options: Options): Recipe {
  const given = (name: string): boolean => (options[name] ?? undefined) !== undefined;
  const [source, rival] = ['group', 'prime', 'primeLength'].filter(given);
  const conflict = rival ?? (source === 'group' && given('generator') ? 'generator' : undefined);
  if (conflict !== undefined) throw errors.ERR_INCOMPATIBLE_OPTION_PAIR(source, conflict);
  if (source === 'group')
    return { domain: groupDomain(check.string('options.group', options.group)) };
  const generator = check.integer('options.generator', options.generator ?? 2, SIZES);
  if (source === 'prime') {
    const p = { bigEndian: check.view('options.prime', options.prime) };
    return { domain: native.assembleKey('DH', { p, g: BigInt(generator) }) };
  }
  if (source === undefined) {
    throw errors.ERR_MISSING_OPTION('At least one of the group, prime, or primeLength options');
  }
  const pbits = check.integer('options.primeLength', options.primeLength, SIZES);
  return {
    settings: { type: 'generator', pbits, 'safeprime-generator': generator },
    newDomain: true,
  };
}

const RECIPES = new Map<string, (options: Options) => Recipe>([
  ['rsa', (options) => ({ settings: rsaSettings(options) })],
  ['rsa-pss', (options) => ({ settings: pssSettings(options) })],
  ['ec', (options) => ({ settings: ecSettings(options) })],
  ['dsa', dsaRecipe],
  ['dh', dhRecipe],
]);

const unsupported = (type: string): Error =>
  errors.ERR_INVALID_ARG_VALUE('type', type, 'must be a supported key type');

type Result = KeyObject | WrittenKey;

function halfWriter(type: string, options: Options, half: Half): (key: KeyHandle) => Result {
  const name = `options.${half}KeyEncoding`;
  const encoding = options[`${half}KeyEncoding`] ?? undefined;
  if (encoding === undefined) return (handle) => keyObjectFrom({ type: half, handle });
  if (typeof encoding !== 'object') throw errors.ERR_INVALID_ARG_VALUE(name, encoding);
  return keyWriter(name, encoding, half, type);
}

interface PairOrder {
  name: string;
  recipe: Recipe;
  write(key: KeyHandle): [publicKey: Result, privateKey: Result];
}

function readOrder(type: string, given: unknown): PairOrder {
  const kind = findKind(check.string('type', type));
  if (kind === undefined) throw unsupported(type);
  const plan = RECIPES.get(type);
  const options = (given === undefined && !plan ? {} : check.object('options', given)) as Options;
  const writePublic = halfWriter(type, options, 'public');
  const writePrivate = halfWriter(type, options, 'private');
  return {
    name: kind.name,
    recipe: plan?.(options) ?? { settings: {} },
    write: (key) => [writePublic(key), writePrivate(key)],
  };
}

export function generateKeyPairSync(type: string, options?: unknown): object {
  const { name, recipe, write } = readOrder(type, options);
  const [publicKey, privateKey] = write(
    'domain' in recipe
      ? native.generateWithinSync(recipe.domain)
      : native.generatePairSync(name, recipe.settings, recipe.newDomain === true),
  );
  return { publicKey, privateKey };
}

type PairCallback = (error: unknown, ...keys: Result[]) => void;

export function generateKeyPair(type: string, options: unknown, callback?: unknown): void {
  if (typeof options === 'function') [options, callback] = [undefined, options];
  const done = check.func('callback', callback as PairCallback);
  const { name, recipe, write } = readOrder(type, options);
  const request = new Request<KeyHandle>('KEYPAIRGENREQUEST', (error, key) => {
    let keys: Result[] = [];
    let failure: unknown = error;
    try {
      if (error === null) keys = write(key);
    } catch (thrown) {
      failure = thrown;
    }
    done(failure, ...keys);
  });
  if ('domain' in recipe) native.generateWithin(recipe.domain, request);
  else native.generatePair(name, recipe.settings, recipe.newDomain === true, request);
}

function secretSize(type: string, options: unknown): number {
  check.string('type', type);
  const { length } = check.object('options', options) as Options;
  if (type === 'aes') return check.oneOf('options.length', length, [128, 192, 256]) / 8;
  if (type !== 'hmac') throw unsupported(type);
  return Math.floor(check.integer('options.length', length, { ...SIZES, min: 8 }) / 8);
}

function takeSecret(bytes: Uint8Array): KeyObject {
  const handle = toSecret('key', bytes);
  bytes.fill(0);
  return keyObjectFrom({ type: 'secret', handle });
}

export function generateKeySync(type: string, options: unknown): KeyObject {
  const bytes = new Uint8Array(secretSize(type, options));
  fillRandom(bytes);
  return takeSecret(bytes);
}

export function generateKey(type: string, options: unknown, callback?: unknown): void {
  if (typeof options === 'function') [options, callback] = [undefined, options];
  const done = check.func('callback', callback as Callback<KeyObject>);
  const bytes = new Uint8Array(secretSize(type, options));
  native.fillRandom(
    bytes,
    answering<void, KeyObject>('KEYGENREQUEST', done, () => takeSecret(bytes)),
  );
}
