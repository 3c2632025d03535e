// The arguments of http.request(), checked and gathered into one object.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import type { Agent } from 'gyre:internal/http/agent';
import type { GivenHeaders } from 'gyre:internal/http/compose';
import { httpErrors } from 'gyre:internal/http/errors';
import { isToken } from 'gyre:internal/http/field-names';
import type { ParserSettings, Wire } from 'gyre:internal/http/wire';
import { lazy } from 'gyre:internal/lazy';
import { isURL } from 'gyre:internal/url/file';
import type { AbortSignal } from 'gyre:web/abort';

const urls = lazy(() => import('gyre:web/url'));
const conversion = lazy(() => import('gyre:internal/url/convert'));

export interface RequestOptions extends ParserSettings {
  _defaultAgent?: Agent;
  agent?: Agent | false | null;
  auth?: string;
  createConnection?(
    options: RequestOptions,
    done: (error: Error | null, socket?: Wire) => void,
  ): Wire | undefined;
  defaultPort?: number | string;
  family?: number;
  headers?: GivenHeaders;
  highWaterMark?: number;
  host?: string | null;
  hostname?: string | null;
  joinDuplicateHeaders?: boolean;
  localAddress?: string;
  method?: string | null;
  path?: string | null;
  port?: number | string | null;
  protocol?: string | null;
  setDefaultHeaders?: boolean;
  setHost?: boolean;
  signal?: AbortSignal;
  socketPath?: string;
  timeout?: number;
  uniqueHeaders?: string[];
}

const OUTSIDE_PATH = /[^!-\xff]/;

/** A URL, options, or both, and then perhaps a callback. */
export function gatherArguments(args: unknown[]): [RequestOptions, unknown] {
  const first = typeof args[0] === 'string' ? new (urls().URL)(args[0]) : args[0];
  const fromUrl = isURL(first) ? conversion().urlToHttpOptions(first) : undefined;
  const [given, callback] = fromUrl ? args.slice(1) : args;
  if (typeof given === 'function') return [{ ...fromUrl } as RequestOptions, given];
  return [Object.assign({}, fromUrl, given as RequestOptions), callback];
}

export function checkPath(path: unknown): string {
  const text = `${path}`;
  if (OUTSIDE_PATH.test(text)) throw httpErrors.ERR_UNESCAPED_CHARACTERS('Request path');
  return text;
}

export function checkMethod(method: unknown): string {
  if (method === undefined || method === null || check.string('options.method', method) === '') {
    return 'GET';
  }
  if (!isToken(method)) throw httpErrors.ERR_INVALID_HTTP_TOKEN('Method', method);
  return method.toUpperCase();
}

export function checkHost(options: RequestOptions): string {
  for (const name of ['hostname', 'host'] as const) {
    const host = options[name] ?? '';
    if (typeof host !== 'string') {
      throw errors.ERR_INVALID_ARG_TYPE(`options.${name}`, ['string', 'undefined', 'null'], host);
    }
    if (host !== '') return host;
  }
  return 'localhost';
}

/** None if the request is to make its own connection. */
export function chooseAgent(options: RequestOptions, usual: Agent): Agent | undefined {
  const { agent } = options;
  if (agent === false) return new (usual.constructor as new () => Agent)();
  if (agent === undefined || agent === null) {
    return typeof options.createConnection === 'function' ? undefined : usual;
  }
  if (typeof agent.addRequest === 'function') return agent;
  throw errors.ERR_INVALID_ARG_TYPE(
    'options.agent',
    ['Agent-like Object', 'undefined', 'false'],
    agent,
  );
}

export function hostHeader(host: string, port: number | string, defaultPort: unknown): string {
  const isBareIpv6 = host.indexOf(':') !== host.lastIndexOf(':') && !host.startsWith('[');
  return (isBareIpv6 ? `[${host}]` : host) + (Number(port) === defaultPort ? '' : `:${port}`);
}
