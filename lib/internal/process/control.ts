// What a program can change about its process: directory, mask, title, and the program itself.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { process, requireMainThread, thread } from 'gyre:internal/process/object';
import { flushOutput } from 'gyre:internal/process/stdio';
import * as native from 'gyre:native/process';

let knownDirectory: string | undefined;

export function cwd(): string {
  // The main thread may move a worker at any time.
  if (knownDirectory === undefined || !thread.isMain) knownDirectory = native.cwd();
  return knownDirectory;
}

export function chdir(directory: string): void {
  requireMainThread('process.chdir()');
  native.chdir(check.string('directory', directory));
  knownDirectory = undefined;
}

export function umask(mask?: number | string): number {
  if (mask === undefined) return native.umask(undefined);
  requireMainThread('Setting process.umask()');
  if (typeof mask === 'string' && !/^[0-7]+$/.test(mask)) {
    const reason = 'must be a 32-bit unsigned integer or an octal string';
    throw errors.ERR_INVALID_ARG_VALUE('mask', mask, reason);
  }
  const bits = typeof mask === 'string' ? Number.parseInt(mask, 8) : mask;
  return native.umask(check.integer('mask', bits, check.UINT32));
}

let title: string | undefined;

Object.defineProperty(process, 'title', {
  enumerable: true,
  configurable: true,
  get: () => title ?? process.argv0,
  set(value: unknown) {
    title = `${value}`;
    if (thread.isMain) native.setTitle(title);
  },
});

export const abort = (): void => {
  requireMainThread('process.abort()');
  flushOutput();
  native.abort();
};

function isClean(text: unknown): boolean {
  return typeof text === 'string' && !text.includes('\0');
}

export function execve(file: string, args: string[] = [], env: object = process.env): void {
  requireMainThread('Calling process.execve');
  check.string('execPath', file);
  for (const [i, argument] of check.array('args', args).entries()) {
    if (isClean(argument)) continue;
    throw errors.ERR_INVALID_ARG_VALUE(
      `args[${i}]`,
      argument,
      'must be a string without null bytes',
    );
  }
  const variables = Object.entries(check.object('env', env));
  if (!variables.flat().every(isClean)) {
    const reason = 'must be an object with string keys and values without null bytes';
    throw errors.ERR_INVALID_ARG_VALUE('env', env, reason);
  }
  flushOutput();
  const assignments = variables.map((pair) => pair.join('='));
  native.execve(file, args, assignments);
}
