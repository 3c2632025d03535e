// What the web APIs do differently under the browser host, which fills this in when it starts.
import type { AnyFunction } from 'gyre:internal/check';
import type { Resource } from 'gyre:internal/context';
import type { PerformanceEntry } from 'gyre:internal/perf/entries';

export interface HostTimer {
  close(): unknown;
  /** Whether the run has to wait for it. Node never does. */
  setHeld?(held: boolean): void;
}

export interface BrowserHost {
  /** Reports what the listener throws, and runs microtasks afterwards if the stack is empty. */
  callListener(listener: AnyFunction, receiver: unknown, event: unknown): unknown;
  /** The steps are the library's, and reach the program through events. */
  queueTask(type: string, steps: () => void): void;
  /** A port has mail. Each `deliverOne` fires one message's event, or gives false. */
  queueMessages(port: Resource, deliverOne: () => boolean): void;
  startTimer(steps: () => void, delay: number): HostTimer;
  /** Calls the program from the steps of a task. */
  call(callback: AnyFunction, receiver: unknown, args: unknown[]): void;
  readonly entryTypes: readonly string[];
  /** Those that only an observer can see. */
  bufferedEntries(): PerformanceEntry[];
  readonly userAgent: string;
}

export const host = { browser: undefined as BrowserHost | undefined };
