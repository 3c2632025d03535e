// Buffer's methods that read and write strings, and the undocumented ones for each encoding
// (utf8Slice, hexWrite and so on) that packages call.
import { checkIndex, clampedIndex } from 'gyre:internal/buffer/arguments';
import { decode, encode } from 'gyre:internal/buffer/codec';
import {
  checkedEncodingId,
  ENCODING_NAMES,
  namedEncodingId,
  UTF8,
  UTF16LE,
} from 'gyre:internal/buffer/encodings';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';

const terse = defineErrors({
  ERR_INVALID_ARG_TYPE: [TypeError, 'argument must be a string'],
  ERR_OUT_OF_RANGE: [RangeError, 'Index out of range'],
});

function writeText(
  bytes: Uint8Array,
  text: string,
  id: number,
  start: number,
  end: number,
): number {
  if (typeof text !== 'string') throw terse.ERR_INVALID_ARG_TYPE();
  return encode(text, id, bytes, start, end);
}

export const textMethods = {
  toString(this: Uint8Array, encoding?: string, start?: number, end?: number): string {
    const { length } = this;
    const from = start === undefined ? 0 : clampedIndex(start, length);
    const to = end === undefined ? length : clampedIndex(end, length);
    if (from >= to) return '';
    const id = encoding === undefined ? UTF8 : namedEncodingId(encoding);
    if (id === undefined) throw errors.ERR_UNKNOWN_ENCODING(encoding);
    return decode(this, id, from, to);
  },

  /** The encoding may stand in place of either number, if nothing follows it. */
  write(
    this: Uint8Array,
    text: string,
    offset?: number | string,
    length?: number | string,
    encoding?: string,
  ): number {
    const size = this.length;
    if (offset === undefined || (typeof offset === 'string' && length === undefined)) {
      return writeText(this, text, checkedEncodingId(offset), 0, size);
    }
    const start = checkIndex('offset', offset, size);
    if (typeof length === 'string')
      return writeText(this, text, checkedEncodingId(length), start, size);
    const room = length === undefined ? size : checkIndex('length', length, size);
    const id = checkedEncodingId(encoding || undefined);
    return writeText(this, text, id, start, Math.min(start + room, size));
  },
};

type Prefix = 'utf8' | 'latin1' | 'ascii' | 'ucs2' | 'base64' | 'base64url' | 'hex';
type Slicer = (this: Uint8Array, start?: number, end?: number) => string;
type Writer = (this: Uint8Array, text: string, offset?: number, length?: number) => number;

function slicer(id: number): Slicer {
  return function (start = 0, end) {
    const size = check.view('buffer', this).byteLength;
    const from = Math.trunc(start) || 0;
    const to = end === undefined ? size : Math.trunc(end) || 0;
    if (from < 0 || to < 0 || (to > size && to > from)) throw terse.ERR_OUT_OF_RANGE();
    return from < to ? decode(this, id, from, to) : '';
  };
}

function writer(id: number): Writer {
  return function (text, offset = 0, length) {
    const size = check.view('buffer', this).byteLength;
    const start = Math.trunc(offset) || 0;
    if (start < 0 || start > size) throw errors.ERR_BUFFER_OUT_OF_BOUNDS('offset');
    const end = length === undefined ? size : start + (Math.trunc(length) || 0);
    if (end < start || (end > size && id < UTF16LE))
      throw errors.ERR_BUFFER_OUT_OF_BOUNDS('length');
    return writeText(this, text, id, start, Math.min(end, size));
  };
}

export const encodingMethods = Object.fromEntries(
  ENCODING_NAMES.flatMap((name, id): [string, Slicer | Writer][] => {
    const prefix = id === UTF16LE ? 'ucs2' : name;
    return [
      [`${prefix}Slice`, slicer(id)],
      [`${prefix}Write`, writer(id)],
    ];
  }),
) as Record<`${Prefix}Slice`, Slicer> & Record<`${Prefix}Write`, Writer>;
