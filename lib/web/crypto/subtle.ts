// SubtleCrypto. Its methods convert their arguments and check a key's rights; the schemes do the rest.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { copyOf } from 'gyre:internal/crypto/bytes';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';
import { findRules, normalize, rulesOf } from 'gyre:web/crypto/algorithms';
import {
  type Convert,
  type Format,
  failure,
  inPool,
  toBufferSource,
  toFormat,
  toJwk,
  toLong,
  toUsages,
  typeErrors,
  type Usage,
} from 'gyre:web/crypto/convert';
import { type CryptoKey, cryptoKeyFrom, type Key, toKey } from 'gyre:web/crypto/key';
import type { Choice, Data, Operation, Scheme } from 'gyre:web/crypto/scheme';
import {
  checkUsages,
  exportKey,
  generateKey,
  importKey,
  type Order,
} from 'gyre:web/crypto/transfer';
import { defineInterface } from 'gyre:web/idl';

const ORDINALS = ['1st', '2nd', '3rd', '4th', '5th', '6th', '7th'];

const asGiven: Convert = (value) => value;

/** Checks the receiver, and converts the arguments. There must be one for each converter. */
function take<const Converters extends Convert[]>(
  receiver: unknown,
  method: string,
  given: unknown[],
  ...converters: Converters
): { [Index in keyof Converters]: ReturnType<Converters[Index]> } {
  if (receiver !== (method === 'supports' ? SubtleCrypto : subtle)) {
    throw errors.ERR_INVALID_THIS(
      method === 'supports' ? 'SubtleCrypto constructor' : 'SubtleCrypto',
    );
  }
  const prefix = `Failed to execute '${method}' on 'SubtleCrypto':`;
  const { length } = converters;
  if (given.length < length) {
    throw typeErrors.ERR_MISSING_ARGS(
      `${prefix} ${length} argument${length === 1 ? '' : 's'} required, but only ${given.length} present.`,
    );
  }
  return converters.map((convert, index) =>
    convert(given[index], `${prefix} ${ORDINALS[index]} argument`),
  ) as never;
}

/** A scheme has the method for each operation that it takes. */
type Able = Required<Scheme>;

function permit({ scheme }: Choice, key: Key, usage: Usage, role = 'key'): Able {
  if (!key.usages.includes(usage))
    throw failure('InvalidAccess', `${role} does not have ${usage} usage`);
  if (key.algorithm.name !== scheme.name) throw failure('InvalidAccess', 'Key algorithm mismatch');
  return scheme as Able;
}

function cipher(
  usage: 'encrypt' | 'decrypt',
  receiver: unknown,
  given: unknown[],
): Promise<ArrayBuffer> {
  const [algorithm, key, data] = take(receiver, usage, given, asGiven, toKey, toBufferSource);
  const choice = normalize(algorithm, 'encrypt');
  return permit(choice, key, usage).cipher(choice.params, key, data, usage === 'encrypt');
}

function order(
  algorithm: unknown,
  extractable: boolean,
  usages: Usage[],
  operation: Operation = 'importKey',
): Order {
  return { ...normalize(algorithm, operation), extractable, usages };
}

const importSecret = (wanted: Order, bits: ArrayBuffer): CryptoKey =>
  importKey(wanted, 'raw-secret', new Uint8Array(bits));

function lengthToDerive(algorithm: unknown): number | null {
  const { scheme, params } = normalize(algorithm, 'keyLength');
  return (scheme as Able).keyLength(params);
}

const toLength = (value: unknown): number | null =>
  value === undefined || value === null ? null : toLong(value, 'length');

function serialized(format: Format, key: Key, wrapper: string): Data {
  const exported = exportKey(format, key);
  if (format !== 'jwk') return new Uint8Array(exported as ArrayBuffer);
  // AES-KW takes only multiples of eight bytes, and JSON may end in spaces.
  const json = JSON.stringify(exported);
  return copyOf(
    Buffer.from(wrapper === 'AES-KW' ? json.padEnd(8 * Math.ceil(json.length / 8)) : json),
  );
}

function parsedJwk(bytes: ArrayBuffer): Record<string, unknown> {
  try {
    return toJwk(JSON.parse(Buffer.from(bytes).toString()), 'The unwrapped key');
  } catch (cause) {
    throw failure('Data', 'Invalid wrapped JWK key', cause);
  }
}

/** The ciphertext, and the shared secret. */
function encapsulate(
  algorithm: unknown,
  key: Key,
  usage: Usage,
): Promise<[ArrayBuffer, ArrayBuffer]> {
  permit(normalize(algorithm, 'encapsulate'), key, usage, 'encapsulationKey');
  return inPool('DERIVEBITSREQUEST', (request) => native.encapsulate(key.handle, {}, request));
}

