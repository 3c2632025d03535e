// process.report: a summary of the process as JSON, on demand, on a signal or on a crash.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { flagValue, hasFlag } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import { signalNumbers } from 'gyre:internal/process/signals';
import { printError } from 'gyre:internal/process/stdio';
import * as native from 'gyre:native/process';

const fs = lazy(() => import('gyre:node/fs'));
const os = lazy(() => import('gyre:node/os'));
const path = lazy(() => import('gyre:internal/path/posix'));

const REPORT_VERSION = 5;

const settings = {
  directory: flagValue('--report-dir') ?? '',
  filename: flagValue('--report-filename') ?? '',
  signal: flagValue('--report-signal') ?? 'SIGUSR2',
  compact: hasFlag('--report-compact'),
  excludeEnv: hasFlag('--report-exclude-env'),
  excludeNetwork: hasFlag('--report-exclude-network'),
  reportOnFatalError: false,
  reportOnSignal: hasFlag('--report-on-signal'),
  reportOnUncaughtException: hasFlag('--report-uncaught-exception'),
};

interface Cause {
  event: string;
  trigger: string;
  error?: unknown;
}

function header({ event, trigger }: Cause, filename: string | null): object {
  const system = os().default;
  const now = new Date();
  return {
    reportVersion: REPORT_VERSION,
    event,
    trigger,
    filename,
    dumpEventTime: now.toISOString().replace(/\.\d+/, ''),
    dumpEventTimeStamp: `${now.getTime()}`,
    processId: process.pid,
    cwd: process.cwd(),
    commandLine: [process.argv0, ...process.execArgv, ...process.argv.slice(1)],
    nodejsVersion: process.version,
    // Packages with native binaries tell glibc from musl by this.
    glibcVersionRuntime: native.glibcVersion(),
    wordSize: 64,
    arch: process.arch,
    platform: process.platform,
    componentVersions: { ...process.versions },
    release: { ...process.release },
    osName: system.type(),
    osRelease: system.release(),
    osVersion: system.version(),
    osMachine: system.machine(),
    cpus: system.cpus().map(({ model, speed, times }) => ({ model, speed, ...times })),
    ...(settings.excludeNetwork ? {} : { networkInterfaces: networkInterfaces() }),
    host: system.hostname(),
  };
}

function networkInterfaces(): object[] {
  return Object.entries(os().default.networkInterfaces()).flatMap(([name, addresses]) =>
    (addresses ?? []).map((address: object) => ({ name, ...address })),
  );
}

function javascriptStack(error: unknown = new Error('JavaScript Callstack')): object {
  const [message, ...frames] = String((error as Error | null)?.stack ?? error).split('\n');
  const properties = Object.entries(error instanceof Object ? error : {});
  return {
    message,
    stack: frames.map((frame) => frame.trim()),
    errorProperties: Object.fromEntries(properties.map(([key, value]) => [key, String(value)])),
  };
}

function usage(ofThread: boolean): object {
  const [user, kernel, maxRss, , , , minor, major, , reads, writes] =
    native.resourceUsage(ofThread);
  return {
    userCpuSeconds: user / 1e6,
    kernelCpuSeconds: kernel / 1e6,
    cpuConsumptionPercent: (user + kernel) / 10 / native.now(),
    maxRss: maxRss * 1024,
    pageFaults: { IORequired: major, IONotRequired: minor },
    fsActivity: { reads, writes },
  };
}

function compose(cause: Cause, filename: string | null): object {
  const [totalMemory, usedMemory, externalMemory, , memoryLimit] = native.heapSizes();
  const shown = (limit: number): number | string => (limit < 0 ? 'unlimited' : limit);
  return {
    header: header(cause, filename),
    javascriptStack: javascriptStack(cause.error),
    javascriptHeap: { totalMemory, usedMemory, externalMemory, memoryLimit },
    resourceUsage: {
      rss: native.residentMemory(),
      available_memory: native.availableMemory(),
      ...usage(false),
    },
    uvthreadResourceUsage: usage(true),
    libuv: process.getActiveResourcesInfo().map((type) => ({ type, is_referenced: true })),
    ...(settings.excludeEnv ? {} : { environmentVariables: { ...process.env } }),
    userLimits: Object.fromEntries(
      native
        .resourceLimits()
        .map(([name, [soft, hard]]) => [name, { soft: shown(soft), hard: shown(hard) }]),
    ),
    sharedObjects: native.sharedObjects(),
  };
}

let written = 0;

function defaultFilename(): string {
  const stamp = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, '')
    .replace('T', '.');
  return `report.${stamp}.${process.pid}.0.${`${++written}`.padStart(3, '0')}.json`;
}

function write(cause: Cause, file?: string): string {
  const name = file || settings.filename || defaultFilename();
  const text = `${JSON.stringify(compose(cause, name), null, settings.compact ? 0 : 2)}\n`;
  if (name === 'stdout' || name === 'stderr') {
    process[name].write(text);
    return name;
  }
  printError(`\nWriting Node.js report to file: ${name}\n`);
  fs().default.writeFileSync(path().resolve(settings.directory, name), text);
  printError('Node.js report completed\n');
  return name;
}

export function reportUncaughtException(error: unknown): void {
  if (settings.reportOnUncaughtException)
    write({ event: 'Exception', trigger: 'Exception', error });
}

function onSignal(signal: string): void {
  write({ event: signal, trigger: 'Signal' });
}

function change(name: string, value: unknown): void {
  if (typeof Reflect.get(settings, name) === 'string') check.string(name, value);
  else check.boolean(name, value);
  if (name === 'signal' && !signalNumbers.has(value)) throw errors.ERR_UNKNOWN_SIGNAL(value);
  if (name === 'reportOnFatalError' && value) {
    throw errors.ERR_GYRE_NOT_BUILT('process.report.reportOnFatalError');
  }
  process.off(settings.signal, onSignal);
  Reflect.set(settings, name, value);
  if (settings.reportOnSignal) process.on(settings.signal, onSignal);
}
change('signal', settings.signal);

export const report = {
  getReport(error?: Error): object {
    if (error !== undefined) check.object('err', error);
    return compose({ event: 'JavaScript API', trigger: 'GetReport', error }, null);
  },

  writeReport(file?: string | Error, error?: Error): string {
    if (typeof file === 'object' && file !== null) return report.writeReport(undefined, file);
    if (file !== undefined) check.string('file', file);
    if (error !== undefined) check.object('err', error);
    return write({ event: 'JavaScript API', trigger: 'API', error }, file);
  },
};

for (const name of Object.keys(settings)) {
  Object.defineProperty(report, name, {
    enumerable: true,
    configurable: true,
    get: () => Reflect.get(settings, name),
    set: (value: unknown) => change(name, value),
  });
}
