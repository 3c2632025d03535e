// The assertions about values.
import { AssertionError } from 'gyre:internal/assert/assertion-error';
import { failure, settingsOf } from 'gyre:internal/assert/failure';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { isObject } from 'gyre:internal/util/kind';
import { isError, isRegExp } from 'gyre:internal/util/types';

const deep = lazy(() => import('gyre:internal/util/deep-equal'));
const inspection = lazy(() => import('gyre:internal/util/inspect'));
const source = lazy(() => import('gyre:internal/assert/call-text'));

/** `args` are a value and a message, as given to `entry`, whose caller's source is quoted. */
export function falsyFailure(receiver: unknown, args: unknown[], entry: unknown): Error {
  const [actual, ...given] = args;
  let message: string | undefined = 'No value argument passed to `assert.ok()`';
  if (args.length > 0) {
    const call = source().textOfCallTo(entry);
    message = call && `The expression evaluated to a falsy value:\n\n  ${call}\n`;
  }
  return failure(receiver, given, {
    actual,
    expected: true,
    operator: '==',
    message,
    stackStartFn: entry,
  });
}

/** A function of its own each time, since `assert` and `assert.strict` carry different methods. */
export function makeOk(name: string): (...args: unknown[]) => void {
  function ok(this: unknown, ...args: unknown[]): void {
    if (!args[0]) throw falsyFailure(this, args, ok);
  }
  return Object.defineProperty(ok, 'name', { value: name });
}

type Holds = (actual: unknown, expected: unknown, receiver: unknown) => boolean;
type Comparing = (actual: unknown, expected: unknown, ...message: unknown[]) => void;

function comparing(name: string, holds: Holds, operator = name): Comparing {
  function assertion(
    this: unknown,
    actual: unknown,
    expected: unknown,
    ...message: unknown[]
  ): void {
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('actual', 'expected');
    if (holds(actual, expected, this)) return;
    throw failure(this, message, { actual, expected, operator, stackStartFn: assertion });
  }
  return Object.defineProperty(assertion, 'name', { value: name });
}

const not =
  (holds: Holds): Holds =>
  (actual, expected, receiver) =>
    !holds(actual, expected, receiver);
const loosely: Holds = (actual, expected) => deep().looselyEqual(actual, expected);
const looselyDeep: Holds = (actual, expected) => deep().deepEqual(actual, expected, 'loose');
const strictlyDeep: Holds = (actual, expected, receiver) =>
  deep().isDeepStrictEqual(actual, expected, settingsOf(receiver)?.skipPrototype);

export const equal = comparing('equal', loosely, '==');
export const notEqual = comparing('notEqual', not(loosely), '!=');
export const deepEqual = comparing('deepEqual', looselyDeep);
export const notDeepEqual = comparing('notDeepEqual', not(looselyDeep));
export const deepStrictEqual = comparing('deepStrictEqual', strictlyDeep);
export const notDeepStrictEqual = comparing('notDeepStrictEqual', not(strictlyDeep));
export const strictEqual = comparing('strictEqual', Object.is);
export const notStrictEqual = comparing('notStrictEqual', not(Object.is));
export const partialDeepStrictEqual = comparing('partialDeepStrictEqual', (actual, expected) =>
  deep().deepEqual(actual, expected, 'partial'),
);

export function regExpMismatch(text: string, regexp: RegExp, wanted = true): string {
  const { inspect } = inspection();
  const what = wanted ? 'did not match' : 'was expected to not match';
  return `The input ${what} the regular expression ${inspect(regexp)}. Input:\n\n${inspect(text)}\n`;
}

function matching(operator: string, wanted: boolean): Comparing {
  function assertion(this: unknown, actual: unknown, expected: unknown, ...given: unknown[]): void {
    if (!isRegExp(expected)) throw errors.ERR_INVALID_ARG_TYPE('regexp', 'RegExp', expected);
    if (typeof actual === 'string' && expected.test(actual) === wanted) return;
    const message =
      typeof actual === 'string'
        ? regExpMismatch(actual, expected, wanted)
        : `The "string" argument must be of type string. Received type ${typeof actual} (${inspection().inspect(actual)})`;
    throw failure(this, given, { actual, expected, operator, message, stackStartFn: assertion });
  }
  return Object.defineProperty(assertion, 'name', { value: operator });
}

export const match = matching('match', true);
export const doesNotMatch = matching('doesNotMatch', false);

export function fail(this: unknown, message?: unknown): never {
  if (isError(message)) throw message;
  const given = message === undefined ? [] : [String(message)];
  throw failure(this, given, { operator: 'fail', message: 'Failed', stackStartFn: fail });
}

const framesOf = (stack: unknown): string[] =>
  typeof stack === 'string' ? (stack.match(/^ {4}at .*/gm) ?? []) : [];

/** The stack shows where the error was made as well as where it was noticed. */
export function ifError(this: unknown, actual?: unknown): void {
  if (actual === undefined || actual === null) return;
  const worded = isObject(actual) && typeof actual.message === 'string';
  const detail = worded
    ? actual.message || (actual.constructor?.name ?? '')
    : inspection().inspect(actual);
  const error = new AssertionError({
    actual,
    expected: null,
    operator: 'ifError',
    message: `ifError got unwanted exception: ${detail}`,
    stackStartFn: ifError,
    diff: settingsOf(this)?.diff,
  });
  const earlier = framesOf((actual as Error).stack);
  const lines = `${error.stack}`.split('\n').filter((line) => !earlier.includes(line));
  error.stack = [...lines, ...earlier].join('\n');
  throw error;
}
