// What each value of --unhandled-rejections does about a rejection that has no handler.
import { lazy } from 'gyre:internal/lazy';
import { flagValue } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import { emitWarning } from 'gyre:internal/process/warning';
import type { Rejection } from 'gyre:internal/rejections';
import { reportUncaught } from 'gyre:internal/uncaught';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

const EXPLANATION =
  'This error originated either by throwing inside of an async function without a catch block, ' +
  'or by rejecting a promise which was not handled with .catch().';
const ADVICE =
  'To terminate the node process on unhandled promise rejection, use the CLI flag ' +
  '`--unhandled-rejections=strict` ' +
  '(see https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode).';

/** A domain takes a rejection before the process hears of it, by returning true. */
export const interception = { take: (_reason: unknown): boolean => false };

function hasStack(reason: unknown): reason is Error {
  return typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack');
}

/** Runs none of the program's code. */
function describe(reason: unknown): string {
  if (Object(reason) !== reason) return String(reason);
  return inspection().inspect(reason, { customInspect: false, breakLength: Infinity });
}

function announce({ reason, promise }: Rejection): boolean {
  return interception.take(reason) || process.emit('unhandledRejection', reason, promise);
}

function raise({ reason }: Rejection): void {
  if (hasStack(reason)) {
    reportUncaught(reason, 'unhandledRejection');
    return;
  }
  const error = new Error(
    `${EXPLANATION} The promise rejected with the reason "${describe(reason)}".`,
  );
  Object.assign(error, { code: 'ERR_UNHANDLED_REJECTION', name: 'UnhandledPromiseRejection' });
  reportUncaught(error, 'unhandledRejection');
}

function warn({ reason, id }: Rejection): void {
  const type = 'UnhandledPromiseRejectionWarning';
  emitWarning(hasStack(reason) ? describe(reason.stack) : describe(reason), type);
  emitWarning(`Unhandled promise rejection. ${EXPLANATION} ${ADVICE} (rejection id: ${id})`, type);
}

const MODES: Record<string, (rejection: Rejection) => void> = {
  throw(rejection) {
    if (!announce(rejection)) raise(rejection);
  },
  strict(rejection) {
    raise(rejection);
    if (!announce(rejection)) warn(rejection);
  },
  warn(rejection) {
    announce(rejection);
    warn(rejection);
  },
  'warn-with-error-code'(rejection) {
    if (announce(rejection)) return;
    warn(rejection);
    process.exitCode = 1;
  },
  none: announce,
};

export function unhandled(rejection: Rejection): void {
  MODES[flagValue('--unhandled-rejections') ?? 'throw'](rejection);
}

export function handledLate({ promise, id }: Rejection): void {
  if (process.emit('rejectionHandled', promise)) return;
  const message = `Promise rejection was handled asynchronously (rejection id: ${id})`;
  emitWarning(message, 'PromiseRejectionHandledWarning');
}
