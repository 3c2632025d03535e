// What the process has used, and what keeps it alive: time, memory, handles and requests.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { referencedImmediateCount } from 'gyre:internal/timers/immediate';
import { referencedTimerCount } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/process';

const ranges = defineErrors({
  ERR_INVALID_ARG_VALUE: [
    RangeError,
    (name: string, value: number) => `The property '${name}' is invalid. Received ${value}`,
  ],
});

const reading = new Float64Array(2);

export function hrtime(time?: [number, number]): [number, number] {
  native.splitTime(reading);
  if (time === undefined) return [reading[0], reading[1]];
  if (check.array('time', time).length !== 2)
    throw errors.ERR_OUT_OF_RANGE('time', '2', time.length);
  const seconds = reading[0] - time[0];
  const nanoseconds = reading[1] - time[1];
  return nanoseconds < 0 ? [seconds - 1, nanoseconds + 1e9] : [seconds, nanoseconds];
}
hrtime.bigint = native.nanoseconds;

export function uptime(): number {
  return native.now() / 1000;
}

interface CpuUsage {
  user: number;
  system: number;
}

function earlier(previous: CpuUsage, field: keyof CpuUsage): number {
  const value = check.number(`prevValue.${field}`, previous[field]);
  if (value >= 0 && value <= Number.MAX_SAFE_INTEGER) return value;
  throw ranges.ERR_INVALID_ARG_VALUE(`prevValue.${field}`, value);
}

function cpuSince(previous: CpuUsage | undefined, ofThread: boolean): CpuUsage {
  const [user, system] = native.resourceUsage(ofThread);
  if (!previous) return { user, system };
  check.object('prevValue', previous);
  return { user: user - earlier(previous, 'user'), system: system - earlier(previous, 'system') };
}

export function cpuUsage(previous?: CpuUsage): CpuUsage {
  return cpuSince(previous, false);
}

export function threadCpuUsage(previous?: CpuUsage): CpuUsage {
  return cpuSince(previous, true);
}

const RESOURCES = [
  'userCPUTime',
  'systemCPUTime',
  'maxRSS',
  'sharedMemorySize',
  'unsharedDataSize',
  'unsharedStackSize',
  'minorPageFault',
  'majorPageFault',
  'swappedOut',
  'fsRead',
  'fsWrite',
  'ipcSent',
  'ipcReceived',
  'signalsCount',
  'voluntaryContextSwitches',
  'involuntaryContextSwitches',
];

export function resourceUsage(): Record<string, number> {
  return Object.fromEntries(native.resourceUsage(false).map((value, i) => [RESOURCES[i], value]));
}

type MemoryUsage = Record<'rss' | 'heapTotal' | 'heapUsed' | 'external' | 'arrayBuffers', number>;

export function memoryUsage(): MemoryUsage {
  const [heapTotal, heapUsed, external, arrayBuffers] = native.heapSizes();
  return { rss: native.residentMemory(), heapTotal, heapUsed, external, arrayBuffers };
}
memoryUsage.rss = native.residentMemory;

/** From a request's name in async_hooks to its name here. */
const REQUEST_NAMES: Record<string, string | undefined> = {
  FSREQCALLBACK: 'FSReqCallback',
  FSREQPROMISE: 'FSReqPromise',
  FILEHANDLECLOSEREQ: 'CloseReq',
  GETADDRINFOREQWRAP: 'GetAddrInfoReqWrap',
  GETNAMEINFOREQWRAP: 'GetNameInfoReqWrap',
};

export function getActiveResourcesInfo(): string[] {
  const requests = native.activeRequests() as { type: string }[];
  return [
    ...requests.map(({ type }) => REQUEST_NAMES[type] ?? type),
    ...native.activeHandles().map(([name]) => name),
    ...new Array<string>(referencedTimerCount()).fill('Timeout'),
    ...new Array<string>(referencedImmediateCount()).fill('Immediate'),
  ];
}

/** A handle that a socket or a server wraps is listed as that. */
export function getActiveHandles(): unknown[] {
  return native
    .activeHandles()
    .map(([, handle]) => (handle as { owner?: unknown }).owner ?? handle);
}
