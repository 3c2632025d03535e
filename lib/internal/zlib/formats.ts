// Each format's class, and its functions for a whole buffer at once, which need no stream.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { FORMATS } from 'gyre:internal/zlib/constants';
import { type Setup, setUp, type ZlibOptions } from 'gyre:internal/zlib/options';
import { type Converted, convert, convertSync, inputBytes } from 'gyre:internal/zlib/steps';
import { Zlib, ZlibBase } from 'gyre:internal/zlib/stream';
import * as native from 'gyre:native/zlib';

type Result = Buffer | { buffer: Buffer; engine: ZlibBase };
type Callback = (error: Error | null, result?: Result) => void;
type Options = ZlibOptions | null | undefined;

export type StreamClass = new (options?: Options) => ZlibBase;

function classOf(name: string, format: number): StreamClass {
  const Parent = format <= FORMATS.UNZIP ? Zlib : ZlibBase;
  function Format(this: ZlibBase, options?: Options): unknown {
    if (!(this instanceof Format)) return Reflect.construct(Format, [options]);
    Reflect.apply(Parent, this, [format, options ?? {}]);
    return undefined;
  }
  Object.setPrototypeOf(Format.prototype, Parent.prototype);
  return Object.setPrototypeOf(Object.defineProperty(Format, 'name', { value: name }), Parent);
}

/** A coder for one use. With `info` it is a stream's, since the caller is to be given that stream. */
class Conversion {
  readonly setup: Setup;
  readonly #engine: ZlibBase | undefined;

  constructor(format: number, Class: StreamClass, options: Options) {
    this.#engine = options?.info ? new Class(options) : undefined;
    this.setup = this.#engine?._handle?.setup ?? setUp(format, options ?? {});
  }

  close(): void {
    native.close(this.setup.coder);
    this.#engine?.close();
  }

  result({ output, consumed }: Converted): Result {
    if (this.#engine === undefined) return output;
    this.#engine.bytesWritten = consumed;
    return { buffer: output, engine: this.#engine };
  }
}

function define(name: string, format: number) {
  const Class = classOf(name, format);

  function whole(data: unknown, options?: Options | Callback, callback?: Callback): void {
    const done = check.func('callback', typeof options === 'function' ? options : callback);
    const input = inputBytes(data);
    const conversion = new Conversion(format, Class, typeof options === 'function' ? {} : options);
    convert(conversion.setup, input, conversion.setup.finishFlush, (error, converted) => {
      conversion.close();
      if (converted) done(null, conversion.result(converted));
      else done(error);
    });
  }

  function wholeSync(data: unknown, options?: Options): Result {
    const input = inputBytes(data);
    const conversion = new Conversion(format, Class, options);
    try {
      return conversion.result(convertSync(conversion.setup, input, conversion.setup.finishFlush));
    } finally {
      conversion.close();
    }
  }

  return { Class, whole, wholeSync };
}

export const formats = {
  Deflate: define('Deflate', FORMATS.DEFLATE),
  Inflate: define('Inflate', FORMATS.INFLATE),
  Gzip: define('Gzip', FORMATS.GZIP),
  Gunzip: define('Gunzip', FORMATS.GUNZIP),
  DeflateRaw: define('DeflateRaw', FORMATS.DEFLATERAW),
  InflateRaw: define('InflateRaw', FORMATS.INFLATERAW),
  Unzip: define('Unzip', FORMATS.UNZIP),
  BrotliCompress: define('BrotliCompress', FORMATS.BROTLI_ENCODE),
  BrotliDecompress: define('BrotliDecompress', FORMATS.BROTLI_DECODE),
  ZstdCompress: define('ZstdCompress', FORMATS.ZSTD_COMPRESS),
  ZstdDecompress: define('ZstdDecompress', FORMATS.ZSTD_DECOMPRESS),
};

export function crc32(data: unknown, value = 0): number {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
    throw errors.ERR_INVALID_ARG_TYPE('data', ['Buffer', 'TypedArray', 'DataView', 'string'], data);
  }
  return native.crc32(inputBytes(data), check.integer('value', value, check.UINT32));
}
