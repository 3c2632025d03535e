// StringDecoder: turns chunks into text, holding back a character that a chunk cuts in two.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { decode } from 'gyre:internal/buffer/codec';
import {
  BASE64,
  BASE64URL,
  checkedEncodingId,
  ENCODING_NAMES,
  type Encoding,
  UTF8,
  UTF16LE,
} from 'gyre:internal/buffer/encodings';
import { allocate, BufferView } from 'gyre:internal/buffer/pool';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { isUint8Array } from 'gyre:internal/util/types';

const NOTHING = new Uint8Array(0);

/** Of the sequence that a byte starts, going by its high bits alone. */
function utf8Length(lead: number): number {
  const ones = Math.clz32(~lead << 24);
  return ones >= 2 && ones <= 4 ? ones : 1;
}

/** How many bytes at the end start a UTF-8 sequence that is not over. */
export function unfinishedUtf8(bytes: Uint8Array): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if ((byte & 0xc0) !== 0x80) return utf8Length(byte) > back ? back : 0;
  }
  return 0;
}

export function joinBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  if (first.length === 0) return second;
  const joined = allocate(first.length + second.length);
  joined.set(first);
  joined.set(second, first.length);
  return joined;
}

class Progress {
  readonly id: number;
  held = NOTHING;

  constructor(id: number) {
    this.id = id;
  }

  /** The size of the character, or base64 group, that `held` is the start of. */
  get wanted(): number {
    if (this.held.length === 0) return 0;
    if (this.id === UTF8) return utf8Length(this.held[0]);
    if (this.id === UTF16LE) return this.held.length === 1 ? 2 : 4;
    return 3;
  }

  #unfinished(bytes: Uint8Array): number {
    const { id } = this;
    const { length } = bytes;
    if (id === UTF8) return unfinishedUtf8(bytes);
    if (id === BASE64 || id === BASE64URL) return length % 3;
    if (id !== UTF16LE) return 0;
    if (length % 2 === 1) return this.held.length >= 2 && length === 3 ? 3 : 1;
    return (bytes[length - 1] & 0xfc) === 0xd8 ? 2 : 0;
  }

  feed(chunk: Uint8Array): string {
    const bytes = joinBytes(this.held, chunk);
    const whole = bytes.length - this.#unfinished(bytes);
    const text = decode(bytes, this.id, 0, whole);
    this.held = whole === bytes.length ? NOTHING : new Uint8Array(bytes.subarray(whole));
    return text;
  }

  flush(): string {
    const { held } = this;
    this.held = NOTHING;
    return held.length === 0 ? '' : decode(held, this.id, 0, held.length);
  }
}

const progress = Symbol('progress');

class Shape {
  declare encoding: Encoding;
  declare [progress]: Progress;

  write(chunk: ArrayBufferView | string): string {
    if (typeof chunk === 'string') return chunk;
    const bytes = isUint8Array(chunk)
      ? chunk
      : new Uint8Array(check.view('buf', chunk).buffer, chunk.byteOffset, chunk.byteLength);
    if (this[progress] === undefined) throw errors.ERR_INVALID_THIS('StringDecoder');
    return this[progress].feed(bytes);
  }

  end(chunk?: ArrayBufferView | string): string {
    return (chunk === undefined ? '' : this.write(chunk)) + this[progress].flush();
  }

  // The rest is undocumented, and read by older packages.
  text(chunk: Uint8Array, offset: number): string {
    this[progress].held = NOTHING;
    return this.write(chunk.subarray(offset));
  }

  get lastChar(): Buffer {
    const padded = new BufferView(4);
    padded.set(this[progress].held);
    return padded;
  }

  get lastNeed(): number {
    return this[progress].wanted - this[progress].held.length;
  }

  get lastTotal(): number {
    return this[progress].wanted;
  }
}

export type StringDecoder = Shape;
export const StringDecoder = callable(Shape, function StringDecoder(encoding?: string | null) {
  const id = checkedEncodingId(encoding);
  this.encoding = ENCODING_NAMES[id];
  this[progress] = new Progress(id);
});
