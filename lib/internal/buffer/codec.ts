// Between strings and bytes, each by the fastest route: a loop here for short ASCII, V8's vector
// code for long base64 and hex, and a native call for the rest. Ranges are the caller's to check.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { BASE64, BASE64URL, HEX, UTF8, UTF16LE } from 'gyre:internal/buffer/encodings';
import { allocate, BufferView, claim, isPoolable, pool, reserve } from 'gyre:internal/buffer/pool';
import * as native from 'gyre:native/buffer';

export const MAX_STRING_LENGTH = 2 ** 29 - 24;

/** Up to this many characters, a loop costs less than a native call. */
const SHORT = 16;
/** V8 keeps an array this small in its heap, until a native call makes it move it out. */
const LARGEST_ON_HEAP = 64;
/** From this many bytes, V8's base64 and hex repay the view that they need. */
const LONG = 256;

const BASE64URL_OUT = { alphabet: 'base64url', omitPadding: true } as const;
const BASE64URL_IN = { alphabet: 'base64url' } as const;

function isAsciiText(text: string): boolean {
  let seen = 0;
  for (let index = 0; index < text.length; index++) seen |= text.charCodeAt(index);
  return seen < 0x80;
}

/** False at the first character that is not ASCII, with those before it written. */
function writeAscii(text: string, target: Uint8Array, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x80) return false;
    target[start + index] = code;
  }
  return true;
}

const plainView = (bytes: ArrayBufferView, start: number, end: number): Uint8Array =>
  new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start);

function writeLongDigits(text: string, id: number, target: Uint8Array): number {
  try {
    if (id === HEX) return target.setFromHex(text).written;
    const { read, written } = target.setFromBase64(text, id === BASE64 ? undefined : BASE64URL_IN);
    if (read === text.length) return written;
  } catch {
    // V8 refuses stray characters, which Node lets through.
  }
  return native.encode(text, id, target, 0, target.length);
}

export function byteLengthOf(text: string, id: number): number {
  if (id === UTF8 && text.length <= SHORT && isAsciiText(text)) return text.length;
  return native.byteLength(text, id);
}

/** Writes as many whole characters as fit, and returns the number of bytes. */
export function encode(
  text: string,
  id: number,
  target: Uint8Array,
  start: number,
  end: number,
): number {
  const { length } = text;
  if (id < UTF16LE) {
    if (length <= SHORT && length <= end - start && writeAscii(text, target, start)) return length;
  } else if (id >= BASE64 && length >= LONG && end - start >= LONG) {
    return writeLongDigits(text, id, plainView(target, start, end));
  }
  return native.encode(text, id, target, start, end);
}

/** In memory of its own. */
export function toUtf8(text: string): Uint8Array<ArrayBuffer> {
  if (text.length <= LARGEST_ON_HEAP) {
    const ascii = new Uint8Array(text.length);
    if (writeAscii(text, ascii, 0)) return ascii;
  }
  const bytes = new Uint8Array(native.byteLength(text, UTF8));
  native.encode(text, UTF8, bytes, 0, bytes.length);
  return bytes;
}

export function decode(source: ArrayBufferView, id: number, start: number, end: number): string {
  if (id < BASE64 || end - start < LONG || end - start > MAX_STRING_LENGTH / 2) {
    return native.decode(source, id, start, end);
  }
  const bytes = plainView(source, start, end);
  if (id === HEX) return bytes.toHex();
  return bytes.toBase64(id === BASE64URL ? BASE64URL_OUT : undefined);
}

export function fromText(text: string, id: number): Buffer {
  if (text.length === 0) return new BufferView(0);
  // If the worst case fits the slab, the string need not be measured first.
  const bound = text.length * (id === UTF8 ? 3 : 2);
  if (bound > pool.size - pool.used || !isPoolable(bound)) return fromMeasuredText(text, id);
  return claim(encode(text, id, pool.bytes, pool.used, pool.used + bound));
}

function fromMeasuredText(text: string, id: number): Buffer {
  const size = native.byteLength(text, id);
  if (size > 0 && isPoolable(size)) {
    reserve(size);
    return claim(encode(text, id, pool.bytes, pool.used, pool.used + size));
  }
  const buffer = allocate(size);
  const written = encode(text, id, buffer, 0, size);
  return written === size ? buffer : new BufferView(buffer.buffer, 0, written);
}
