// Buffer's methods that read and write numbers. Each is spelled out, so that V8 can inline it.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';

type Bytes = Uint8Array;

const word = new DataView(new ArrayBuffer(8));
const WIDTHS = { min: 1, max: 6 };
const MAX_UINT64 = 2n ** 64n - 1n;
const MAX_INT64 = 2n ** 63n - 1n;
const MIN_INT64 = -(2n ** 63n);

function refuseOffset(offset: number, last: number): never {
  if (Math.floor(check.number('offset', offset)) !== offset) {
    throw errors.ERR_OUT_OF_RANGE('offset', 'an integer', offset);
  }
  if (last < 0) throw errors.ERR_BUFFER_OUT_OF_BOUNDS();
  throw errors.ERR_OUT_OF_RANGE('offset', `>= 0 and <= ${last}`, offset);
}

/** Returns the offset if `size` bytes lie there. */
function at(bytes: Bytes, offset: number, size: number): number {
  const inside =
    typeof offset === 'number' &&
    bytes[offset] !== undefined &&
    bytes[offset + size - 1] !== undefined;
  return inside ? offset : refuseOffset(offset, bytes.length - size);
}

function checkWidth(offset: number, size: number): number {
  check.number('offset', offset);
  if (Math.floor(check.number('byteLength', size)) !== size) {
    throw errors.ERR_OUT_OF_RANGE('byteLength', 'an integer', size);
  }
  if (size >= WIDTHS.min && size <= WIDTHS.max) return size;
  throw errors.ERR_OUT_OF_RANGE('byteLength', `>= ${WIDTHS.min} and <= ${WIDTHS.max}`, size);
}

function refuseValue(value: number | bigint, min: number | bigint, max: number | bigint): never {
  const bits = max.toString(2).length;
  const n = typeof max === 'bigint' ? 'n' : '';
  const power = `2${n} ** ${bits}${n}`;
  const wide = `>= ${min < 0 ? `-(${power})` : `0${n}`} and < ${power}`;
  throw errors.ERR_OUT_OF_RANGE('value', bits > 32 ? wide : `>= ${min} and <= ${max}`, value);
}

/** NaN passes, and is written as zero. */
function within(value: number, min: number, max: number): number {
  const number = +value;
  return number < min || number > max ? refuseValue(number, min, max) : number;
}

function bigWithin(value: bigint, min: bigint, max: bigint): bigint {
  if (value < min || value > max) refuseValue(value, min, max);
  if (typeof value === 'bigint') return value;
  throw errors.ERR_INVALID_ARG_TYPE('value', 'bigint', value);
}

function get16(bytes: Bytes, i: number, little: boolean): number {
  return little ? bytes[i] | (bytes[i + 1] << 8) : (bytes[i] << 8) | bytes[i + 1];
}

function get32(bytes: Bytes, i: number, little: boolean): number {
  return little
    ? bytes[i] | (bytes[i + 1] << 8) | (bytes[i + 2] << 16) | (bytes[i + 3] << 24)
    : (bytes[i] << 24) | (bytes[i + 1] << 16) | (bytes[i + 2] << 8) | bytes[i + 3];
}

/** Leaves the bytes in `word`, most significant first. */
function load32(bytes: Bytes, i: number, little: boolean): DataView {
  word.setInt32(0, get32(bytes, i, little));
  return word;
}

function load64(bytes: Bytes, i: number, little: boolean): DataView {
  word.setInt32(little ? 4 : 0, get32(bytes, i, little));
  word.setInt32(little ? 0 : 4, get32(bytes, i + 4, little));
  return word;
}

function getInteger(
  bytes: Bytes,
  offset: number,
  size: number,
  little: boolean,
  signed: boolean,
): number {
  at(bytes, offset, checkWidth(offset, size));
  const top = bytes[little ? offset + size - 1 : offset];
  let value = signed ? (top << 24) >> 24 : top;
  for (let i = 1; i < size; i++) value = value * 256 + bytes[offset + (little ? size - 1 - i : i)];
  return value;
}

// Each of these returns the offset after what it wrote.
function put8(bytes: Bytes, value: number, i: number): number {
  bytes[i] = value;
  return i + 1;
}

function put16(bytes: Bytes, value: number, i: number, little: boolean): number {
  bytes[i] = little ? value : value >>> 8;
  bytes[i + 1] = little ? value >>> 8 : value;
  return i + 2;
}

