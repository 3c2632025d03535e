// Tracks rejected promises that have no handler, for the end of each drain.
import { type AsyncContext, currentContext, setContext } from 'gyre:internal/context';

export interface Rejection {
  readonly promise: Promise<unknown>;
  readonly reason: unknown;
  /** Counts from 1, as Node's warnings do. */
  readonly id: number;
  readonly asyncContext: AsyncContext;
}

/** What the host does about them. */
export interface RejectionPolicy {
  rejected?(rejection: Rejection): void;
  unhandled(rejection: Rejection): void;
  handledLate(rejection: Rejection): void;
}

const unreported = new Map<Promise<unknown>, Rejection>();
const reported = new WeakMap<Promise<unknown>, Rejection>();
const handledLate: Rejection[] = [];

const tracker = { waiting: false, count: 0, policy: undefined as RejectionPolicy | undefined };

export function setRejectionPolicy(policy: RejectionPolicy): void {
  tracker.policy = policy;
}

/** Called by V8 when a promise is rejected with no handler, and when it then gets one. */
export function trackRejection(promise: Promise<unknown>, handled: boolean, reason: unknown): void {
  if (!handled) {
    const rejection = { promise, reason, id: ++tracker.count, asyncContext: currentContext() };
    unreported.set(promise, rejection);
    tracker.policy?.rejected?.(rejection);
  } else if (!unreported.delete(promise)) {
    const rejection = reported.get(promise);
    if (rejection === undefined) return;
    reported.delete(promise);
    handledLate.push(rejection);
  }
  tracker.waiting = true;
}

function report(): boolean {
  const any = handledLate.length > 0 || unreported.size > 0;
  for (let late = handledLate.shift(); late !== undefined; late = handledLate.shift()) {
    tracker.policy?.handledLate(late);
  }
  // What a listener rejects gets a drain of its own in which to be handled.
  const last = tracker.count;
  for (const [promise, rejection] of unreported) {
    if (rejection.id > last) break;
    unreported.delete(promise);
    reported.set(promise, rejection);
    setContext(rejection.asyncContext);
    tracker.policy?.unhandled(rejection);
  }
  tracker.waiting = handledLate.length > 0 || unreported.size > 0;
  return any;
}

/** True if there was anything to tell the host, whose listeners may have queued more work. */
export function reportRejections(): boolean {
  return tracker.waiting && report();
}
