// Bytes as the functions of node:crypto take them and give them back.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { decode, fromText } from 'gyre:internal/buffer/codec';
import { checkedEncodingId, encodingId, HEX, UTF8 } from 'gyre:internal/buffer/encodings';
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { Request } from 'gyre:internal/request';
import { isAnyArrayBuffer } from 'gyre:internal/util/types';
import * as native from 'gyre:native/crypto';

export type Bytes = ArrayBufferView | ArrayBufferLike;
export type Callback<T> = (error: Error | null, value?: T) => void;
export type KeyHandle = ReturnType<typeof native.makeSecret>;
export type Options = Record<string, unknown>;
export type Settings = Parameters<typeof native.deriveSync>[1];

export const VIEW_TYPES = ['Buffer', 'TypedArray', 'DataView'];
export const BYTE_TYPES = ['ArrayBuffer', ...VIEW_TYPES];
export const SIZES = { min: 0, max: 2 ** 31 - 1 };

export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
}

export function checkBytes(name: string, value: unknown): Bytes {
  if (isBytes(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, BYTE_TYPES, value);
}

export function checkData(name: string, value: unknown): string | Bytes {
  if (typeof value === 'string' || isBytes(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['string', ...BYTE_TYPES], value);
}

const inputEncodingId = (name: unknown): number =>
  name === 'buffer' || typeof name !== 'string' ? UTF8 : checkedEncodingId(name);

export function toBytes(name: string, value: unknown, encoding?: unknown): Bytes {
  const data = checkData(name, value);
  return typeof data === 'string' ? fromText(data, inputEncodingId(encoding)) : data;
}

/** A copy that is wiped when it is collected, where a string would pass through Buffer's slab. */
export function toSecret(name: string, value: unknown, encoding?: unknown): KeyHandle {
  const data = checkData(name, value);
  return native.makeSecret(data, typeof data === 'string' ? inputEncodingId(encoding) : UTF8);
}

/** Checks the arguments of an update(), and returns the encoding to read `data` in. */
export function updateEncodingId(data: unknown, encoding: unknown): number {
  if (typeof data !== 'string') {
    if (ArrayBuffer.isView(data)) return UTF8;
    throw errors.ERR_INVALID_ARG_TYPE('data', ['string', ...VIEW_TYPES], data);
  }
  const id = encodingId(encoding) ?? UTF8;
  if (id !== HEX || data.length % 2 === 0) return id;
  const reason = `is invalid for data of length ${data.length}`;
  throw errors.ERR_INVALID_ARG_VALUE('encoding', encoding, reason);
}

/** Shares the memory. */
export function toBuffer(bytes: Bytes): Buffer {
  if (!ArrayBuffer.isView(bytes)) return Buffer.from(bytes);
  if (bytes.byteLength === 0) return new BufferView(0);
  return new BufferView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** For work that runs later, while the caller may be reusing its memory. */
export function copyOf(bytes: Bytes): Uint8Array<ArrayBuffer> {
  return bytes.byteLength === 0 ? new Uint8Array() : new Uint8Array(toBuffer(bytes));
}

/** Text in that encoding, or a Buffer if there is none. */
export function present(bytes: Bytes, encoding?: unknown): Buffer | string {
  const buffer = toBuffer(bytes);
  if (!encoding || encoding === 'buffer') return buffer;
  return decode(buffer, checkedEncodingId(encoding), 0, buffer.length);
}

/** Big-endian. */
export function toBigInt(bytes: Bytes): bigint {
  return BigInt(`0x0${present(bytes, 'hex')}`);
}

export function fromBigInt(number: bigint): Buffer {
  const digits = number.toString(16);
  return fromText(digits.length % 2 === 0 ? digits : `0${digits}`, HEX);
}

/** A request that calls back with the error alone, or with null and the converted result. */
export function answering<T, Result>(
  type: string,
  callback: Callback<NoInfer<Result>>,
  convert: (value: T) => Result,
): Request<T> {
  return new Request<T>(type, (error, value) =>
    error === null ? callback(null, convert(value)) : callback(error),
  );
}

/** The two forms of one native function. */
export type Twins<Args extends unknown[], T> = [
  now: (...args: Args) => T,
  later: (...args: [...Args, Request<T>]) => void,
];

/** Returns the result if there is no callback. With one, the work runs in the pool. */
export function nowOrLater<Args extends unknown[], T, Result>(
  type: string,
  [now, later]: Twins<Args, T>,
  args: NoInfer<Args>,
  convert: (value: T) => Result,
  callback: unknown,
): Result | undefined {
  if (callback === undefined) return convert(now(...args));
  later(...args, answering(type, check.func('callback', callback as Callback<Result>), convert));
  return undefined;
}
