// How Buffer's methods read their arguments.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { isUint8Array } from 'gyre:internal/util/types';

export const MAX_LENGTH = Number.MAX_SAFE_INTEGER;

export function checkBytes(name: string, value: unknown): Uint8Array {
  if (isUint8Array(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['Buffer', 'Uint8Array'], value);
}

/** An integer from 0 to `max`. */
export function checkIndex(name: string, value: unknown, max = MAX_LENGTH): number {
  const plain = typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= max;
  return plain ? value : check.integer(name, value, { min: 0, max });
}

/** Coerces as typed arrays do: a negative index counts from the end. */
export function relativeIndex(index: number, length: number): number {
  const whole = Math.trunc(index) || 0;
  return whole < 0 ? Math.max(whole + length, 0) : Math.min(whole, length);
}

export function clampedIndex(index: number, length: number): number {
  return Math.min(Math.max(Math.trunc(index) || 0, 0), length);
}
