// Buffer's methods that slice, copy, compare, fill and search.
import { checkBytes, checkIndex, relativeIndex } from 'gyre:internal/buffer/arguments';
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { fromText } from 'gyre:internal/buffer/codec';
import { checkedEncodingId, encodingId, UTF16LE } from 'gyre:internal/buffer/encodings';
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { isUint8Array } from 'gyre:internal/util/types';
import * as native from 'gyre:native/buffer';

const bufferErrors = defineErrors({
  ERR_INVALID_BUFFER_SIZE: [
    RangeError,
    (bits: number) => `Buffer size must be a multiple of ${bits}-bits`,
  ],
});

const fillElements = Uint8Array.prototype.fill;

/** V8 makes a much longer `new Array(length)` a hash table, and aborts when that is full. */
const LONGEST_PRESIZED = 2 ** 24;

export type Needle = string | number | Uint8Array;

function toNumbers(bytes: Uint8Array): number[] {
  const { length } = bytes;
  if (!(length <= LONGEST_PRESIZED)) return Array.from(bytes);
  const numbers = new Array<number>(length);
  for (let i = 0; i < length; i++) numbers[i] = bytes[i];
  return numbers;
}

function subarray(this: Uint8Array, start = 0, end?: number): Buffer {
  const { length } = this;
  const from = relativeIndex(start, length);
  const to = end === undefined ? length : relativeIndex(end, length);
  return new BufferView(this.buffer, this.byteOffset + from, Math.max(to - from, 0));
}

/** `copy` alone rounds its positions down, and takes what is not finite for zero. */
const floored = (value: number): number => (Number.isFinite(+value) ? Math.floor(value) : 0);

function copyPosition(name: string, value: number): number {
  const position = floored(value);
  if (position < 0) throw errors.ERR_OUT_OF_RANGE(name, '>= 0', position);
  return position;
}

function patternOf(value: unknown, encoding: unknown): ArrayBufferView | number {
  if (typeof value !== 'string') return ArrayBuffer.isView(value) ? value : Number(value) & 0xff;
  if (encodingId(encoding) === undefined) check.string('encoding', encoding);
  const id = checkedEncodingId(encoding);
  return value === '' ? 0 : fromText(value, id);
}

/** The encoding may stand in place of either position. */
function search(
  last: boolean,
  bytes: Uint8Array,
  needle: Needle,
  position: unknown,
  limit: unknown,
  encoding: unknown,
): number {
  if (typeof limit === 'string') return search(last, bytes, needle, position, undefined, limit);
  if (typeof position === 'string') return search(last, bytes, needle, NaN, limit, position);
  const length = check.view('buffer', bytes).byteLength;
  const id = typeof needle === 'string' ? checkedEncodingId(encoding) : encodingId(encoding);
  let size = 1;
  if (typeof needle === 'string') {
    size = last ? native.byteLength(needle, id as number) : needle.length;
  } else if (isUint8Array(needle)) {
    size = needle.length;
  } else if (typeof needle !== 'number') {
    throw errors.ERR_INVALID_ARG_TYPE(
      'value',
      ['number', 'string', 'Buffer', 'Uint8Array'],
      needle,
    );
  }

  let end = limit === undefined ? length : Math.max(Math.min(Math.trunc(Number(limit)), length), 0);
  if (Number.isNaN(end)) end = length;
  let at = Math.trunc(Number(position));
  if (Number.isNaN(at)) at = last ? length : 0;
  if (at < 0) at += length;
  if (size === 0) return Math.min(Math.max(at, 0), end);
  if (last && at < 0) return -1;
  let start = last ? 0 : Math.min(Math.max(at, 0), length);
  if (last) end = Math.min(end, at + size);

  if (typeof needle === 'number') return native.findByte(bytes, start, end, needle & 0xff, last);
  if (id === UTF16LE) start -= start % 2;
  if (typeof needle === 'string')
    return native.findText(bytes, start, end, needle, id as number, last);
  if (id !== UTF16LE) return native.find(bytes, start, end, needle, last, 1);
  return native.find(bytes, start, end, needle.subarray(0, size - (size % 2)), last, 2);
}

function swapped<T extends Uint8Array>(bytes: T, bits: number, swap: (bytes: T) => void): T {
  if (bytes.length % (bits / 8) !== 0) throw bufferErrors.ERR_INVALID_BUFFER_SIZE(bits);
  swap(bytes);
  return bytes;
}

