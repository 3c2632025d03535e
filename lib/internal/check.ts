// Validation at the public edge. Each check throws Node's error, or returns the value with its type.
import { errors } from 'gyre:internal/errors';
import type { AbortSignal } from 'gyre:web/abort';

export interface Range {
  readonly min?: number;
  readonly max?: number;
}

export const SAFE_INTEGERS = { min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER };
export const NON_NEGATIVE = { min: 0, max: Number.MAX_SAFE_INTEGER };
export const INT32 = { min: -(2 ** 31), max: 2 ** 31 - 1 };
export const UINT32 = { min: 0, max: 2 ** 32 - 1 };
export const DESCRIPTORS = { min: 0, max: 2 ** 31 - 1 };

export type AnyFunction = (...args: never[]) => unknown;

export function string(name: string, value: unknown): string {
  if (typeof value !== 'string') throw errors.ERR_INVALID_ARG_TYPE(name, 'string', value);
  return value;
}

export function boolean(name: string, value: unknown): boolean {
  if (typeof value !== 'boolean') throw errors.ERR_INVALID_ARG_TYPE(name, 'boolean', value);
  return value;
}

/** With a range, NaN is outside it. */
export function number(name: string, value: unknown, range?: Range): number {
  if (typeof value !== 'number') throw errors.ERR_INVALID_ARG_TYPE(name, 'number', value);
  if (range === undefined) return value;
  const { min, max } = range;
  if (value >= (min ?? -Infinity) && value <= (max ?? Infinity)) return value;
  const bounds = [min === undefined ? [] : `>= ${min}`, max === undefined ? [] : `<= ${max}`];
  throw errors.ERR_OUT_OF_RANGE(name, bounds.flat().join(' && '), value);
}

export function integer(name: string, value: unknown, range: Range = SAFE_INTEGERS): number {
  if (typeof value !== 'number') throw errors.ERR_INVALID_ARG_TYPE(name, 'number', value);
  if (!Number.isInteger(value)) throw errors.ERR_OUT_OF_RANGE(name, 'an integer', value);
  const { min = SAFE_INTEGERS.min, max = SAFE_INTEGERS.max } = range;
  if (min <= value && value <= max) return value;
  throw errors.ERR_OUT_OF_RANGE(name, `>= ${min} && <= ${max}`, value);
}

export function func<T>(name: string, value: T): T & AnyFunction {
  if (typeof value !== 'function') throw errors.ERR_INVALID_ARG_TYPE(name, 'Function', value);
  return value as T & AnyFunction;
}

/** Not null, an array or a function. */
export function object<T>(name: string, value: T): T & object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw errors.ERR_INVALID_ARG_TYPE(name, 'Object', value);
  }
  return value;
}

export function array<T>(name: string, value: T): T & unknown[] {
  if (!Array.isArray(value)) throw errors.ERR_INVALID_ARG_TYPE(name, 'Array', value);
  return value;
}

export function strings(name: string, value: unknown): string[] {
  return Array.from(array(name, value), (item, index) => string(`${name}[${index}]`, item));
}

export function view(name: string, value: unknown): ArrayBufferView {
  if (ArrayBuffer.isView(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['Buffer', 'TypedArray', 'DataView'], value);
}

export function oneOf<const T>(name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  const spelled = choices.map((choice) =>
    typeof choice === 'string' ? `'${choice}'` : `${choice}`,
  );
  throw errors.ERR_INVALID_ARG_VALUE(name, value, `must be one of: ${spelled.join(', ')}`);
}

/** Optional, and known by its shape, since packages bring signals of their own. */
export function signal(name: string, value: unknown): AbortSignal | undefined {
  if (value === undefined || (typeof value === 'object' && value !== null && 'aborted' in value)) {
    return value as AbortSignal | undefined;
  }
  throw errors.ERR_INVALID_ARG_TYPE(name, 'AbortSignal', value);
}
