// Who is offered an exception that nothing caught, and how the process ends if nobody takes it.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { hasFlag } from 'gyre:internal/options';
import { emitExit, reallyExit } from 'gyre:internal/process/exit';
import { process, thread } from 'gyre:internal/process/object';
import { flushOutput, printError } from 'gyre:internal/process/stdio';
import type { Origin, Site } from 'gyre:internal/uncaught';
import * as engine from 'gyre:native/engine';
import * as native from 'gyre:native/process';

const obituary = lazy(() => import('gyre:internal/process/obituary'));

const own = defineErrors({
  ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET: [
    Error,
    '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active',
  ],
});

const STATUS = { uncaught: 1, handlerMissing: 6, handlerThrew: 7 };

type Captor = (error: unknown) => unknown;

let soleCaptor: Captor | null = null;
/** Newest first. One that returns true has handled the exception. */
const captors: Captor[] = [];

export function setUncaughtExceptionCaptureCallback(fn: Captor | null): void {
  if (fn !== null && typeof fn !== 'function') {
    throw errors.ERR_INVALID_ARG_TYPE('fn', ['Function', 'null'], fn);
  }
  if (fn !== null && soleCaptor !== null) throw own.ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET();
  soleCaptor = fn;
}

export function addUncaughtExceptionCaptureCallback(fn: Captor): void {
  captors.unshift(check.func('fn', fn));
}

export function hasUncaughtExceptionCaptureCallback(): boolean {
  return soleCaptor !== null;
}

/** process._fatalException: true if the program has dealt with the error. */
export function offer(error: unknown, fromPromise?: boolean): boolean {
  const origin: Origin = fromPromise ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (soleCaptor !== null) {
    soleCaptor(error);
    return true;
  }
  if (captors.some((captor) => captor(error) === true)) return true;
  if (
    !hasFlag('--abort-on-uncaught-exception') &&
    process.emit('uncaughtException', error, origin)
  ) {
    return true;
  }
  if (process._exiting || hasFlag('--abort-on-uncaught-exception')) return false;
  process.exitCode = STATUS.uncaught;
  try {
    emitExit();
  } catch {
    // The first exception is the one to report.
  }
  return false;
}

function die(error: unknown, site: Site | undefined, status: number): void {
  try {
    flushOutput();
    if (thread.bequeath === undefined) printError(obituary().describeDeath(error, site));
    else if (status !== STATUS.handlerMissing) thread.bequeath(error);
    obituary().reportIfAsked(error);
  } finally {
    if (hasFlag('--abort-on-uncaught-exception')) native.abort();
    reallyExit(status);
  }
}

export function handleUncaught(error: unknown, origin: Origin, site: Site | undefined): void {
  if (typeof process._fatalException !== 'function') die(error, site, STATUS.handlerMissing);
  try {
    if (process._fatalException(error, origin === 'unhandledRejection')) return;
  } catch (second) {
    die(second, engine.siteOf(second), thread.isMain ? STATUS.handlerThrew : STATUS.uncaught);
  }
  die(error, site, process.exitCode ?? STATUS.uncaught);
}
