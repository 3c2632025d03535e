// `mock.timers`: puts the timer functions and Date on a clock that the test moves.
import * as check from 'gyre:internal/check';
import { AbortError, errors } from 'gyre:internal/errors';
import { Clock, IMMEDIATELY, type MockTimeout } from 'gyre:internal/test/mock/clock';
import { replaceProperty } from 'gyre:internal/test/mock/replace';
import { MAX_DELAY } from 'gyre:internal/timers/timeout';
import { customPromisify } from 'gyre:internal/util/promisify';
import { isDate } from 'gyre:internal/util/types';
import timers from 'gyre:node/timers';
import promises from 'gyre:node/timers/promises';
import { AbortController, AbortSignal } from 'gyre:web/abort';
import { DOMException } from 'gyre:web/dom-exception';

type Replacement = [target: object, key: string, value: unknown];
interface WaitOptions {
  signal?: AbortSignal;
}

function delayOf(given: unknown): number {
  const delay = Number(given);
  return delay > MAX_DELAY ? 1 : Math.max(delay || 0, 0);
}

const aborted = (signal: AbortSignal): Error => new AbortError(undefined, { cause: signal.reason });

function wait<T>(clock: Clock, delay: number, value: T, options?: WaitOptions): Promise<T> {
  return new Promise((resolve, reject) => {
    const signal = check.signal('options.signal', options?.signal);
    if (signal?.aborted) throw aborted(signal);
    const abort = (): void => {
      timer.close();
      reject(signal && aborted(signal));
    };
    const timer = clock.schedule(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    }, delay);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

async function* repeat<T>(
  clock: Clock,
  delay: number,
  value: T,
  options?: WaitOptions,
): AsyncGenerator<T> {
  const signal = check.signal('options.signal', options?.signal);
  let owed = 0;
  let wake = (): void => {};
  const abort = (): void => wake();
  const timer = clock.schedule(
    () => {
      owed++;
      wake();
    },
    delay,
    true,
  );
  signal?.addEventListener('abort', abort);
  try {
    for (; ; owed--) {
      if (owed === 0 && !signal?.aborted)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      if (signal?.aborted) throw aborted(signal);
      yield value;
    }
  } finally {
    timer.close();
    signal?.removeEventListener('abort', abort);
  }
}

/** A setting function, its clearing function and its form with promises, wherever they are found. */
function family(
  clock: Clock,
  name: 'Timeout' | 'Interval' | 'Immediate',
  promised: unknown,
): Replacement[] {
  function set(callback: (...args: unknown[]) => void, ...rest: unknown[]): MockTimeout {
    check.func('callback', callback);
    const delay = name === 'Immediate' ? IMMEDIATELY : delayOf(rest.shift());
    return clock.schedule(() => callback(...rest), delay, name === 'Interval');
  }
  if (name !== 'Interval') Object.defineProperty(set, customPromisify, { value: promised });
  const clearReal = timers[`clear${name}`];
  // A timer made before the mocks were is still a real one.
  const clear = (handle: unknown): void => void (clock.cancel(handle) || clearReal(handle));
  return [
    ...[globalThis, timers].flatMap((target): Replacement[] => [
      [target, `set${name}`, set],
      [target, `clear${name}`, clear],
    ]),
    [promises, `set${name}`, promised],
  ];
}

function dateOn(clock: Clock): unknown {
  const RealDate = Date;
  function MockDate(...args: unknown[]): unknown {
    if (!new.target) return new RealDate(clock.now).toString();
    return Reflect.construct(RealDate, args.length === 0 ? [clock.now] : args, new.target);
  }
  Object.defineProperties(MockDate, Object.getOwnPropertyDescriptors(RealDate));
  return Object.assign(MockDate, { now: () => clock.now, isMock: true });
}

function timeoutSignal(clock: Clock, delay: number): AbortSignal {
  const controller = new AbortController();
  const expire = (): void =>
    controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  clock.schedule(expire, check.integer('delay', delay, check.UINT32));
  return controller.signal;
}

const APIS: Record<string, (clock: Clock) => Replacement[]> = {
  setTimeout: (clock) =>
    family(clock, 'Timeout', (delay: unknown, value: unknown, options?: WaitOptions) =>
      wait(clock, delayOf(delay), value, options),
    ),
  setInterval: (clock) =>
    family(clock, 'Interval', (delay: unknown, value: unknown, options?: WaitOptions) =>
      repeat(clock, delayOf(delay), value, options),
    ),
  setImmediate: (clock) =>
    family(clock, 'Immediate', (value: unknown, options?: WaitOptions) =>
      wait(clock, IMMEDIATELY, value, options),
    ),
  Date: (clock) => [[globalThis, 'Date', dateOn(clock)]],
  'scheduler.wait': (clock) => [
    [
      promises.scheduler,
      'wait',
      (delay: unknown, options?: WaitOptions) => wait(clock, delayOf(delay), undefined, options),
    ],
  ],
  'AbortSignal.timeout': (clock) => [
    [AbortSignal, 'timeout', (delay: number) => timeoutSignal(clock, delay)],
  ],
};

function checkedTime(name: string, time: unknown): number {
  if (check.number(name, time) >= 0) return time as number;
  throw errors.ERR_INVALID_ARG_VALUE(name, time, 'must be a positive integer');
}

export class MockTimers {
  #clock: Clock | undefined;
  #undo: (() => void)[] = [];

  enable(options: { apis?: string[]; now?: number | Date } = {}): void {
    if (this.#clock !== undefined) throw errors.ERR_INVALID_STATE('MockTimers is already enabled!');
    const { apis = Object.keys(APIS), now = 0 } = check.object('options', options);
    for (const api of check.strings('options.apis', apis)) {
      if (!Object.hasOwn(APIS, api))
        throw errors.ERR_INVALID_ARG_VALUE('options.apis', api, `option ${api} is not supported`);
    }
    const clock = new Clock(checkedTime('now', isDate(now) ? now.getTime() : now));
    this.#clock = clock;
    this.#undo = apis
      .flatMap((api) => APIS[api](clock))
      .map(([target, key, value]) => replaceProperty(target, key, { value, writable: true }));
  }

  #enabledClock(): Clock {
    if (this.#clock !== undefined) return this.#clock;
    throw errors.ERR_INVALID_STATE(
      'You should enable MockTimers first by calling the .enable function',
    );
  }

  tick(time = 1): void {
    this.#enabledClock().advance(checkedTime('time', time));
  }

  /** Runs no timer, even one that is then overdue. */
  setTime(time = 0): void {
    this.#enabledClock().now = checkedTime('time', time);
  }

  runAll(): void {
    const clock = this.#enabledClock();
    clock.advance(clock.latest - clock.now);
  }

  reset(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
    this.#clock?.clear();
    this.#clock = undefined;
  }

  [Symbol.dispose](): void {
    this.reset();
  }
}
