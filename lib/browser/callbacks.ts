// How a task calls the program: an exception is reported at once, and a microtask checkpoint
// follows whenever the stack is left empty.
import { type Work, watchers } from 'gyre:browser/watchers';
import type { AnyFunction } from 'gyre:internal/check';
import { enter, leave } from 'gyre:internal/context';
import { drain } from 'gyre:internal/dispatch';
import { noteCallback } from 'gyre:internal/doctor/pulse';
import { lazy } from 'gyre:internal/lazy';
import { now } from 'gyre:native/timers';

const errors = lazy(() => import('gyre:browser/errors'));

/** The running task, for as long as none of the program's code is on the stack. */
let caller: Work | undefined;

export function setCaller(task: Work | undefined): void {
  caller = task;
}

/** Gives undefined if the callback threw. */
function attempt(callback: AnyFunction, receiver: unknown, args: unknown[]): unknown {
  try {
    return Reflect.apply(callback, receiver, args);
  } catch (error) {
    errors().reportException(error);
    return undefined;
  }
}

/** Only for the steps of a task. Observers are shown `callback`, and `through` is what is called. */
export function call(
  work: Work,
  callback: AnyFunction,
  receiver: unknown,
  args: unknown[],
  through = callback,
): unknown {
  const task = caller;
  caller = undefined;
  const start = now();
  noteCallback(callback);
  enter(work, work.asyncContext, callback);
  const result = attempt(through, receiver, args);
  leave(work);
  const returned = now();
  drain();
  const record = { work, callback, start, returned, end: now() };
  for (const watcher of watchers) watcher.called?.(record);
  caller = task;
  return result;
}

/** Microtasks run between the listeners of a task's event, but not within dispatchEvent(). */
export function callListener(listener: AnyFunction, receiver: unknown, event: unknown): unknown {
  if (caller === undefined) return attempt(listener, receiver, [event]);
  return call(caller, listener, receiver, [event]);
}
