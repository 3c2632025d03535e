// The variables that name proxies, for the agents and for fetch.
import { hasFlag } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';

export type ProxyEnv = Record<string, string | undefined>;

/** The lower-case name wins. */
export function proxyVariable(env: ProxyEnv, name: string): string | undefined {
  return env[name] || env[name.toUpperCase()];
}

/** The process's own, if it was started with the wish to obey them. */
export function startingProxyEnv(): ProxyEnv | undefined {
  const wished = hasFlag('--use-env-proxy') || process.env.NODE_USE_ENV_PROXY === '1';
  return wished ? process.env : undefined;
}
