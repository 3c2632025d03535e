// node:querystring. Programs may replace its `escape` and `unescape`, so both are looked up at
// each call.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { BufferView } from 'gyre:internal/buffer/pool';
import { defineErrors } from 'gyre:internal/errors';
import * as native from 'gyre:native/url';

const uriErrors = defineErrors({ ERR_INVALID_URI: [URIError, 'URI malformed'] });

export type Query = Record<string, string | string[]>;
type Codec = (text: string) => string;

const DEFAULT_MAX_KEYS = 1000;

/** Node takes whatever follows a surrogate for its other half. */
function forcePair(units: string): string {
  const [first, second] = [units.charCodeAt(0) & 0x3ff, units.charCodeAt(1) & 0x3ff];
  return String.fromCharCode(0xd800 | first, 0xdc00 | second);
}

function escapeText(value: unknown): string {
  const text = `${value}`;
  if (!/[^\w!'()*.~-]/.test(text)) return text;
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
  const pairs: string[] = [];
  for (const key of Object.keys(fields)) {
    const value: unknown = Reflect.get(fields, key);
    const lead = `${encode(key)}${equals || '='}`;
    for (const item of Array.isArray(value) ? value : [value])
      pairs.push(lead + encode(spell(item)));
  }
  return pairs.join(separator || '&');
}

function decodeStandard(text: string): string {
  return /[%+]/.test(text) ? native.percentDecode(text, true) : text;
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
  const decode = chosen === unescapeText ? decodeStandard : decodingWith(chosen);
  let left = typeof maxKeys === 'number' ? maxKeys : DEFAULT_MAX_KEYS;
  if (!(left > 0)) left = Infinity;

  for (let start = 0; start < text.length && left > 0; left--) {
    let end = between === undefined ? -1 : text.indexOf(between, start);
    if (end < 0) end = text.length;
    const field = text.slice(start, end);
    start = end + (between?.length ?? 0);
    if (field === '') continue;
    const at = field.indexOf(assign);
    const key = decode(at < 0 ? field : field.slice(0, at));
    const value = at < 0 ? '' : decode(field.slice(at + assign.length));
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
