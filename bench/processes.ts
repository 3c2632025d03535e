// Starts the programs under test, and reads what the kernel has charged them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export type Command = readonly string[];

export interface Server {
  pid: number;
  port: number;
}

const env = {
  ...process.env,
  NODE_ENV: 'production',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
};
const CLOCK_TICKS_PER_SECOND = 100; // USER_HZ, on every architecture that V8 supports.

export const here = (...path: string[]): string => join(import.meta.dirname, ...path);

/** The program under test gets core 0, and whatever it talks to core 1. */
export const onCore = (core: 0 | 1, ...command: Command): Command => [
  'taskset',
  '-c',
  `${core}`,
  ...command,
];

export function output([program, ...args]: Command): string {
  return execFileSync(program, args, { env, encoding: 'utf8', timeout: 60_000, stdio: 'pipe' });
}

/** Runs a program that prints its port, for as long as `use` takes. */
export async function withServer<Result>(
  [program, ...args]: Command,
  use: (server: Server) => Result | Promise<Result>,
): Promise<Result> {
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    const { value: port } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    if (port === undefined) throw new Error('the server printed no port');
    return await use({ pid: child.pid as number, port: Number(port) });
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}

export function cpuSeconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / CLOCK_TICKS_PER_SECOND;
}

/** Resident memory, now or at its highest. */
export function mebibytes(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm').exec(status)?.[1]) / 1024;
}
