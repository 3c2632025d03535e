// The exit code, the 'exit' event, and the end of the process.
import * as check from 'gyre:internal/check';
import { hasFlag } from 'gyre:internal/options';
import { process, thread } from 'gyre:internal/process/object';
import { flushOutput, printError } from 'gyre:internal/process/stdio';
import { callSites } from 'gyre:internal/stack-trace';
import { closeTicks } from 'gyre:internal/ticks';
import * as native from 'gyre:native/process';

let exitCode: number | undefined;

Object.defineProperty(process, 'exitCode', {
  enumerable: true,
  get: () => exitCode,
  set(code: unknown) {
    const isNumeral = typeof code === 'string' && code !== '' && !Number.isNaN(Number(code));
    const given = isNumeral ? Number(code) : code;
    exitCode = given === null || given === undefined ? undefined : check.integer('code', given) | 0;
  },
});

/** Only the first call emits. */
export function emitExit(): void {
  if (process._exiting) return;
  process._exiting = true;
  closeTicks();
  process.emit('exit', exitCode ?? 0);
}

export function reallyExit(status?: number): void {
  flushOutput();
  thread.flush?.();
  native.exit((status ?? 0) | 0);
  // Only a worker gets here. V8 unwinds it at the next turn of a loop.
  for (;;);
}

export function exit(code?: number | string | null): void {
  if (code !== undefined) process.exitCode = code as number;
  emitExit();
  if (hasFlag('--trace-exit')) {
    const frames = callSites(10).map((frame) => `    at ${frame}\n`);
    const headline = `WARNING: Exited the environment with code ${exitCode ?? 0}`;
    printError(`(node:${process.pid}) ${headline}\n${frames.join('')}`);
  }
  // Through the object, since packages replace it to run last of all.
  process.reallyExit(exitCode ?? 0);
}
