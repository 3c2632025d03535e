// The error that every failed assertion throws.
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import type { InspectOptions } from 'gyre:internal/util/inspect/options';
import { customInspect } from 'gyre:internal/util/inspect/options';
import { isError } from 'gyre:internal/util/types';

const wording = lazy(() => import('gyre:internal/assert/wording'));
const inspection = lazy(() => import('gyre:internal/util/inspect'));

export type DiffStyle = 'simple' | 'full';

export interface AssertionOptions {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  /** The stack starts at its caller. */
  stackStartFn?: unknown;
  diff?: DiffStyle;
}

function withoutStack(error: Error, above: Error[] = []): Error {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  Object.defineProperty(copy, 'message', { value: error.message });
  if (Object.hasOwn(error, 'cause')) {
    const { cause } = error;
    const strip = isError(cause) && !above.includes(cause);
    Object.defineProperty(copy, 'cause', {
      value: strip ? withoutStack(cause, [...above, error]) : cause,
    });
  }
  return copy;
}

/** The message has already shown the whole of it. */
function abridged(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join('\n')}\n...`;
  return value.length > 512 ? `${value.slice(512)}...` : value;
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;
  declare actual: unknown;
  declare expected: unknown;
  declare operator: string | undefined;
  declare diff: DiffStyle;

  constructor(options: AssertionOptions) {
    const { message, operator, stackStartFn, diff = 'simple' } = check.object('options', options);
    let { actual, expected } = options;
    const custom = message === undefined || message === null ? undefined : String(message);
    // Stacks always differ, and would bury what else does.
    if (custom === undefined && isError(actual) && isError(expected)) {
      [actual, expected] = [withoutStack(actual), withoutStack(expected)];
    }
    super(
      wording().describeMismatch({ actual, expected, operator, full: diff === 'full' }, custom),
    );
    this.generatedMessage = !message;
    Object.assign(this, {
      code: 'ERR_ASSERTION',
      actual: options.actual,
      expected: options.expected,
      operator,
      diff,
    });
    const name = { writable: true, configurable: true };
    Object.defineProperty(this, 'name', { ...name, value: 'AssertionError [ERR_ASSERTION]' });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    // Reading the stack fixes its first line, while the name still carries the code.
    void this.stack;
    this.name = 'AssertionError';
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  [customInspect](_depth: number, options: InspectOptions): string {
    const { actual, expected } = this;
    Object.assign(this, { actual: abridged(actual), expected: abridged(expected) });
    try {
      return inspection().inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}