function decapsulate(
  algorithm: unknown,
  key: Key,
  usage: Usage,
  ciphertext: Data,
): Promise<ArrayBuffer> {
  permit(normalize(algorithm, 'encapsulate'), key, usage, 'decapsulationKey');
  return inPool('DERIVEBITSREQUEST', (request) =>
    native.decapsulate(key.handle, {}, ciphertext, request),
  );
}

const keysOf = (algorithm: unknown): Able['keys'] | undefined => {
  const name =
    typeof algorithm === 'object' && algorithm !== null
      ? Reflect.get(algorithm, 'name')
      : algorithm;
  return findRules(`${name}`);
};

const SHARED_SECRET_BITS = 256;

function takesSharedSecret(algorithm: unknown): boolean {
  const { scheme, params } = normalize(algorithm, 'importKey');
  return (
    scheme.keys?.kind === undefined && (params.length ?? SHARED_SECRET_BITS) === SHARED_SECRET_BITS
  );
}

const exportable = (algorithm: unknown): boolean => !(keysOf(algorithm) ?? { sealed: true }).sealed;

/** False, or an exception, if the method would refuse the algorithm whatever else it was given. */
function probe(method: string, algorithm: unknown, extra: unknown): unknown {
  switch (method) {
    case 'digest':
    case 'generateKey':
    case 'importKey':
      return normalize(algorithm, method);
    case 'encrypt':
    case 'decrypt':
      return normalize(algorithm, 'encrypt');
    case 'sign':
    case 'verify':
      return normalize(algorithm, 'sign');
    case 'deriveBits':
      return normalize(algorithm, method, toLength(extra));
    case 'deriveKey':
      return (
        normalize(extra, 'importKey') && normalize(algorithm, 'deriveBits', lengthToDerive(extra))
      );
    case 'exportKey':
      return exportable(algorithm);
    case 'wrapKey':
      return exportable(extra) && normalize(algorithm, 'wrapKey');
    case 'unwrapKey':
      return normalize(extra, 'importKey') && normalize(algorithm, 'wrapKey');
    case 'getPublicKey':
      return keysOf(algorithm)?.kind;
    case 'encapsulateKey':
    case 'decapsulateKey':
      return takesSharedSecret(extra) && normalize(algorithm, 'encapsulate');
    default:
      return /^(en|de)capsulateBits$/.test(method) && normalize(algorithm, 'encapsulate');
  }
}

export class SubtleCrypto {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  static supports(...given: unknown[]): boolean {
    // biome-ignore lint/complexity/noThisInStatic: the receiver is what is checked.
    const [method, algorithm] = take(this, 'supports', given, String, asGiven);
    try {
      return Boolean(probe(method, algorithm, given[2]));
    } catch {
      return false;
    }
  }

  async encrypt(...given: unknown[]): Promise<ArrayBuffer> {
    return cipher('encrypt', this, given);
  }

  async decrypt(...given: unknown[]): Promise<ArrayBuffer> {
    return cipher('decrypt', this, given);
  }

  async sign(...given: unknown[]): Promise<ArrayBuffer> {
    const [algorithm, key, data] = take(this, 'sign', given, asGiven, toKey, toBufferSource);
    const choice = normalize(algorithm, 'sign');
    return permit(choice, key, 'sign').sign(choice.params, key, data);
  }

  async verify(...given: unknown[]): Promise<boolean> {
    const [algorithm, key, signature, data] = take(
      this,
      'verify',
      given,
      asGiven,
      toKey,
      toBufferSource,
      toBufferSource,
    );
    const choice = normalize(algorithm, 'sign');
    return permit(choice, key, 'verify').verify(choice.params, key, data, signature);
  }

  async digest(...given: unknown[]): Promise<ArrayBuffer> {
    const [algorithm, data] = take(this, 'digest', given, asGiven, toBufferSource);
    const { scheme, params } = normalize(algorithm, 'digest');
    return (scheme as Able).digest(params, data);
  }

  async generateKey(...given: unknown[]): Promise<object> {
    return generateKey(
      order(...take(this, 'generateKey', given, asGiven, Boolean, toUsages), 'generateKey'),
    );
  }

