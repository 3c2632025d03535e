// The functions of node:util that are a line or two over something else.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { isObject } from 'gyre:internal/util/kind';
import { isPromise } from 'gyre:internal/util/types';
import type { AbortSignal } from 'gyre:web/abort';

const signals = lazy(() => import('gyre:internal/process/signals'));
const eventTarget = lazy(() => import('gyre:web/event-target'));

export function toUSVString(input: unknown): string {
  return `${input}`.toWellFormed();
}

export function markPromiseAsHandled(promise: unknown): void {
  if (!isPromise(promise)) throw errors.ERR_INVALID_ARG_TYPE('promise', 'Promise', promise);
  // A handler also withdraws a rejection that is already waiting to be reported.
  Promise.prototype.then.call(promise, undefined, () => {});
}

export function convertProcessSignalToExitCode(signalCode: string): number {
  const numbers: Record<string, number> = Object.fromEntries(signals().signalNumbers);
  return 128 + numbers[check.oneOf('signalCode', signalCode, Object.keys(numbers))];
}

/** Stays pending, and stops listening, if `resource` is collected first. */
export async function aborted(signal: AbortSignal, resource: object): Promise<unknown> {
  if (check.signal('signal', signal) === undefined) {
    throw errors.ERR_INVALID_ARG_TYPE('signal', 'AbortSignal', signal);
  }
  if (Object(resource) !== resource)
    throw errors.ERR_INVALID_ARG_TYPE('resource', 'Object', resource);
  if (signal.aborted) return undefined;
  const { resistsStop, weakWhile } = eventTarget();
  const { promise, resolve } = Promise.withResolvers();
  signal.addEventListener('abort', resolve, {
    once: true,
    [resistsStop]: true,
    [weakWhile]: resource,
  });
  return promise;
}

export function extend(target: object, source: unknown): object {
  return isObject(source)
    ? Object.assign(target, Object.fromEntries(Object.entries(source)))
    : target;
}
