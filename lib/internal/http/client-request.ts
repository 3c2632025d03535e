// http.ClientRequest. client-exchange.ts carries it out once it has a socket.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { channel } from 'gyre:internal/diagnostics/channel';
import { isStream, type Listener } from 'gyre:internal/events/emitter';
import { type Agent, global, proxyOnTheWay } from 'gyre:internal/http/agent';
import {
  abandonBeforeStart,
  ClientExchange,
  failRequest,
} from 'gyre:internal/http/client-exchange';
import * as given from 'gyre:internal/http/client-options';
import { compose, type GivenHeaders } from 'gyre:internal/http/compose';
import { httpErrors } from 'gyre:internal/http/errors';
import { EXPECT } from 'gyre:internal/http/field-names';
import type { HeaderValue } from 'gyre:internal/http/header-list';
import type { IncomingMessage } from 'gyre:internal/http/incoming';
import { OutgoingMessage, stateOf, uniqueHeadersOf, withSocket } from 'gyre:internal/http/outgoing';
import { checkParserSettings, isRelaxed, type Wire } from 'gyre:internal/http/wire';
import { lazy } from 'gyre:internal/lazy';
import { checkTimeout } from 'gyre:internal/net/socket-options';
import { isObserved, now } from 'gyre:internal/perf/feed';
import { addAbortSignal } from 'gyre:internal/stream/abort';
import { nextTick } from 'gyre:internal/ticks';
import net from 'gyre:node/net';

const proxies = lazy(() => import('gyre:internal/http/proxy'));

const onCreated = channel('http.client.request.created');
const onStart = channel('http.client.request.start');

const USUALLY_BODILESS = ['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'];
const target = Symbol('target');

class Shape extends OutgoingMessage {
  declare [target]: string;
  declare agent: Agent | undefined;
  declare method: string;
  declare host: string;
  declare protocol: string;
  declare socketPath: string | undefined;
  declare timeout: number | undefined;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare insecureHTTPParser: boolean | undefined;
  declare joinDuplicateHeaders: boolean | undefined;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare upgradeOrConnect: boolean;
  declare res: IncomingMessage | null;
  declare parser: ClientExchange | null;
  /** Listens to the socket's 'timeout'. */
  declare timeoutCb: Listener | null;
  /** The response has been read to its end. */
  declare _ended: boolean;
  /** Only while a PerformanceObserver watches. */
  declare startTime?: number;

  get path(): string {
    return this[target];
  }

  set path(path: string) {
    this[target] = given.checkPath(path);
  }

  override _implicitHeader(): void {
    if (this._header) throw httpErrors.ERR_HTTP_HEADERS_SENT('render');
    composeHead(this);
  }

  override _finish(): void {
    super._finish();
    if (isObserved('http')) this.startTime = now();
    if (onStart.hasSubscribers) onStart.publish({ request: this });
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: unknown): this {
    const state = stateOf(this);
    if (state.destroyed) return this;
    state.destroyed = true;
    state.errored = error ?? null;
    this.res?._dump();
    state.socket?.destroy(error);
    return this;
  }

  /** The agent's answer. */
  onSocket(socket?: Wire, error?: Error | null): void {
    const exchange = socket && !error ? new ClientExchange(this, socket) : undefined;
    nextTick(() => {
      if (exchange && !this.destroyed) exchange.begin();
      else abandonBeforeStart(this, exchange, socket, error);
    });
  }

  override setTimeout(milliseconds: number, callback?: Listener): this {
    if (this._ended) return this;
    relayTimeout(this);
    const limit = checkTimeout(milliseconds);
    if (callback) this.once('timeout', callback);
    withSocket(this, (socket) => {
      if (socket.connecting) socket.once('connect', () => socket.setTimeout?.(limit));
      else socket.setTimeout?.(limit);
    });
    return this;
  }

  clearTimeout(callback?: Listener): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(noDelay?: boolean): void {
    withSocket(this, (socket) => socket.setNoDelay?.(noDelay));
  }

  setSocketKeepAlive(enable?: boolean, initialDelay?: number): void {
    withSocket(this, (socket) => socket.setKeepAlive?.(enable, initialDelay));
  }
}

Object.assign(Shape.prototype, { [isStream]: true });

function relayTimeout(request: Shape): void {
  if (request.timeoutCb) return;
  const relay = (): void => void request.emit('timeout');
  request.timeoutCb = relay;
  request.socket?.once('timeout', relay);
}

function composeHead(request: Shape, headers?: GivenHeaders): void {
  const line = `${request.method} ${request.path} HTTP/1.1\r\n`;
  const roles = compose(stateOf(request), line, headers, { pooled: Boolean(request.agent) });
  // The body waits for the server's answer, so the head cannot wait for the body.
  if (roles & EXPECT) request._send('');
}

