// The stages of a process: taking in its command line, running out of work, and ending.
import { startWatching } from 'gyre:internal/doctor/start';
import { lazy } from 'gyre:internal/lazy';
import { hasFlag, launch } from 'gyre:internal/options';
import { handleUncaught } from 'gyre:internal/process/exceptions';
import { emitExit, reallyExit } from 'gyre:internal/process/exit';
import { thread } from 'gyre:internal/process/object';
import { process } from 'gyre:internal/process/process';
import { setRejectionPolicy } from 'gyre:internal/rejections';
import { reportUncaught, setUncaughtPolicy } from 'gyre:internal/uncaught';
import * as engine from 'gyre:native/engine';
import * as native from 'gyre:native/process';

const clusterWorker = lazy(() => import('gyre:internal/cluster/child'));
const envFiles = lazy(() => import('gyre:internal/process/env-file'));
const parentChannel = lazy(() => import('gyre:internal/child-process/parent'));
const rejectionModes = lazy(() => import('gyre:internal/process/rejection-modes'));
const warningPrinter = lazy(() => import('gyre:internal/process/print-warning'));
const simulation = lazy(() => import('gyre:internal/sim/start'));
const diagnosis = lazy(() => import('gyre:internal/process/report'));

const UNSETTLED_AWAIT = 13;

/** In milliseconds since the time origin, or -1 until reached. */
export const milestones = { begun: -1, bootstrapped: -1, loopStarted: -1, loopEnded: -1 };

function setSwitch(name: string): void {
  Object.defineProperty(process, name, {
    value: true,
    enumerable: true,
    configurable: true,
    writable: true,
  });
}

const FLAG_ACTIONS: Record<string, ((value: string) => void) | undefined> = {
  '--no-warnings': () => setSwitch('noProcessWarnings'),
  '--no-deprecation': () => setSwitch('noDeprecation'),
  '--throw-deprecation': () => setSwitch('throwDeprecation'),
  '--trace-deprecation': () => setSwitch('traceDeprecation'),
  '--trace-warnings': () => setSwitch('traceProcessWarnings'),
  '--report-on-signal': () => diagnosis(),
  '--virtual-time': () => simulation().startSimulation(),
  '--title'(title) {
    process.title = title;
  },
};

function onWarning(warning: Error): void {
  warningPrinter().printWarning(warning);
}

export function begin(): void {
  milestones.begun = native.now();
  const { argv0, execArgv, arguments: rest, flags } = launch();
  process.argv0 = argv0;
  process.execArgv = [...execArgv];
  process.execPath = native.executablePath();
  process.argv = [process.execPath, ...rest];
  process.pid = native.pid();
  setUncaughtPolicy(handleUncaught);
  setRejectionPolicy({
    unhandled: (rejection) => rejectionModes().unhandled(rejection),
    handledLate: (rejection) => rejectionModes().handledLate(rejection),
  });
  if (thread.isMain) {
    native.restoreStdioOnSignals();
    if (hasFlag('--env-file') || hasFlag('--env-file-if-exists')) envFiles().loadFromFlags();
  }
  for (const [name, value] of flags) FLAG_ACTIONS[name]?.(value);
  startWatching();
  // So many properties have made it a hash table, in which `process.nextTick` is a search each time.
  // V8 gives an object a fixed layout again once it has been walked as a prototype.
  for (const _ in Object.create(process)) break;
  if (!process.noProcessWarnings && native.getVariable('NODE_NO_WARNINGS') !== '1') {
    process.on('warning', onWarning);
  }
  if (thread.isMain && native.getVariable('NODE_CHANNEL_FD')) {
    parentChannel().connectToParent();
    if (native.getVariable('NODE_UNIQUE_ID')) clusterWorker().joinCluster();
  }
  milestones.bootstrapped = native.now();
}

/** The entry script has run, or thrown. */
export function noteLoopStart(): void {
  if (milestones.loopStarted < 0) milestones.loopStarted = native.now();
}

export function emitBeforeExit(): void {
  process.emit('beforeExit', process.exitCode ?? 0);
}

let warnOfUnsettledEntry: (() => void) | undefined;

/** While a warning is set, the entry module is still awaiting, and to end is a failure. */
export function setUnsettledEntry(warn: (() => void) | undefined): void {
  warnOfUnsettledEntry = warn;
}

/** The loop has nothing left to do. Does not return. */
export function finish(): void {
  milestones.loopEnded = native.now();
  try {
    if (warnOfUnsettledEntry !== undefined && !process.exitCode) {
      warnOfUnsettledEntry();
      process.exitCode = UNSETTLED_AWAIT;
    }
    emitExit();
    engine.runMicrotasks();
  } catch (error) {
    reportUncaught(error);
  }
  reallyExit(process.exitCode);
}
