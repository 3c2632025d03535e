// util.debounce and util.throttle: functions whose calls wait their turn, and give promises.
import * as check from 'gyre:internal/check';
import { AbortError, defineErrors } from 'gyre:internal/errors';
import { now } from 'gyre:internal/perf/feed';
import { clearTimeout, MAX_DELAY, setTimeout, type Timeout } from 'gyre:internal/timers/timeout';
import type { AbortSignal } from 'gyre:web/abort';

type Target = (...args: unknown[]) => unknown;
type Paced = (...args: unknown[]) => Promise<unknown>;
type Call = PromiseWithResolvers<unknown> & { args: unknown[] };

const DELAYS = { min: 0, max: MAX_DELAY };

const errors = defineErrors({
  ERR_THROTTLED: [Error, 'The call was dropped by the throttled function'],
});

const abortion = (cause: unknown): Error =>
  new AbortError(undefined, cause === undefined ? undefined : { cause });

/** The calls that are waiting, the one timer that they wait on, and the function that programs see. */
class Backlog {
  readonly calls: Call[] = [];
  readonly paced: Paced;
  readonly #target: Target;
  #timer: Timeout | undefined;
  #referenced = true;

  constructor(
    target: Target,
    signal: AbortSignal | undefined,
    admit: (call: Call) => void,
    onCancel = (): void => {},
  ) {
    if (check.signal('options.signal', signal)?.aborted) throw abortion(signal?.reason);
    this.#target = target;
    const cancel = (reason?: unknown): void => {
      this.stopTimer();
      onCancel();
      for (const call of this.calls.splice(0)) call.reject(abortion(reason));
    };
    signal?.addEventListener('abort', () => cancel(signal.reason), { once: true });
    const paced: Paced = (...args) => {
      const call = { ...Promise.withResolvers(), args };
      if (signal?.aborted) call.reject(abortion(signal.reason));
      else admit(call);
      return call.promise;
    };
    Object.defineProperties(paced, {
      name: { value: target.name },
      length: { value: target.length },
      pending: { get: () => this.calls.at(-1)?.promise ?? null },
      pendingCount: { get: () => this.calls.length },
    });
    this.paced = Object.assign(paced, {
      cancel,
      ref: () => this.#reference(true),
      unref: () => this.#reference(false),
    });
  }

  get isTiming(): boolean {
    return this.#timer !== undefined;
  }

  #reference(referenced: boolean): Paced {
    this.#referenced = referenced;
    this.#timer?.[referenced ? 'ref' : 'unref']();
    return this.paced;
  }

  stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  restartTimer(delay: number, action: () => void): void {
    this.stopTimer();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      action();
    }, delay);
    this.#reference(this.#referenced);
  }

  invoke({ args }: Call): Promise<unknown> {
    return Promise.try(() => this.#target.apply(this.paced, args));
  }
}

interface DebounceOptions {
  leading?: boolean;
  rejectOnCancel?: boolean;
  signal?: AbortSignal;
}

/** Calls `fn` with the last arguments once `wait` has passed with no further call. */
export function debounce(fn: Target, wait: number, options: DebounceOptions = {}): Paced {
  check.func('fn', fn);
  check.integer('wait', wait, DELAYS);
  const { leading = false, rejectOnCancel = false, signal } = check.object('options', options);
  check.boolean('options.leading', leading);
  check.boolean('options.rejectOnCancel', rejectOnCancel);

  function answerWaiting(): Promise<unknown> | undefined {
    const calls = backlog.calls.splice(0);
    const result = calls.length > 0 ? backlog.invoke(calls[calls.length - 1]) : undefined;
    for (const call of calls) call.resolve(result);
    return result;
  }

  const backlog = new Backlog(fn, signal, (call) => {
    const leads = leading && !backlog.isTiming;
    if (rejectOnCancel)
      backlog.calls.pop()?.reject(new AbortError('The debounced call was superseded'));
    backlog.calls.push(call);
    backlog.restartTimer(wait, answerWaiting);
    if (leads) answerWaiting();
  });
  return Object.assign(backlog.paced, {
    flush(): Promise<unknown> | undefined {
      backlog.stopTimer();
      return answerWaiting();
    },
  });
}

interface ThrottleOptions {
  concurrency?: number;
  maxPending?: number;
  overflow?: 'queue' | 'drop';
  signal?: AbortSignal;
  /** The limit holds over every span of the interval's length, and not only in fixed windows. */
  strict?: boolean;
}

const countOrInfinity = (name: string, value: number, min: number): number =>
  value === Infinity ? value : check.integer(name, value, { min });

/** Starts `fn` at most `limit` times in each `interval`. */
export function throttle(
  fn: Target,
  limit: number,
  interval: number,
  options: ThrottleOptions = {},
): Paced {
  check.func('fn', fn);
  check.integer('limit', limit, { min: 1 });
  check.integer('interval', interval, DELAYS);
  const {
    concurrency = Infinity,
    maxPending = Infinity,
    overflow = 'queue',
    signal,
    strict = false,
  } = check.object('options', options);
  countOrInfinity('options.concurrency', concurrency, 1);
  countOrInfinity('options.maxPending', maxPending, 0);
  check.boolean('options.strict', strict);
  const room =
    check.oneOf('options.overflow', overflow, ['queue', 'drop']) === 'drop' ? 0 : maxPending;
  /** When each recent start stops counting against the limit. */
  const expiries: number[] = [];
  let active = 0;

  function hasCapacity(): boolean {
    while (expiries[0] <= now()) expiries.shift();
    return expiries.length < limit && active < concurrency;
  }

  function start(call: Call): void {
    expiries.push(strict || expiries.length === 0 ? now() + interval : expiries[0]);
    active++;
    const result = backlog.invoke(call).finally(() => {
      active--;
      startWaiting();
    });
    call.resolve(result);
  }

  function startWaiting(): void {
    while (backlog.calls.length > 0 && hasCapacity()) start(backlog.calls.shift() as Call);
    if (backlog.calls.length === 0 || active >= concurrency) backlog.stopTimer();
    else backlog.restartTimer(Math.max(1, expiries[0] - now()), startWaiting);
  }

  const hasImmediateCapacity = (): boolean => backlog.calls.length === 0 && hasCapacity();

  function admit(call: Call): void {
    if (hasImmediateCapacity()) start(call);
    else if (backlog.calls.length >= room) call.reject(errors.ERR_THROTTLED());
    else {
      backlog.calls.push(call);
      startWaiting();
    }
  }

  const backlog = new Backlog(fn, signal, admit, () => expiries.splice(0));
  Object.defineProperty(backlog.paced, 'activeCount', { get: () => active });
  return Object.assign(backlog.paced, { hasImmediateCapacity });
}
