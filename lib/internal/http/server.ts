// http.Server. https.Server is the same over TLS: it calls becomeHttpServer(), and takes its
// methods from httpServerMethods().
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { captureRejectionSymbol, type Listener } from 'gyre:internal/events/emitter';
import { type Connection, serve } from 'gyre:internal/http/connection';
import { httpErrors } from 'gyre:internal/http/errors';
import { IncomingMessage } from 'gyre:internal/http/incoming';
import { uniqueHeadersOf } from 'gyre:internal/http/outgoing';
import { ServerResponse } from 'gyre:internal/http/response';
import { inner, refuseClient, type ServerState } from 'gyre:internal/http/server-state';
import { STATUS_CODES } from 'gyre:internal/http/status-codes';
import { checkParserSettings, isRelaxed, type ParserSettings } from 'gyre:internal/http/wire';
import { type ServerOptions as NetOptions, Server as NetServer } from 'gyre:internal/net/server';
import { now } from 'gyre:internal/perf/feed';
import { setImmediate } from 'gyre:internal/timers/immediate';
import { Timeout } from 'gyre:internal/timers/timeout';

export interface ServerOptions extends NetOptions, ParserSettings {
  IncomingMessage?: typeof IncomingMessage;
  ServerResponse?: typeof ServerResponse;
  connectionsCheckingInterval?: number;
  headersTimeout?: number;
  joinDuplicateHeaders?: boolean;
  keepAliveTimeout?: number;
  keepAliveTimeoutBuffer?: number;
  optimizeEmptyRequests?: boolean;
  rejectNonStandardBodyWrites?: boolean;
  requestTimeout?: number;
  requireHostHeader?: boolean;
  shouldUpgradeCallback?: (request: IncomingMessage) => unknown;
  uniqueHeaders?: string[];
}

class Shape extends NetServer {
  declare [inner]: ServerState;
  declare connectionsCheckingInterval: number;
  declare headersTimeout: number;
  declare httpAllowHalfOpen: boolean;
  declare httpValidation: string | undefined;
  declare insecureHTTPParser: boolean | undefined;
  declare joinDuplicateHeaders: boolean | undefined;
  declare keepAliveTimeout: number;
  declare keepAliveTimeoutBuffer: number;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare maxRequestsPerSocket: number | null;
  declare rejectNonStandardBodyWrites: boolean;
  declare requestTimeout: number;
  declare requireHostHeader: boolean;
  declare shouldUpgradeCallback: (request: IncomingMessage) => unknown;
  declare timeout: number;

  override close(callback?: (error?: Error) => void): this {
    this[inner].patrol?.close();
    // A program's replacement is called, as in Node.
    if (this.closeIdleConnections === usualCloseIdle) retireIdleConnections(this);
    else this.closeIdleConnections();
    return NetServer.prototype.close.call(this, callback) as this;
  }

  closeAllConnections(): void {
    for (const { socket } of this[inner].connections) socket.destroy();
  }

  closeIdleConnections(): void {
    for (const connection of this[inner].connections) if (isIdle(connection)) retire(connection);
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    this.timeout = milliseconds;
    return callback ? this.on('timeout', callback) : this;
  }

  override [captureRejectionSymbol](error: unknown, event: string, ...args: unknown[]): void {
    if (event === 'request') answerRejection(args[1] as ServerResponse);
    else Reflect.apply(NetServer.prototype[captureRejectionSymbol], this, [error, event, ...args]);
  }
}

const { closeIdleConnections: usualCloseIdle } = Shape.prototype;

function answerRejection(response: ServerResponse): void {
  if (response.headersSent || response.finished) {
    response.destroy();
    return;
  }
  // They describe an answer that will not be given.
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  response.statusCode = 500;
  response.end(STATUS_CODES[500]);
}

/** No request is arriving, and every response has been ended. */
function isIdle({ withinMessage, incoming, first }: Connection): boolean {
  for (let exchange = first; exchange !== null; exchange = exchange.next) {
    if (!exchange.state.finished) return false;
  }
  return !withinMessage && incoming === null;
}

/** What has been ended is sent first. */
function retire({ first, socket }: Connection): void {
  if (first === null) socket.destroy();
  for (let exchange = first; exchange !== null; exchange = exchange.next) {
    if (exchange.next === null) exchange.state.last = true;
  }
}

/** A request may be waiting unread on a connection that looks idle, so the loop polls first. */
function retireIdleConnections(server: Shape): void {
  const idle = [...server[inner].connections].filter(isIdle);
  if (idle.length === 0) return;
  const conclude = (): void => {
    for (const connection of idle) {
      const { socket, first } = connection;
      if (socket.parser !== connection) continue;
      if (isIdle(connection) || first !== null) retire(connection);
    }
  };
  setImmediate(setImmediate, conclude);
}

