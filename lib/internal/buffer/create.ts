// Buffer's static functions: the ways to make one, and the questions that need no instance.
import { checkBytes, checkIndex, MAX_LENGTH } from 'gyre:internal/buffer/arguments';
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { byteLengthOf, fromText } from 'gyre:internal/buffer/codec';
import {
  checkedEncodingId,
  encodingId,
  namedEncodingId,
  UTF8,
} from 'gyre:internal/buffer/encodings';
import { byteMethods } from 'gyre:internal/buffer/methods';
import { allocate, allocateAligned, allocateUnpooled, BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { isAnyArrayBuffer, isTypedArray, isUint8Array } from 'gyre:internal/util/types';
import * as native from 'gyre:native/buffer';

const SIZES = { min: 0, max: MAX_LENGTH };
const ALIGNMENTS = { min: 1, max: 2 ** 30 };
const SOURCES = ['string', 'Buffer', 'ArrayBuffer', 'Array', 'Array-like Object'];

function checkSize(size: number): number {
  const plain = typeof size === 'number' && size >= 0 && size <= MAX_LENGTH;
  return Math.trunc(plain ? size : check.number('size', size, SIZES));
}

function aligned(size: number, alignment: number): Buffer {
  check.integer('alignment', alignment, ALIGNMENTS);
  if ((alignment & (alignment - 1)) === 0) return allocateAligned(size, alignment);
  throw errors.ERR_INVALID_ARG_VALUE('alignment', alignment, 'must be a power of two');
}

function fromElements(elements: ArrayLike<number>): Buffer {
  if (!(elements.length >= 1)) return new BufferView(0);
  const buffer = allocate(checkSize(elements.length));
  buffer.set(elements);
  return buffer;
}

function overMemory(memory: ArrayBufferLike, offset: unknown, length: unknown): Buffer {
  const start = Number(offset) || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw errors.ERR_BUFFER_OUT_OF_BOUNDS('offset');
  if (length === undefined) return new BufferView(memory, start);
  const size = Math.max(Number(length) || 0, 0);
  if (size > room) throw errors.ERR_BUFFER_OUT_OF_BOUNDS('length');
  return new BufferView(memory, start, size);
}

/** What an object may have that tells Buffer.from its content. */
interface Source extends ArrayLike<number> {
  buffer?: unknown;
  type?: unknown;
  data?: unknown;
  [Symbol.toPrimitive]?: unknown;
}

function fromObject(source: Source, second: unknown, length: unknown): Buffer | undefined {
  if (isUint8Array(source) || Array.isArray(source)) return fromElements(source);
  if (isAnyArrayBuffer(source)) return overMemory(source, second, length);
  const inner = source.valueOf?.();
  if (inner && inner !== source && (typeof inner === 'string' || typeof inner === 'object')) {
    return from(inner, second, length);
  }
  if (typeof source.length === 'number') return fromElements(source);
  if (source.length !== undefined || isAnyArrayBuffer(source.buffer)) return new BufferView(0);
  if (source.type === 'Buffer' && Array.isArray(source.data)) return fromElements(source.data);
  const convert = source[Symbol.toPrimitive];
  const text: unknown = typeof convert === 'function' && convert.call(source, 'string');
  return typeof text === 'string' ? from(text, second) : undefined;
}

export function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === 'string') {
    const named = typeof encodingOrOffset === 'string';
    return fromText(value, named ? checkedEncodingId(encodingOrOffset) : UTF8);
  }
  const isObject = typeof value === 'object' && value !== null;
  const buffer = isObject && fromObject(value as Source, encodingOrOffset, length);
  if (buffer) return buffer;
  throw errors.ERR_INVALID_ARG_TYPE('first argument', SOURCES, value);
}

export function copyBytesFrom(view: ArrayBufferView, offset = 0, length = MAX_LENGTH): Buffer {
  if (!isTypedArray(view)) throw errors.ERR_INVALID_ARG_TYPE('view', ['TypedArray'], view);
  const start = Math.min(checkIndex('offset', offset), view.length);
  const end = Math.min(start + checkIndex('length', length), view.length);
  const width = view.BYTES_PER_ELEMENT;
  const buffer = allocate((end - start) * width);
  native.copy(view, start * width, end * width, buffer, 0);
  return buffer;
}

export function of(...bytes: number[]): Buffer {
  return fromElements(bytes);
}

export function alloc(size: number, fill?: unknown, encoding?: string): Buffer {
  const buffer = new BufferView(checkSize(size));
  if (fill === undefined || fill === 0 || size === 0) return buffer;
  return byteMethods.fill.call(buffer, fill, 0, buffer.length, encoding);
}

export function allocUnsafe(size: number, alignment?: number): Buffer {
  return alignment === undefined ? allocate(checkSize(size)) : aligned(checkSize(size), alignment);
}

export function allocUnsafeSlow(size: number, alignment?: number): Buffer {
  if (alignment === undefined) return allocateUnpooled(checkSize(size));
  return aligned(checkSize(size), alignment);
}

export function compare(first: Uint8Array, second: Uint8Array): number {
  return native.compare(checkBytes('buf1', first), checkBytes('buf2', second));
}

export function isEncoding(name: unknown): boolean {
  return typeof name === 'string' && namedEncodingId(name) !== undefined;
}

export function concat(list: readonly Uint8Array[], length?: number): Buffer {
  if (check.array('list', list).length === 0) return new BufferView(0);
  let total = 0;
  for (let index = 0; index < list.length; index++) {
    const part = list[index];
    total += (isUint8Array(part) ? part : checkBytes(`list[${index}]`, part)).byteLength;
  }
  const size = length === undefined ? total : checkIndex('length', length);
  const joined = allocate(size);
  let filled = 0;
  for (let i = 0; i < list.length; i += 4) {
    filled = native.gather(joined, filled, list[i], list[i + 1], list[i + 2], list[i + 3]);
  }
  return filled < size ? joined.fill(0, filled) : joined;
}

export function byteLength(
  value: string | ArrayBufferView | ArrayBufferLike,
  encoding?: string | null,
): number {
  if (typeof value === 'string') return byteLengthOf(value, encodingId(encoding) ?? UTF8);
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
  throw errors.ERR_INVALID_ARG_TYPE('string', ['string', 'Buffer', 'ArrayBuffer'], value);
}
