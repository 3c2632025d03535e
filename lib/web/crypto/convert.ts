// The Web IDL conversions that Web Crypto needs, and its errors.
import { type Bytes, copyOf } from 'gyre:internal/crypto/bytes';
import { defineErrors } from 'gyre:internal/errors';
import { promised, type Request } from 'gyre:internal/request';
import { isArrayBuffer, isSharedArrayBuffer } from 'gyre:internal/util/types';
import { DOMException } from 'gyre:web/dom-exception';
import { isObject, toSequence } from 'gyre:web/idl';

const said = [TypeError, (message: string): string => message] as const;

export const typeErrors = defineErrors({
  ERR_INVALID_ARG_TYPE: said,
  ERR_INVALID_ARG_VALUE: said,
  ERR_MISSING_ARGS: said,
  ERR_MISSING_OPTION: said,
  ERR_OUT_OF_RANGE: said,
});

type Stem = 'Data' | 'InvalidAccess' | 'NotSupported' | 'Operation' | 'Syntax' | 'TypeMismatch';

export function failure(stem: Stem, message: string, cause?: unknown): DOMException {
  const name = `${stem}Error`;
  return new DOMException(message, cause === undefined ? name : { name, cause });
}

export function operationFailed(cause?: unknown): DOMException {
  return failure('Operation', 'The operation failed for an operation-specific reason', cause);
}

/** Native work in the crypto lane. However it fails, that is an OperationError. */
export async function inPool<T>(type: string, start: (request: Request<T>) => void): Promise<T> {
  try {
    return await promised(type, start);
  } catch (cause) {
    throw operationFailed(cause);
  }
}

/** `label` begins the message of an error. */
export type Convert<T = unknown> = (value: unknown, label: string) => T;

export const toText: Convert<string> = (value) => `${value}`;

/** A copy, since the caller may change its own while the work waits. */
export const toBufferSource: Convert<Uint8Array<ArrayBuffer>> = (value, label) => {
  if (ArrayBuffer.isView(value) && isSharedArrayBuffer(value.buffer)) {
    throw typeErrors.ERR_INVALID_ARG_TYPE(
      `${label} is a view on a SharedArrayBuffer, which is not allowed.`,
    );
  }
  if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return copyOf(value as Bytes);
  throw typeErrors.ERR_INVALID_ARG_TYPE(
    `${label} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`,
  );
};

export function toUnsigned(bits: number): Convert<number> {
  return (value, label) => {
    const number = Math.trunc(+(value as number)) + 0;
    if (!Number.isFinite(number))
      throw typeErrors.ERR_INVALID_ARG_TYPE(`${label} is not a finite number.`);
    if (number >= 0 && number < 2 ** bits) return number;
    throw typeErrors.ERR_OUT_OF_RANGE(
      `${label} is outside the expected range of 0 to ${2 ** bits - 1}.`,
    );
  };
}

export const toOctet = toUnsigned(8);
export const toShort = toUnsigned(16);
export const toLong = toUnsigned(32);

function toEnum<const T extends string>(type: string, choices: readonly T[]): Convert<T> {
  return (value, label) => {
    const text = `${value}` as T;
    if (choices.includes(text)) return text;
    throw typeErrors.ERR_INVALID_ARG_VALUE(
      `${label} '${text}' is not a valid enum value of type ${type}.`,
    );
  };
}

const FORMATS = [
  'raw',
  'raw-public',
  'raw-seed',
  'raw-secret',
  'raw-private',
  'pkcs8',
  'spki',
  'jwk',
] as const;
export type Format = (typeof FORMATS)[number];
export const toFormat = toEnum('KeyFormat', FORMATS);

export const USAGES = [
  'encrypt',
  'decrypt',
  'sign',
  'verify',
  'deriveKey',
  'deriveBits',
  'wrapKey',
  'unwrapKey',
  'encapsulateKey',
  'encapsulateBits',
  'decapsulateKey',
  'decapsulateBits',
] as const;
export type Usage = (typeof USAGES)[number];
const toUsage = toEnum('KeyUsage', USAGES);

/** Each once, in the standard's order. */
export const toUsages: Convert<Usage[]> = (value, label) => {
  const given = toSequence(label, value).map((usage, index) =>
    toUsage(usage, `${label}[${index}]`),
  );
  return USAGES.filter((usage) => given.includes(usage));
};

/** A member whose name ends in "?" may be left out. They are read in the order given. */
export type Members = Record<string, Convert>;

export function toDictionaryOf(
  type: string,
  members: Members,
  value: unknown,
  label: string,
): Record<string, unknown> {
  if (value !== undefined && value !== null && !isObject(value)) {
    throw typeErrors.ERR_INVALID_ARG_TYPE(`${label} cannot be converted to a dictionary`);
  }
  const dictionary: Record<string, unknown> = Object.create(null);
  for (const [spelling, convert] of Object.entries(members)) {
    const name = spelling.replace('?', '');
    const member = (value as Record<string, unknown> | undefined)?.[name];
    if (member !== undefined) dictionary[name] = convert(member, `${label}'s ${name}`);
    else if (name === spelling) {
      throw typeErrors.ERR_MISSING_OPTION(
        `${label} cannot be converted to '${type}' because '${name}' is required in '${type}'.`,
      );
    }
  }
  return dictionary;
}

const JWK_TEXTS = 'alg crv d dp dq e k kty n p priv pub q qi use x y'.split(' ');
const JWK_MEMBERS: Members = {
  ...Object.fromEntries(JWK_TEXTS.map((name) => [`${name}?`, toText])),
  'ext?': Boolean,
  'key_ops?': (value, label) => toSequence(label, value).map((name) => `${name}`),
};

export const toJwk: Convert<Record<string, unknown>> = (value, label) =>
  toDictionaryOf('JsonWebKey', JWK_MEMBERS, value, label);
