// Sorts out the optional arguments of the exec family.
import * as check from 'gyre:internal/check';
import { isGiven, type Options, ownOptions, withoutNul } from 'gyre:internal/child-process/command';

export interface ExecOptions extends Options {
  encoding?: string | null;
  maxBuffer?: number;
}

export type ExecCallback = (error: Error | null, stdout: unknown, stderr: unknown) => void;

interface ExecFileCall {
  args: unknown[];
  options: ExecOptions;
  callback: ExecCallback | undefined;
}

/** `[args][, options][, callback]` */
export function readExecFile(given: readonly unknown[]): ExecFileCall {
  const rest = [...given];
  const hasArgs = Array.isArray(rest[0]) || !isGiven(rest[0]);
  const args = hasArgs ? ((rest.shift() ?? []) as unknown[]) : [];
  const options = typeof rest[0] === 'function' ? undefined : rest.shift();
  if (isGiven(options)) check.object(hasArgs ? 'options' : 'args', options);
  const callback = isGiven(rest[0]) ? check.func('callback', rest[0] as ExecCallback) : undefined;
  return { args, options: ownOptions(options as ExecOptions), callback };
}

export function readExec(command: string, given: ExecOptions | undefined): ExecOptions {
  withoutNul('command', check.string('command', command));
  const options = ownOptions(given);
  if (typeof options.shell !== 'string') options.shell = true;
  return options;
}
