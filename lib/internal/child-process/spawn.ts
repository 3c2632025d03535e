// spawn and fork.
import * as check from 'gyre:internal/check';
import { ChildProcess } from 'gyre:internal/child-process/child';
import {
  checkLimits,
  checkPath,
  isGiven,
  type Options,
  ownOptions,
  readCommand,
  withoutNul,
} from 'gyre:internal/child-process/command';
import { childErrors } from 'gyre:internal/child-process/errors';
import { expandStdio } from 'gyre:internal/child-process/stdio';
import { AbortError, errors } from 'gyre:internal/errors';
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import { nextTick } from 'gyre:internal/ticks';
import { Timeout } from 'gyre:internal/timers/timeout';
import type { AbortSignal } from 'gyre:web/abort';

interface ForkOptions extends Options {
  execArgv?: string[];
  execPath?: string;
  silent?: boolean;
}

/** A child that could not start closes without having exited. */
function whenOver(child: ChildProcess, action: () => void): void {
  child.once(child.pid === undefined ? 'close' : 'exit', action);
}

function killOnAbort(child: ChildProcess, signal: AbortSignal, killSignal: number): void {
  function abort(): void {
    if (!child.kill(killSignal)) return;
    child.emit('error', new AbortError(undefined, { cause: signal.reason }));
  }
  if (signal.aborted) {
    nextTick(abort);
    return;
  }
  signal.addEventListener('abort', abort, { once: true });
  whenOver(child, () => signal.removeEventListener('abort', abort));
}

export function spawn(
  file: string,
  args?: readonly unknown[] | Options | null,
  options?: Options,
): ChildProcess {
  const command = readCommand(file, args, options);
  const killSignal = checkLimits(command);
  const signal = check.signal('options.signal', command.signal);
  const child = new ChildProcess();
  child.spawn(command);
  if (command.timeout) {
    const timer = new Timeout(() => child.kill(killSignal), command.timeout);
    whenOver(child, () => timer.close());
  }
  if (signal !== undefined) killOnAbort(child, signal, killSignal);
  return child;
}

/** Without the code of `-e`, which the child would run in place of its module, and fork again. */
function inheritedFlags(): string[] {
  const code = launch().flags.findLast(([name]) => name === '--eval')?.[1];
  if (code === undefined) return process.execArgv;
  const evaluates = /^(-e|-p|-pe|--eval|--print)(=|$)/;
  return process.execArgv.filter((word) => word !== code && !evaluates.test(word));
}

export function fork(
  modulePath: unknown,
  args?: readonly unknown[] | ForkOptions | null,
  given?: ForkOptions | null,
): ChildProcess {
  const path = checkPath('modulePath', modulePath);
  if (isGiven(args) && !Array.isArray(args)) {
    if (typeof args !== 'object') throw errors.ERR_INVALID_ARG_TYPE('args', 'Array', args);
    return fork(path, [], args as ForkOptions);
  }
  const options = ownOptions<ForkOptions>(isGiven(given) ? check.object('options', given) : null);
  const execPath = options.execPath || process.execPath;
  withoutNul('options.execPath', check.string('options.execPath', execPath));
  const flags = options.execArgv || inheritedFlags();
  for (const [i, flag] of flags.entries()) withoutNul(`options.execArgv[${i}]`, `${flag}`);
  if (!Array.isArray(options.stdio)) {
    const fallback = options.silent ? 'pipe' : 'inherit';
    const shorthand = typeof options.stdio === 'string' ? options.stdio : fallback;
    options.stdio = [...expandStdio(shorthand), 'ipc'];
  }
  if (!options.stdio.includes('ipc')) throw childErrors.ERR_CHILD_PROCESS_IPC_REQUIRED();
  options.shell = false;
  return spawn(execPath, [...flags, path, ...(args ?? [])], options);
}
