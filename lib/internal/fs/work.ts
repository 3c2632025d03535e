// Each fs call is described once, by a function that checks its arguments and returns Work. This
// file carries Work out, and makes the synchronous, callback and promise forms of a description.

import * as check from 'gyre:internal/check';
import { noteCallback } from 'gyre:internal/doctor/pulse';
import { Request } from 'gyre:internal/request';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/fs';

export type Done<T> = (error: Error | null, value: T) => void;
/** What async_hooks calls the requests of a form. */
type RequestType = 'FSREQCALLBACK' | 'FSREQPROMISE';

/** Something that takes time, and can be done in either way. A Plan awaits one with `yield*`. */
export abstract class Step<T> {
  abstract now(): T;
  /** Never calls back before it returns. */
  abstract later(type: RequestType, done: Done<T>): void;

  *[Symbol.iterator](): Plan<T> {
    return (yield this) as T;
  }
}

export type Plan<T> = Generator<Step<unknown>, T, unknown>;
export type Work<T> = Step<T> | Plan<T>;

type Native = typeof native;
type CallName = {
  [Name in keyof Native]: Name extends `${infer Base}Sync` ? Base : never;
}[keyof Native];
type Blocking<Name extends CallName> = Native[`${Name}Sync`];
type NativeFunction = (...args: unknown[]) => unknown;
type NativePair = readonly [now: NativeFunction, later: NativeFunction];

const pairs: Record<string, NativePair> = {};
const functions = new Map(Object.entries(native));
for (const [name, now] of functions) {
  if (!name.endsWith('Sync')) continue;
  const base = name.slice(0, -'Sync'.length);
  pairs[base] = [now, functions.get(base)] as NativePair;
}

class SystemCall<T> extends Step<T> {
  readonly #pair: NativePair;
  readonly #args: unknown[];
  #convert: ((raw: never) => T) | undefined;

  constructor(pair: NativePair, args: unknown[]) {
    super();
    this.#pair = pair;
    this.#args = args;
  }

  /** Turns the native result into the caller's. What it throws is the call's error. */
  giving<U>(convert: (raw: T) => U): Step<U> {
    const converted = this as SystemCall<unknown>;
    converted.#convert = convert;
    return converted as Step<U>;
  }

