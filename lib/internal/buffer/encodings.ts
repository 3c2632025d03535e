// Node's encodings by name, and by the number that src/native/buffer/text.hpp knows them by.
import { errors } from 'gyre:internal/errors';

export const UTF8 = 0;
export const LATIN1 = 1;
export const ASCII = 2;
export const UTF16LE = 3;
export const BASE64 = 4;
export const BASE64URL = 5;
export const HEX = 6;

export const ENCODING_NAMES = [
  'utf8',
  'latin1',
  'ascii',
  'utf16le',
  'base64',
  'base64url',
  'hex',
] as const;

export type Encoding = (typeof ENCODING_NAMES)[number];

/** A switch, so that the compiler can fold a literal name away. */
function lookUp(name: unknown): number | undefined {
  switch (name) {
    case 'utf8':
    case 'utf-8':
      return UTF8;
    case 'latin1':
    case 'binary':
      return LATIN1;
    case 'base64':
      return BASE64;
    case 'hex':
      return HEX;
    case 'ascii':
      return ASCII;
    case 'base64url':
      return BASE64URL;
    case 'utf16le':
    case 'utf-16le':
    case 'ucs2':
    case 'ucs-2':
      return UTF16LE;
    default:
      return undefined;
  }
}

/** Anything that prints as a name will do, in any case. */
export function namedEncodingId(name: unknown): number | undefined {
  return lookUp(name) ?? lookUp(String(name).toLowerCase());
}

/** No name means UTF-8. */
export function encodingId(name: unknown): number | undefined {
  return name === undefined || name === null || name === '' ? UTF8 : namedEncodingId(name);
}

export function checkedEncodingId(name: unknown): number {
  const id = encodingId(name);
  if (id === undefined) throw errors.ERR_UNKNOWN_ENCODING(name);
  return id;
}

export function normalizeEncoding(name: unknown): Encoding | undefined {
  const id = encodingId(name);
  return id === undefined ? undefined : ENCODING_NAMES[id];
}
