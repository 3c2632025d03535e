// Why is it still alive? What holds the loop open, for SIGUSR1 and the doctor.
import type { AnyFunction } from 'gyre:internal/check';
import type { Resource } from 'gyre:internal/context';
import { holderSources } from 'gyre:internal/doctor/host';
import { frameText, nounOf, ownFrame } from 'gyre:internal/doctor/names';
import { originalFrame } from 'gyre:internal/doctor/original';
import { frameOfSite, origins } from 'gyre:internal/doctor/origins';
import type { Frame, Holder } from 'gyre:internal/doctor/records';
import { addressText } from 'gyre:internal/doctor/servers';
import { process } from 'gyre:internal/process/object';
import { printError } from 'gyre:internal/process/stdio';
import { referencedImmediateCount } from 'gyre:internal/timers/immediate';
import { referencedTimers } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/doctor';
import { activeHandles, activeRequests } from 'gyre:native/process';

const MOST_LISTED = 50;

type Address = Parameters<typeof addressText>[0];

/** What any of the handles may have. */
interface Handle extends Resource {
  fd?: number;
  owner?: { pid?: number; spawnfile?: string } | null;
  onconnection?: unknown;
  getsockname?(into: Address): unknown;
  getpeername?(into: Address): unknown;
}

const STANDARD_STREAMS = ['standard input', 'standard output', 'standard error'];
const PLAIN: Record<string, string | undefined> = {
  FSEventWrap: 'a file watcher',
  MessagePort: 'a message port',
  Worker: 'a worker',
  TTYWrap: 'a terminal',
};

function describeHandle(type: string, handle: Handle): string {
  const address: Address = {};
  switch (type) {
    case 'TCPServerWrap':
    case 'UDPWrap':
      handle.getsockname?.(address);
      return `a ${type === 'UDPWrap' ? 'UDP socket' : 'server'} on ${addressText(address)}`;
    case 'TCPSocketWrap':
      handle.getpeername?.(address);
      if (address.address === undefined) return 'a connection that is being made';
      return `a connection with ${addressText(address)}`;
    case 'ProcessWrap':
      return `a child process, ${handle.owner?.spawnfile} (pid ${handle.owner?.pid})`;
    case 'PipeWrap':
      if (handle.onconnection) return 'a server on a Unix socket';
      return STANDARD_STREAMS[handle.fd ?? -1] ?? 'a pipe';
    default:
      return PLAIN[type] ?? type;
  }
}

function stackOf(resource: Resource, callback?: AnyFunction | null): Frame[] {
  const origin = origins.get(resource);
  if (origin !== undefined) return origin.callers.map(frameOfSite);
  const frame = typeof callback === 'function' ? native.frameOf(callback) : undefined;
  return frame === undefined ? [] : [originalFrame(frame)];
}

/** Alike ones are counted together. Past a limit, so are all those of one type. */
export function listHolders(): Holder[] {
  const found = new Map<string, Holder>();
  function add(type: string, describe: () => [string, Frame[]], count = 1): void {
    const [description, stack] = found.size < MOST_LISTED ? describe() : [`more (${type})`, []];
    const key = `${description} ${stack.map(frameText)}`;
    found.getOrInsert(key, { type, description, count: 0, stack }).count += count;
  }
  const handles = activeHandles() as [string, Handle][];
  // A server's many connections must not crowd out the rest.
  const { connections = [], others = [] } = Object.groupBy(handles, ([type]) =>
    type === 'TCPSocketWrap' ? 'connections' : 'others',
  );
  const addHandles = (list: typeof handles): void => {
    for (const [type, handle] of list)
      add(type, () => [describeHandle(type, handle), stackOf(handle)]);
  };
  addHandles(others);
  for (const timer of referencedTimers()) {
    const noun = timer._repeat === null ? 'a timer' : 'an interval';
    add('Timeout', () => [`${noun} of ${timer._idleTimeout} ms`, stackOf(timer, timer._onTimeout)]);
  }
  const immediates = referencedImmediateCount();
  if (immediates > 0) add('Immediate', () => ['an immediate', []], immediates);
  for (const request of activeRequests() as (Resource & { type: string })[]) {
    const noun = origins.get(request)?.call ?? nounOf(request.type);
    add(request.type, () => [`a job in the pool (${noun})`, stackOf(request)]);
  }
  for (const [type, work] of holderSources.flatMap((list) => list())) {
    add(type, () => [`a pending ${nounOf(type)}`, stackOf(work)]);
  }
  addHandles(connections);
  return [...found.values()];
}

export function holderText({ description, count, stack }: Holder): string {
  const frame = ownFrame(stack);
  const place = frame === undefined ? '' : `, from ${frameText(frame)}`;
  return `${count > 1 ? `${count} × ` : ''}${native.printable(description)}${place}`;
}

export function answerSignal(): void {
  if (process.listenerCount('SIGUSR1') > 0) return;
  const lines = listHolders().map((holder) => `  ${holderText(holder)}\n`);
  printError(`gyre: the event loop is held open by\n${lines.join('') || '  nothing\n'}`);
}
