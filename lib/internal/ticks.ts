// The nextTick queue, and queueMicrotask beside it.

import * as check from 'gyre:internal/check';
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  enter,
  leave,
  observation,
  type Resource,
  setContext,
} from 'gyre:internal/context';
import { ASKED, pulse, TICKS } from 'gyre:internal/doctor/pulse';
import { reportUncaught } from 'gyre:internal/uncaught';
import { takeStack } from 'gyre:native/doctor';
import * as engine from 'gyre:native/engine';

type Callback = (...args: unknown[]) => unknown;

// A ring of [callback, arguments, context] triples, so that an unobserved tick allocates nothing.
// The fourth slot of each is spare, which keeps the size a power of two.
const SLOTS = 4;
const FIRST_SIZE = 16 * SLOTS;
const LARGEST_KEPT = 1024 * SLOTS;
// A ring that has grown old makes V8 note down each young callback that is put in it. So it is
// replaced once it has been emptied this often.
const LIFETIME = 256;
const queue = { ring: emptyRing(FIRST_SIZE), head: 0, tail: 0, age: 0, closed: false };

function emptyRing(size: number): unknown[] {
  return new Array(size).fill(undefined);
}

function grow(): void {
  const { ring, head } = queue;
  const larger = emptyRing(ring.length * 2);
  for (let i = 0; i < ring.length; i++) larger[i] = ring[(head + i) & (ring.length - 1)];
  queue.ring = larger;
  queue.head = 0;
  queue.tail = ring.length - SLOTS;
}

function renew(): void {
  queue.ring = emptyRing(FIRST_SIZE);
  queue.head = queue.tail = queue.age = 0;
}

function observed(type: string, callback: Callback): Callback {
  const resource: Resource = { asyncContext: currentContext() };
  created(resource, type);
  return (...args) => {
    enter(resource, resource.asyncContext, callback);
    try {
      callback(...args);
      leave(resource);
    } finally {
      destroyed(resource);
    }
  };
}

export function nextTick<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  ...args: Args
): void {
  if (typeof callback !== 'function') check.func('callback', callback);
  if (queue.closed) return;
  if (pulse[ASKED] !== 0) takeStack();
  const run = observation.active ? observed('TickObject', callback as Callback) : callback;
  // Any call may overflow the stack, so all of them come before the queue is changed.
  const context = currentContext();
  if (((queue.tail + SLOTS) & (queue.ring.length - 1)) === queue.head) grow();
  const { ring, tail } = queue;
  ring[tail] = run;
  ring[tail + 1] = args.length === 0 ? undefined : args;
  ring[tail + 2] = context;
  queue.tail = (tail + SLOTS) & (ring.length - 1);
}

export function hasTicks(): boolean {
  return queue.head !== queue.tail;
}

/** Runs ticks until none is left. One that throws leaves the rest queued. */
export function runTicks(): void {
  while (queue.head !== queue.tail) {
    const { ring, head } = queue;
    const callback = ring[head] as Callback;
    const args = ring[head + 1] as unknown[] | undefined;
    setContext(ring[head + 2] as AsyncContext);
    ring[head] = ring[head + 1] = ring[head + 2] = undefined;
    queue.head = (head + SLOTS) & (ring.length - 1);
    pulse[TICKS]++;
    if (args === undefined) callback();
    else if (args.length === 1) callback(args[0]);
    else if (args.length === 2) callback(args[0], args[1]);
    else callback(...args);
  }
  if (++queue.age >= LIFETIME || queue.ring.length > LARGEST_KEPT) renew();
}

/** From the 'exit' event on, nextTick does nothing. */
export function closeTicks(): void {
  queue.closed = true;
}

export function queueMicrotask(callback: () => unknown): void {
  check.func('callback', callback);
  const run = observation.active ? observed('Microtask', callback) : callback;
  engine.enqueueMicrotask(() => {
    try {
      run();
    } catch (error) {
      reportUncaught(error);
    }
  });
}
