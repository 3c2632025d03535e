// What the loop's thread keeps up to date in shared memory, for the watchdog's thread to read while
// JavaScript is stuck. src/native/doctor/pulse.hpp is the other end. Each is a plain store.
import type { AnyFunction } from 'gyre:internal/check';
import * as native from 'gyre:native/doctor';

export const pulse = new Int32Array(8);

/** Counts the loop's callbacks, each with the drain that follows it. */
export const BEAT = 0;
/** 1 while ticks and microtasks run. */
export const DRAINING = 1;
/** Counts ticks. */
export const TICKS = 2;
/** The program's function that this beat called last, as identify() numbers it, or 0. */
export const CALLBACK = 3;
/** The ticket of the HTTP request that this beat serves, or 0. */
export const REQUEST = 4;
/** How many are queued. */
export const IMMEDIATES = 5;
/** The watchdog writes this one: 1 while it would warn of a long callback. */
export const ARMED = 6;
/** And this: 1 while it wants to know who calls nextTick(). */
export const ASKED = 7;

/** A deadline of a timer that has yet to fire, and nearly always the earliest. */
export const nextTimer = new Float64Array([Infinity]);

/** Gives the watchdog a place to name, should V8 give it no stack. */
export function noteCallback(callback: unknown): void {
  if (pulse[ARMED] === 0 || typeof callback !== 'function') return;
  pulse[CALLBACK] = native.identify(callback as AnyFunction);
}

/** An async context holds a request's ticket by itself, or in its first slot under the key null. */
export function requestOf(context: unknown): number {
  if (context === undefined) return 0;
  if (typeof context === 'number') return context;
  return Array.isArray(context) && context[0] === null ? context[1] : 0;
}