function put32(bytes: Bytes, value: number, i: number, little: boolean): number {
  bytes[i] = little ? value : value >>> 24;
  bytes[i + 1] = value >>> (little ? 8 : 16);
  bytes[i + 2] = value >>> (little ? 16 : 8);
  bytes[i + 3] = little ? value >>> 24 : value;
  return i + 4;
}

function putFloat(bytes: Bytes, value: number, offset: number, little: boolean): number {
  word.setFloat32(0, value);
  return put32(bytes, word.getInt32(0), at(bytes, offset, 4), little);
}

function putWord(bytes: Bytes, i: number, little: boolean): number {
  put32(bytes, word.getInt32(little ? 4 : 0), i, little);
  return put32(bytes, word.getInt32(little ? 0 : 4), i + 4, little);
}

function putDouble(bytes: Bytes, value: number, offset: number, little: boolean): number {
  word.setFloat64(0, value);
  return putWord(bytes, at(bytes, offset, 8), little);
}

function putBig(bytes: Bytes, value: bigint, offset: number, little: boolean): number {
  word.setBigInt64(0, value);
  return putWord(bytes, at(bytes, offset, 8), little);
}

function putInteger(
  bytes: Bytes,
  value: number,
  offset: number,
  size: number,
  little: boolean,
  signed: boolean,
): number {
  const limit = 2 ** (8 * checkWidth(offset, size) - (signed ? 1 : 0));
  let rest = Math.trunc(within(value, signed ? -limit : 0, limit - 1));
  at(bytes, offset, size);
  for (let i = 0; i < size; i++, rest = Math.floor(rest / 256)) {
    bytes[offset + (little ? i : size - 1 - i)] = rest;
  }
  return offset + size;
}

