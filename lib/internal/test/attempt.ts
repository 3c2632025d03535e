// One call of a test's or a hook's function, which ends by returning, settling, calling back,
// timing out or being stopped from outside.
import * as check from 'gyre:internal/check';
import { AbortError } from 'gyre:internal/errors';
import { type TestFailure, testFailure } from 'gyre:internal/test/events';
import { clearTimeout, MAX_DELAY, setTimeout } from 'gyre:internal/timers/timeout';
import { isPromise } from 'gyre:internal/util/types';
import type { AbortSignal } from 'gyre:web/abort';

export type Body = (this: object, context: object, done?: (error?: unknown) => void) => unknown;

export interface Limits {
  timeout?: number;
  signal?: AbortSignal;
}

export function checkedLimits({ timeout, signal }: Limits): Limits {
  if (timeout !== undefined && timeout !== null && timeout !== Infinity) {
    check.number('options.timeout', timeout, { min: 0, max: MAX_DELAY });
  }
  return { timeout: timeout ?? undefined, signal: check.signal('options.signal', signal) };
}

/** A body that declares a second parameter ends when it calls that. */
export async function callBody(
  body: Body,
  context: object,
  stop: (failure: TestFailure) => void,
): Promise<void> {
  if (body.length < 2) {
    await body.call(context, context);
    return;
  }
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let calls = 0;
  const result = body.call(context, context, (error) => {
    if (++calls === 2)
      throw testFailure('callback invoked multiple times', 'multipleCallbackInvocations');
    if (error) reject(error);
    else resolve();
  });
  if (isPromise(result)) {
    stop(testFailure('passed a callback but also returned a Promise', 'callbackAndPromisePresent'));
    await result;
  }
  await promise;
}

export class Attempt {
  readonly #ending = Promise.withResolvers<TestFailure | undefined>();
  /** Undefined if all went well. The first ending is the one that counts. */
  readonly outcome = this.#ending.promise;
  readonly stop: (failure?: TestFailure) => void = this.#ending.resolve;

  start(
    work: () => Promise<void>,
    failureType: string,
    { timeout = Infinity, signal }: Limits,
  ): void {
    const abort = (): void =>
      this.stop(
        testFailure(signal?.reason ?? new AbortError('The test was aborted'), 'testAborted'),
      );
    if (signal?.aborted) {
      abort();
      return;
    }
    const expire = (): void =>
      this.stop(testFailure(`test timed out after ${timeout}ms`, 'testTimeoutFailure'));
    const timer = timeout === Infinity ? undefined : setTimeout(expire, timeout);
    signal?.addEventListener('abort', abort);
    this.outcome.then(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
    work().then(
      () => this.stop(),
      (error) =>
        this.stop(error?.code === 'ERR_TEST_FAILURE' ? error : testFailure(error, failureType)),
    );
  }
}
