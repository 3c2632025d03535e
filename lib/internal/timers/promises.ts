// Timers as promises and async iterators.
import * as check from 'gyre:internal/check';
import { AbortError, errors } from 'gyre:internal/errors';
import { Immediate } from 'gyre:internal/timers/immediate';
import { Timeout } from 'gyre:internal/timers/timeout';
import type { AbortSignal } from 'gyre:web/abort';

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

const abortError = (signal: AbortSignal): Error =>
  new AbortError(undefined, { cause: signal.reason });

function checked(delay: unknown, options: Options): { signal?: AbortSignal; ref: boolean } {
  if (delay !== undefined) check.number('delay', delay);
  const { signal, ref = true } = check.object('options', options);
  check.signal('options.signal', signal);
  check.boolean('options.ref', ref);
  if (signal?.aborted) throw abortError(signal);
  return { signal, ref };
}

function abortable<T>(
  delay: unknown,
  options: Options,
  value: T,
  start: (fire: (value: T) => void, args: [T]) => Timeout | Immediate,
): Promise<T> {
  let signal: AbortSignal | undefined;
  let onAbort: () => void;
  const fired = new Promise<T>((resolve, reject) => {
    const settings = checked(delay, options);
    const timer = start(resolve, [value]);
    if (!settings.ref) timer.unref();
    signal = settings.signal;
    onAbort = () => {
      timer[Symbol.dispose]();
      reject(abortError(settings.signal as AbortSignal));
    };
    signal?.addEventListener('abort', onAbort);
  });
  return signal ? fired.finally(() => signal?.removeEventListener('abort', onAbort)) : fired;
}

export function setTimeout<T = void>(delay?: number, value?: T, options: Options = {}): Promise<T> {
  return abortable(delay, options, value as T, (fire, args) => new Timeout(fire, delay, args));
}

export function setImmediate<T = void>(value?: T, options: Options = {}): Promise<T> {
  return abortable(undefined, options, value as T, (fire, args) => new Immediate(fire, args));
}

export async function* setInterval<T = void>(
  delay?: number,
  value?: T,
  options: Options = {},
): AsyncGenerator<T> {
  const { signal, ref } = checked(delay, options);
  let owed = 0;
  let wake: (() => void) | undefined;
  function tick(): void {
    owed++;
    wake?.();
  }
  function abort(): void {
    interval.close();
    wake?.();
  }
  const interval = new Timeout(tick, delay, undefined, true, ref);
  signal?.addEventListener('abort', abort);
  try {
    for (;;) {
      for (; owed > 0; owed--) yield value as T;
      if (signal?.aborted) throw abortError(signal);
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    interval.close();
    signal?.removeEventListener('abort', abort);
  }
}

class Scheduler {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  yield(): Promise<void> {
    if (this !== scheduler) throw errors.ERR_INVALID_THIS('Scheduler');
    return setImmediate();
  }

  wait(delay: number, options?: Options): Promise<void> {
    if (this !== scheduler) throw errors.ERR_INVALID_THIS('Scheduler');
    return setTimeout(delay, undefined, options);
  }
}

export const scheduler: Scheduler = Object.create(Scheduler.prototype);
