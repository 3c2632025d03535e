// What each algorithm of Web Crypto supplies, and how a caller's description selects one.
import type { KeyHandle } from 'gyre:internal/crypto/bytes';
import type { KeyMaterial, KeyType } from 'gyre:internal/crypto/key-store';
import {
  type Format,
  failure,
  type Members,
  toDictionaryOf,
  toText,
  type Usage,
} from 'gyre:web/crypto/convert';
import type { Key, KeyAlgorithm } from 'gyre:web/crypto/key';
import { isObject } from 'gyre:web/idl';

export type Data = Uint8Array<ArrayBuffer>;

/** An operation shares the parameters of its inverse, such as "decrypt" those of "encrypt". */
export type Operation =
  | 'digest'
  | 'encrypt'
  | 'wrapKey'
  | 'sign'
  | 'deriveBits'
  | 'encapsulate'
  | 'generateKey'
  | 'importKey'
  | 'keyLength';

/** The members of all the standard's dictionaries. A scheme reads only those that it declares. */
export interface Params {
  name: string;
  hash: { name: string };
  length?: number;
  outputLength: number;
  iv: Data;
  counter: Data;
  additionalData?: Data;
  tagLength?: number;
  label?: Data;
  context?: Data;
  customization?: Data;
  functionName?: Data;
  modulusLength: number;
  publicExponent: Data;
  saltLength: number;
  namedCurve: string;
  public: Key;
  salt: Data;
  info: Data;
  iterations: number;
  nonce: Data;
  parallelism: number;
  memory: number;
  passes: number;
  version?: number;
  secretValue?: Data;
  associatedData?: Data;
}

export interface Scheme {
  name: string;
  /** The operations that it has, and what each takes. */
  takes: Partial<Record<Operation, Members>>;
  /** Throws for parameters that no key or data could make right. */
  vet?(params: Params, operation: Operation, bits?: number | null): void;
  digest?(params: Params, data: Data): Promise<ArrayBuffer>;
  cipher?(params: Params, key: Key, data: Data, encrypting: boolean): Promise<ArrayBuffer>;
  sign?(params: Params, key: Key, data: Data): Promise<ArrayBuffer>;
  verify?(params: Params, key: Key, data: Data, signature: Data): Promise<boolean>;
  derive?(params: Params, key: Key, bits: number | null): Promise<ArrayBuffer>;
  /** In bits, of a secret key that is to be made or derived. Null takes all there are. */
  keyLength?(params: Params): number | null;
  generatePair?(params: Params): Promise<KeyHandle>;
  keys?: KeyRules;
}

export interface KeyRules {
  usages: Partial<Record<KeyType, Usage[]>>;
  formats: Format[];
  /** The `asymmetricKeyType` of a pair. */
  kind?: string;
  /** A password or the like, which is never given back. */
  sealed?: boolean;
  /** Refuses material that does not suit the parameters. */
  describe?(params: Params, material: KeyMaterial): KeyAlgorithm;
  /** The `alg` that a JWK is given, and then any others that it may have. */
  jwkNames?(algorithm: KeyAlgorithm): string[];
}

export type Schemes = Map<string, Scheme>;

export function indexed(schemes: Scheme[]): Schemes {
  return new Map(schemes.map((scheme) => [scheme.name.toLowerCase(), scheme]));
}

export interface Choice {
  scheme: Scheme;
  params: Params;
}

const LABEL = 'Failed to normalize algorithm: passed algorithm';

/** The standard's "normalize an algorithm". The first operation that the scheme has is taken. */
export function choose(schemes: Schemes, given: unknown, ...operations: Operation[]): Choice {
  const algorithm = isObject(given) ? given : { name: `${given}` };
  const name = toDictionaryOf('Algorithm', { name: toText }, algorithm, LABEL).name as string;
  // Only ASCII is folded: the Kelvin sign is no K.
  const scheme = schemes.get(name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()));
  const members = operations.map((operation) => scheme?.takes[operation]).find(Boolean);
  if (!scheme || !members) throw failure('NotSupported', 'Unrecognized algorithm name');
  const params = toDictionaryOf(`${scheme.name} parameters`, members, algorithm, LABEL);
  params.name = scheme.name;
  return { scheme, params: params as unknown as Params };
}

/** The first `bits` bits, with the rest of the last byte cleared. */
export function leadingBits(bytes: ArrayBuffer, bits: number): ArrayBuffer {
  const size = Math.ceil(bits / 8);
  const kept = new Uint8Array(size === bytes.byteLength ? bytes : bytes.slice(0, size));
  if (bits % 8 !== 0) kept[size - 1] &= 0xff00 >> (bits % 8);
  return kept.buffer;
}
