// Writes a primitive, or a small object of primitives, in V8's wire format. Setting V8's serialiser up
// costs more than all of this. It runs no getter, so it may give up at any point.
import { trait } from 'gyre:internal/clone/traits';
import { CAPACITY, HEADER_SIZE, numbers, scratch, Tag, VERSION } from 'gyre:internal/clone/wire';
import { isOrdinary } from 'gyre:native/messaging';

/** What each function here returns for a value that it leaves to V8. Else it is where it stopped. */
export const LEFT = 0;

/** Past these V8 is the faster. A count below 128 takes one byte. */
const MOST_KEYS = 5;
const LONGEST_STRING = 64;
const LARGEST_NUMBER = 9;

const { getOwnPropertyDescriptor, is, keys } = Object;

function latin1(text: string, start: number): number {
  const { length } = text;
  if (length > LONGEST_STRING || start + 2 + length > CAPACITY) return LEFT;
  scratch[start] = Tag.latin1;
  scratch[start + 1] = length;
  for (let i = 0; i < length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0xff) return LEFT;
    scratch[start + 2 + i] = code;
  }
  return start + 2 + length;
}

function number(value: number, start: number): number {
  if (!is(value | 0, value)) {
    scratch[start] = Tag.double;
    numbers.setFloat64(start + 1, value, true);
    return start + LARGEST_NUMBER;
  }
  scratch[start] = Tag.int32;
  let at = start + 1;
  let zigzag = (value << 1) ^ (value >> 31);
  for (; (zigzag & ~0x7f) !== 0; zigzag >>>= 7) scratch[at++] = zigzag | 0x80;
  scratch[at] = zigzag;
  return at + 1;
}

function primitive(value: unknown, start: number): number {
  if (typeof value === 'string') return latin1(value, start);
  if (start + LARGEST_NUMBER > CAPACITY) return LEFT;
  if (typeof value === 'number') return number(value, start);
  if (typeof value === 'boolean') scratch[start] = value ? Tag.true : Tag.false;
  else if (value === null) scratch[start] = Tag.null;
  else if (value === undefined) scratch[start] = Tag.undefined;
  else return LEFT;
  return start + 1;
}

function record(value: object, start: number): number {
  if (!isOrdinary(value) || trait in value) return LEFT;
  const names = keys(value);
  if (names.length > MOST_KEYS) return LEFT;
  scratch[start] = Tag.object;
  let at = start + 1;
  for (let i = 0; i < names.length; i++) {
    const property = getOwnPropertyDescriptor(value, names[i]) as PropertyDescriptor;
    // A getter must run only once, and V8 may yet have to start over.
    if (property.writable === undefined) return LEFT;
    at = latin1(names[i], at);
    if (at !== LEFT) at = primitive(property.value, at);
    if (at === LEFT) return LEFT;
  }
  if (at + 2 > CAPACITY) return LEFT;
  scratch[at] = Tag.endObject;
  scratch[at + 1] = names.length;
  return at + 2;
}

/** The size of the message that is now in the scratch, or LEFT. */
export function writePlain(value: unknown): number {
  scratch[0] = Tag.version;
  scratch[1] = VERSION;
  const isRecord = typeof value === 'object' && value !== null;
  return isRecord ? record(value, HEADER_SIZE) : primitive(value, HEADER_SIZE);
}
