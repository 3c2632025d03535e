// The process object before it has any members, for the modules that supply them.
import { defineErrors } from 'gyre:internal/errors';
import { EventEmitter } from 'gyre:internal/events/emitter';
import type { Members } from 'gyre:internal/process/process';
import type { Readable } from 'gyre:internal/stream/readable';
import type { Writable } from 'gyre:internal/stream/writable';

export type Output = Writable & { fd: number; isTTY?: boolean; columns?: number; rows?: number };
export type Input = Readable & { fd: number; isTTY?: boolean };

/** What is known only once the process has started, or only in some processes. */
export interface Settings {
  argv: string[];
  argv0: string;
  execArgv: string[];
  execPath: string;
  env: Record<string, string | undefined>;
  pid: number;
  ppid: number;
  title: string;
  exitCode: number | undefined;
  _exiting: boolean;
  stdin: Input;
  stdout: Output;
  stderr: Output;
  mainModule?: unknown;
  connected?: boolean;
  disconnect?(): void;
  noDeprecation?: boolean;
  noProcessWarnings?: boolean;
  throwDeprecation?: boolean;
  traceDeprecation?: boolean;
  traceProcessWarnings?: boolean;
}

export type Process = InstanceType<typeof EventEmitter> & Settings & Members;

const maker = function process() {};
Object.setPrototypeOf(maker.prototype, EventEmitter.prototype);

export const process: Process = Object.create(maker.prototype);
Reflect.apply(EventEmitter, process, []);
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });

/** A worker sets these before any of its program runs. */
export const thread = {
  isMain: true,
  id: 0,
  /** Sends the parent the output that is still buffered. */
  flush: undefined as (() => void) | undefined,
  /** Gives the parent the exception that ends this thread. */
  bequeath: undefined as ((error: unknown) => void) | undefined,
};

const errors = defineErrors({
  ERR_WORKER_UNSUPPORTED_OPERATION: [
    TypeError,
    (what: string) => `${what} is not supported in workers`,
  ],
});

/** For whatever would change the process under its other threads. */
export function requireMainThread(what: string): void {
  if (!thread.isMain) throw errors.ERR_WORKER_UNSUPPORTED_OPERATION(what);
}
