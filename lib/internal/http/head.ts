// Reads what the parser hands over for a head: its text, and a number that holds the rest. The
// text has been checked, so cutting it into fields waits until a program asks for them.
import { type FieldName, receivedName, spellingBetween } from 'gyre:internal/http/field-names';
import * as native from 'gyre:native/http';

export const METHODS = native.methods();
// The program may change the list that it is shown. As keys, these compare by address.
const METHOD_NAMES = Object.keys(Object.fromEntries(METHODS.map((name) => [name, 0])));

/** Packed by facts_of() in src/native/http/http.cpp. */
export type Facts = number;

export const KEEPS_ALIVE = 1 << 18;
export const UPGRADES = 1 << 19;
export const HAS_HOST = 1 << 20;
export const HAS_EXPECT = 1 << 21;
export const BODILESS = 1 << 22;

export const statusOf = (facts: Facts): number => facts & 1023;
export const methodOf = (facts: Facts): string => METHOD_NAMES[facts & 1023];
export const majorOf = (facts: Facts): number => (facts >> 10) & 15;
export const minorOf = (facts: Facts): number => (facts >> 14) & 15;

export type Headers = Record<string, string | string[] | undefined>;

const SPACE = 32;
const TAB = 9;
const CR = 13;
const LF = 10;

function valueBetween(text: string, from: number, lineEnd: number): string {
  let start = from;
  let end = text.charCodeAt(lineEnd - 1) === CR ? lineEnd - 1 : lineEnd;
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (start < end && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

/** Names and values in turn, from the line at `from` up to the blank one. 0 sets no limit. */
export function splitFields(text: string, from: number, most: number): string[] {
  const raw: string[] = [];
  for (let at = from; at < text.length && (most <= 0 || raw.length < 2 * most); ) {
    const first = text.charCodeAt(at);
    if (first === CR || first === LF) break;
    const lineEnd = text.indexOf('\n', at);
    if (!isBlank(first)) {
      const colon = text.indexOf(':', at);
      raw.push(spellingBetween(text, at, colon));
      raw.push(valueBetween(text, colon + 1, lineEnd));
    } else if (raw.length > 0) {
      // A folded line, which only the lenient parser lets through.
      const [before, more] = [raw.pop(), valueBetween(text, at, lineEnd)];
      raw.push(before ? `${before} ${more}` : more);
    }
    at = lineEnd + 1;
  }
  return raw;
}

export function mergeField(into: Headers, name: FieldName, value: string, joinAll: boolean): void {
  const { key, merge } = name;
  const earlier = into[key];
  if (merge === 'list') {
    if (earlier === undefined) into[key] = [value];
    else (earlier as string[]).push(value);
  } else if (typeof earlier !== 'string') {
    into[key] = value;
  } else if (merge !== 'first' || joinAll) {
    into[key] = `${earlier}${merge === 'semicolon' ? '; ' : ', '}${value}`;
  }
}

export function mergeFields(raw: string[], joinAll: boolean): Headers {
  const headers: Headers = {};
  for (let i = 0; i < raw.length; i += 2) {
    mergeField(headers, receivedName(raw[i]), raw[i + 1], joinAll);
  }
  return headers;
}

export function groupFields(raw: string[]): Record<string, string[]> {
  const groups: Record<string, string[]> = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) {
    const key = raw[i].toLowerCase();
    groups[key] ??= [];
    groups[key].push(raw[i + 1]);
  }
  return groups;
}
