// What a run tells its reporters, and the count of its results.
import { defineErrors } from 'gyre:internal/errors';
import { inspect } from 'gyre:internal/util/inspect';

export interface TestFailure extends Error {
  code: string;
  failureType: string;
  cause: unknown;
}

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

/** The union of every event's fields. Node's documentation says which event has which. */
export interface EventData extends Place {
  name?: string;
  nesting?: number;
  testNumber?: number;
  details?: { duration_ms: number; type: string; error?: TestFailure; passed?: boolean };
  skip?: boolean | string;
  todo?: boolean | string;
  expectFailure?: boolean | string;
  message?: string;
  level?: 'info' | 'warn' | 'error';
  count?: number;
  success?: boolean;
  [other: string]: unknown;
}

export interface TestEvent {
  type: string;
  data: EventData;
}

export type Emit = (type: string, data: EventData) => void;

const { ERR_TEST_FAILURE } = defineErrors({
  ERR_TEST_FAILURE: [
    Error,
    function (cause: unknown, failureType: string) {
      Object.assign(this, { failureType, cause });
      const message = (cause as Error | undefined)?.message ?? cause;
      return typeof message === 'string' ? message : inspect(message);
    },
  ],
});

export function testFailure(cause: unknown, failureType: string): TestFailure {
  const failure = ERR_TEST_FAILURE(cause, failureType) as TestFailure;
  // Its frames would all be the runner's.
  failure.stack = String(failure);
  return failure;
}

const CANCELLATIONS = ['cancelledByParent', 'testTimeoutFailure', 'testAborted'];

export class Tally {
  readonly counts = {
    tests: 0,
    failed: 0,
    passed: 0,
    cancelled: 0,
    skipped: 0,
    todo: 0,
    topLevel: 0,
    suites: 0,
  };
  success = true;

  /** Takes the data of a `test:pass` or a `test:fail`. */
  add({ details, nesting, skip, todo }: EventData): void {
    const { counts } = this;
    const error = details?.error;
    if (nesting === 0) counts.topLevel++;
    if (error !== undefined && skip === undefined && todo === undefined) this.success = false;
    if (details?.type === 'suite') {
      counts.suites++;
      return;
    }
    counts.tests++;
    if (skip !== undefined) counts.skipped++;
    else if (todo !== undefined) counts.todo++;
    else if (error === undefined) counts.passed++;
    else if (CANCELLATIONS.includes(error.failureType)) counts.cancelled++;
    else counts.failed++;
  }

  /** The closing events of a whole run. */
  conclude(emit: Emit, duration: number): void {
    const { counts, success } = this;
    const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = counts;
    emit('test:plan', { nesting: 0, count: counts.topLevel });
    const figures = { tests, suites, pass, fail, cancelled, skipped, todo, duration_ms: duration };
    for (const [name, figure] of Object.entries(figures)) {
      emit('test:diagnostic', { nesting: 0, message: `${name} ${figure}`, level: 'info' });
    }
    emit('test:summary', { success, counts, duration_ms: duration, file: undefined });
  }
}

export const isResult = (type: string): boolean => type === 'test:pass' || type === 'test:fail';

/** Milliseconds between two readings of the clock, to the nanosecond. */
export const elapsed = (from: number, to: number): number => Number((to - from).toFixed(6));
