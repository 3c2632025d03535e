// The point that every callback from the loop passes, and the drain that follows it.

import { enter, leave, type Resource } from 'gyre:internal/context';
import { BEAT, CALLBACK, DRAINING, pulse } from 'gyre:internal/doctor/pulse';
import { reportRejections } from 'gyre:internal/rejections';
import { hasTicks, runTicks } from 'gyre:internal/ticks';
import { runMicrotasks } from 'gyre:native/engine';

export function drain(): void {
  pulse[DRAINING] = 1;
  do {
    if (hasTicks()) runTicks();
    runMicrotasks();
  } while (hasTicks() || reportRejections());
  pulse[DRAINING] = pulse[CALLBACK] = 0;
  pulse[BEAT]++;
}

/** Native code arrives here. Timers and immediates, which come in batches, take the same steps. */
export function dispatch(
  resource: Resource,
  callback: (this: Resource, ...args: unknown[]) => unknown,
  a?: unknown,
  b?: unknown,
  c?: unknown,
  d?: unknown,
  e?: unknown,
): void {
  enter(resource, resource.asyncContext, callback);
  callback.call(resource, a, b, c, d, e);
  leave(resource);
  drain();
}
