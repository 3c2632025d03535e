// atob and btoa, whose strings hold one byte in each character.
import { decode, encode } from 'gyre:internal/buffer/codec';
import { BASE64, LATIN1 } from 'gyre:internal/buffer/encodings';
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';

const exceptions = lazy(() => import('gyre:web/dom-exception'));

const SCRATCH_SIZE = 8192;
const scratch = once(() => new Uint8Array(SCRATCH_SIZE));
const roomBeyond = (size: number): Uint8Array =>
  size < SCRATCH_SIZE ? scratch() : new Uint8Array(size + 1);

const refusal = (message = 'Invalid character'): Error =>
  new (exceptions().DOMException)(message, 'InvalidCharacterError');

export function btoa(input: unknown): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('input');
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw refusal();
  const bytes = roomBeyond(text.length);
  return decode(bytes, BASE64, 0, encode(text, LATIN1, bytes, 0, text.length));
}

export function atob(input: unknown): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('input');
  const text = `${input}`;
  // With too little room, decoding would stop before it found a fault.
  const bytes = roomBeyond(text.length);
  let size: number;
  try {
    size = bytes.setFromBase64(text).written;
  } catch {
    if (/[^A-Za-z0-9+/\t\n\f\r ]/.test(text)) throw refusal();
    throw refusal('The string to be decoded is not correctly encoded.');
  }
  return decode(bytes, LATIN1, 0, size);
}
