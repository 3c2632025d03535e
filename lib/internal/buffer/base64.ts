// atob and btoa, whose strings hold one byte in each character.
import { decode, fromText } from 'gyre:internal/buffer/codec';
import { BASE64, LATIN1 } from 'gyre:internal/buffer/encodings';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';

const exceptions = lazy(() => import('gyre:web/dom-exception'));

const refusal = (message = 'Invalid character'): Error =>
  new (exceptions().DOMException)(message, 'InvalidCharacterError');

export function btoa(input: unknown): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('input');
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw refusal();
  return decode(fromText(text, LATIN1), BASE64, 0, text.length);
}

export function atob(input: unknown): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('input');
  const text = `${input}`;
  let bytes: Uint8Array;
  try {
    bytes = Uint8Array.fromBase64(text);
  } catch {
    if (/[^A-Za-z0-9+/\t\n\f\r ]/.test(text)) throw refusal();
    throw refusal('The string to be decoded is not correctly encoded.');
  }
  return decode(bytes, LATIN1, 0, bytes.length);
}
