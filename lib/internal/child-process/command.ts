// Turns the arguments of spawn() and its kin into one checked description of a command.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { signalNumbers } from 'gyre:internal/process/signals';
import { emitWarning } from 'gyre:internal/process/warning';
import type * as native from 'gyre:native/spawn';
import type { AbortSignal } from 'gyre:web/abort';

const urls = lazy(() => import('gyre:internal/url/file'));

export type Serialization = 'json' | 'advanced';

export interface Options {
  argv0?: string;
  cwd?: unknown;
  detached?: boolean;
  env?: Record<string, unknown>;
  gid?: number;
  uid?: number;
  killSignal?: string | number;
  serialization?: Serialization;
  shell?: boolean | string;
  signal?: AbortSignal;
  stdio?: string | unknown[];
  timeout?: number;
  windowsHide?: boolean;
  windowsVerbatimArguments?: boolean;
}

/** What ChildProcess.prototype.spawn takes, which packages wrap. */
export interface Command extends Options {
  file: string;
  /** From argv[0]. */
  args?: string[];
  cwd?: string;
  envPairs?: string[];
}

export function isGiven<T>(value: T): value is NonNullable<T> {
  return value !== undefined && value !== null;
}

/** A copy of the own properties, so that nothing planted on Object.prototype counts as an option. */
export function ownOptions<T extends object>(...sources: (T | null | undefined)[]): T {
  return Object.assign(Object.create(null), ...sources);
}

export function withoutNul(name: string, text: string): string {
  if (!text.includes('\0')) return text;
  throw errors.ERR_INVALID_ARG_VALUE(name, text, 'must be a string without null bytes');
}

export function checkPath(name: string, path: unknown): string {
  if (typeof path === 'string') return withoutNul(name, path);
  if (path instanceof Uint8Array) return withoutNul(name, path.toString());
  if (urls().isURL(path)) return withoutNul(name, urls().fileURLToPath(path));
  throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'Buffer', 'URL'], path);
}

export function signalNumber(signal: unknown): number {
  const number = typeof signal === 'string' ? signalNumbers.get(signal.toUpperCase()) : signal;
  if (signalNumbers.values().some((known) => known === number)) return number as number;
  throw errors.ERR_UNKNOWN_SIGNAL(signal);
}

/** The signal that ends a child which runs too long or says too much. */
export function checkLimits({ timeout, killSignal }: Options): number {
  if (isGiven(timeout)) check.integer('timeout', timeout, check.NON_NEGATIVE);
  if (isGiven(killSignal) && typeof killSignal !== 'string' && typeof killSignal !== 'number') {
    throw errors.ERR_INVALID_ARG_TYPE('options.killSignal', ['string', 'number'], killSignal);
  }
  return signalNumber(killSignal ?? 'SIGTERM');
}

export function checkMaxBuffer(maxBuffer: unknown): number {
  if (maxBuffer === undefined) return 1024 * 1024;
  return maxBuffer === null ? Infinity : check.number('options.maxBuffer', maxBuffer, { min: 0 });
}

/** Inherited properties count, so that `Object.create(process.env)` extends the environment. */
function assignments(env: Record<string, unknown>): string[] {
  const pairs: string[] = [];
  for (const name in env) {
    const value = env[name];
    if (value === undefined) continue;
    const label = `options.env['${name}']`;
    pairs.push(`${withoutNul(label, name)}=${withoutNul(label, `${value}`)}`);
  }
  return pairs;
}

const warnOfShellArguments = once(() =>
  emitWarning(
    'Passing args to a child process with shell option true can lead to security ' +
      'vulnerabilities, as the arguments are not escaped, only concatenated.',
    'DeprecationWarning',
    'DEP0190',
  ),
);

function checkOptions(options: Options): void {
  for (const name of ['detached', 'windowsHide', 'windowsVerbatimArguments'] as const) {
    if (isGiven(options[name])) check.boolean(`options.${name}`, options[name]);
  }
  for (const name of ['uid', 'gid'] as const) {
    if (isGiven(options[name])) check.integer(`options.${name}`, options[name], check.INT32);
  }
  const { argv0, shell } = options;
  if (isGiven(argv0)) withoutNul('options.argv0', check.string('options.argv0', argv0));
  if (typeof shell === 'string') withoutNul('options.shell', shell);
  else if (isGiven(shell) && typeof shell !== 'boolean') {
    throw errors.ERR_INVALID_ARG_TYPE('options.shell', ['boolean', 'string'], shell);
  }
}

/** `args` may be left out, and the options take its place. */
export function readCommand<T extends Options>(
  file: string,
  args?: readonly unknown[] | T | null,
  given?: T,
): T & Command {
  if (withoutNul('file', check.string('file', file)) === '') {
    throw errors.ERR_INVALID_ARG_VALUE('file', file, 'cannot be empty');
  }
  if (isGiven(args) && !Array.isArray(args)) {
    if (typeof args !== 'object') throw errors.ERR_INVALID_ARG_TYPE('args', 'object', args);
    return readCommand(file, [], args as T);
  }
  const words = Array.from(args ?? [], (word, i) => withoutNul(`args[${i}]`, `${word}`));
  const options = ownOptions<T>(given === undefined ? null : check.object('options', given));
  checkOptions(options);
  const { argv0, cwd, env, shell } = options;
  if (shell && words.length > 0) warnOfShellArguments();
  const program = typeof shell === 'string' && shell ? shell : shell ? '/bin/sh' : file;
  return Object.assign(options, {
    file: program,
    args: [argv0 ?? program, ...(shell ? ['-c', [file, ...words].join(' ')] : words)],
    cwd: isGiven(cwd) ? checkPath('options.cwd', cwd) : undefined,
    envPairs: assignments(env || process.env),
  });
}

export function toNative(command: Command): Parameters<typeof native.run>[0] {
  const { file, args, envPairs, cwd, uid, gid, detached } = command;
  return {
    file,
    args: args ?? [],
    envPairs,
    cwd: cwd ?? '',
    uid: isGiven(uid) ? uid >>> 0 : undefined,
    gid: isGiven(gid) ? gid >>> 0 : undefined,
    detached: Boolean(detached),
  };
}
