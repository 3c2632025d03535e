// http.Agent: the pool of a client's sockets. Its methods and tables are what packages extend.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { type AsyncContext, currentContext, setContext } from 'gyre:internal/context';
import { EventEmitter } from 'gyre:internal/events/emitter';
import type { RequestOptions } from 'gyre:internal/http/client-options';
import type { ClientRequest } from 'gyre:internal/http/client-request';
import { interned } from 'gyre:internal/http/field-names';
import type { HttpProxy } from 'gyre:internal/http/proxy';
import { type ProxyEnv, startingProxyEnv } from 'gyre:internal/http/proxy-env';
import type { Wire } from 'gyre:internal/http/wire';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import net from 'gyre:node/net';

const proxies = lazy(() => import('gyre:internal/http/proxy'));

export interface AgentOptions extends RequestOptions {
  agentKeepAliveTimeoutBuffer?: number;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  keepAliveMsecs?: number;
  maxFreeSockets?: number;
  maxSockets?: number;
  maxTotalSockets?: number;
  noDelay?: boolean;
  proxyEnv?: ProxyEnv;
  scheduling?: 'fifo' | 'lifo';
  servername?: string;
}

type Created = (error: Error | null, socket?: Wire) => void;
/** By the name that getName() gives an origin. No list is ever empty. */
type Lists<T> = Record<string, T[] | undefined>;

/** What a queued request needs when its turn comes. */
const waiting = new WeakMap<object, { options: AgentOptions; context: AsyncContext }>();

const proxyOf = new WeakMap<object, HttpProxy | undefined>();

/** The proxy through which an agent reaches the host of these options, if any. */
export function proxyOnTheWay(agent: object, options: RequestOptions): HttpProxy | undefined {
  const proxy = proxyOf.get(agent);
  return proxy?.serves(options) ? proxy : undefined;
}

/** Remembers its last answer, since a client mostly asks the same host again. '' gives ''. */
function repeating(compute: (text: string) => string): (text: string) => string {
  let [question, answer] = ['', ''];
  return (text) => {
    if (text !== question) [question, answer] = [text, compute(text)];
    return answer;
  };
}

const asKey = repeating(interned);

/** V8 takes its slow path for a key that has just been put together. */
function nameOf(agent: Shape, options: RequestOptions): string {
  return asKey(`${agent.getName(options)}`);
}

const serverNameOf = repeating((host) => {
  const name = /^\[(.*)\]/.exec(host)?.[1] ?? (net.isIP(host) ? host : host.split(':', 1)[0]);
  return net.isIP(name) ? '' : name;
});

function add<T>(lists: Lists<T>, name: string, item: T): void {
  lists[name] ??= [];
  lists[name].push(item);
}

function remove<T>(lists: Lists<T>, name: string, item: T): void {
  const list = lists[name];
  // The oldest is mostly the first to be done.
  const index = list?.indexOf(item) ?? -1;
  if (index === 0) list?.shift();
  else if (index > 0) list?.splice(index, 1);
  if (list?.length === 0) delete lists[name];
}

class Shape extends EventEmitter {
  declare static defaultMaxSockets: number;
  declare options: AgentOptions;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Lists<ClientRequest>;
  declare sockets: Lists<Wire>;
  declare freeSockets: Lists<Wire>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: 'fifo' | 'lifo';
  declare agentKeepAliveTimeoutBuffer: number;

  /** Returns the socket, or gives it to the callback. */
  createConnection(...args: unknown[]): Wire | undefined {
    const options = args[0] as RequestOptions;
    return proxyOnTheWay(this, options)?.connect(options) ?? net.createConnection(...args);
  }

  getName({ host, port, localAddress, family, socketPath }: RequestOptions = {}): string {
    const origin = `${host || 'localhost'}:${port || ''}:${localAddress || ''}`;
    return (
      origin +
      (family === 4 || family === 6 ? `:${family}` : '') +
      (socketPath ? `:${socketPath}` : '')
    );
  }

