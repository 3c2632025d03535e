// spawnSync, execFileSync and execSync.
import { Buffer } from 'gyre:internal/buffer/buffer';
import {
  checkLimits,
  checkMaxBuffer,
  readCommand,
  toNative,
} from 'gyre:internal/child-process/command';
import { spawnError } from 'gyre:internal/child-process/errors';
import { type ExecOptions, readExec, readExecFile } from 'gyre:internal/child-process/overloads';
import { readStdio } from 'gyre:internal/child-process/stdio';
import { errors } from 'gyre:internal/errors';
import { process } from 'gyre:internal/process/process';
import { signalName } from 'gyre:internal/process/signals';
import * as native from 'gyre:native/spawn';

type Output = Buffer | string | null;

interface SyncOptions extends ExecOptions {
  input?: string | ArrayBufferView;
}

interface SyncResult {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output | undefined;
  stderr: Output | undefined;
}

const NO_INPUT = new Uint8Array(0);
const LONGEST_TIMEOUT = 2 ** 32 - 1;

function inputBytes(input: unknown, encoding: string | undefined): ArrayBufferView {
  if (typeof input === 'string') return Buffer.from(input, encoding);
  if (ArrayBuffer.isView(input)) return input;
  const wanted = ['Buffer', 'TypedArray', 'DataView', 'string'];
  throw errors.ERR_INVALID_ARG_TYPE('options.stdio[0]', wanted, input);
}

export function spawnSync(
  file: string,
  args?: readonly unknown[] | SyncOptions | null,
  options?: SyncOptions,
): SyncResult {
  const command = readCommand(file, args, options);
  const killSignal = checkLimits(command);
  const maxBuffer = checkMaxBuffer(command.maxBuffer);
  const encoding = command.encoding && command.encoding !== 'buffer' ? command.encoding : undefined;
  const slots = readStdio(command.stdio, true).map(({ kind, fd }) => ({
    fd,
    input: kind === 'pipe' ? (NO_INPUT as ArrayBufferView) : undefined,
  }));
  if (command.input) slots[0] = { fd: undefined, input: inputBytes(command.input, encoding) };

  const timeout = Math.min(command.timeout ?? 0, LONGEST_TIMEOUT);
  const run = native.run(toNative(command), slots, timeout, maxBuffer, killSignal);
  const collected = slots.map((slot, position): Output => {
    const bytes = slot.input && run.output.shift();
    if (bytes === undefined || position === 0) return null;
    return encoding ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes);
  });
  const output = run.pid > 0 ? collected : null;
  return {
    ...(run.error && {
      error: spawnError(run.error, 'spawnSync', command.file, command.args ?? []),
    }),
    status: run.pid > 0 && run.signal === 0 ? run.code : null,
    signal: signalName(run.signal) ?? null,
    output,
    pid: run.pid,
    stdout: output?.[1],
    stderr: output?.[2],
  };
}

function outputOrThrow(result: SyncResult, line: string, options: SyncOptions): Output | undefined {
  const { error, status, stdout, stderr } = result;
  if (!options.stdio && stderr?.length) process.stderr.write(stderr);
  if (error === undefined && status === 0) return stdout;
  const failure =
    error ?? new Error(`Command failed: ${line}${stderr?.length ? `\n${stderr}` : ''}`);
  throw Object.assign(failure, result);
}

export function execFileSync(file: string, ...rest: unknown[]): Output | undefined {
  const { args, options } = readExecFile(rest);
  const result = spawnSync(file, args, options);
  return outputOrThrow(result, [options.argv0 || file, ...args].join(' '), options);
}

export function execSync(command: string, given?: SyncOptions): Output | undefined {
  const options = readExec(command, given);
  return outputOrThrow(spawnSync(command, options), command, options);
}
