// Checks the arguments of `new Worker()`.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { resolvePath } from 'gyre:internal/modules/files';
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import type { Briefing, Limits, Program } from 'gyre:internal/worker/protocol';
import { assignments, getVariable } from 'gyre:native/process';
import * as native from 'gyre:native/worker';
import url from 'gyre:node/url';
import { isObject } from 'gyre:web/idl';

const optionErrors = defineErrors({
  ERR_WORKER_PATH: [
    TypeError,
    (filename: string) => {
      const scheme = /^(file:\/\/|data:)/.exec(filename)?.[0];
      return (
        'The worker script or module filename must be an absolute path or a relative path ' +
        `starting with './' or '../'.${scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : ''}` +
        ` Received "${filename}"`
      );
    },
  ],
});

export const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

export interface WorkerOptions {
  argv?: unknown[];
  env?: unknown;
  eval?: boolean;
  execArgv?: unknown[];
  name?: string;
  resourceLimits?: Limits;
  stdin?: boolean;
  stdout?: boolean;
  stderr?: boolean;
  trackUnmanagedFds?: boolean;
  transferList?: Iterable<unknown>;
  workerData?: unknown;
}

export function readProgram(filename: unknown, isText: unknown): Program {
  if (isText) {
    if (typeof filename === 'string') return { kind: 'text', source: filename };
    const reason = "must be false when 'filename' is not a string";
    throw errors.ERR_INVALID_ARG_VALUE('options.eval', isText, reason);
  }
  if (isObject(filename) && 'href' in filename && 'protocol' in filename) {
    if (filename.protocol === 'data:') return { kind: 'url', source: `${filename.href}` };
    return { kind: 'file', source: url.fileURLToPath(`${filename.href}`) };
  }
  if (typeof filename !== 'string') {
    throw errors.ERR_INVALID_ARG_TYPE('filename', ['string', 'URL'], filename);
  }
  if (!/^\.{0,2}\//.test(filename)) throw optionErrors.ERR_WORKER_PATH(filename);
  return { kind: 'file', source: resolvePath(filename[0] === '/' ? '/' : process.cwd(), filename) };
}

export function readEnv(env: unknown): Briefing['env'] {
  if (typeof env === 'object' && env !== null) {
    return Object.entries(env).map(([name, value]) => [name, `${value}`]);
  }
  if (env !== undefined && env !== null && env !== SHARE_ENV) {
    const wanted = ['object', 'undefined', 'null', 'worker_threads.SHARE_ENV'];
    throw errors.ERR_INVALID_ARG_TYPE('options.env', wanted, env);
  }
  if (env === SHARE_ENV) return undefined;
  return assignments().map((assignment) => {
    const equals = assignment.indexOf('=');
    return [assignment.slice(0, equals), assignment.slice(equals + 1)];
  });
}

export type OwnFlags = Parameters<typeof native.makeWorker>[1]['flags'];

/** Undefined if the worker takes its parent's flags as they are. */
export function ownFlags(execArgv: string[] | undefined, env: Briefing['env']): OwnFlags {
  const inherited = getVariable('NODE_OPTIONS') ?? '';
  const nodeOptions = env ? (env.find(([name]) => name === 'NODE_OPTIONS')?.[1] ?? '') : inherited;
  if (execArgv === undefined && nodeOptions === inherited) return undefined;
  return { execArgv: execArgv ?? launch().execArgv, nodeOptions };
}

export function readWords(name: string, words: unknown[] | undefined): string[] | undefined {
  return words ? Array.from(check.array(name, words), String) : undefined;
}

/** What is not a number is left at its default, as in Node. */
export function readLimits(given: Limits | undefined): Limits {
  const sizes = Object.entries(given ?? {}).filter(([, size]) => typeof size === 'number');
  return native.settleLimits(Object.fromEntries(sizes));
}
