// What is known of a header's name. A program uses the same few again and again, so each spelling
// is checked and folded to lower case once.
import { httpErrors } from 'gyre:internal/http/errors';

/** How repeats of a received field are merged. */
export type Merge = 'comma' | 'semicolon' | 'list' | 'first';

export interface FieldName {
  readonly spelling: string;
  readonly key: string;
  /** "Name: " */
  readonly prefix: string;
  readonly merge: Merge;
  /** One of the bits below, if sending it changes how a message is framed. */
  readonly role: number;
}

export const CONNECTION = 1;
export const TRANSFER_ENCODING = 2;
export const CONTENT_LENGTH = 4;
export const DATE = 8;
export const EXPECT = 16;
export const TRAILER = 32;
export const KEEP_ALIVE = 64;

const ROLES = new Map([
  ['connection', CONNECTION],
  ['transfer-encoding', TRANSFER_ENCODING],
  ['content-length', CONTENT_LENGTH],
  ['date', DATE],
  ['expect', EXPECT],
  ['trailer', TRAILER],
  ['keep-alive', KEEP_ALIVE],
]);

// The list in the documentation of `message.headers`.
const SINGLE = new Set(
  `age authorization content-length content-type etag expires from host if-modified-since
   if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after
   server user-agent`.split(/\s+/),
);

const TOKEN = /^[-!#$%&'*+.^_`|~0-9A-Za-z]+$/;
const OUTSIDE_VALUE = /[^\t -~\x80-\xff]/;
const OUTSIDE_RELAXED_VALUE = /[\0\r\n\u0100-\uffff]/;

// A peer chooses the names that arrive, so it must not be able to fill memory with them.
const MOST_REMEMBERED = 512;
const LONGEST_REMEMBERED = 64;
const known = new Map<string, FieldName>();

/** A flat, shared copy, which holds on to no larger text that it was cut from. */
export function interned(text: string): string {
  return Object.keys({ [text]: 0 })[0];
}

function learn(given: string): FieldName {
  const spelling = interned(given);
  const key = interned(spelling.toLowerCase());
  let merge: Merge = SINGLE.has(key) ? 'first' : 'comma';
  if (key === 'set-cookie') merge = 'list';
  if (key === 'cookie') merge = 'semicolon';
  const name = { spelling, key, prefix: `${spelling}: `, merge, role: ROLES.get(key) ?? 0 };
  if (known.size >= MOST_REMEMBERED) known.clear();
  if (spelling.length <= LONGEST_REMEMBERED) known.set(spelling, name);
  return name;
}

/** For a name that the parser has passed. */
export function receivedName(spelling: string): FieldName {
  return known.get(spelling) ?? learn(spelling);
}

// By a few of their characters, so that a name is recognised where it stands.
const recentSpellings = new Array<string>(256).fill('');

/** A received name. Cutting it out and hashing it would cost more than the rest of its line. */
export function spellingBetween(text: string, start: number, end: number): string {
  const length = end - start;
  const ends = text.charCodeAt(start) * 5 + text.charCodeAt(end - 1) * 11;
  const slot = (length * 31 + ends + text.charCodeAt(start + (length >> 1))) & 255;
  const recent = recentSpellings[slot];
  if (recent.length === length && text.startsWith(recent, start)) return recent;
  const { spelling } = receivedName(text.slice(start, end));
  if (length <= LONGEST_REMEMBERED) recentSpellings[slot] = spelling;
  return spelling;
}

export function checkedName(spelling: unknown, label = 'Header name'): FieldName {
  const name = known.get(spelling as string);
  if (name !== undefined) return name;
  if (isToken(spelling)) return learn(spelling);
  throw httpErrors.ERR_INVALID_HTTP_TOKEN(label, spelling);
}

/** For looking up, which any text may do. */
export function keyOf(spelling: string): string {
  return known.get(spelling)?.key ?? (isToken(spelling) ? learn(spelling).key : '');
}

export function isToken(text: unknown): text is string {
  return typeof text === 'string' && TOKEN.test(text);
}

/** True if the text could end its line, or has a character that is not one byte. */
export function breaksLine(text: string, relaxed = false): boolean {
  return OUTSIDE_VALUE.test(text) && (!relaxed || OUTSIDE_RELAXED_VALUE.test(text));
}

export function validateHeaderName(name: unknown, label?: string): void {
  checkedName(name, label || undefined);
}

export function validateHeaderValue(name: string, value: unknown): void {
  checkValue(name, value, false);
}

export function checkValue(name: string, value: unknown, relaxed: boolean | undefined): void {
  if (value === undefined) throw httpErrors.ERR_HTTP_INVALID_HEADER_VALUE(value, name);
  if (typeof value !== 'number' && breaksLine(`${value}`, relaxed)) {
    throw httpErrors.ERR_INVALID_CHAR('header content', name);
  }
}
