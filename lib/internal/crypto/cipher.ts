// Cipheriv and Decipheriv.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { checkedEncodingId } from 'gyre:internal/buffer/encodings';
import { StringDecoder } from 'gyre:internal/buffer/string-decoder';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import {
  type Options,
  SIZES,
  toBuffer,
  toBytes,
  updateEncodingId,
} from 'gyre:internal/crypto/bytes';
import { Passage } from 'gyre:internal/crypto/cipher-passage';
import { DormantTransform } from 'gyre:internal/crypto/dormant';
import { secretFrom } from 'gyre:internal/crypto/key-store';
import { errors } from 'gyre:internal/errors';
import type { Produce, TransformOptions } from 'gyre:internal/stream/transform';

function sizeOption(options: Options | undefined, name: string): number | undefined {
  const size = options?.[name] ?? undefined;
  if (size === undefined) return undefined;
  if (Number.isInteger(size) && (size as number) >= 0 && (size as number) <= SIZES.max)
    return size as number;
  throw errors.ERR_INVALID_ARG_VALUE(`options.${name}`, size);
}

const passage = Symbol('passage');
const text = Symbol('text');

class Ciphering extends DormantTransform {
  declare [passage]: Passage;
  /** A character, or a group of base64, may span two calls. */
  declare [text]: { id: number; decoder: InstanceType<typeof StringDecoder> } | undefined;

  update(data: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    const id = updateEncodingId(data, inputEncoding);
    const decoder = decoderFor(this, outputEncoding);
    const output = toBuffer(this[passage].update(data as string, id));
    return decoder === undefined ? output : decoder.write(output);
  }

  final(outputEncoding?: unknown): Buffer | string {
    const decoder = decoderFor(this, outputEncoding);
    const output = toBuffer(this[passage].finish());
    return decoder === undefined ? output : decoder.end(output);
  }

  setAutoPadding(padded?: unknown): this {
    this[passage].setPadding(Boolean(padded));
    return this;
  }

  setAAD(data: unknown, options?: Options): this {
    const bytes = toBytes('aadbuf', data, options?.encoding);
    this[passage].associate(bytes, sizeOption(options, 'plaintextLength'));
    return this;
  }

  override _transform(chunk: unknown, encoding: string, done: Produce): void {
    deliver(done, () => this[passage].update(chunk as string, updateEncodingId(chunk, encoding)));
  }

  override _flush(done: Produce): void {
    deliver(done, () => this[passage].finish());
  }
}

function deliver(done: Produce, produce: () => ArrayBuffer): void {
  let output: ArrayBuffer;
  try {
    output = produce();
  } catch (error) {
    done(error);
    return;
  }
  done(null, toBuffer(output));
}

function decoderFor(
  cipher: Ciphering,
  encoding: unknown,
): InstanceType<typeof StringDecoder> | undefined {
  if (!encoding || encoding === 'buffer') return undefined;
  const id = checkedEncodingId(encoding);
  cipher[text] ??= { id, decoder: new StringDecoder(encoding as string) };
  if (cipher[text].id === id) return cipher[text].decoder;
  throw errors.ERR_INVALID_ARG_VALUE('outputEncoding', encoding, 'cannot be changed');
}

type Given = [cipher: string, key: unknown, iv: unknown, options?: Options];

function begin(stream: Ciphering, encrypting: boolean, ...[cipher, key, iv, options]: Given): void {
  const { encoding, ctsMode } = options ?? {};
  stream._options = options as TransformOptions | undefined;
  stream[text] = undefined;
  stream[passage] = new Passage({
    name: check.string('cipher', cipher),
    encrypting,
    key: secretFrom('key', key, encoding),
    iv: iv === null ? new Uint8Array() : toBytes('iv', iv, encoding),
    tagSize: sizeOption(options, 'authTagLength'),
    settings: {
      cts_mode: check.oneOf('options.ctsMode', ctsMode, [undefined, 'CS1', 'CS2', 'CS3']),
    },
  });
}

class CipherShape extends Ciphering {
  getAuthTag(): Buffer {
    return this[passage].tag();
  }
}

class DecipherShape extends Ciphering {
  setAuthTag(tag: unknown, encoding?: unknown): this {
    this[passage].expectTag(toBytes('buffer', tag, encoding));
    return this;
  }
}

export const Cipheriv = callable(CipherShape, function Cipheriv(...given: Given): unknown {
  if (!(this instanceof Cipheriv)) return Reflect.construct(Cipheriv, given);
  return begin(this as CipherShape, true, ...given);
});

export const Decipheriv = callable(DecipherShape, function Decipheriv(...given: Given): unknown {
  if (!(this instanceof Decipheriv)) return Reflect.construct(Decipheriv, given);
  return begin(this as DecipherShape, false, ...given);
});
