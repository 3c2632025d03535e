// timerify: a function that reports how long each call of another takes.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { PerformanceNodeEntry } from 'gyre:internal/perf/entries';
import { isObserved, now } from 'gyre:internal/perf/feed';
import { INTERNAL } from 'gyre:internal/perf/interface';
import { announce } from 'gyre:internal/perf/observer';
import { RecordableHistogram } from 'gyre:internal/perf/recording';

export function timerify<F extends check.AnyFunction>(
  fn: F,
  options: { histogram?: RecordableHistogram } = {},
): F {
  check.func('fn', fn);
  const { histogram } = check.object('options', options);
  if (histogram !== undefined && !(histogram instanceof RecordableHistogram)) {
    throw errors.ERR_INVALID_ARG_TYPE('options.histogram', 'RecordableHistogram', histogram);
  }

  function report(start: number, args: unknown[]): void {
    const duration = now() - start;
    histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
    if (!isObserved('function')) return;
    const entry = new PerformanceNodeEntry(INTERNAL, 'function', fn.name, start, duration, args);
    announce(Object.assign(entry, args));
  }

  function timed(this: unknown, ...args: unknown[]): unknown {
    const start = now();
    const result = new.target ? Reflect.construct(fn, args) : Reflect.apply(fn, this, args);
    if (!new.target && typeof result?.finally === 'function') {
      return result.finally(() => report(start, args));
    }
    report(start, args);
    return result;
  }

  return Object.defineProperties(timed, {
    length: { value: fn.length, enumerable: true },
    name: { value: `timerified ${fn.name}`, enumerable: true },
  }) as check.AnyFunction as F;
}
