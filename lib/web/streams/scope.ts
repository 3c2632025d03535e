// What web-streams-polyfill sees in place of these globals; tools/link.ts arranges that. Its errors
// get the codes that Node gives the same faults, and a program that replaces a global cannot reach it.
export { queueMicrotask } from 'gyre:internal/ticks';
export { AbortController } from 'gyre:web/abort';

/** The first pattern that matches an error's message gives its code. */
type Codes = readonly (readonly [RegExp, string])[];

const TYPE_CODES: Codes = [
  [/^Illegal constructor/, 'ERR_ILLEGAL_CONSTRUCTOR'],
  [/can only be used on/, 'ERR_INVALID_THIS'],
  [
    /enumeration value|must be greater than 0$|not constructed with a byte|^bytesWritten/,
    'ERR_INVALID_ARG_VALUE',
  ],
  [/ is not an? (?!state)|must be an? |is required in|only respond with/, 'ERR_INVALID_ARG_TYPE'],
  [/(?:)/, 'ERR_INVALID_STATE'],
];

const RANGE_CODES: Codes = [
  [/^options\.min/, 'ERR_OUT_OF_RANGE'],
  [/(?:)/, 'ERR_INVALID_ARG_VALUE'],
];

function coding(kind: ErrorConstructor, codes: Codes): (message: string) => Error {
  return function make(message) {
    const code = codes.find(([pattern]) => pattern.test(message))?.[1];
    const error = new kind(code === 'ERR_INVALID_STATE' ? `Invalid state: ${message}` : message);
    return Object.assign(error, { code });
  };
}

const codedTypeError = coding(TypeError as ErrorConstructor, TYPE_CODES);
const codedRangeError = coding(RangeError as ErrorConstructor, RANGE_CODES);

export { codedRangeError as RangeError, codedTypeError as TypeError };
