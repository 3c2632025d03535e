// Hash and Hmac.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { decode, fromText } from 'gyre:internal/buffer/codec';
import { BASE64, encodingId, UTF8 } from 'gyre:internal/buffer/encodings';
import { BufferView } from 'gyre:internal/buffer/pool';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { updateEncodingId } from 'gyre:internal/crypto/bytes';
import {
  type Accumulator,
  borrowAccumulator,
  type Digest,
  digestNamed,
  findDigest,
  finishBytes,
  finishText,
  LARGEST_DIGEST,
  outputSize,
} from 'gyre:internal/crypto/digests';
import { DormantTransform } from 'gyre:internal/crypto/dormant';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { secretFrom } from 'gyre:internal/crypto/key-store';
import type { Produce, TransformOptions } from 'gyre:internal/stream/transform';
import * as native from 'gyre:native/crypto';

export interface HashOptions extends TransformOptions {
  outputLength?: number;
}

/** One hash or MAC, from its first byte to its result. */
export class Sum {
  /** Undefined once the result is known. */
  accumulator: Accumulator | undefined;
  readonly size: number;
  readonly digest: Digest | undefined;
  /** Whether digest() has been called. A stream may end before that, or after. */
  claimed = false;
  #result: Buffer | string = '';
  #encoding = UTF8;

  constructor(accumulator: Accumulator, size: number, digest?: Digest) {
    this.accumulator = accumulator;
    this.size = size;
    this.digest = digest;
  }

  absorb(data: unknown, encoding: unknown): void {
    const id = updateEncodingId(data, encoding);
    if (this.accumulator === undefined) throw cryptoErrors.ERR_CRYPTO_HASH_FINALIZED();
    native.absorb(this.accumulator, data as string | ArrayBufferView, id);
  }

  bytes(): Buffer {
    const { accumulator } = this;
    this.accumulator = undefined;
    if (accumulator !== undefined) this.#result = finishBytes(accumulator, this.size);
    const result = this.#result;
    return typeof result === 'string' ? fromText(result, this.#encoding) : result;
  }

  claim(encoding: number | undefined): Buffer | string {
    const { accumulator, size } = this;
    this.claimed = true;
    if (encoding === undefined) return this.bytes();
    // Only these encodings can be turned back into the bytes.
    if (accumulator === undefined || encoding < BASE64 || size > LARGEST_DIGEST) {
      return decode(this.bytes(), encoding, 0, size);
    }
    this.accumulator = undefined;
    this.#encoding = encoding;
    this.#result = finishText(accumulator, size, encoding);
    return this.#result;
  }
}

/** An unknown name asks for a Buffer, as "buffer" does. */
export const resultEncodingId = (name: unknown): number | undefined =>
  name ? encodingId(name) : undefined;

export const sum = Symbol('sum');

export class Summing extends DormantTransform {
  declare [sum]: Sum;

  update(data: unknown, encoding?: unknown): this {
    if (this[sum].claimed) throw cryptoErrors.ERR_CRYPTO_HASH_FINALIZED();
    this[sum].absorb(data, encoding);
    return this;
  }

  override _transform(chunk: unknown, encoding: string, done: Produce): void {
    try {
      this[sum].absorb(chunk, encoding);
    } catch (error) {
      done(error);
      return;
    }
    done();
  }

  override _flush(done: Produce): void {
    done(null, this[sum].bytes());
  }
}

function hashSize(digest: Digest, options: HashOptions | undefined): number {
  const size = outputSize(digest, options?.outputLength);
  if (size !== undefined) return size;
  throw cryptoErrors.ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH(
    'error:030000B2:digital envelope routines::not XOF or invalid length',
  );
}

class HashShape extends Summing {
  copy(options?: HashOptions): HashShape {
    const { accumulator, digest } = this[sum];
    if (!accumulator || !digest) throw cryptoErrors.ERR_CRYPTO_HASH_FINALIZED();
    const copy = new Hash(digest.name, options);
    if (this[sum].accumulator === undefined) throw cryptoErrors.ERR_CRYPTO_HASH_FINALIZED();
    native.copyHash(copy[sum].accumulator as Accumulator, accumulator);
    return copy;
  }

  digest(encoding?: unknown): Buffer | string {
    if (this[sum].claimed) throw cryptoErrors.ERR_CRYPTO_HASH_FINALIZED();
    return this[sum].claim(resultEncodingId(encoding));
  }
}

export const Hash = callable(
  HashShape,
  function Hash(algorithm: string, options?: HashOptions): unknown {
    if (!(this instanceof Hash)) return Reflect.construct(Hash, [algorithm, options]);
    const digest = findDigest(check.string('algorithm', algorithm));
    if (digest === undefined) throw new Error('Digest method not supported');
    const size = hashSize(digest, options);
    const accumulator = borrowAccumulator();
    native.beginHash(accumulator, digest.handle);
    const hash = this as HashShape;
    hash._options = options;
    hash[sum] = new Sum(accumulator, size, digest);
    return undefined;
  },
);

class HmacShape extends Summing {
  digest(encoding?: unknown): Buffer | string {
    const id = resultEncodingId(encoding);
    if (!this[sum].claimed) return this[sum].claim(id);
    return id === undefined ? new BufferView(0) : '';
  }
}

export const Hmac = callable(
  HmacShape,
  function Hmac(algorithm: string, key: unknown, options?: HashOptions): unknown {
    if (!(this instanceof Hmac)) return Reflect.construct(Hmac, [algorithm, key, options]);
    check.string('hmac', algorithm);
    const encoding = options?.encoding;
    const plain = ArrayBuffer.isView(key) || (typeof key === 'string' && encoding === undefined);
    const secret = plain ? undefined : secretFrom('key', key, encoding);
    const digest = digestNamed(algorithm);
    const accumulator = borrowAccumulator();
    native.beginHmac(accumulator, digest.handle, secret, plain ? key : '');
    const hmac = this as HmacShape;
    hmac._options = options;
    hmac[sum] = new Sum(accumulator, digest.size);
    return undefined;
  },
);
