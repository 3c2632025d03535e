// How the rest of the library feeds performance observers, at no cost while there are none.
import * as native from 'gyre:native/process';

/** Milliseconds since the time origin. */
export const now: () => number = native.now;

type Sink = (type: string, name: string, start: number, duration: number, detail: unknown) => void;

/** Each type that has an observer, and where its entries go. */
export const sinks = new Map<string, Sink>();

export function isObserved(type: string): boolean {
  return sinks.size > 0 && sinks.has(type);
}

/** Records something that began at `startTime` and has just ended. */
export function recordEntry(type: string, name: string, startTime: number, detail?: unknown): void {
  sinks.get(type)?.(type, name, startTime, now() - startTime, detail);
}
