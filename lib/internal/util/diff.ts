// The shortest edit between two sequences, by Myers' greedy algorithm (Algorithmica 1, 1986).
import * as check from 'gyre:internal/check';

/** 1 for what only the first sequence has, -1 for what only the second has, 0 for both. */
export type Edit = [side: -1 | 0 | 1, text: string];

/** The search keeps the square of this many numbers, so what differs more is replaced whole. */
const MOST_EDITS = 4096;

type Same = (left: string, right: string) => boolean;

/** A frontier holds, for each diagonal from -edits to edits in steps of 2, how far it got in `left`. */
function comesFromAbove(previous: Int32Array, slot: number): boolean {
  return slot === 0 || (slot < previous.length && previous[slot - 1] < previous[slot]);
}

function search(
  left: ArrayLike<string>,
  right: ArrayLike<string>,
  same: Same,
): Int32Array[] | undefined {
  const frontiers: Int32Array[] = [];
  let previous = new Int32Array(1);
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const frontier = new Int32Array(edits + 1);
    frontiers.push(frontier);
    for (let slot = 0; slot <= edits; slot++) {
      let x = comesFromAbove(previous, slot) ? previous[slot] : previous[slot - 1] + 1;
      let y = x + edits - 2 * slot;
      for (; x < left.length && y < right.length && same(left[x], right[y]); y++) x++;
      if (x >= left.length && y >= right.length) return frontiers;
      frontier[slot] = x;
    }
    previous = frontier;
  }
  return undefined;
}

/** Of two texts that are the `same`, `choose` picks the one to keep. */
export function shortestEdit(
  left: ArrayLike<string>,
  right: ArrayLike<string>,
  same: Same = Object.is,
  choose = (text: string, _other: string): string => text,
): Edit[] {
  const frontiers = search(left, right, same);
  if (frontiers === undefined) {
    return [
      ...Array.from(left, (text): Edit => [1, text]),
      ...Array.from(right, (text): Edit => [-1, text]),
    ];
  }
  const backwards: Edit[] = [];
  let x = left.length;
  let y = right.length;
  const keepUntil = (stop: number): void => {
    while (x > stop) backwards.push([0, choose(left[--x], right[--y])]);
  };
  for (let edits = frontiers.length - 1; edits > 0; edits--) {
    const previous = frontiers[edits - 1];
    const slot = (x - y + edits) / 2;
    const fromAbove = comesFromAbove(previous, slot);
    keepUntil(fromAbove ? previous[slot] : previous[slot - 1] + 1);
    backwards.push(fromAbove ? [-1, right[--y]] : [1, left[--x]]);
  }
  keepUntil(0);
  return backwards.reverse();
}

export function diff(actual: string | string[], expected: string | string[]): Edit[] {
  if (actual === expected) return [];
  const sequence = (name: string, value: unknown): ArrayLike<string> =>
    Array.isArray(value) ? check.strings(name, value) : check.string(name, value);
  return shortestEdit(sequence('actual', actual), sequence('expected', expected));
}
