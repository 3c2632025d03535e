// crypto.hash(), which needs no stream.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { decode } from 'gyre:internal/buffer/codec';
import { encodingId, UTF8 } from 'gyre:internal/buffer/encodings';
import * as check from 'gyre:internal/check';
import { isBytes, VIEW_TYPES } from 'gyre:internal/crypto/bytes';
import {
  borrowAccumulator,
  findDigest,
  finishBytes,
  finishText,
  LARGEST_DIGEST,
  outputSize,
} from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/crypto';

interface Options {
  outputEncoding?: string;
  outputLength?: number;
}

export function hash(
  algorithm: string,
  input: unknown,
  options?: string | Options,
): Buffer | string {
  check.string('algorithm', algorithm);
  if (typeof input !== 'string' && !isBytes(input)) {
    throw errors.ERR_INVALID_ARG_TYPE('input', ['string', ...VIEW_TYPES], input);
  }
  const given =
    typeof options === 'string' || options === undefined
      ? undefined
      : check.object('options', options);
  const encoding = check.string(
    'outputEncoding',
    (given ? given.outputEncoding : options) ?? 'hex',
  );
  const id = encoding === 'buffer' ? undefined : encodingId(encoding);
  if (id === undefined && encoding.toLowerCase() !== 'buffer') {
    throw errors.ERR_INVALID_ARG_VALUE('outputEncoding', encoding);
  }
  const digest = findDigest(algorithm);
  if (digest === undefined) throw new Error(`Digest method ${algorithm} is not supported`);
  const size = outputSize(digest, given?.outputLength);
  if (size === undefined) {
    throw cryptoErrors.ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH(
      `Output length ${given?.outputLength} is invalid for ${algorithm}, which does not support XOF`,
    );
  }
  const accumulator = borrowAccumulator();
  native.beginHash(accumulator, digest.handle);
  native.absorb(accumulator, input, UTF8);
  if (id !== undefined && size <= LARGEST_DIGEST) return finishText(accumulator, size, id);
  const bytes = finishBytes(accumulator, size);
  return id === undefined ? bytes : decode(bytes, id, 0, size);
}