const methods = {
  readUInt8(this: Bytes, offset = 0): number {
    return this[at(this, offset, 1)];
  },
  readInt8(this: Bytes, offset = 0): number {
    return (this[at(this, offset, 1)] << 24) >> 24;
  },
  writeUInt8(this: Bytes, value: number, offset = 0): number {
    return put8(this, within(value, 0, 0xff), at(this, offset, 1));
  },
  writeInt8(this: Bytes, value: number, offset = 0): number {
    return put8(this, within(value, -0x80, 0x7f), at(this, offset, 1));
  },
  readUInt16LE(this: Bytes, offset = 0): number {
    return get16(this, at(this, offset, 2), true);
  },
  readInt16LE(this: Bytes, offset = 0): number {
    return (get16(this, at(this, offset, 2), true) << 16) >> 16;
  },
  readUInt32LE(this: Bytes, offset = 0): number {
    return get32(this, at(this, offset, 4), true) >>> 0;
  },
  readInt32LE(this: Bytes, offset = 0): number {
    return get32(this, at(this, offset, 4), true);
  },
  readFloatLE(this: Bytes, offset = 0): number {
    return load32(this, at(this, offset, 4), true).getFloat32(0);
  },
  readDoubleLE(this: Bytes, offset = 0): number {
    return load64(this, at(this, offset, 8), true).getFloat64(0);
  },
  readBigUInt64LE(this: Bytes, offset = 0): bigint {
    return load64(this, at(this, offset, 8), true).getBigUint64(0);
  },
  readBigInt64LE(this: Bytes, offset = 0): bigint {
    return load64(this, at(this, offset, 8), true).getBigInt64(0);
  },
  readUIntLE(this: Bytes, offset: number, byteLength: number): number {
    return getInteger(this, offset, byteLength, true, false);
  },
  readIntLE(this: Bytes, offset: number, byteLength: number): number {
    return getInteger(this, offset, byteLength, true, true);
  },
  writeUInt16LE(this: Bytes, value: number, offset = 0): number {
    return put16(this, within(value, 0, 0xffff), at(this, offset, 2), true);
  },
  writeInt16LE(this: Bytes, value: number, offset = 0): number {
    return put16(this, within(value, -0x8000, 0x7fff), at(this, offset, 2), true);
  },
  writeUInt32LE(this: Bytes, value: number, offset = 0): number {
    return put32(this, within(value, 0, 0xffffffff), at(this, offset, 4), true);
  },
  writeInt32LE(this: Bytes, value: number, offset = 0): number {
    return put32(this, within(value, -0x80000000, 0x7fffffff), at(this, offset, 4), true);
  },
  writeFloatLE(this: Bytes, value: number, offset = 0): number {
    return putFloat(this, value, offset, true);
  },
  writeDoubleLE(this: Bytes, value: number, offset = 0): number {
    return putDouble(this, value, offset, true);
  },
  writeBigUInt64LE(this: Bytes, value: bigint, offset = 0): number {
    return putBig(this, bigWithin(value, 0n, MAX_UINT64), offset, true);
  },
  writeBigInt64LE(this: Bytes, value: bigint, offset = 0): number {
    return putBig(this, bigWithin(value, MIN_INT64, MAX_INT64), offset, true);
  },
  writeUIntLE(this: Bytes, value: number, offset: number, byteLength: number): number {
    return putInteger(this, value, offset, byteLength, true, false);
  },
  writeIntLE(this: Bytes, value: number, offset: number, byteLength: number): number {
    return putInteger(this, value, offset, byteLength, true, true);
  },
  readUInt16BE(this: Bytes, offset = 0): number {
    return get16(this, at(this, offset, 2), false);
  },
  readInt16BE(this: Bytes, offset = 0): number {
    return (get16(this, at(this, offset, 2), false) << 16) >> 16;
  },
  readUInt32BE(this: Bytes, offset = 0): number {
    return get32(this, at(this, offset, 4), false) >>> 0;
  },
  readInt32BE(this: Bytes, offset = 0): number {
    return get32(this, at(this, offset, 4), false);
  },
  readFloatBE(this: Bytes, offset = 0): number {
    return load32(this, at(this, offset, 4), false).getFloat32(0);
  },
  readDoubleBE(this: Bytes, offset = 0): number {
    return load64(this, at(this, offset, 8), false).getFloat64(0);
  },
  readBigUInt64BE(this: Bytes, offset = 0): bigint {
    return load64(this, at(this, offset, 8), false).getBigUint64(0);
  },
  readBigInt64BE(this: Bytes, offset = 0): bigint {
    return load64(this, at(this, offset, 8), false).getBigInt64(0);
  },
  readUIntBE(this: Bytes, offset: number, byteLength: number): number {
    return getInteger(this, offset, byteLength, false, false);
  },
  readIntBE(this: Bytes, offset: number, byteLength: number): number {
    return getInteger(this, offset, byteLength, false, true);
  },
  writeUInt16BE(this: Bytes, value: number, offset = 0): number {
    return put16(this, within(value, 0, 0xffff), at(this, offset, 2), false);
  },
  writeInt16BE(this: Bytes, value: number, offset = 0): number {
    return put16(this, within(value, -0x8000, 0x7fff), at(this, offset, 2), false);
  },
  writeUInt32BE(this: Bytes, value: number, offset = 0): number {
    return put32(this, within(value, 0, 0xffffffff), at(this, offset, 4), false);
  },
  writeInt32BE(this: Bytes, value: number, offset = 0): number {
    return put32(this, within(value, -0x80000000, 0x7fffffff), at(this, offset, 4), false);
  },
  writeFloatBE(this: Bytes, value: number, offset = 0): number {
    return putFloat(this, value, offset, false);
  },
  writeDoubleBE(this: Bytes, value: number, offset = 0): number {
    return putDouble(this, value, offset, false);
  },
  writeBigUInt64BE(this: Bytes, value: bigint, offset = 0): number {
    return putBig(this, bigWithin(value, 0n, MAX_UINT64), offset, false);
  },
  writeBigInt64BE(this: Bytes, value: bigint, offset = 0): number {
    return putBig(this, bigWithin(value, MIN_INT64, MAX_INT64), offset, false);
  },
  writeUIntBE(this: Bytes, value: number, offset: number, byteLength: number): number {
    return putInteger(this, value, offset, byteLength, false, false);
  },
  writeIntBE(this: Bytes, value: number, offset: number, byteLength: number): number {
    return putInteger(this, value, offset, byteLength, false, true);
  },
};

/** Each "UInt" may also be spelled "Uint". */
export const numberMethods = Object.fromEntries(
  Object.entries(methods).flatMap(([name, method]) => [
    [name, method],
    [name.replace('UInt', 'Uint'), method],
  ]),
) as typeof methods;
