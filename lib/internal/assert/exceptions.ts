// The assertions about what a function throws or a promise rejects with.
import { AssertionError } from 'gyre:internal/assert/assertion-error';
import { ERR_AMBIGUOUS_ARGUMENT, failure, settingsOf } from 'gyre:internal/assert/failure';
import { regExpMismatch } from 'gyre:internal/assert/values';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { isObject, type Properties } from 'gyre:internal/util/kind';
import { isError, isPromise, isRegExp } from 'gyre:internal/util/types';

const deep = lazy(() => import('gyre:internal/util/deep-equal'));
const inspection = lazy(() => import('gyre:internal/util/inspect'));

/** Absent if nothing was thrown, since undefined can be. */
type Caught = { thrown: unknown } | undefined;

interface Call {
  receiver: unknown;
  entry: check.AnyFunction;
  noun: 'exception' | 'rejection';
}

function attempt(fn: unknown): Caught {
  const run = check.func('fn', fn);
  try {
    run();
  } catch (thrown) {
    return { thrown };
  }
  return undefined;
}

function isPromiseLike(value: unknown): boolean {
  return (
    isPromise(value) ||
    (isObject(value) && typeof value.then === 'function' && typeof value.catch === 'function')
  );
}

async function settle(given: unknown): Promise<Caught> {
  const promise: unknown = typeof given === 'function' ? given() : given;
  if (!isPromiseLike(promise)) {
    throw typeof given === 'function'
      ? errors.ERR_INVALID_RETURN_VALUE('instance of Promise', 'promiseFn', promise)
      : errors.ERR_INVALID_ARG_TYPE('promiseFn', ['Function', 'Promise'], given);
  }
  try {
    await promise;
  } catch (thrown) {
    return { thrown };
  }
  return undefined;
}

const differenceOf = (actual: unknown, expected: unknown): string =>
  new AssertionError({ actual, expected, operator: 'deepStrictEqual' }).message;

/** Its name heads the two sides of a difference. */
class Comparison {
  [key: string]: unknown;
}

function propertiesMismatch(thrown: unknown, expected: Properties): string | undefined {
  if (!isObject(thrown)) return differenceOf(thrown, expected);
  const keys = isError(expected)
    ? [...Object.keys(expected), 'name', 'message']
    : Object.keys(expected);
  if (keys.length === 0)
    throw errors.ERR_INVALID_ARG_VALUE('error', expected, 'may not be an empty object');
  const [found, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    const [value, pattern] = [thrown[key], expected[key]];
    const matched = typeof value === 'string' && isRegExp(pattern) && pattern.test(value);
    // Defined, so that no setter on Object.prototype runs.
    if (key in thrown)
      Object.defineProperty(found, key, { value, enumerable: true, configurable: true });
    Object.defineProperty(wanted, key, {
      value: matched ? value : pattern,
      enumerable: true,
      configurable: true,
    });
  }
  return deep().isDeepStrictEqual(found, wanted) ? undefined : differenceOf(found, wanted);
}

function classMismatch(thrown: unknown, { name }: check.AnyFunction): string {
  const lead = `The error is expected to be an instance of "${name}". Received`;
  if (!isError(thrown)) return `${lead} "${inspection().inspect(thrown, { depth: -1 })}"`;
  const actualName = thrown.constructor?.name || thrown.name;
  const what =
    actualName === name
      ? 'an error with identical name but a different prototype.'
      : `"${actualName}"`;
  return `${lead} ${what}${thrown.message ? `\n\nError message:\n\n${thrown.message}` : ''}`;
}

const isErrorClass = (value: object): boolean => Object.prototype.isPrototypeOf.call(Error, value);
const isInstance = (value: unknown, maker: check.AnyFunction): boolean =>
  maker.prototype !== undefined && value instanceof maker;

