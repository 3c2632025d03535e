// process.emitWarning. Anything may import this, so it reaches the process object lazily.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';

const object = lazy(() => import('gyre:internal/process/process'));

export interface Warning extends Error {
  code?: string;
  detail?: string;
}

export interface WarningOptions {
  type?: string;
  code?: string;
  detail?: string;
  /** The stack starts at its caller. */
  ctor?: unknown;
}

function readOptions(type: unknown, code: unknown, ctor: unknown): WarningOptions {
  if (typeof type === 'function') return { ctor: type };
  if (typeof type === 'object' && type !== null && !Array.isArray(type)) {
    const { type: name, code: given, ctor: above, detail } = type as WarningOptions;
    return { ...readOptions(name || 'Warning', given, above), detail };
  }
  const name = type === undefined ? undefined : check.string('type', type);
  if (typeof code === 'function') return { type: name, ctor: code };
  return { type: name, code: code === undefined ? undefined : check.string('code', code), ctor };
}

function makeWarning(message: string, { type, code, detail, ctor }: WarningOptions): Warning {
  const warning: Warning = new Error(message);
  warning.name = type || 'Warning';
  if (code !== undefined) warning.code = code;
  if (typeof detail === 'string') warning.detail = detail;
  Error.captureStackTrace(warning, typeof ctor === 'function' ? ctor : emitWarning);
  return warning;
}

export function emitWarning(
  problem: string | Error,
  type?: string | WarningOptions | check.AnyFunction,
  code?: string | check.AnyFunction,
  ctor?: unknown,
): void {
  const { process } = object();
  const options = readOptions(type, code, ctor);
  const warning = typeof problem === 'string' ? makeWarning(problem, options) : problem;
  if (!(warning instanceof Error)) {
    throw errors.ERR_INVALID_ARG_TYPE('warning', ['Error', 'string'], warning);
  }
  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  const isFatal = isDeprecation && process.throwDeprecation;
  nextTick(() => {
    if (isFatal) throw warning;
    process.emit('warning', warning);
  });
}
