// From an assertion's receiver and trailing arguments to the error that it throws.
import {
  AssertionError,
  type AssertionOptions,
  type DiffStyle,
} from 'gyre:internal/assert/assertion-error';
import { defineErrors, errors } from 'gyre:internal/errors';
import { formatList } from 'gyre:internal/util/format';
import { isError } from 'gyre:internal/util/types';

const { ERR_AMBIGUOUS_ARGUMENT } = defineErrors({
  ERR_AMBIGUOUS_ARGUMENT: [
    TypeError,
    (name: string, why: string) => `The "${name}" argument is ambiguous. ${why}`,
  ],
});

export { ERR_AMBIGUOUS_ARGUMENT };

export interface AssertSettings {
  diff?: DiffStyle;
  skipPrototype?: boolean;
}

/** By instance of Assert. A method that is called on anything else has the defaults. */
export const instanceSettings = new WeakMap<object, AssertSettings>();

export function settingsOf(receiver: unknown): AssertSettings | undefined {
  return instanceSettings.get(receiver as object);
}

/** A format with its values, an error to throw instead, or a function of the two values. */
function customMessage(
  [first, ...rest]: unknown[],
  { actual, expected }: AssertionOptions,
): string | Error | undefined {
  if (first === undefined || first === null) return undefined;
  if (typeof first === 'string') return formatList(undefined, [first, ...rest]);
  if (typeof first !== 'function' && !isError(first)) {
    throw errors.ERR_INVALID_ARG_TYPE('message', ['string', 'function'], first);
  }
  if (rest.length > 0) {
    const what = isError(first)
      ? `was passed as error object "${first}"`
      : `with function "${first.name || 'anonymous'}"`;
    throw ERR_AMBIGUOUS_ARGUMENT(
      'message',
      `The error message ${what} has trailing arguments that would be ignored.`,
    );
  }
  if (isError(first)) return first;
  try {
    const result: unknown = first(actual, expected);
    return typeof result === 'string' ? result : undefined;
  } catch {
    // The assertion's failure matters more than its message's.
    return undefined;
  }
}

/** `options.message` serves if the caller gave none. */
export function failure(receiver: unknown, given: unknown[], options: AssertionOptions): Error {
  const custom = customMessage(given, options);
  if (isError(custom)) return custom;
  const error = new AssertionError({
    ...options,
    message: custom ?? options.message,
    diff: settingsOf(receiver)?.diff,
  });
  error.generatedMessage = custom === undefined;
  return error;
}