  now(): T {
    const now = this.#pair[0];
    const raw = now(...this.#args);
    return this.#convert === undefined ? (raw as T) : this.#convert(raw as never);
  }

  later(type: RequestType, done: Done<T>): void {
    const later = this.#pair[1];
    const convert = this.#convert;
    later(...this.#args, new Request(type, convert ? converting(convert, done) : done));
  }
}

function converting<Raw, T>(convert: (raw: Raw) => T, done: Done<T>): Done<Raw> {
  return (error, raw) => {
    let value: T | undefined;
    try {
      if (error === null) value = convert(raw);
    } catch (thrown) {
      error = thrown as Error;
    }
    done(error, value as T);
  };
}

/** A call of gyre:native/fs, on this thread or in the pool's `fs` lane. */
export function system<Name extends CallName>(
  name: Name,
  ...args: Parameters<Blocking<Name>>
): SystemCall<ReturnType<Blocking<Name>>> {
  return new SystemCall(pairs[name], args);
}

/** A step that is no system call. */
export class Custom<T> extends Step<T> {
  readonly now: () => T;
  readonly #later: (done: Done<T>) => void;

  constructor(now: () => T, later: (done: Done<T>) => void) {
    super();
    this.now = now;
    this.#later = later;
  }

  later(_type: RequestType, done: Done<T>): void {
    this.#later(done);
  }
}

/** For a call that has nothing to do. */
export function ready<T>(value: T): Step<T> {
  return new Custom(
    () => value,
    (done) => nextTick(done, null, value),
  );
}

/** Waits for the program's own code, which may return a promise unless the form is synchronous. */
export function awaiting<T>(run: () => T | Promise<T>): Step<T> {
  return new Custom(run as () => T, (done) => {
    // From a tick, so that what a callback throws is an exception and not a rejection.
    Promise.try(run).then(
      (value) => nextTick(done, null, value),
      (error) => nextTick(done, error ?? new Error('Rejected with no reason'), undefined as T),
    );
  });
}

/** The result, or undefined for a system error. With `codes`, only for one of those. */
export function* attempt<T>(work: Work<T>, ...codes: string[]): Plan<T | undefined> {
  try {
    return yield* work;
  } catch (error) {
    const { code = '', syscall } = error as SystemFailure;
    if (codes.length > 0 ? codes.includes(code) : syscall !== undefined) return undefined;
    throw error;
  }
}

export interface SystemFailure extends Error {
  code?: string;
  syscall?: string;
}

export function runNow<T>(work: Work<T>): T {
  if (work instanceof Step) return work.now();
  let state = work.next();
  while (!state.done) {
    let value: unknown;
    try {
      value = state.value.now();
    } catch (error) {
      state = work.throw(error);
      continue;
    }
    state = work.next(value);
  }
  return state.value;
}

export function runLater<T>(work: Work<T>, type: RequestType, done: Done<T>): void {
  if (work instanceof Step) work.later(type, done);
  else follow(work, type, done);
}

function follow<T>(plan: Plan<T>, type: RequestType, done: Done<T>): void {
  let returned = false;
  function resume(error: Error | null, value: unknown): void {
    let state: IteratorResult<Step<unknown>, T> | undefined;
    try {
      state = error === null ? plan.next(value) : plan.throw(error);
      error = null;
    } catch (thrown) {
      error = thrown as Error;
    }
    if (state !== undefined && !state.done) start(state.value);
    else if (returned) done(error, state?.value as T);
    else nextTick(done, error, state?.value as T);
  }
  function start(step: Step<unknown>): void {
    try {
      step.later(type, resume);
    } catch (refusal) {
      resume(refusal as Error, undefined);
    }
  }
  resume(null, undefined);
  returned = true;
}

/**
 * An error made by the loop has no stack. V8 can name the functions that await a promise, but only
 * from a reaction, and only once the caller's promise has been chained to it, which takes a turn.
 */
function rejectionWithCallers(error: Error): Promise<never> {
  return Promise.resolve()
    .then()
    .then(function rejectCall() {
      if (Object.hasOwn(Object(error), 'errno')) Error.captureStackTrace(error);
      throw error;
    });
}

/** Whatever `describe` throws rejects the promise. */
export function promiseOf<T>(describe: () => Work<T>): Promise<T> {
  return new Promise((resolve) => {
    runLater(describe(), 'FSREQPROMISE', (error, value) => {
      resolve(error === null ? value : rejectionWithCallers(error));
    });
  });
}

/** Descriptions take `unknown`, since they are where arguments are checked. */
export type Description<T> = (...args: unknown[]) => Work<T>;
export type Callback = (error: Error | null, ...results: unknown[]) => void;

export function named<F extends object>(name: string, length: number, form: F): F {
  return Object.defineProperties(form, { name: { value: name }, length: { value: length } });
}

export function syncForm<T>(name: string, describe: Description<T>): (...args: unknown[]) => T {
  return named(name, describe.length, function (...args: unknown[]): T {
    return runNow(describe(...args));
  });
}

export function promiseForm<T>(
  name: string,
  describe: Description<T>,
): (...args: unknown[]) => Promise<T> {
  return named(name, describe.length, (...args: unknown[]) => promiseOf(() => describe(...args)));
}

/** Takes the callback, which may stand in for any optional argument, off the end of `args`. */
export function takeCallback(args: unknown[]): unknown {
  let at = args.length - 1;
  while (at >= 0 && typeof args[at] !== 'function') at--;
  if (at < 0) return undefined;
  const callback = args[at];
  while (args.length > at) args.pop();
  return callback;
}

export function callbackForm<T>(
  name: string,
  describe: Description<T>,
): (...args: unknown[]) => void {
  return named(name, describe.length + 1, function (...args: unknown[]): void {
    const given = takeCallback(args);
    const work = describe(...args);
    const callback = check.func('cb', given) as Callback;
    runLater(work, 'FSREQCALLBACK', (error, value) => {
      noteCallback(callback);
      if (error !== null || value === undefined) callback(error);
      else callback(null, value);
    });
  });
}
