// The proxy that an agent's `proxyEnv` names, and the hosts that NO_PROXY exempts from it.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { hostHeader, type RequestOptions } from 'gyre:internal/http/client-options';
import { httpErrors } from 'gyre:internal/http/errors';
import { type ProxyEnv, proxyVariable } from 'gyre:internal/http/proxy-env';
import { lazy } from 'gyre:internal/lazy';
import type { Socket } from 'gyre:internal/net/socket';
import net from 'gyre:node/net';
import querystring from 'gyre:node/querystring';
import { URL } from 'gyre:web/url';

const tls = lazy(() => import('gyre:node/tls'));

type Exemption = (host: string, port: number) => boolean;

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');
const asNumber = (ip: string): number => ip.split('.').reduce((sum, part) => sum * 256 + +part, 0);

function exemptionFor(entry: string): Exemption {
  if (entry === '*') return () => true;
  const range = entry.split('-').map((end) => end.trim());
  if (range.length === 2 && range.every(net.isIPv4)) {
    const [first, last] = range.map(asNumber);
    return (host) => net.isIPv4(host) && first <= asNumber(host) && asNumber(host) <= last;
  }
  const [, given = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const name = unbracketed(given);
  const domain = name.replace(/^\*?\./, '');
  return (host, port) =>
    (onlyPort === undefined || Number(onlyPort) === port) &&
    ((host === domain && !name.startsWith('*')) || host.endsWith(`.${domain}`));
}

export class HttpProxy {
  /** Without the credentials, so that errors may show it. */
  readonly url: URL;
  readonly authorization: string | undefined;
  private readonly exemptions: Exemption[];

  constructor(url: URL, exempt: string) {
    const credentials = querystring.unescape(`${url.username}:${url.password}`);
    if (credentials !== ':') {
      this.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    }
    this.url = new URL(url.origin);
    const entries = exempt.split(',').map((entry) => entry.trim().toLowerCase());
    this.exemptions = entries.filter(Boolean).map(exemptionFor);
  }

  serves({ host, port, socketPath }: RequestOptions): boolean {
    const name = unbracketed(host || 'localhost').toLowerCase();
    return !socketPath && !this.exemptions.some((exempts) => exempts(name, Number(port)));
  }

  /** With those of a request's options that concern the way out, and not the origin. */
  connect(options: RequestOptions): Socket {
    const { hostname, port, protocol } = this.url;
    const host = unbracketed(hostname);
    if (protocol === 'http:') return net.connect({ ...options, host, port: port || 80 });
    const { family, localAddress, timeout } = options;
    const servername = net.isIP(host) ? undefined : host;
    return tls().default.connect({
      family,
      localAddress,
      timeout,
      host,
      servername,
      port: port || 443,
    });
  }

  /** For a plain request, which the proxy reads: what it is to be told beside the origin's headers. */
  headers(keepAlive: boolean): Record<string, string> {
    const { authorization } = this;
    return {
      ...(authorization && { 'proxy-authorization': authorization }),
      'proxy-connection': keepAlive ? 'keep-alive' : 'close',
    };
  }
}

/** A proxy goes where the target says, so that has to be the host that NO_PROXY was asked about. */
export function absoluteTarget(path: string, { host, port }: RequestOptions): string {
  const authority = hostHeader(host as string, port as number, 80);
  if (/[^!-~]|[/?#@\\]/.test(authority)) throw httpErrors.ERR_INVALID_CHAR('options.host');
  if (path.startsWith('/')) return `http://${authority}${path}`;
  if (path === '*' || URL.parse(path)?.host === authority.toLowerCase()) return path;
  const reason = `must be a path, or a URL of the request's host (${authority})`;
  throw errors.ERR_INVALID_ARG_VALUE('options.path', path, reason);
}

/** `protocol` is the agent's. A proxy of another kind, such as SOCKS, is left to packages. */
export function proxyFor(env: ProxyEnv, protocol: string): HttpProxy | undefined {
  const text = proxyVariable(env, protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!text || !/^https?:\/\//i.test(text)) return undefined;
  const url = /[\r\n]/.test(text) ? null : URL.parse(text);
  if (url === null) {
    throw httpErrors.ERR_PROXY_INVALID_CONFIG(
      `Invalid proxy URL: ${text.replace(/\/\/.*@/s, '//')}`,
    );
  }
  return new HttpProxy(url, proxyVariable(env, 'no_proxy') ?? '');
}
