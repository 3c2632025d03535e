// Readables that cost nothing until someone reads them, for objects that are made by the thousand
// and mostly dropped unread.
import type { Readable } from 'gyre:internal/stream/readable';
import type { ReadableState } from 'gyre:internal/stream/readable-state';

/** Null until the stream is first touched. Its class tests this to learn whether it has been. */
export const deferredState = Symbol('deferredState');

export interface Deferred extends Readable {
  [deferredState]: ReadableState | null;
}

/**
 * The constructor of such a class sets `this[deferredState] = null` in place of calling Readable.
 * `awaken` runs when the state is first needed, which listening to anything but 'data' and
 * 'readable' does not count as. It calls `Readable.call(stream, options)`, which keeps the
 * listeners, and then pushes whatever has arrived meanwhile.
 */
export function deferReadable<T extends Deferred>(prototype: T, awaken: (stream: T) => void): void {
  Object.defineProperty(prototype, '_readableState', {
    configurable: true,
    get(this: T) {
      if (this[deferredState] === null) awaken(this);
      return this[deferredState];
    },
    set(this: T, state: ReadableState) {
      this[deferredState] = state;
    },
  });
}
