// What becomes of an exception or a rejection that nothing handles: an event on the window, then a
// line on stderr unless a listener cancels that. The loop goes on, and the run ends with status 1.
import { nameOwner } from 'gyre:browser/absent';
import { ErrorEvent, PromiseRejectionEvent } from 'gyre:browser/error-events';
import { queueTask } from 'gyre:browser/loop';
import { watchers } from 'gyre:browser/watchers';
import { window } from 'gyre:browser/window';
import { describeValue } from 'gyre:internal/process/obituary';
import { process } from 'gyre:internal/process/process';
import { printError } from 'gyre:internal/process/stdio';
import type { Rejection } from 'gyre:internal/rejections';
import type { Site } from 'gyre:internal/uncaught';
import * as engine from 'gyre:native/engine';
import { fire } from 'gyre:web/event-target';

let failures = 0;
/** What an error listener throws is not offered to the listeners. */
let reporting = false;

function countFailure(change: 1 | -1): void {
  failures += change;
  process.exitCode = failures > 0 ? 1 : 0;
}

function complain(prefix: string, error: unknown): void {
  countFailure(1);
  for (const watcher of watchers) watcher.failed?.(error);
  printError(`${prefix} ${describeValue(error)}\n`);
}

function summaryOf(error: unknown): string {
  try {
    return String(error);
  } catch {
    return 'exception';
  }
}

export function reportException(
  error: unknown,
  site: Site | undefined = engine.siteOf(error),
): void {
  nameOwner(error);
  if (!reporting) {
    const event = new ErrorEvent('error', {
      cancelable: true,
      message: `Uncaught ${summaryOf(error)}`,
      filename: site?.file,
      lineno: site?.line,
      colno: site && site.start + 1,
      error,
    });
    reporting = true;
    try {
      if (!fire(window, event)) return;
    } finally {
      reporting = false;
    }
  }
  complain('Uncaught', error);
}

/** Found unhandled at a checkpoint. A handler that comes before their event ends spares them. */
const suspects = new Set<Rejection>();
/** Those of the latest checkpoint, which share a task. */
let batch: Rejection[] | undefined;
const printed = new WeakSet<Rejection>();

function notify(rejection: Rejection): void {
  const { promise, reason } = rejection;
  nameOwner(reason);
  const init = { cancelable: true, promise, reason };
  const wanted = fire(window, new PromiseRejectionEvent('unhandledrejection', init));
  if (!suspects.delete(rejection) || !wanted) return;
  printed.add(rejection);
  complain('Uncaught (in promise)', reason);
}

export function unhandled(rejection: Rejection): void {
  suspects.add(rejection);
  if (batch !== undefined) {
    batch.push(rejection);
    return;
  }
  const own = [rejection];
  batch = own;
  // The checkpoint goes on once it has told of all its rejections.
  engine.enqueueMicrotask(() => {
    batch = undefined;
  });
  queueTask('Rejection', () => {
    for (const each of own) if (suspects.has(each)) notify(each);
  });
}

export function handledLate(rejection: Rejection): void {
  if (suspects.delete(rejection)) return;
  // A browser's console takes its message back.
  if (printed.has(rejection)) countFailure(-1);
  const { promise, reason } = rejection;
  queueTask('Rejection', () => {
    fire(window, new PromiseRejectionEvent('rejectionhandled', { promise, reason }));
  });
}
