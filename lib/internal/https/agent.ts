// https.Agent: an http.Agent whose sockets are TLS, and which keeps their sessions to resume.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import {
  globalSlot,
  Agent as HttpAgent,
  type AgentOptions as HttpOptions,
  proxyOnTheWay,
} from 'gyre:internal/http/agent';
import type { Wire } from 'gyre:internal/http/wire';
import { lazy } from 'gyre:internal/lazy';
import type { ClientOptions } from 'gyre:internal/tls/connect';
import type { TLSSocket } from 'gyre:internal/tls/socket';
import tls from 'gyre:node/tls';

const tunnelling = lazy(() => import('gyre:internal/https/tunnel'));

type Options = HttpOptions &
  Omit<ClientOptions, keyof HttpOptions> & { maxCachedSessions?: number; _agentKey?: string };

/** Sockets are shared only among requests that agree on these. */
const IDENTITY = `ca cert clientCertEngine ciphers key pfx rejectUnauthorized servername minVersion
  maxVersion secureProtocol crl honorCipherOrder ecdhCurve dhparam secureOptions sessionIdContext
  sigalgs privateKeyIdentifier privateKeyEngine`.split(/\s+/) as (keyof Options)[];

const serials = { last: 0, known: new WeakMap<object, number>() };

function serialOf(object: object): number {
  if (!serials.known.has(object)) serials.known.set(object, ++serials.last);
  return serials.known.get(object) as number;
}

/** Unlike String(), it tells apart keys that are given as objects or in binary. */
function spell(value: unknown): string {
  if (typeof value !== 'object' || value === null) return `${value ?? ''}`;
  if (!ArrayBuffer.isView(value)) return Object.values(value).map(spell).join();
  return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1');
}

/** The check that each cached session passed. It is not run again when the session is resumed. */
const vouchers = new WeakMap<object, unknown>();

function connect(agent: Shape, options: Options): TLSSocket {
  const proxy = proxyOnTheWay(agent, options);
  return proxy ? tunnelling().tunnel(proxy, options) : tls.connect(options);
}

class Shape extends HttpAgent {
  declare maxCachedSessions: number;
  declare _sessionCache: { map: Record<string, Buffer | undefined>; list: string[] };

  override createConnection(...args: unknown[]): Wire | undefined {
    const [port, host] = args;
    const given = args.find((each) => typeof each === 'object' && each !== null);
    const options: Options = { ...given };
    if (typeof port === 'number') options.port = port;
    if (typeof host === 'string') options.host = host;
    const { _agentKey: name, checkServerIdentity } = options;
    if (!name) return connect(this, options);

    const session = this._getSession(name);
    if (session && vouchers.get(session) === checkServerIdentity) options.session ??= session;
    return connect(this, options)
      .on('session', (fresh: Buffer) => {
        vouchers.set(fresh, checkServerIdentity);
        this._cacheSession(name, fresh);
      })
      .once('close', (failed: boolean) => failed && this._evictSession(name));
  }

  override getName(options: Options = {}): string {
    const { host, servername, sigalgs, secureContext } = options;
    const shown = {
      ...options,
      servername: servername === host ? '' : servername,
      sigalgs: sigalgs && JSON.stringify(sigalgs),
    };
    const parts = IDENTITY.map((name) => spell(shown[name]));
    if (secureContext) parts.push(`context ${serialOf(secureContext)}`);
    if (options.allowPartialTrustChain) parts.push('partial');
    return `${super.getName(options)}:${parts.join(':')}`;
  }

  _getSession(name: string): Buffer | undefined {
    return this._sessionCache.map[name];
  }

  _cacheSession(name: string, session: Buffer): void {
    const { map, list } = this._sessionCache;
    if (this.maxCachedSessions === 0) return;
    if (map[name] === undefined) {
      if (list.length >= this.maxCachedSessions) this._evictSession(list[0]);
      list.push(name);
    }
    map[name] = session;
  }

  _evictSession(name: string): void {
    const { map, list } = this._sessionCache;
    if (map[name] !== undefined) list.splice(list.indexOf(name), 1);
    delete map[name];
  }
}

export type Agent = Shape;
export const Agent = callable(Shape, function Agent(given?: Options): unknown {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [given]);
  const agent = this as Shape;
  HttpAgent.call(agent, {
    ...given,
    defaultPort: given?.defaultPort || 443,
    protocol: given?.protocol || 'https:',
  });
  agent.maxCachedSessions = given?.maxCachedSessions ?? 100;
  agent._sessionCache = { map: Object.create(null), list: [] };
  return undefined;
});

/** Programs replace it through `https.globalAgent`. */
export const global: { agent: Agent } = globalSlot(Agent);
