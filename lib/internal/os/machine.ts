// The parts of node:os that ask the native module or the environment.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import { priority } from 'gyre:internal/os/constants';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/os';

const systemErrors = lazy(() => import('gyre:internal/os/system-error'));

/** This module reports a failed call as a SystemError. */
function ask<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { errno, code, syscall } = error as { errno?: number; code: string; syscall: string };
    if (errno === undefined) throw error;
    const info = { errno, code, message: native.describeError(errno), syscall };
    throw systemErrors().systemError('ERR_SYSTEM_ERROR', 'A system error occurred', info);
  }
}

export const identity = () => ask(native.identity);

export function tmpdir(): string {
  const { TMPDIR, TMP, TEMP } = process.env;
  return (TMPDIR || TMP || TEMP || '/tmp').replace(/(?<=.)\/$/s, '');
}

export function homedir(): string {
  return process.env.HOME ?? Buffer.from(ask(native.user).homedir).toString();
}

export function userInfo(options?: { encoding?: unknown } | null): object {
  const encoding = options?.encoding;
  function spelled(memory: ArrayBuffer): string | Buffer {
    const bytes = Buffer.from(memory);
    if (encoding === 'buffer') return bytes;
    return bytes.toString(Buffer.isEncoding(encoding) ? (encoding as string) : 'utf8');
  }
  const { uid, gid, username, homedir, shell } = ask(native.user);
  return {
    __proto__: null,
    uid,
    gid,
    username: spelled(username),
    homedir: spelled(homedir),
    shell: spelled(shell),
  };
}

export function networkInterfaces(): Record<string, object[]> {
  const interfaces = Map.groupBy(ask(native.addresses), ({ name }) => name);
  return Object.fromEntries(
    Array.from(interfaces, ([name, addresses]) => [
      name,
      addresses.map(({ address, netmask, mac, internal, prefix, scope }) => ({
        address,
        netmask,
        family: scope === undefined ? 'IPv4' : 'IPv6',
        mac,
        internal,
        cidr: `${address}/${prefix}`,
        ...(scope !== undefined && { scopeid: scope }),
      })),
    ]),
  );
}

export function getPriority(pid: unknown = 0): number {
  const id = check.integer('pid', pid, check.INT32);
  return ask(() => native.priority(id));
}

export function setPriority(first: unknown, second?: unknown): void {
  const [pid, value] = second === undefined ? [0, first] : [first, second];
  const id = check.integer('pid', pid, check.INT32);
  const range = { min: priority.PRIORITY_HIGHEST, max: priority.PRIORITY_LOW };
  const niceness = check.integer('priority', value, range);
  ask(() => native.setPriority(id, niceness));
}
