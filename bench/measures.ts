// The ways in which a program is scored. Lower is better in all of them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

export interface Measure {
  unit: string;
  take(command: string[]): number | Promise<number>;
}

const env = {
  ...process.env,
  NODE_ENV: 'production',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
};
const CLOCK_TICKS_PER_SECOND = 100; // USER_HZ, on every architecture that V8 supports.

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function output([program, ...args]: string[]): string {
  return execFileSync(program, args, { env, encoding: 'utf8', timeout: 60_000, stdio: 'pipe' });
}

function cpuSeconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / CLOCK_TICKS_PER_SECOND;
}

/** Sends requests over 64 connections from the second core, and returns how many were answered. */
function load(url: string, seconds: number): number {
  const report = output(['taskset', '-c', '1', 'wrk', '-t1', '-c64', `-d${seconds}s`, url]);
  const answered = /(\d+) requests in/.exec(report);
  if (answered === null || /Non-2xx|Socket errors/.test(report)) throw new Error(report);
  return Number(answered[1]);
}

/** On two cores the load generator can cap throughput. It cannot cap the server's CPU time. */
const served: Measure = {
  unit: 'CPU µs/request',
  async take(command) {
    const server = spawn('taskset', ['-c', '0', ...command], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(server, 'exit');
    try {
      const { value: port } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
      if (port === undefined) throw new Error('the server printed no port');
      const url = `http://127.0.0.1:${Number(port)}/users/7`;
      if (!(await (await fetch(url)).text()).includes('hello')) throw new Error('wrong reply');
      load(url, 2);
      const before = cpuSeconds(server.pid as number);
      const answered = load(url, 3);
      return ((cpuSeconds(server.pid as number) - before) * 1e6) / answered;
    } finally {
      server.kill('SIGKILL');
      await exited;
    }
  },
};

const printed: Measure = { unit: 'ms', take: (command) => Number.parseFloat(output(command)) };

const elapsed: Measure = {
  unit: 'ms',
  take(command) {
    const times = Array.from({ length: 15 }, () => {
      const start = performance.now();
      output(command);
      return performance.now() - start;
    });
    return median(times);
  },
};

export function measureFor(program: string): Measure {
  if (/^(http|tcp)-/.test(program)) return served;
  return program.startsWith('startup') ? elapsed : printed;
}