  async deriveKey(...given: unknown[]): Promise<CryptoKey> {
    const [algorithm, key, ...rest] = take(
      this,
      'deriveKey',
      given,
      asGiven,
      toKey,
      asGiven,
      Boolean,
      toUsages,
    );
    const wanted = order(...rest);
    const bits = lengthToDerive(rest[0]);
    const choice = normalize(algorithm, 'deriveBits', bits);
    return importSecret(
      wanted,
      await permit(choice, key, 'deriveKey', 'baseKey').derive(choice.params, key, bits),
    );
  }

  async deriveBits(...given: unknown[]): Promise<ArrayBuffer> {
    const [algorithm, key] = take(this, 'deriveBits', given, asGiven, toKey);
    const bits = toLength(given[2]);
    const choice = normalize(algorithm, 'deriveBits', bits);
    return permit(choice, key, 'deriveBits', 'baseKey').derive(choice.params, key, bits);
  }

  async importKey(...given: unknown[]): Promise<CryptoKey> {
    const toData = given[0] === 'jwk' ? toJwk : toBufferSource;
    const [format, data, ...rest] = take(
      this,
      'importKey',
      given,
      toFormat,
      toData,
      asGiven,
      Boolean,
      toUsages,
    );
    return importKey(order(...rest), format, data);
  }

  async exportKey(...given: unknown[]): Promise<object> {
    return exportKey(...take(this, 'exportKey', given, toFormat, toKey));
  }

  async wrapKey(...given: unknown[]): Promise<ArrayBuffer> {
    const [format, key, wrapper, algorithm] = take(
      this,
      'wrapKey',
      given,
      toFormat,
      toKey,
      toKey,
      asGiven,
    );
    const choice = normalize(algorithm, 'wrapKey');
    const scheme = permit(choice, wrapper, 'wrapKey', 'wrappingKey');
    return scheme.cipher(choice.params, wrapper, serialized(format, key, scheme.name), true);
  }

  async unwrapKey(...given: unknown[]): Promise<CryptoKey> {
    const converters = [
      toFormat,
      toBufferSource,
      toKey,
      asGiven,
      asGiven,
      Boolean,
      toUsages,
    ] as const;
    const [format, wrapped, wrapper, algorithm, ...rest] = take(
      this,
      'unwrapKey',
      given,
      ...converters,
    );
    const choice = normalize(algorithm, 'wrapKey');
    const wanted = order(...rest);
    const scheme = permit(choice, wrapper, 'unwrapKey', 'unwrappingKey');
    const bytes = await scheme.cipher(choice.params, wrapper, wrapped, false);
    return importKey(wanted, format, format === 'jwk' ? parsedJwk(bytes) : new Uint8Array(bytes));
  }

  async getPublicKey(...given: unknown[]): Promise<CryptoKey> {
    const [key, usages] = take(this, 'getPublicKey', given, toKey, toUsages);
    if (key.type !== 'private') {
      throw failure(
        key.type === 'secret' ? 'NotSupported' : 'InvalidAccess',
        'key must be a private key',
      );
    }
    checkUsages(key.algorithm.name, usages, rulesOf(key).usages.public);
    return cryptoKeyFrom({ ...key, type: 'public', extractable: true, usages });
  }

  async encapsulateBits(...given: unknown[]): Promise<object> {
    const [algorithm, key] = take(this, 'encapsulateBits', given, asGiven, toKey);
    const [ciphertext, sharedKey] = await encapsulate(algorithm, key, 'encapsulateBits');
    return { sharedKey, ciphertext };
  }

  async encapsulateKey(...given: unknown[]): Promise<object> {
    const [algorithm, key, ...rest] = take(
      this,
      'encapsulateKey',
      given,
      asGiven,
      toKey,
      asGiven,
      Boolean,
      toUsages,
    );
    const wanted = order(...rest);
    const [ciphertext, shared] = await encapsulate(algorithm, key, 'encapsulateKey');
    return { sharedKey: importSecret(wanted, shared), ciphertext };
  }

  async decapsulateBits(...given: unknown[]): Promise<ArrayBuffer> {
    const [algorithm, key, ciphertext] = take(
      this,
      'decapsulateBits',
      given,
      asGiven,
      toKey,
      toBufferSource,
    );
    return decapsulate(algorithm, key, 'decapsulateBits', ciphertext);
  }

  async decapsulateKey(...given: unknown[]): Promise<CryptoKey> {
    const converters = [asGiven, toKey, toBufferSource, asGiven, Boolean, toUsages] as const;
    const [algorithm, key, ciphertext, ...rest] = take(
      this,
      'decapsulateKey',
      given,
      ...converters,
    );
    const wanted = order(...rest);
    return importSecret(wanted, await decapsulate(algorithm, key, 'decapsulateKey', ciphertext));
  }
}

defineInterface(SubtleCrypto);

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
