// Gives the process object its members. life.ts adds those that come from the command line.
import { isBuiltin } from 'gyre:internal/builtins';
import * as check from 'gyre:internal/check';
import { drain } from 'gyre:internal/dispatch';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { abort, chdir, cwd, execve, umask } from 'gyre:internal/process/control';
import { credentials } from 'gyre:internal/process/credentials';
import * as exceptions from 'gyre:internal/process/exceptions';
import { exit, reallyExit } from 'gyre:internal/process/exit';
import * as identity from 'gyre:internal/process/identity';
import { process as object, type Process } from 'gyre:internal/process/object';
import { kill, unwatchIfUnheard, watchIfSignal } from 'gyre:internal/process/signals';
import { printError } from 'gyre:internal/process/stdio';
import * as usage from 'gyre:internal/process/usage';
import { emitWarning } from 'gyre:internal/process/warning';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/process';

const allowedFlags = lazy(() => import('gyre:internal/process/allowed-flags'));
const addons = lazy(() => import('gyre:internal/addons/dlopen'));
const bindings = lazy(() => import('gyre:internal/process/binding'));
const commonjs = lazy(() => import('gyre:internal/modules/commonjs'));
const envFiles = lazy(() => import('gyre:internal/process/env-file'));
const finalizers = lazy(() => import('gyre:internal/process/finalization'));
const diagnosis = lazy(() => import('gyre:internal/process/report'));
const formatting = lazy(() => import('gyre:internal/util/format'));
const sourceMaps = lazy(() => import('gyre:internal/modules/source-maps'));

function callRefable(target: unknown, verb: 'ref' | 'unref'): void {
  const holder = Object(target);
  const method: unknown = holder[Symbol.for(`nodejs.${verb}`)] ?? holder[verb];
  if (typeof method === 'function') method.call(target);
}

function setSourceMapsEnabled(enabled: boolean): void {
  check.boolean('enabled', enabled);
  sourceMaps().setSourceMapsSupport(enabled, { nodeModules: enabled, generatedCode: enabled });
}

const members = {
  ...identity,
  ...credentials,
  domain: null as unknown,
  debugPort: 9229,
  _exiting: false,

  abort,
  chdir,
  cwd,
  execve,
  umask,
  exit,
  reallyExit,
  kill,
  _kill: native.kill,
  nextTick,
  _tickCallback: drain,
  emitWarning,

  _fatalException: exceptions.offer,
  setUncaughtExceptionCaptureCallback: exceptions.setUncaughtExceptionCaptureCallback,
  addUncaughtExceptionCaptureCallback: exceptions.addUncaughtExceptionCaptureCallback,
  hasUncaughtExceptionCaptureCallback: exceptions.hasUncaughtExceptionCaptureCallback,

  hrtime: usage.hrtime,
  uptime: usage.uptime,
  cpuUsage: usage.cpuUsage,
  threadCpuUsage: usage.threadCpuUsage,
  resourceUsage: usage.resourceUsage,
  memoryUsage: usage.memoryUsage,
  constrainedMemory: native.memoryLimit,
  availableMemory: native.availableMemory,
  getActiveResourcesInfo: usage.getActiveResourcesInfo,
  _getActiveHandles: usage.getActiveHandles,
  _getActiveRequests: native.activeRequests,

  setSourceMapsEnabled,
  ref: (target: unknown): void => callRefable(target, 'ref'),
  unref: (target: unknown): void => callRefable(target, 'unref'),
  getBuiltinModule: (id: string): unknown =>
    isBuiltin(check.string('id', id)) ? commonjs().requireBuiltin(id) : undefined,
  loadEnvFile: (path?: string): void => envFiles().loadEnvFile(path),
  openStdin: (): unknown => object.stdin.resume(),
  binding: (name: string): unknown => bindings().binding(name),
  dlopen: (...args: [module: { exports: unknown }, filename: string, flags?: number]): void =>
    addons().dlopen(...args),
  _rawDebug: (...args: unknown[]): void => printError(`${formatting().format(...args)}\n`),
};

export type Members = typeof members;
export const process: Process = Object.assign(object, members);

for (const name of Object.keys(identity)) Object.defineProperty(process, name, { writable: false });

function defineGetter(name: string, get: () => unknown): void {
  Object.defineProperty(process, name, { get, enumerable: true, configurable: true });
}

defineGetter('ppid', () => native.parentPid());
defineGetter('sourceMapsEnabled', () => sourceMaps().getSourceMapsSupport().enabled);
defineLazy(process, 'env', () => native.makeEnvironment());
defineLazy(process, 'allowedNodeEnvironmentFlags', () => allowedFlags().allowedFlags);
defineLazy(process, 'finalization', () => finalizers().finalization);
defineLazy(process, 'report', () => diagnosis().report);

process.on('newListener', watchIfSignal);
process.on('removeListener', unwatchIfUnheard);
