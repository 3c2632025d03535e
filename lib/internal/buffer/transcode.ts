// Questions about the text in some bytes, and its conversion to another encoding.
import { checkBytes } from 'gyre:internal/buffer/arguments';
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { decode, fromText } from 'gyre:internal/buffer/codec';
import { ASCII, LATIN1, namedEncodingId, UTF8, UTF16LE } from 'gyre:internal/buffer/encodings';
import { errors } from 'gyre:internal/errors';
import { isAnyArrayBuffer, isTypedArray } from 'gyre:internal/util/types';
import * as native from 'gyre:native/buffer';

function checkInput(input: unknown): ArrayBufferView | ArrayBufferLike {
  if (isTypedArray(input) || isAnyArrayBuffer(input)) return input;
  throw errors.ERR_INVALID_ARG_TYPE('input', ['ArrayBuffer', 'Buffer', 'TypedArray'], input);
}

export function isUtf8(input: unknown): boolean {
  return native.isUtf8(checkInput(input));
}

export function isAscii(input: unknown): boolean {
  return native.isAscii(checkInput(input));
}

/** Node reports these under ICU's names. */
function failure(code: string, errno: number): Error {
  return Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno });
}

export function transcode(source: Uint8Array, fromEncoding: string, toEncoding: string): Buffer {
  const { length } = checkBytes('source', source);
  if (length === 0) return fromText('', UTF8);
  const from = namedEncodingId(fromEncoding) ?? Infinity;
  const to = namedEncodingId(toEncoding) ?? Infinity;
  if (from > UTF16LE || to > UTF16LE) throw failure('U_ILLEGAL_ARGUMENT_ERROR', 1);
  if (from === UTF8 && to === UTF16LE && !isUtf8(source)) throw failure('U_INVALID_CHAR_FOUND', 10);
  let text = decode(source, from === ASCII ? LATIN1 : from, 0, length);
  if (from === ASCII && to !== UTF16LE) text = text.replace(/[\x80-\xff]/g, '\ufffd');
  if (to === ASCII) text = text.replace(/[\x80-\u{10ffff}]/gu, '?');
  if (to === LATIN1) text = text.replace(/[\u0100-\u{10ffff}]/gu, '?');
  return fromText(text, to);
}
