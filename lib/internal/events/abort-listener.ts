// Listening for an abort in a way that no other listener can prevent.
import * as check from 'gyre:internal/check';
import { AbortError, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { queueMicrotask } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

const targets = lazy(() => import('gyre:web/event-target'));

export function abortError(signal: AbortSignal): AbortError {
  return new AbortError(undefined, { cause: signal.reason });
}

/** For a signal that has not yet aborted. Returns the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const options = { once: true, [targets().resistsStop]: true };
  signal.addEventListener('abort', listener, options);
  return () => signal.removeEventListener('abort', listener);
}

export function requiredSignal(signal: unknown): AbortSignal {
  const checked = check.signal('signal', signal);
  if (checked === undefined) throw errors.ERR_INVALID_ARG_TYPE('signal', 'AbortSignal', signal);
  return checked;
}

export function addAbortListener(signal: AbortSignal, listener: () => void): Disposable {
  requiredSignal(signal);
  check.func('listener', listener);
  if (signal.aborted) queueMicrotask(() => listener());
  const stop = signal.aborted ? () => {} : onAbort(signal, listener);
  return Object.setPrototypeOf({ [Symbol.dispose]: stop }, null);
}
