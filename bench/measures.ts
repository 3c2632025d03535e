// The ways in which a program is scored. Lower is better in all of them.
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../tests/support/postgres.mts';
import {
  type Command,
  cpuSeconds,
  here,
  mebibytes,
  onCore,
  output,
  withServer,
} from './processes.ts';

/** Gives one figure for each unit. */
export interface Measure {
  units: string[];
  take(command: Command): number[] | Promise<number[]>;
}

/** Keeps a server busy for some seconds, and returns how many requests it answered. */
type Load = (port: number, seconds: number) => number;

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function wrk({ scheme = 'http', connections = 64, script = '' } = {}): Load {
  return (port, seconds) => {
    const url = `${scheme}://127.0.0.1:${port}/users/7`;
    const scripted = script ? ['-s', here('load', script)] : [];
    const report = output(
      onCore(1, 'wrk', '-t1', `-c${connections}`, `-d${seconds}s`, ...scripted, url),
    );
    const answered = /(\d+) requests in/.exec(report);
    if (answered === null || /Non-2xx|(connect|read|write) [1-9]/.test(report))
      throw new Error(report);
    return Number(answered[1]);
  };
}

/** A load that is a program of load/, which prints its result. */
export function generator(file: string): Load {
  return (port, seconds) =>
    Number(output(onCore(1, process.execPath, here('load', file), `${port}`, `${seconds}`)));
}

/** On two cores the load generator can cap throughput. It cannot cap the server's CPU time. */
export function served(load: Load = wrk()): Measure {
  return {
    units: ['CPU µs/request'],
    take: (command) =>
      withServer(onCore(0, ...command), ({ pid, port }) => {
        load(port, 2);
        const before = cpuSeconds(pid);
        const answered = load(port, 3);
        return [((cpuSeconds(pid) - before) * 1e6) / answered];
      }),
  };
}

/** The server is given the files of a new P-256 key and its certificate. */
export const servedOverTls: Measure = {
  units: served().units,
  async take(command) {
    using folder = mkdtempDisposableSync(join(tmpdir(), 'gyre-bench-'));
    const [key, certificate] = ['key.pem', 'cert.pem'].map((name) => join(folder.path, name));
    const request = 'req -x509 -nodes -subj /CN=localhost -newkey ec -pkeyopt group:P-256';
    output(['openssl', ...request.split(' '), '-keyout', key, '-out', certificate]);
    return await served(wrk({ scheme: 'https' })).take([...command, key, certificate]);
  },
};

/** The server is given a database's port, and then requests at a fixed rate. */
export const servedFromPostgres: Measure = {
  units: ['p99 ms', 'peak MiB'],
  async take(command) {
    await using postgres = await startPostgres({ launcher: onCore(1) });
    return await withServer(onCore(0, ...command, `${postgres.port}`), ({ pid, port }) => {
      const p99 = generator('fixed-rate.cjs')(port, 8);
      return [p99, mebibytes(pid, 'VmHWM')];
    });
  },
};

export const idle: Measure = {
  units: ['MiB'],
  take: (command) =>
    withServer(command, async ({ pid, port }) => {
      await (await fetch(`http://127.0.0.1:${port}/`)).text();
      await sleep(1000);
      return [mebibytes(pid, 'VmRSS')];
    }),
};

/** The program measures itself. */
export function printed(unit: string, ...args: string[]): Measure {
  return { units: [unit], take: (command) => [Number.parseFloat(output([...command, ...args]))] };
}

/** The program is a client, and is given the port of a server that answers every read. */
export const requesting: Measure = {
  units: served().units,
  take: (command) =>
    withServer(onCore(1, process.execPath, here('work/tcp-reply.cjs')), ({ port }) => [
      Number.parseFloat(output(onCore(0, ...command, `${port}`))),
    ]),
};

export const elapsed: Measure = {
  units: ['ms'],
  take(command) {
    const times = Array.from({ length: 15 }, () => {
      const start = performance.now();
      output(command);
      return performance.now() - start;
    });
    return [median(times)];
  },
};
