// The errors of child_process.
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const systemErrors = lazy(() => import('gyre:internal/util/system-errors'));

export const childErrors = defineErrors({
  ERR_CHILD_PROCESS_IPC_REQUIRED: [
    Error,
    "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio",
  ],
  ERR_CHILD_PROCESS_STDIO_MAXBUFFER: [
    RangeError,
    (stream: string) => `${stream} maxBuffer length exceeded`,
  ],
  ERR_INVALID_HANDLE_TYPE: [TypeError, 'This handle type cannot be sent'],
  ERR_INVALID_SYNC_FORK_INPUT: [
    TypeError,
    (value: unknown) =>
      'Asynchronous forks do not support Buffer, TypedArray, DataView or string input: ' +
      inspection().inspect(value),
  ],
  ERR_IPC_BAD_MESSAGE: [
    Error,
    (problem: string) => `The IPC channel was closed because a message was unreadable: ${problem}`,
  ],
  ERR_IPC_CHANNEL_CLOSED: [Error, 'Channel closed'],
  ERR_IPC_DISCONNECTED: [Error, 'IPC channel is already disconnected'],
  ERR_IPC_ONE_PIPE: [Error, 'Child process can have only one IPC pipe'],
  ERR_IPC_SYNC_FORK: [Error, 'IPC cannot be used with synchronous forks'],
});

export type SystemError = Error & { code?: string };

export function systemError(errno: number, syscall: string): SystemError {
  return systemErrors().errnoException(errno, syscall);
}

export function spawnError(errno: number, verb: string, file: string, args: string[]): SystemError {
  const error = systemError(errno, `${verb} ${file}`);
  return Object.assign(error, { path: file, spawnargs: args.slice(1) });
}
