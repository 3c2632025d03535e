// Makes mocks, and remembers them so that all can be undone together.
import * as check from 'gyre:internal/check';
import { errors, notBuilt } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { type Implementation, MockFunctionContext } from 'gyre:internal/test/mock/function';
import { MockPropertyContext } from 'gyre:internal/test/mock/property';
import { findDescriptor, replaceProperty } from 'gyre:internal/test/mock/replace';
import type { MockTimers } from 'gyre:internal/test/mock/timers';
import { isObject } from 'gyre:internal/util/kind';

const timerMocks = lazy(() => import('gyre:internal/test/mock/timers'));

interface Options {
  times?: number;
  getter?: boolean;
  setter?: boolean;
}

/** Options may stand in place of any of the functions before them. */
function splitOptions(
  args: unknown[],
  functionCount: number,
): [functions: unknown[], options: Options] {
  const found = args.slice(0, functionCount).findIndex(isObject);
  const at = found === -1 ? functionCount : found;
  return [
    args.slice(0, at),
    check.object('options', args[at] === undefined ? {} : args[at]) as Options,
  ];
}

function timesOf({ times = Infinity }: Options): number {
  return times === Infinity ? times : check.integer('options.times', times, { min: 1 });
}

function checkKey(name: string, key: unknown): void {
  if (typeof key !== 'string' && typeof key !== 'symbol')
    throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'symbol'], key);
}

export class MockTracker {
  #mocks: { restore(): void }[] = [];
  #timers: MockTimers | undefined;

  get timers(): MockTimers {
    this.#timers ??= new (timerMocks().MockTimers)();
    return this.#timers;
  }

  #track(
    original: unknown,
    implementation: unknown,
    options: Options,
    uninstall?: () => void,
  ): Implementation {
    const context = new MockFunctionContext({
      original: check.func('original', original) as Implementation,
      implementation: check.func(
        'implementation',
        implementation === undefined ? original : implementation,
      ) as Implementation,
      times: timesOf(options),
      uninstall,
    });
    this.#mocks.push(context);
    return MockFunctionContext.wrap(context);
  }

  fn(...args: unknown[]): Implementation {
    const [[original = function () {}, implementation], options] = splitOptions(args, 2);
    return this.#track(original, implementation, options);
  }

  method(object: object, methodName: PropertyKey, ...args: unknown[]): Implementation {
    if (typeof object !== 'function') check.object('object', object);
    checkKey('methodName', methodName);
    const [[implementation], options] = splitOptions(args, 1);
    const getter = check.boolean('options.getter', options.getter ?? false);
    const setter = check.boolean('options.setter', options.setter ?? false);
    if (getter && setter)
      throw errors.ERR_INVALID_ARG_VALUE(
        'options.setter',
        setter,
        "cannot be used with 'options.getter'",
      );
    const part = getter ? 'get' : setter ? 'set' : 'value';
    // Many built-in functions are accessors until they are first read.
    if (part === 'value') Reflect.get(object, methodName);
    const descriptor = findDescriptor(object, methodName);
    const original = descriptor?.[part];
    if (typeof original !== 'function')
      throw errors.ERR_INVALID_ARG_VALUE('methodName', original, 'must be a method');
    let uninstall: (() => void) | undefined;
    const mock = this.#track(original, implementation, options, () => uninstall?.());
    uninstall = replaceProperty(object, methodName, { ...descriptor, [part]: mock });
    return mock;
  }

  #accessor(
    part: 'getter' | 'setter',
    object: object,
    name: PropertyKey,
    args: unknown[],
  ): Implementation {
    const [[implementation], options] = splitOptions(args, 1);
    if (options[part] === false)
      throw errors.ERR_INVALID_ARG_VALUE(`options.${part}`, false, 'cannot be false');
    return this.method(object, name, implementation, { ...options, [part]: true });
  }

  getter(object: object, methodName: PropertyKey, ...args: unknown[]): Implementation {
    return this.#accessor('getter', object, methodName, args);
  }

  setter(object: object, methodName: PropertyKey, ...args: unknown[]): Implementation {
    return this.#accessor('setter', object, methodName, args);
  }

  property(object: object, propertyName: PropertyKey, ...value: unknown[]): object {
    check.object('object', object);
    checkKey('propertyName', propertyName);
    const context = new MockPropertyContext(object, propertyName, value);
    this.#mocks.push(context);
    return new Proxy(object, {
      get: (target, key) => (key === 'mock' ? context : Reflect.get(target, key)),
    });
  }

  module(): never {
    return notBuilt('mock.module')();
  }

  /** Newest first, so that a method mocked twice gets its original back. */
  restoreAll(): void {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset(): void {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}