  addRequest(
    request: ClientRequest,
    to: RequestOptions | string,
    port?: number,
    localAddress?: string,
  ): void {
    const options = settle(
      this,
      request,
      typeof to === 'string' ? { host: to, port, localAddress } : to,
    );
    const name = nameOf(this, options);
    const idle = takeIdle(this, name);
    const open = (this.sockets[name]?.length ?? 0) + (this.freeSockets[name]?.length ?? 0);
    if (idle !== undefined) {
      this.reuseSocket(idle, request);
      add(this.sockets, name, idle);
      lend(this, idle, request);
    } else if (open < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, socket) => {
        if (error || !socket) request.onSocket(socket, error);
        else lend(this, socket, request);
      });
    } else {
      waiting.set(request, { options, context: currentContext() });
      add(this.requests, name, request);
    }
  }

  createSocket(request: ClientRequest, given: RequestOptions, done: Created): void {
    const options = settle(this, request, given);
    const name = nameOf(this, options);
    const timeout = request.timeout || this.options.timeout;
    Object.assign(options, { _agentKey: name, encoding: null }, timeout ? { timeout } : {});
    if (this.keepAlive) {
      options.keepAlive = true;
      options.keepAliveInitialDelay = this.keepAliveMsecs;
    }
    let answered = false;
    const created: Created = (error, socket) => {
      if (answered) return;
      answered = true;
      if (!error && socket) adopt(this, socket, name, options);
      done(error, socket);
    };
    const socket = this.createConnection(options, created);
    if (socket) created(null, socket);
  }

  /** The socket has closed, or left the pool, which may make room for a request that waits. */
  removeSocket(socket: Wire, options: RequestOptions): void {
    const name = nameOf(this, options);
    remove(this.sockets, name, socket);
    if (!socket.writable) remove(this.freeSockets, name, socket);
    // Another origin's request can be waiting only for maxTotalSockets.
    const starved = this.requests[name]
      ? name
      : Object.keys(this.requests).find((other) => !this.sockets[other]);
    const request = starved === undefined ? undefined : this.requests[starved]?.[0];
    if (starved === undefined || request === undefined) return;
    const wanted = waiting.get(request)?.options ?? options;
    this.createSocket(request, wanted, (error, made) => {
      if (!error) return void made?.emit('free');
      remove(this.requests, starved, request);
      request.onSocket(made, error);
    });
  }

  /** Whether a socket that has served its request may wait for another. */
  keepSocketAlive(socket: Wire): boolean {
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.unref?.();
    const terms = (socket._httpMessage as ClientRequest | null)?.res?.headers['keep-alive'];
    const seconds = /^timeout=(\d+)/.exec(`${terms}`)?.[1];
    // Less than the server's, or a request could meet the server closing the connection.
    const offered = seconds ? Number(seconds) * 1000 - this.agentKeepAliveTimeoutBuffer : Infinity;
    const timeout = Math.max(0, Math.min(this.options.timeout || 0, offered));
    if (socket.timeout !== timeout) socket.setTimeout?.(timeout);
    return offered > 0;
  }

  reuseSocket(socket: Wire, request: ClientRequest): void {
    socket.removeListener('error', discardIdle);
    socket.ref?.();
    request.reusedSocket = true;
  }

  destroy(): void {
    const all = [...Object.values(this.freeSockets), ...Object.values(this.sockets)].flat();
    for (const socket of all) socket?.destroy();
  }
}

/** The request's options under the agent's, with the name that TLS is to ask for. */
function settle(agent: Shape, request: ClientRequest, given: RequestOptions): AgentOptions {
  const options: AgentOptions = { ...given, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== '') {
    const host = check.string(
      'options.headers.host',
      request.getHeader?.('host') || options.host || '',
    );
    options.servername = serverNameOf(host);
  }
  return options;
}

function takeIdle(agent: Shape, name: string): Wire | undefined {
  for (let idle = agent.freeSockets[name]; idle !== undefined; idle = agent.freeSockets[name]) {
    const socket = agent.scheduling === 'fifo' ? idle.shift() : idle.pop();
    if (idle.length === 0) delete agent.freeSockets[name];
    if (!socket?.destroyed) return socket;
  }
  return undefined;
}

function lend(agent: Shape, socket: Wire, request: ClientRequest): void {
  request.onSocket(socket);
  const { timeout } = request;
  if (timeout !== undefined && timeout !== (agent.options.timeout || 0))
    socket.setTimeout?.(timeout);
}

