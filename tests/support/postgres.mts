// A throwaway PostgreSQL server on loopback, from the `initdb` and `postgres` on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** Its user is `app`, with the password `secret` over SCRAM, and its database `postgres`. */
export interface Postgres extends AsyncDisposable {
  port: number;
}

const NOBODY = 65534;

// PostgreSQL refuses to run as root. The one capability lets it reach programs in root's home.
const UNPRIVILEGED = [
  'setpriv',
  `--reuid=${NOBODY}`,
  `--regid=${NOBODY}`,
  '--clear-groups',
  '--inh-caps=+dac_read_search',
  '--ambient-caps=+dac_read_search',
  '--securebits=+no_setuid_fixup', // Or access(), by which initdb finds postgres, would ignore it.
];

export async function freePort(): Promise<number> {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

interface Options {
  /** A command to run the server under, such as `taskset`. */
  launcher?: readonly string[];
  tls?: { key: Uint8Array; cert: Uint8Array };
}

export async function startPostgres({ launcher = [], tls }: Options = {}): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'gyre-postgres-'));
  const isRoot = process.getuid?.() === 0;
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  const [program, ...prefix] = ['env', ...launcher, ...(isRoot ? UNPRIVILEGED : [])];
  const settings = { cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };

  writeFileSync(join(folder, 'password'), 'secret');
  const initdb = 'initdb -D data -U app -A scram-sha-256 -E UTF8 --pwfile password --no-sync';
  execFileSync(program, [...prefix, ...initdb.split(' ')], settings);

  for (const [name, content] of tls ? Object.entries({ key: tls.key, crt: tls.cert }) : []) {
    const file = join(folder, `data/server.${name}`);
    writeFileSync(file, content, { mode: 0o600 });
    if (isRoot) chownSync(file, NOBODY, NOBODY);
  }

  const port = await freePort();
  const postgres = `postgres -D data -F -h 127.0.0.1 -p ${port} --unix_socket_directories=`;
  const server = spawn(program, [...prefix, ...postgres.split(' '), `--ssl=${!!tls}`], settings);
  const exited = once(server, 'exit');
  const abandon = (): boolean => server.kill('SIGQUIT');
  process.once('exit', abandon);
  const stop = async (): Promise<void> => {
    server.kill('SIGINT');
    await exited;
    process.off('exit', abandon);
    rmSync(folder, { recursive: true });
  };
  let log = '';
  for await (const line of createInterface(server.stderr)) {
    log += `${line}\n`;
    if (!line.includes('ready to accept connections')) continue;
    server.stderr.resume();
    return { port, [Symbol.asyncDispose]: stop };
  }
  await stop();
  throw new Error(`PostgreSQL did not start:\n${log}`);
}
