// The shape of an async context: keys and values by turns in an array that never changes. A program
// has a handful of stores, so a search is faster than a Map, and a copy much faster. A bare number
// is an HTTP request's ticket, and stands for the one slot [null, ticket].
import { currentContext, setContext } from 'gyre:internal/context';

type Slots = readonly unknown[];

/** What a key has when it has no value, not even undefined. */
export const ABSENT = Symbol('absent');

const EMPTY: Slots = [];

function currentSlots(): Slots {
  const context = currentContext() as Slots | number | undefined;
  return typeof context === 'number' ? [null, context] : (context ?? EMPTY);
}

function indexOf(slots: Slots, key: object): number {
  for (let i = 0; i < slots.length; i += 2) if (slots[i] === key) return i;
  return -1;
}

export function readSlot(key: object): unknown {
  const slots = currentSlots();
  const index = indexOf(slots, key);
  return index < 0 ? ABSENT : slots[index + 1];
}

/** Makes current a context that differs from the present one in this key alone. */
export function writeSlot(key: object, value: unknown): void {
  const slots = currentSlots();
  const index = indexOf(slots, key);
  if (value === ABSENT) {
    if (index >= 0) setContext(slots.toSpliced(index, 2));
  } else if (index >= 0) {
    setContext(slots.with(index + 1, value));
  } else {
    setContext(slots.length === 0 ? [key, value] : [...slots, key, value]);
  }
}