export const byteMethods = {
  subarray,

  slice(this: Uint8Array, start?: number, end?: number): Buffer {
    return subarray.call(this, start, end);
  },

  copy(
    this: Uint8Array,
    target: Uint8Array,
    targetStart = 0,
    sourceStart = 0,
    sourceEnd?: number,
  ): number {
    if (!ArrayBuffer.isView(this)) checkBytes('source', this);
    if (!ArrayBuffer.isView(target)) checkBytes('target', target);
    const length = this.byteLength;
    const at = copyPosition('targetStart', targetStart);
    const start = floored(sourceStart);
    if (start < 0 || start > length) {
      throw errors.ERR_OUT_OF_RANGE('sourceStart', `>= 0 && <= ${length}`, start);
    }
    const end = sourceEnd === undefined ? length : copyPosition('sourceEnd', sourceEnd);
    const count = Math.min(Math.min(end, length) - start, target.byteLength - at);
    if (count <= 0) return 0;
    if (count < length || !isUint8Array(target) || !isUint8Array(this)) {
      return native.copy(this, start, start + count, target, at);
    }
    target.set(this, at);
    return count;
  },

  equals(this: Uint8Array, other: Uint8Array): boolean {
    if (checkBytes('otherBuffer', other).byteLength !== this.byteLength) return false;
    return this === other || native.compare(this, other) === 0;
  },

  compare(
    this: Uint8Array,
    target: Uint8Array,
    targetStart = 0,
    targetEnd?: number,
    sourceStart = 0,
    sourceEnd?: number,
  ): number {
    checkBytes('target', target);
    if (arguments.length === 1) return native.compare(this, target);
    checkIndex('targetStart', targetStart);
    if (targetEnd !== undefined) checkIndex('targetEnd', targetEnd, target.length);
    checkIndex('sourceStart', sourceStart);
    if (sourceEnd !== undefined) checkIndex('sourceEnd', sourceEnd, this.length);
    return native.compare(
      subarray.call(this, sourceStart, sourceEnd),
      subarray.call(target, targetStart, targetEnd),
    );
  },

  fill(
    this: Buffer,
    value: unknown,
    offset?: number | string,
    end?: number | string,
    encoding?: string,
  ): Buffer {
    const { length } = this;
    if (typeof value === 'string' && (typeof offset === 'string' || typeof end === 'string')) {
      const start = typeof offset === 'string' ? 0 : offset;
      const name = typeof offset === 'string' ? offset : (end as string);
      return byteMethods.fill.call(this, value, start, length, name);
    }
    const pattern = patternOf(value, encoding);
    const from = offset === undefined ? 0 : checkIndex('offset', offset);
    const to = end === undefined || offset === undefined ? length : checkIndex('end', end, length);
    if (from >= to) return this;
    if (to > this.byteLength) throw errors.ERR_BUFFER_OUT_OF_BOUNDS();
    if (typeof pattern === 'number') fillElements.call(this, pattern, from, to);
    else if (pattern.byteLength > 0) native.fill(this, from, to, pattern);
    else throw errors.ERR_INVALID_ARG_VALUE('value', value);
    return this;
  },

  indexOf(
    this: Uint8Array,
    value: Needle,
    start?: unknown,
    end?: unknown,
    encoding?: string,
  ): number {
    return search(false, this, value, start, end, encoding);
  },

  lastIndexOf(
    this: Uint8Array,
    value: Needle,
    start?: unknown,
    end?: unknown,
    encoding?: string,
  ): number {
    return search(true, this, value, start, end, encoding);
  },

  includes(
    this: Uint8Array,
    value: Needle,
    start?: unknown,
    end?: unknown,
    encoding?: string,
  ): boolean {
    return search(false, this, value, start, end, encoding) !== -1;
  },

  swap16(this: Buffer): Buffer {
    return swapped(this, 16, native.swap16);
  },

  swap32(this: Buffer): Buffer {
    return swapped(this, 32, native.swap32);
  },

  swap64(this: Buffer): Buffer {
    return swapped(this, 64, native.swap64);
  },

  toJSON(this: Uint8Array): { type: 'Buffer'; data: number[] } {
    return { type: 'Buffer', data: toNumbers(this) };
  },
};
