// Percent-encoding for the fields of a query. Most are short, so a loop costs far less than
// encodeURIComponent(), a regular expression or a native call.
import * as native from 'gyre:native/url';

/** For each ASCII code its escape, or '' where it stands for itself. */
export type Escapes = readonly string[];

export function escapesSparing(spared: RegExp): string[] {
  return Array.from({ length: 0x80 }, (_, code) =>
    spared.test(String.fromCharCode(code))
      ? ''
      : `%${code.toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

/** Each escape adds nodes to a rope, which for a long text would dwarf the text. */
const LONGEST_ESCAPED = 256;

/** Undefined unless it is short, and all ASCII. */
export function escapeAscii(text: string, escapes: Escapes): string | undefined {
  if (text.length > LONGEST_ESCAPED) return undefined;
  let escaped = '';
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x80) return undefined;
    if (escapes[code].length === 0) continue;
    escaped += text.slice(copied, at) + escapes[code];
    copied = at + 1;
  }
  return copied === 0 ? text : escaped + text.slice(copied);
}

const PERCENT = 0x25;
const PLUS = 0x2b;

/** A name or a value of a query, in which "+" is a space. */
export function decodeField(text: string): string {
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === PERCENT || code === PLUS) return native.percentDecode(text, true);
  }
  return text;
}
