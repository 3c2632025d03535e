// Converts between functions that take a callback and functions that return a promise.
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';
import type { Properties } from 'gyre:internal/util/kind';
import { isPromise } from 'gyre:internal/util/types';

const warning = lazy(() => import('gyre:internal/process/warning'));

const errors = defineErrors({
  ERR_FALSY_VALUE_REJECTION: [
    Error,
    function (reason: unknown) {
      this.reason = reason;
      return 'Promise was rejected with falsy value';
    },
  ],
});

export const customPromisify = Symbol.for('nodejs.util.promisify.custom');
/** On a function whose callback gets several values: their names in the promise's result. */
export const resultNames = Symbol('customPromisifyArgs');

type Promising = (...args: unknown[]) => Promise<unknown>;

function markPromisified(target: check.AnyFunction): Promising {
  const mark = { value: target, enumerable: false, writable: false, configurable: true };
  return Object.defineProperty(target, customPromisify, mark) as Promising;
}

export function promisify(original: check.AnyFunction): Promising {
  const hints = check.func('original', original) as unknown as Properties;
  const custom = hints[customPromisify];
  if (custom) return markPromisified(check.func('util.promisify.custom', custom));
  const names = hints[resultNames] as string[] | undefined;

  function fn(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      args.push((error: unknown, ...values: unknown[]) => {
        if (error) reject(error);
        else if (names === undefined || values.length <= 1) resolve(values[0]);
        else resolve(Object.fromEntries(names.map((name, i) => [name, values[i]])));
      });
      if (isPromise(Reflect.apply(original, this, args))) {
        warning().emitWarning(
          'Calling promisify on a function that returns a Promise is likely a mistake.',
          'DeprecationWarning',
          'DEP0174',
        );
      }
    });
  }
  Object.setPrototypeOf(fn, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(fn), descriptorsOf(original));
}
promisify.custom = customPromisify;

/** Safe from a `get` or `value` that a program has put on Object.prototype. */
function descriptorsOf(source: object): PropertyDescriptorMap {
  const descriptors = Object.getOwnPropertyDescriptors(source);
  for (const descriptor of Object.values(descriptors)) Object.setPrototypeOf(descriptor, null);
  return descriptors;
}

export function callbackify(original: Promising): (...args: unknown[]) => void {
  check.func('original', original);

  function callbackified(this: unknown, ...args: unknown[]): void {
    const callback: (...results: unknown[]) => void = Function.prototype.bind.call(
      check.func('last argument', args.pop()),
      this,
    );
    // From a tick, an exception in the callback is uncaught, and not a rejection.
    Reflect.apply(original, this, args).then(
      (value) => nextTick(callback, null, value),
      (reason) => nextTick(callback, reason || errors.ERR_FALSY_VALUE_REJECTION(reason)),
    );
  }
  const descriptors = descriptorsOf(original);
  if (typeof descriptors.length?.value === 'number') descriptors.length.value++;
  if (typeof descriptors.name?.value === 'string') descriptors.name.value += 'Callbackified';
  return Object.defineProperties(callbackified, descriptors);
}
