// Timers of one duration expire in the order they were set, so each duration has a plain list, and
// only the lists need a heap.

/** The field names are ones that packages read. */
export interface Link {
  _idlePrev: Link | null;
  _idleNext: Link | null;
}

/** The list is a ring, and this its sentinel. */
export class TimerList implements Link {
  _idlePrev: Link = this;
  _idleNext: Link = this;
  readonly duration: number;
  /** No later than its first timer's deadline. */
  expiry = Infinity;
  /** Breaks a tie in favour of the list that was queued first. */
  turn = 0;
  position = 0;

  constructor(duration: number) {
    this.duration = duration;
  }
}

const byDuration = new Map<number, TimerList>();
const heap: TimerList[] = [];
let turns = 0;
/** The list that was emptied last is kept, since a lone timer is often set again at once. */
let vacant: TimerList | undefined;

function precedes(a: TimerList, b: TimerList): boolean {
  return a.expiry < b.expiry || (a.expiry === b.expiry && a.turn < b.turn);
}

function place(list: TimerList, position: number): void {
  heap[position] = list;
  list.position = position;
}

function settle(list: TimerList, from: number): void {
  let at = from;
  while (at > 0 && precedes(list, heap[(at - 1) >> 1])) {
    place(heap[(at - 1) >> 1], at);
    at = (at - 1) >> 1;
  }
  for (let child = 2 * at + 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
    if (!precedes(heap[child], list)) break;
    place(heap[child], at);
    at = child;
  }
  place(list, at);
}

export function earliest(): TimerList | undefined {
  return heap.length > 0 ? heap[0] : undefined;
}

export function allLists(): readonly TimerList[] {
  return heap;
}

export function append(timer: Link, duration: number, deadline: number): void {
  let list = byDuration.get(duration);
  if (list === undefined) {
    list = new TimerList(duration);
    byDuration.set(duration, list);
  }
  if (list._idleNext === list) {
    if (list === vacant) vacant = undefined;
    list.position = heap.push(list) - 1;
    requeue(list, deadline);
  }
  const last = list._idlePrev;
  timer._idlePrev = last;
  timer._idleNext = list;
  last._idleNext = timer;
  list._idlePrev = timer;
}

/** True if it was the first of its list. */
export function unlink(timer: Link): boolean {
  const { _idlePrev: before, _idleNext: after } = timer;
  if (before === null || after === null) return false;
  before._idleNext = after;
  after._idlePrev = before;
  timer._idlePrev = timer._idleNext = null;
  if (before === after) retire(before as TimerList);
  return before instanceof TimerList;
}

function retire(list: TimerList): void {
  if (vacant !== undefined) byDuration.delete(vacant.duration);
  vacant = list;
  const last = heap.pop() as TimerList;
  if (last !== list) settle(last, list.position);
}

export function requeue(list: TimerList, expiry: number): void {
  list.expiry = expiry;
  list.turn = turns++;
  settle(list, list.position);
}
