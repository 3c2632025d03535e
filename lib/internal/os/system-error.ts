// Node's SystemError: a coded error that carries a system error as its `info`.
import { defineErrors } from 'gyre:internal/errors';
import { errno } from 'gyre:internal/os/constants';

export interface SystemErrorInfo {
  code: string;
  message: string;
  syscall: string;
  errno?: number;
  path?: string;
}

export function systemError(code: string, summary: string, cause: SystemErrorInfo): Error {
  const info = { errno: errno[cause.code as keyof typeof errno], ...cause };
  const { syscall, path } = info;
  const place = path === undefined ? '' : ` ${path}`;
  const message = `${summary}: ${syscall} returned ${info.code} (${info.message})${place}`;
  const error = defineErrors({ [code]: [Error, message] })[code]();
  Object.defineProperty(error, 'name', {
    value: 'SystemError',
    writable: true,
    configurable: true,
  });
  return Object.assign(error, { info, errno: info.errno, syscall }, path !== undefined && { path });
}
