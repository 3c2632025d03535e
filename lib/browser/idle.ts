// Idle periods and requestIdleCallback.
import { call } from 'gyre:browser/callbacks';
import { reconsider, setIdlePolicy, Task, Waiting } from 'gyre:browser/loop';
import { SchedulingState } from 'gyre:browser/priority';
import * as check from 'gyre:internal/check';
import { INTERNAL, requireInternal } from 'gyre:internal/perf/interface';
import { now } from 'gyre:native/timers';
import { defineInterface, toDictionary } from 'gyre:web/idl';

const LONGEST_PERIOD = 50;
/** What scheduler.yield() inherits in an idle callback. */
const IDLE_STATE = new SchedulingState('background', undefined);

/** By id, in the order they were made. */
const requests = new Map<number, Task>();
let lastId = 0;

class Period {
  /** The last of the requests that were made before it began. */
  readonly lastId = lastId;
  #end: number;

  constructor(start: number) {
    this.#end = start + LONGEST_PERIOD;
  }

  /** A timer or a frame that is asked for meanwhile brings it closer, and nothing moves it back. */
  get end(): number {
    this.#end = Math.min(this.#end, Waiting.foreseen.first?.key ?? Infinity);
    return this.#end;
  }
}

/** Undefined while any other task runs, and so for a callback that has timed out. */
let period: Period | undefined;

export class IdleDeadline {
  readonly #period: Period | undefined;

  constructor(key: symbol) {
    requireInternal(key);
    this.#period = period;
  }

  timeRemaining(): number {
    return this.#period === undefined ? 0 : Math.max(0, this.#period.end - now());
  }

  get didTimeout(): boolean {
    return this.#period === undefined;
  }
}
defineInterface(IdleDeadline);

setIdlePolicy({
  take(time) {
    for (const [id, task] of requests) {
      if (period === undefined || period.end <= time) period = new Period(time);
      return id <= period.lastId ? task : undefined;
    }
    return undefined;
  },
  // A callback that asks again waits out its period, or it would keep a core busy.
  readyAt() {
    const [oldest] = requests.keys();
    if (oldest === undefined) return Infinity;
    return period === undefined || oldest <= period.lastId ? 0 : period.end;
  },
  pending: () => requests.values(),
  interrupt() {
    period = undefined;
  },
});

export function requestIdleCallback(
  callback: (deadline: IdleDeadline) => unknown,
  options: { timeout?: number } | undefined = undefined,
): number {
  check.func('callback', callback);
  const timeout = (toDictionary('options', options).timeout ?? 0) >>> 0;
  const id = ++lastId;
  const task = new Task('IdleCallback', () => {
    requests.delete(id);
    call(task, callback as check.AnyFunction, undefined, [new IdleDeadline(INTERNAL)]);
    task.finish();
  });
  task.asyncContext = IDLE_STATE;
  requests.set(id, task.announce());
  if (timeout > 0) task.queueAt(now() + timeout, Waiting.unforeseen);
  reconsider();
  return id;
}

export function cancelIdleCallback(id: number): void {
  requests.get(id >>> 0)?.finish();
  requests.delete(id >>> 0);
}
