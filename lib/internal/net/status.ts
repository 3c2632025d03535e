// Handles answer with a status: 0, or the negative number of a system error. These make errors of it.
import { describeStatus } from 'gyre:native/stream';

export type Status = number;

export const EBADF = -9;
export const EINVAL = -22;
export const EADDRINUSE = -98;
export const ENOTCONN = -107;
export const ECANCELED = -125;
export const EOF = -4095;

export interface SystemError extends Error {
  errno: number;
  code: string;
  syscall: string;
  address?: string | null;
  port?: number;
}

function make(status: Status, syscall: string, message: string, above: typeof systemError): SystemError {
  const error = Object.assign(new Error(message), {
    errno: status,
    code: describeStatus(status)[0],
    syscall,
  });
  Error.captureStackTrace(error, above);
  return error;
}

/** "write EPIPE" */
export function systemError(status: Status, syscall: string): SystemError {
  return make(status, syscall, `${syscall} ${describeStatus(status)[0]}`, systemError);
}

function place(address: string | null | undefined, port: number | undefined): string {
  if (port !== undefined && port > 0) return ` ${address}:${port}`;
  return address ? ` ${address}` : '';
}

function withAddress(error: SystemError, address?: string | null, port?: number): SystemError {
  error.address = address;
  if (port) error.port = port;
  return error;
}

/** "connect ECONNREFUSED 127.0.0.1:80 - Local (127.0.0.1:5000)" */
export function addressError(
  status: Status,
  syscall: string,
  address?: string | null,
  port?: number,
  local?: string,
): SystemError {
  const from = local === undefined ? '' : ` - Local (${local})`;
  const message = `${syscall} ${describeStatus(status)[0]}${place(address, port)}${from}`;
  return withAddress(make(status, syscall, message, addressError), address, port);
}

/** "listen EADDRINUSE: address already in use :::80" */
export function describedError(
  status: Status,
  syscall: string,
  address?: string | null,
  port?: number,
): SystemError {
  const [code, meaning] = describeStatus(status);
  const message = `${syscall} ${code}: ${meaning}${place(address, port)}`;
  return withAddress(make(status, syscall, message, describedError), address, port);
}

/** The ERR_… kind of error that wraps a system error, whose details are in `info`. */
export function wrappedError(code: string, lead: string, status: Status, syscall: string): Error {
  const [name, meaning] = describeStatus(status);
  const error = new Error(`${lead}: ${syscall} returned ${name} (${meaning})`);
  Object.defineProperty(error, 'name', { value: 'SystemError', writable: true, configurable: true });
  Error.captureStackTrace(error, wrappedError);
  const info = { errno: status, code: name, message: meaning, syscall };
  return Object.assign(error, { code, info, errno: status, syscall });
}
