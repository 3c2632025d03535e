// Handles answer with a status: 0, or the negative number of a system error. These make errors of it.
import { lazy } from 'gyre:internal/lazy';

const system = lazy(() => import('gyre:internal/util/system-errors'));

export type Status = number;

export const ENOENT = -2;
export const EBADF = -9;
export const EAGAIN = -11;
export const EACCES = -13;
export const EINVAL = -22;
export const EPIPE = -32;
export const EADDRINUSE = -98;
export const ENOTCONN = -107;
export const ETIMEDOUT = -110;
export const ECANCELED = -125;
export const EOF = -4095;

export function statusName(status: Status): string {
  return system().getSystemErrorName(status);
}

/** "write EPIPE" */
export function systemError(status: Status, syscall: string): Error {
  return system().errnoException(status, syscall);
}

/** Throws unless the status is 0. */
export function insist(status: Status, syscall: string): void {
  if (status) throw systemError(status, syscall);
}

/** "connect ECONNREFUSED 127.0.0.1:80 - Local (127.0.0.1:5000)" */
export function addressError(
  status: Status,
  syscall: string,
  address?: string,
  port?: number,
  local?: string,
): Error {
  return system().exceptionWithHostPort(status, syscall, address, port, local);
}

/** "listen EADDRINUSE: address already in use :::80" */
export function describedError(
  status: Status,
  syscall: string,
  address: string | null,
  port: number | null,
): Error {
  const code = statusName(status);
  const place = port !== null && port > 0 ? ` ${address}:${port}` : address ? ` ${address}` : '';
  const error = new Error(`${syscall} ${code}: ${system().getSystemErrorMessage(status)}${place}`);
  return Object.assign(error, { code, errno: status, syscall, address }, port ? { port } : {});
}

/** An error with a code of Node's own, and the system's error in `info`. */
export function wrappedError(code: string, lead: string, errno: Status, syscall: string): Error {
  const info = {
    errno,
    code: statusName(errno),
    message: system().getSystemErrorMessage(errno),
    syscall,
  };
  const error = new Error(`${lead}: ${syscall} returned ${info.code} (${info.message})`);
  Object.defineProperty(error, 'name', {
    value: 'SystemError',
    writable: true,
    configurable: true,
  });
  return Object.assign(error, { code, info, errno, syscall });
}