/** Why `thrown` is not what a class, function, regular expression or object describes. */
export function mismatchOf(thrown: unknown, expected: object): string | undefined {
  if (isRegExp(expected))
    return expected.test(String(thrown)) ? undefined : regExpMismatch(String(thrown), expected);
  if (typeof expected !== 'function') return propertiesMismatch(thrown, expected as Properties);
  const validator = expected as check.AnyFunction;
  if (isInstance(thrown, validator)) return undefined;
  if (isErrorClass(validator)) return classMismatch(thrown, validator);
  const verdict: unknown = expected.call({}, thrown);
  if (verdict === true) return undefined;
  const name = validator.name ? `"${validator.name}" ` : '';
  const caught = isError(thrown) ? `\n\nCaught error:\n\n${thrown}` : '';
  return `The ${name}validation function is expected to return "true". Received ${inspection().inspect(verdict)}${caught}`;
}

function raise(
  { receiver, entry }: Call,
  actual: unknown,
  expected: unknown,
  message: string,
): never {
  const { diff } = settingsOf(receiver) ?? {};
  throw new AssertionError({
    actual,
    expected,
    message,
    operator: entry.name,
    stackStartFn: entry,
    diff,
  });
}

function refuseAmbiguity(thrown: unknown, message: string): void {
  if ((isObject(thrown) ? thrown.message : thrown) !== message) return;
  const what = isObject(thrown) ? 'error message' : 'error';
  throw ERR_AMBIGUOUS_ARGUMENT(
    'error/message',
    `The ${what} "${message}" is identical to the message.`,
  );
}

function requireThrown(call: Call, caught: Caught, args: unknown[]): void {
  const onlyMessage = typeof args[0] === 'string' && args.length === 1;
  const [expected, message] = onlyMessage ? [undefined, args[0]] : args;
  if (expected !== undefined && expected !== null && Object(expected) !== expected) {
    throw errors.ERR_INVALID_ARG_TYPE('error', ['Object', 'Error', 'Function', 'RegExp'], expected);
  }
  if (caught === undefined) {
    const name = (expected as Error | undefined)?.name;
    raise(
      call,
      undefined,
      expected,
      `Missing expected ${call.noun}${name ? ` (${name})` : ''}${message ? `: ${message}` : '.'}`,
    );
  }
  if (onlyMessage) refuseAmbiguity(caught.thrown, message as string);
  const mismatch = expected ? mismatchOf(caught.thrown, expected) : undefined;
  if (mismatch === undefined) return;
  const options = {
    actual: caught.thrown,
    expected,
    operator: call.entry.name,
    stackStartFn: call.entry,
  };
  throw failure(call.receiver, message ? [message] : [], { ...options, message: mismatch });
}

function isDescribedBy(thrown: unknown, expected: unknown): boolean {
  if (isRegExp(expected)) return expected.test(String(thrown));
  if (typeof expected !== 'function')
    throw errors.ERR_INVALID_ARG_TYPE('expected', ['Function', 'RegExp'], expected);
  return (
    isInstance(thrown, expected as check.AnyFunction) ||
    (!isErrorClass(expected) && expected.call({}, thrown) === true)
  );
}

function forbidThrown(call: Call, caught: Caught, args: unknown[]): void {
  if (caught === undefined) return;
  const { thrown } = caught;
  const [expected, message] = typeof args[0] === 'string' ? [undefined, args[0]] : args;
  if (expected && !isDescribedBy(thrown, expected)) throw thrown;
  const detail = `Actual message: "${(thrown as Error | undefined)?.message}"`;
  raise(
    call,
    thrown,
    expected,
    `Got unwanted ${call.noun}${message ? `: ${message}` : '.'}\n${detail}`,
  );
}

export function throws(this: unknown, fn: unknown, ...args: unknown[]): void {
  requireThrown({ receiver: this, entry: throws, noun: 'exception' }, attempt(fn), args);
}

export function doesNotThrow(this: unknown, fn: unknown, ...args: unknown[]): void {
  forbidThrown({ receiver: this, entry: doesNotThrow, noun: 'exception' }, attempt(fn), args);
}

export async function rejects(this: unknown, promise: unknown, ...args: unknown[]): Promise<void> {
  requireThrown({ receiver: this, entry: rejects, noun: 'rejection' }, await settle(promise), args);
}

export async function doesNotReject(
  this: unknown,
  promise: unknown,
  ...args: unknown[]
): Promise<void> {
  forbidThrown(
    { receiver: this, entry: doesNotReject, noun: 'rejection' },
    await settle(promise),
    args,
  );
}
