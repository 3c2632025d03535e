// AsyncLocalStorage: one slot of the async context, which needs no hooks to follow a callback.
import { AsyncResource } from 'gyre:internal/async-hooks/resource';
import { ABSENT, readSlot, writeSlot } from 'gyre:internal/async-hooks/slots';
import * as check from 'gyre:internal/check';
import { currentContext, setContext } from 'gyre:internal/context';

class RunScope {
  #restore: (() => void) | undefined;

  constructor(restore: () => void) {
    this.#restore = restore;
  }

  dispose(): void {
    this.#restore?.();
    this.#restore = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export class AsyncLocalStorage<T = unknown> {
  readonly #name: string;
  readonly #defaultValue: T | undefined;

  constructor(options: { name?: string; defaultValue?: T } = {}) {
    const { name, defaultValue } = check.object('options', options);
    this.#name = name === undefined ? '' : `${name}`;
    this.#defaultValue = defaultValue;
  }

  static bind<F extends check.AnyFunction>(fn: F): F {
    return AsyncResource.bind(fn);
  }

  static snapshot(): <A extends unknown[], R>(fn: (...args: A) => R, ...args: A) => R {
    return AsyncResource.bind((fn, ...args) => fn(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): T | undefined {
    const store = readSlot(this);
    return store === ABSENT ? this.#defaultValue : (store as T);
  }

  run<Args extends unknown[], Result>(
    store: T | undefined,
    fn: (...args: Args) => Result,
    ...args: Args
  ): Result {
    const outer = currentContext();
    const before = readSlot(this);
    writeSlot(this, store);
    const inner = currentContext();
    try {
      return Reflect.apply(fn, null, args);
    } finally {
      // What `fn` did to other stores, with enterWith(), outlasts it.
      if (currentContext() === inner) setContext(outer);
      else writeSlot(this, before);
    }
  }

  exit<Args extends unknown[], Result>(fn: (...args: Args) => Result, ...args: Args): Result {
    return this.run(undefined, fn, ...args);
  }

  enterWith(store: T): void {
    writeSlot(this, store);
  }

  withScope(store: T): RunScope {
    const before = readSlot(this);
    writeSlot(this, store);
    return new RunScope(() => writeSlot(this, before));
  }

  disable(): void {
    writeSlot(this, ABSENT);
  }
}