function expireSlowRequests(server: Shape): void {
  const time = now();
  for (const connection of server[inner].connections) {
    const { startedAt, incoming, socket } = connection;
    const limits = [server.requestTimeout, incoming === null ? server.headersTimeout : 0];
    if (startedAt === 0 || !limits.some((limit) => limit > 0 && time - startedAt > limit)) continue;
    connection.startedAt = 0;
    refuseClient(server, socket, httpErrors.ERR_HTTP_REQUEST_TIMEOUT());
  }
}

function startPatrol(this: Shape): void {
  const state = this[inner];
  const every = this.connectionsCheckingInterval;
  state.patrol?.close();
  state.patrol = new Timeout(expireSlowRequests, every, [this], true, false);
}

function hasUpgradeListener(this: Shape): boolean {
  return this.listenerCount('upgrade') > 0;
}

/** One by one, since V8 turns an object that is given so many at once into a slow dictionary. */
function takeOptions(server: Shape, options: ServerOptions): void {
  type Name = keyof ServerOptions;
  const count = <T>(name: Name, usual: T): number | T =>
    options[name] === undefined ? usual : check.integer(name, options[name], check.NON_NEGATIVE);
  const choice = <T>(name: Name, usual: T): boolean | T =>
    options[name] === undefined ? usual : check.boolean(`options.${name}`, options[name]);

  const requestTimeout = count('requestTimeout', 300_000);
  const headersTimeout = count('headersTimeout', Math.min(60_000, requestTimeout));
  if (requestTimeout > 0 && headersTimeout > requestTimeout) {
    throw errors.ERR_OUT_OF_RANGE('headersTimeout', '<= requestTimeout', headersTimeout);
  }
  // Every request without a body is as cheap as this option would make it.
  choice('optimizeEmptyRequests', false);
  const { shouldUpgradeCallback = hasUpgradeListener } = options;
  const parser = checkParserSettings(options);
  server.maxHeaderSize = parser.maxHeaderSize;
  server.insecureHTTPParser = parser.insecureHTTPParser;
  server.httpValidation = parser.httpValidation;
  server.requestTimeout = requestTimeout;
  server.headersTimeout = headersTimeout;
  server.keepAliveTimeout = count('keepAliveTimeout', 5000);
  server.keepAliveTimeoutBuffer = count('keepAliveTimeoutBuffer', 1000);
  server.connectionsCheckingInterval = count('connectionsCheckingInterval', 30_000);
  server.requireHostHeader = choice('requireHostHeader', true);
  server.joinDuplicateHeaders = choice('joinDuplicateHeaders', undefined);
  server.rejectNonStandardBodyWrites = choice('rejectNonStandardBodyWrites', false);
  server.shouldUpgradeCallback = check.func('options.shouldUpgradeCallback', shouldUpgradeCallback);
  server.httpAllowHalfOpen = false;
  server.timeout = 0;
  server.maxHeadersCount = null;
  server.maxRequestsPerSocket = 0;
}

/** For a net.Server that has been constructed. `event` is the one that brings its sockets. */
export function becomeHttpServer(
  server: Shape,
  options: ServerOptions,
  event: string,
  onRequest?: Listener,
): void {
  server[inner] = {
    Request: options.IncomingMessage ?? IncomingMessage,
    Response: options.ServerResponse ?? ServerResponse,
    settings: {
      highWaterMark: options.highWaterMark,
      uniqueHeaders: uniqueHeadersOf(options.uniqueHeaders),
      rejectNonStandardBodyWrites: options.rejectNonStandardBodyWrites,
      relaxed: isRelaxed(options),
    },
    connections: new Set(),
    patrol: null,
    terms: { timeout: 0, most: 0, line: '' },
  };
  takeOptions(server, options);
  if (onRequest) server.on('request', onRequest);
  server.on(event, serve).on('listening', startPatrol);
}

export function httpServerMethods(): PropertyDescriptorMap {
  const { constructor: _, ...methods } = Object.getOwnPropertyDescriptors(Shape.prototype);
  return methods;
}

export type Server = Shape;
export const Server = callable(
  Shape,
  function Server(first?: ServerOptions | Listener | null, second?: Listener): unknown {
    if (!(this instanceof Server)) return Reflect.construct(Server, [first, second]);
    const options = typeof first === 'function' ? {} : check.object('options', first ?? {});
    const { noDelay = true, keepAlive, keepAliveInitialDelay, highWaterMark } = options;
    const server = this as Shape;
    NetServer.call(server, {
      allowHalfOpen: true,
      noDelay,
      keepAlive,
      keepAliveInitialDelay,
      highWaterMark,
    });
    becomeHttpServer(server, options, 'connection', typeof first === 'function' ? first : second);
    return undefined;
  },
);
