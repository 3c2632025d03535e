// TextDecoder's encodings other than UTF-8.
import { decode } from 'gyre:internal/buffer/codec';
import { LATIN1, UTF16LE } from 'gyre:internal/buffer/encodings';
import { joinBytes } from 'gyre:internal/buffer/string-decoder';
import * as bytesNative from 'gyre:native/buffer';
import * as native from 'gyre:native/encoding';

/** Gives undefined for malformed input if it is fatal. `last` ends the stream and resets it. */
export type Decode = (chunk: Uint8Array, last: boolean) => string | undefined;

const REPLACEMENT = '\ufffd';

/** ICU's name for the table that is nearest to the standard's. */
const MULTI_BYTE: Record<string, string | undefined> = {
  gbk: 'gb18030',
  gb18030: 'gb18030',
  big5: 'big5-hkscs',
  'euc-jp': 'euc-jp',
  'iso-2022-jp': 'iso-2022-jp',
  shift_jis: 'shift_jis',
  'euc-kr': 'windows-949',
};

/** Bytes that the standard reads otherwise than ICU does. */
const AMENDMENTS: Record<string, Record<number, string> | undefined> = {
  'koi8-u': { 174: '\u045e', 190: '\u040e' },
  'windows-1253': { 170: REPLACEMENT },
  'windows-1255': { 202: '\u05ba' },
};

/** ICU does not ship ISO 8859-16. These are its characters from 0xa0. */
const LATIN_10 =
  '\xa0ĄąŁ€„Š§š©Ș«Ź\xadźŻ°±ČłŽ”¶·žčș»ŒœŸżÀÁÂĂÄĆÆÇÈÉÊËÌÍÎÏ' +
  'ĐŃÒÓÔŐÖŚŰÙÚÛÜĘȚßàáâăäćæçèéêëìíîïđńòóôőöśűùúûüęțÿ';

function characterOf(name: string): (byte: number) => string {
  if (name === 'x-user-defined') return (byte) => String.fromCharCode(0xf700 + byte);
  if (name === 'iso-8859-16') return (byte) => LATIN_10[byte - 0xa0] ?? String.fromCharCode(byte);
  const converter = native.openConverter(name, true);
  return (byte) => {
    const found = AMENDMENTS[name]?.[byte] ?? native.convert(converter, Uint8Array.of(byte), true);
    // ICU gives some unassigned bytes a private-use character.
    if (name === 'windows-874' && found !== undefined && found >= '\uf800') return REPLACEMENT;
    return found ?? (byte < 0xa0 ? String.fromCharCode(byte) : REPLACEMENT);
  };
}

const singleByteTables = new Map<string, Uint16Array>();

function singleByte(name: string, fatal: boolean): Decode {
  const table = singleByteTables.getOrInsertComputed(name, () => {
    const character = characterOf(name);
    return new Uint16Array(256).map((_, byte) =>
      byte < 0x80 ? byte : character(byte).charCodeAt(0),
    );
  });
  return (chunk) => {
    if (bytesNative.isAscii(chunk)) return decode(chunk, LATIN1, 0, chunk.length);
    const text = native.lookUp(chunk, table);
    return fatal && text.includes(REPLACEMENT) ? undefined : text;
  };
}

function utf16(bigEndian: boolean, fatal: boolean): Decode {
  let held = new Uint8Array(0);
  return (chunk, last) => {
    let bytes = joinBytes(held, chunk);
    let whole = bytes.length - (bytes.length % 2);
    if ((bytes[whole - (bigEndian ? 2 : 1)] & 0xfc) === 0xd8) whole -= 2;
    const cutShort = last && whole < bytes.length;
    held = new Uint8Array(bytes.subarray(last ? bytes.length : whole));
    if (bigEndian) {
      bytes = new Uint8Array(bytes);
      bytesNative.swap16(bytes);
    }
    const text = decode(bytes, UTF16LE, 0, whole);
    if (fatal && (cutShort || !text.isWellFormed())) return undefined;
    return text.toWellFormed() + (cutShort ? REPLACEMENT : '');
  };
}

export function legacyDecoder(name: string, fatal: boolean): Decode {
  if (name.startsWith('utf-16')) return utf16(name === 'utf-16be', fatal);
  const table = MULTI_BYTE[name];
  if (table === undefined) return singleByte(name, fatal);
  const converter = native.openConverter(table, fatal);
  return (chunk, last) => native.convert(converter, chunk, last);
}
