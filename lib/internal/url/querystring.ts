// node:querystring. Programs may replace its `escape` and `unescape`, so both are looked up at
// each call.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { BufferView } from 'gyre:internal/buffer/pool';
import { defineErrors } from 'gyre:internal/errors';
import { decodeField, escapeAscii, escapesSparing } from 'gyre:internal/url/percent';
import * as native from 'gyre:native/url';

const uriErrors = defineErrors({ ERR_INVALID_URI: [URIError, 'URI malformed'] });

export type Query = Record<string, string | string[]>;
type Codec = (text: string) => string;

const DEFAULT_MAX_KEYS = 1000;
const ESCAPES = escapesSparing(/[\w!'()*.~-]/);

/** Node takes whatever follows a surrogate for its other half. */
function forcePair(units: string): string {
  const [first, second] = [units.charCodeAt(0) & 0x3ff, units.charCodeAt(1) & 0x3ff];
  return String.fromCharCode(0xd800 | first, 0xdc00 | second);
}

function escapeText(value: unknown): string {
  const text = `${value}`;
  const escaped = escapeAscii(text, ESCAPES);
  if (escaped !== undefined) return escaped;
  if (text.isWellFormed()) return encodeURIComponent(text);
  const paired = text.replace(/[\ud800-\udfff]./gs, forcePair);
  if (paired.isWellFormed()) return encodeURIComponent(paired);
  throw uriErrors.ERR_INVALID_URI();
}

function unescapeText(value: string, plusIsSpace?: boolean): string {
  const text = `${value}`;
  return text.includes('%') ? native.percentDecode(text, Boolean(plusIsSpace)) : text;
}

function unescapeBuffer(text: string, plusIsSpace?: boolean): Buffer {
  return new BufferView(native.percentDecodeBytes(plusIsSpace ? text.replaceAll('+', ' ') : text));
}

function spell(value: unknown): string {
  if (typeof value === 'string') return value;
  const printable =
    typeof value === 'bigint' || typeof value === 'boolean' || Number.isFinite(value);
  return printable ? `${value}` : '';
}

function stringify(
  fields?: unknown,
  separator?: string | null,
  equals?: string | null,
  options?: { encodeURIComponent?: Codec },
): string {
  if (typeof fields !== 'object' || fields === null) return '';
  const custom = options?.encodeURIComponent;
  const encode = typeof custom === 'function' ? custom : querystring.escape;
  let query = '';
  let between = '';
  for (const key of Object.keys(fields)) {
    const value: unknown = (fields as Record<string, unknown>)[key];
    const lead = `${encode(key)}${equals || '='}`;
    for (const item of Array.isArray(value) ? value : [value]) {
      query += between + lead + encode(spell(item));
      between = `${separator || '&'}`;
    }
  }
  return query;
}

function decodingWith(custom: Codec): Codec {
  return (text) => {
    const spaced = text.replaceAll('+', '%20');
    try {
      return text === '' ? text : custom(spaced);
    } catch {
      return querystring.unescape(spaced, true);
    }
  };
}

function indexOrEnd(text: string, wanted: string, from: number): number {
  const index = text.indexOf(wanted, from);
  return index < 0 ? text.length : index;
}

function parse(
  text?: unknown,
  separator?: string | null,
  equals?: string | null,
  options?: { maxKeys?: number; decodeURIComponent?: Codec },
): Query {
  const query: Query = Object.create(null);
  if (typeof text !== 'string' || text === '') return query;
  const between = (separator ? `${separator}` : '&') || undefined;
  const assign = equals ? `${equals}` : '=';
  const { maxKeys, decodeURIComponent: custom } = options ?? {};
  const chosen = typeof custom === 'function' ? custom : querystring.unescape;
  const decode = chosen === unescapeText ? decodeField : decodingWith(chosen);
  let left = typeof maxKeys === 'number' ? maxKeys : DEFAULT_MAX_KEYS;
  if (!(left > 0)) left = Infinity;

  // The next `assign` is remembered, or many keys without values would take quadratic time.
  for (let next = 0, at = -1; next < text.length && left > 0; left--) {
    const start = next;
    const end = between === undefined ? text.length : indexOrEnd(text, between, start);
    next = end + (between?.length ?? 0);
    if (end === start) continue;
    if (at < start) at = indexOrEnd(text, assign, start);
    const assigned = at + assign.length <= end;
    const key = decode(text.slice(start, assigned ? at : end));
    const value = assigned ? decode(text.slice(at + assign.length, end)) : '';
    const earlier = query[key];
    if (earlier === undefined) query[key] = value;
    else if (Array.isArray(earlier)) earlier.push(value);
    else query[key] = [earlier, value];
  }
  return query;
}

export const querystring = {
  unescapeBuffer,
  unescape: unescapeText,
  escape: escapeText,
  stringify,
  encode: stringify,
  parse,
  decode: parse,
};