/** A plain request tells its proxy where it is going. Returns the headers that are for the proxy. */
function addressProxy(request: Shape, options: given.RequestOptions): [string, string][] {
  const { agent, protocol, method, path } = request;
  const proxy = agent && protocol === 'http:' && proxyOnTheWay(agent, options);
  if (!proxy) return [];
  if (method !== 'CONNECT') request.path = proxies().absoluteTarget(path, options);
  return Object.entries(proxy.headers(request.shouldKeepAlive));
}

function setFirstHeaders(request: Shape, options: given.RequestOptions, host: string): void {
  const { headers, auth, setDefaultHeaders = true, setHost = setDefaultHeaders } = options;
  if (!setDefaultHeaders) {
    for (const name of ['connection', 'content-length', 'transfer-encoding'])
      request.removeHeader(name);
  }
  const forProxy = addressProxy(request, options);
  if (Array.isArray(headers)) {
    composeHead(request, headers.concat(Array.isArray(headers[0]) ? forProxy : forProxy.flat()));
    return;
  }
  for (const [name, value] of Object.entries(headers ?? {}))
    request.setHeader(name, value as HeaderValue);
  if (setHost && !request.getHeader('host')) request.setHeader('Host', host);
  if (auth && !request.getHeader('authorization')) {
    request.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
  }
  for (const [name, value] of forProxy) request.setHeader(name, value);
  if (request.getHeader('expect')) composeHead(request);
}

function connectAlone(request: Shape, requestOptions: given.RequestOptions): void {
  const { socketPath } = requestOptions;
  const options = { ...requestOptions, path: socketPath };
  let answered = false;
  function created(error: Error | null, socket?: Wire): void {
    if (answered) return;
    answered = true;
    if (error) nextTick(failRequest, request, error);
    else request.onSocket(socket);
  }
  try {
    const socket = (options.createConnection ?? net.createConnection)(options, created);
    if (socket) created(null, socket);
  } catch (error) {
    created(error as Error);
  }
}

function initialise(request: Shape, options: given.RequestOptions, callback: unknown): void {
  const usualAgent = options._defaultAgent ?? global.agent;
  const agent = given.chooseAgent(options, usualAgent);
  const protocol = options.protocol || usualAgent.protocol;
  const expected = agent?.protocol || usualAgent.protocol;
  request.agent = agent;
  request.path = options.path || '/';
  if (protocol !== expected) throw httpErrors.ERR_INVALID_PROTOCOL(protocol, expected);

  const defaultPort = options.defaultPort || agent?.defaultPort;
  const { joinDuplicateHeaders, signal, timeout } = options;
  options.port ||= defaultPort || 80;
  options.host = given.checkHost(options);
  if (joinDuplicateHeaders !== undefined)
    check.boolean('options.joinDuplicateHeaders', joinDuplicateHeaders);
  Object.assign(request, checkParserSettings(options));
  request.socketPath = options.socketPath;
  request.timeout = timeout === undefined ? undefined : checkTimeout(timeout, 'timeout');
  request.method = given.checkMethod(options.method);
  request.joinDuplicateHeaders = joinDuplicateHeaders;
  request.host = options.host;
  request.protocol = protocol;
  request.res = request.parser = request.timeoutCb = request.maxHeadersCount = null;
  request._ended = request.aborted = request.upgradeOrConnect = request.reusedSocket = false;
  if (signal) {
    addAbortSignal(signal, request);
    // It is the request's, and must not take a pooled socket with it.
    options.signal = undefined;
  }

  const state = stateOf(request);
  state.settings = {
    highWaterMark: options.highWaterMark,
    uniqueHeaders: uniqueHeadersOf(options.uniqueHeaders),
    relaxed: isRelaxed(options),
  };
  state.chunkedByDefault = !USUALLY_BODILESS.includes(request.method);
  // With a limit on sockets, one may pass to a waiting request even if none is kept idle.
  state.keepAlive = agent !== undefined && (agent.keepAlive || Number.isFinite(agent.maxSockets));
  state.last = !state.keepAlive;
  if (callback) request.once('response', callback as Listener);
  setFirstHeaders(request, options, given.hostHeader(options.host, options.port, defaultPort));
  if (timeout !== undefined || agent?.options?.timeout) relayTimeout(request);

  if (agent) agent.addRequest(request, options);
  else connectAlone(request, options);
  if (onCreated.hasSubscribers) onCreated.publish({ request });
}

export type ClientRequest = Shape;
export const ClientRequest = callable(Shape, function ClientRequest(...args: unknown[]) {
  OutgoingMessage.call(this);
  initialise(this, ...given.gatherArguments(args));
});
