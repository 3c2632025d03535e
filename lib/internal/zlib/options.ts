// Checks the options of a compressor or decompressor, and opens the native coder that they describe.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import type { TransformOptions } from 'gyre:internal/stream/transform';
import { isAnyArrayBuffer } from 'gyre:internal/util/types';
import { constants, FORMATS, statusNames, zstdErrorNames } from 'gyre:internal/zlib/constants';
import * as native from 'gyre:native/zlib';
import buffer from 'gyre:node/buffer';

// Read once: programs lower it before loading zlib to bound what they decompress.
const { kMaxLength } = buffer;

const zlibErrors = defineErrors({
  ERR_BROTLI_INVALID_PARAM: [RangeError, (key: string) => `${key} is not a valid Brotli parameter`],
  ERR_ZSTD_INVALID_PARAM: [RangeError, (key: string) => `${key} is not a valid zstd parameter`],
});

export interface ZlibOptions extends Omit<TransformOptions, 'flush'> {
  flush?: number;
  finishFlush?: number;
  chunkSize?: number;
  maxOutputLength?: number;
  info?: boolean;
  rejectGarbageAfterEnd?: boolean;
  dictionary?: ArrayBufferView | ArrayBufferLike;
  level?: number;
  windowBits?: number;
  memLevel?: number;
  strategy?: number;
  params?: Record<string, number | boolean>;
  pledgedSrcSize?: number;
}

export type Coder = ReturnType<typeof native.openZlib>;

/** What the formats of one library have in common. The first three are kinds of flush. */
export interface Family {
  readonly full: number;
  readonly finish: number;
  readonly highest: number;
  readonly errorNames: Record<number, string>;
  open(format: number, options: ZlibOptions): Coder;
}

/** Undefined and NaN both mean that it was not given. */
export function ranged(
  name: string,
  value: unknown,
  min: number,
  max: number,
  absent: number,
): number {
  if (value === undefined || Number.isNaN(value)) return absent;
  const number = check.number(name, value);
  if (!Number.isFinite(number)) throw errors.ERR_OUT_OF_RANGE(name, 'a finite number', number);
  if (number >= min && number <= max) return Math.trunc(number);
  const range = max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`;
  throw errors.ERR_OUT_OF_RANGE(name, range, number);
}

export const BINARY_TYPES = ['Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'];
const NO_DICTIONARY = new ArrayBuffer(0);

function dictionaryOf({
  dictionary = NO_DICTIONARY,
}: ZlibOptions): ArrayBufferView | ArrayBufferLike {
  if (ArrayBuffer.isView(dictionary) || isAnyArrayBuffer(dictionary)) return dictionary;
  throw errors.ERR_INVALID_ARG_TYPE('options.dictionary', BINARY_TYPES, dictionary);
}

export const levelOf = (name: string, level: unknown): number => ranged(name, level, -1, 9, -1);
export const strategyOf = (name: string, kind: unknown): number => ranged(name, kind, 0, 4, 0);

function windowBitsOf(format: number, { windowBits }: ZlibOptions): number {
  const { INFLATE, GUNZIP, UNZIP, GZIP } = FORMATS;
  // To zlib, 0 means the size that the stream's header gives.
  const hasHeader = format === INFLATE || format === GUNZIP || format === UNZIP;
  if (hasHeader && (windowBits ?? 0) === 0) return 0;
  return ranged('options.windowBits', windowBits, format === GZIP ? 9 : 8, 15, 15);
}

const ZLIB: Family = {
  full: constants.Z_FULL_FLUSH,
  finish: constants.Z_FINISH,
  highest: constants.Z_BLOCK,
  errorNames: statusNames,
  open(format, options) {
    const windowBits = windowBitsOf(format, options);
    return native.openZlib(
      format,
      levelOf('options.level', options.level),
      windowBits,
      ranged('options.memLevel', options.memLevel, 1, 9, 8),
      strategyOf('options.strategy', options.strategy),
      options.rejectGarbageAfterEnd === true,
      dictionaryOf(options),
    );
  },
};

function parametersOf(
  { params }: ZlibOptions,
  highestKey: number,
  invalid: (key: string) => Error,
): [number, number][] {
  const parameters = new Map<number, number>();
  for (const [name, value] of Object.entries(params ?? {})) {
    const key = Number(name);
    if (!Number.isInteger(key) || key < 0 || key > highestKey || parameters.has(key)) {
      throw invalid(name);
    }
    if (typeof value !== 'boolean') check.number('options.params[key]', value);
    parameters.set(key, Number(value) | 0);
  }
  return [...parameters];
}

const BROTLI: Family = {
  full: constants.BROTLI_OPERATION_FLUSH,
  finish: constants.BROTLI_OPERATION_FINISH,
  highest: constants.BROTLI_OPERATION_EMIT_METADATA,
  errorNames: {},
  open(format, options) {
    const highest = constants.BROTLI_PARAM_NDIRECT;
    const parameters = parametersOf(options, highest, zlibErrors.ERR_BROTLI_INVALID_PARAM);
    return native.openWithParameters(format, parameters, undefined, dictionaryOf(options));
  },
};

const ZSTD: Family = {
  full: constants.ZSTD_e_flush,
  finish: constants.ZSTD_e_end,
  highest: constants.ZSTD_e_end,
  errorNames: zstdErrorNames,
  open(format, options) {
    const compresses = format === FORMATS.ZSTD_COMPRESS;
    const highest = compresses ? constants.ZSTD_c_overlapLog : constants.ZSTD_d_windowLogMax;
    const parameters = parametersOf(options, highest, zlibErrors.ERR_ZSTD_INVALID_PARAM);
    const { pledgedSrcSize: pledged } = options;
    if (pledged !== undefined) check.integer('options.pledgedSrcSize', pledged, { min: 0 });
    return native.openWithParameters(format, parameters, pledged, dictionaryOf(options));
  },
};

/** An open coder, and the options that say how to drive it. */
export interface Setup {
  readonly family: Family;
  readonly chunkSize: number;
  readonly flush: number;
  readonly finishFlush: number;
  readonly maxOutputLength: number;
  readonly rejectsGarbage: boolean;
  readonly coder: Coder;
}

export function setUp(format: number, options: ZlibOptions): Setup {
  const modern = format >= FORMATS.ZSTD_COMPRESS ? ZSTD : BROTLI;
  const family = format <= FORMATS.UNZIP ? ZLIB : modern;
  const { highest, finish } = family;
  const { maxOutputLength: limit, rejectGarbageAfterEnd: rejectsGarbage = false } = options;
  return {
    family,
    chunkSize: ranged('options.chunkSize', options.chunkSize, 64, Infinity, 16384),
    flush: ranged('options.flush', options.flush, 0, highest, 0),
    finishFlush: ranged('options.finishFlush', options.finishFlush, 0, highest, finish),
    maxOutputLength: ranged('options.maxOutputLength', limit, 1, kMaxLength, kMaxLength),
    rejectsGarbage: check.boolean('options.rejectGarbageAfterEnd', rejectsGarbage),
    coder: family.open(format, options),
  };
}