function adopt(agent: Shape, socket: Wire, name: string, options: AgentOptions): void {
  add(agent.sockets, name, socket);
  agent.totalSocketCount++;
  function leave(): void {
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  }
  const listeners = Object.entries({
    free: () => agent.emit('free', socket, options),
    close: leave,
    timeout: () => agent.freeSockets[name]?.includes(socket) && socket.destroy(),
    agentRemove() {
      leave();
      for (const [event, listener] of listeners) socket.removeListener(event, listener);
    },
  });
  for (const [event, listener] of listeners) socket.on(event, listener);
  if (agent.listenerCount('keylog') > 0) {
    socket.on('keylog', (line: unknown) => agent.emit('keylog', line, socket));
  }
}

function discardIdle(this: Wire): void {
  this.destroy();
  this.emit('agentRemove');
}

function mayKeep(agent: Shape, socket: Wire, name: string): boolean {
  const idle = agent.freeSockets[name]?.length ?? 0;
  return (
    agent.keepAlive &&
    Boolean((socket._httpMessage as ClientRequest | null)?.shouldKeepAlive) &&
    agent.totalSocketCount <= agent.maxTotalSockets &&
    idle + (agent.sockets[name]?.length ?? 0) <= agent.maxSockets &&
    idle < agent.maxFreeSockets &&
    agent.keepSocketAlive(socket)
  );
}

function onFree(this: Shape, socket: Wire, options: AgentOptions): void {
  const name = nameOf(this, options);
  const next = this.requests[name]?.[0];
  if (socket.writable && next !== undefined) {
    this.requests[name]?.shift();
    if (this.requests[name]?.length === 0) delete this.requests[name];
    const outer = currentContext();
    setContext(waiting.get(next)?.context);
    lend(this, socket, next);
    setContext(outer);
  } else if (socket.writable && mayKeep(this, socket, name)) {
    socket._httpMessage = null;
    this.removeSocket(socket, options);
    socket.once('error', discardIdle);
    add(this.freeSockets, name, socket);
  } else {
    socket.destroy();
  }
}

export type Agent = Shape;
export const Agent = callable(Shape, function Agent(given?: AgentOptions): unknown {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [given]);
  const agent = this as Shape;
  EventEmitter.call(agent);
  // `path` would be taken for a Unix socket's.
  const options: AgentOptions = Object.setPrototypeOf({ ...given, path: null }, null);
  options.noDelay ??= true;
  const { maxTotalSockets = Infinity, agentKeepAliveTimeoutBuffer: buffer = -1 } = options;
  Object.assign(agent, {
    options,
    defaultPort: options.defaultPort || 80,
    protocol: options.protocol || 'http:',
    requests: Object.create(null),
    sockets: Object.create(null),
    freeSockets: Object.create(null),
    keepAliveMsecs: options.keepAliveMsecs || 1000,
    keepAlive: options.keepAlive || false,
    maxSockets: options.maxSockets || defaultMaxSockets(),
    maxFreeSockets: options.maxFreeSockets || 256,
    scheduling: check.oneOf('scheduling', options.scheduling || 'lifo', ['fifo', 'lifo']),
    maxTotalSockets: check.number('maxTotalSockets', maxTotalSockets, { min: 1 }),
    totalSocketCount: 0,
    agentKeepAliveTimeoutBuffer: Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000,
  });
  if (options.proxyEnv) proxyOf.set(agent, proxies().proxyFor(options.proxyEnv, agent.protocol));
  agent.on('free', onFree);
  return undefined;
});
Agent.defaultMaxSockets = Infinity;

function defaultMaxSockets(): number {
  return Agent.defaultMaxSockets;
}

export function globalAgentOptions(proxyEnv = startingProxyEnv()): AgentOptions {
  return { keepAlive: true, scheduling: 'lifo', timeout: 5000, proxyEnv };
}

/** An agent that is made on first use, unless the program has put its own there. */
export function globalSlot<T>(Kind: new (options: AgentOptions) => T): { agent: T } {
  const slot = {} as { agent: T };
  defineLazy(slot, 'agent', () => new Kind(globalAgentOptions()));
  return slot;
}

/** Programs replace it through `http.globalAgent`. */
export const global: { agent: Agent } = globalSlot(Agent);
