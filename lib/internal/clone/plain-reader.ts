// Reads a small message of primitives, plain objects and dense arrays out of V8's wire format, several
// times faster than V8 does. It has no effects, so it may give up at any point and leave it to V8.
import { HEADER_SIZE, numbers, scratch, Tag, VERSION } from 'gyre:internal/clone/wire';

/** What readPlain() returns for a message that holds anything else. */
export const NOT_PLAIN = Symbol('not plain');

const cursor = { at: 0 };

const { fromCharCode } = String;
const { apply } = Reflect;
const inherited = Object.prototype;

/** Keys and most short values repeat, and making a string costs more than all the rest. */
const recent = new Array<string>(512).fill('');
const LONGEST_KEPT = 32;

function varint(): number {
  let value = 0;
  for (let shift = 0; ; shift += 7) {
    const byte = scratch[cursor.at++];
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

function spells(text: string, start: number): boolean {
  for (let i = 0; i < text.length; i++) {
    if (text.charCodeAt(i) !== scratch[start + i]) return false;
  }
  return true;
}

function makeString(start: number, end: number): string {
  return apply(fromCharCode, undefined, scratch.subarray(start, end));
}

function latin1(): string {
  const length = varint();
  const start = cursor.at;
  const end = start + length;
  cursor.at = end;
  if (length > LONGEST_KEPT) return makeString(start, end);
  let hash = length;
  for (let i = start; i < end; i++) hash = (hash * 31 + scratch[i]) & 511;
  const known = recent[hash];
  if (known.length === length && spells(known, start)) return known;
  recent[hash] = makeString(start, end);
  return recent[hash];
}

function object(): unknown {
  const made: Record<string, unknown> = {};
  for (let tag = scratch[cursor.at++]; tag !== Tag.endObject; tag = scratch[cursor.at++]) {
    if (tag !== Tag.latin1) return NOT_PLAIN;
    const key = latin1();
    const item = value();
    // Assigning to such a key might run a setter.
    if (item === NOT_PLAIN || key in inherited) return NOT_PLAIN;
    made[key] = item;
  }
  varint();
  return made;
}

function array(): unknown {
  const made: unknown[] = [];
  for (let index = 0, length = varint(); index < length; index++) {
    const item = value();
    if (item === NOT_PLAIN) return NOT_PLAIN;
    made[index] = item;
  }
  if (scratch[cursor.at++] !== Tag.endArray) return NOT_PLAIN;
  varint();
  varint();
  return made;
}

function value(): unknown {
  switch (scratch[cursor.at++]) {
    case Tag.int32: {
      const zigzag = varint();
      return (zigzag >>> 1) ^ -(zigzag & 1);
    }
    case Tag.latin1:
      return latin1();
    case Tag.object:
      return object();
    case Tag.array:
      return array();
    case Tag.double:
      cursor.at += 8;
      return numbers.getFloat64(cursor.at - 8, true);
    case Tag.true:
      return true;
    case Tag.false:
      return false;
    case Tag.null:
      return null;
    case Tag.undefined:
      return undefined;
    default:
      return NOT_PLAIN;
  }
}

export function readPlain(): unknown {
  if (scratch[1] !== VERSION) return NOT_PLAIN;
  cursor.at = HEADER_SIZE;
  return value();
}
