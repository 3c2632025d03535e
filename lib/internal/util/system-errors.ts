// The names and messages of system errors, by Node's numbers for them.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/util';

export function getSystemErrorMap(): Map<number, [name: string, message: string]> {
  return new Map(native.systemErrors());
}

const table = once(getSystemErrorMap);

function describe(err: number, part: 0 | 1): string {
  if (!Number.isSafeInteger(check.number('err', err)) || err >= 0) {
    throw errors.ERR_OUT_OF_RANGE('err', 'a negative integer', err);
  }
  return table().get(err)?.[part] ?? `Unknown system error ${err}`;
}

export function getSystemErrorName(err: number): string {
  return describe(err, 0);
}

export function getSystemErrorMessage(err: number): string {
  return describe(err, 1);
}

export function errnoException(errno: number, syscall: string, detail?: string): Error {
  const code = getSystemErrorName(errno);
  const error = new Error(`${syscall} ${code}${detail ? ` ${detail}` : ''}`);
  return Object.assign(error, { errno, code, syscall });
}

export function exceptionWithHostPort(
  errno: number,
  syscall: string,
  address?: string,
  port?: number,
  local?: string,
): Error {
  const place = port && port > 0 ? `${address}:${port}` : (address ?? '');
  const error = errnoException(errno, syscall, local ? `${place} - Local (${local})` : place);
  return Object.assign(error, port ? { address, port } : { address });
}
