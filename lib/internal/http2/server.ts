// http2.createServer(), and what the secure server shares with it.
import * as check from 'gyre:internal/check';
import {
  captureRejectionSymbol,
  type EventName,
  type Listener,
} from 'gyre:internal/events/emitter';
import { STATUS_CODES } from 'gyre:internal/http/status-codes';
import type { Wire } from 'gyre:internal/http/wire';
import type { Headers } from 'gyre:internal/http2/headers';
import { checkSessionOptions, type SessionOptions } from 'gyre:internal/http2/options';
import { Http2ServerRequest } from 'gyre:internal/http2/request';
import { Http2ServerResponse } from 'gyre:internal/http2/response';
import { type Origin, ServerHttp2Session } from 'gyre:internal/http2/server-session';
import type { ServerHttp2Stream } from 'gyre:internal/http2/server-stream';
import { getPackedSettings, type Settings } from 'gyre:internal/http2/settings';
import { type ServerOptions as NetOptions, Server as NetServer } from 'gyre:internal/net/server';

export interface ServerOptions extends SessionOptions, NetOptions {
  Http2ServerRequest?: typeof Http2ServerRequest;
  Http2ServerResponse?: typeof Http2ServerResponse;
  origins?: Origin[];
}

export const inner = Symbol('http2.Server');

export interface Host extends NetServer {
  [inner]: { readonly options: ServerOptions; readonly sessions: Set<ServerHttp2Session> };
  timeout: number;
}

export function checkedOptions<Options extends ServerOptions>(given: Options): Options {
  checkSessionOptions(check.object('options', given));
  return { ...given, settings: { ...given.settings } };
}

/** The compatibility API. */
function serveRequest(
  this: Host,
  stream: ServerHttp2Stream,
  headers: Headers,
  _: number,
  raw: string[],
): void {
  const { options } = this[inner];
  const request = new (options.Http2ServerRequest ?? Http2ServerRequest)(
    stream,
    headers,
    undefined,
    raw,
  );
  const response = new (options.Http2ServerResponse ?? Http2ServerResponse)(stream);
  if (headers[':method'] === 'CONNECT') {
    if (!this.emit('connect', request, response)) response.writeHead(405).end();
  } else if (headers.expect === undefined) {
    this.emit('request', request, response);
  } else if (`${headers.expect}`.toLowerCase() !== '100-continue') {
    if (!this.emit('checkExpectation', request, response)) response.writeHead(417).end();
  } else if (!this.emit('checkContinue', request, response)) {
    response.writeContinue();
    this.emit('request', request, response);
  }
}

function awaitRequestListener(this: Host, event: EventName): void {
  if (event !== 'request') return;
  this.removeListener('newListener', awaitRequestListener).on('stream', serveRequest);
}

export function becomeHost(server: Host, options: ServerOptions, onRequest?: Listener): void {
  server[inner] = { options, sessions: new Set() };
  server.timeout = 0;
  server.on('newListener', awaitRequestListener);
  if (typeof onRequest === 'function') server.on('request', onRequest);
}

export function serve(server: Host, wire: Wire): void {
  const { options, sessions } = server[inner];
  const session = new ServerHttp2Session(options, wire, server);
  sessions.add(session);
  session.on('close', () => sessions.delete(session));
  session.on('error', (error: Error) => server.emit('sessionError', error, session));
  session.on(
    'stream',
    (stream: unknown, headers: unknown, flags: unknown, raw: unknown) =>
      void server.emit('stream', stream, headers, flags, raw),
  );
  if (server.timeout) {
    session.setTimeout(server.timeout).on('timeout', () => {
      if (!session.closed && server.emit('timeout', session)) return;
      session.destroy();
    });
  }
  if (options.origins) session.origin(...options.origins);
  server.emit('session', session);
}

export function closeSessions(server: Host): void {
  for (const session of server[inner].sessions) session.close();
}

function answerRejectedRequest(response: Http2ServerResponse): void {
  if (response.headersSent || response.finished) {
    response.destroy();
    return;
  }
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  response.writeHead(500).end(STATUS_CODES[500]);
}

/** For the prototypes of both servers, whose parents differ. */
export const hostMethods = {
  setTimeout(this: Host, milliseconds: number, callback?: Listener): Host {
    if (callback !== undefined) this.on('timeout', check.func('callback', callback));
    this.timeout = milliseconds;
    return this;
  },

  /** For the sessions that begin from now on. */
  updateSettings(this: Host, settings: Settings): void {
    getPackedSettings(settings);
    Object.assign(this[inner].options.settings as Settings, settings);
  },

  [captureRejectionSymbol](this: Host, error: unknown, event: EventName, ...args: unknown[]): void {
    const stream = args[0] as ServerHttp2Stream;
    if (event === 'request') answerRejectedRequest(args[1] as Http2ServerResponse);
    else if (event !== 'stream')
      Reflect.apply(NetServer.prototype[captureRejectionSymbol], this, [error, event, ...args]);
    else if (stream.headersSent || stream.closed) stream.destroy(error);
    else stream.respond({ ':status': 500 }, { endStream: true });
  },
};

class Http2Server extends NetServer implements Host {
  declare [inner]: Host[typeof inner];
  declare timeout: number;

  constructor(given: ServerOptions, onRequest?: Listener) {
    const options = checkedOptions(given);
    super(options);
    becomeHost(this, options, onRequest);
    this.on('connection', (wire: Wire) => serve(this, wire));
  }

  override close(callback?: (error?: Error) => void): this {
    super.close(callback);
    closeSessions(this);
    return this;
  }
}
Object.assign(Http2Server.prototype, hostMethods);

export function createServer(first: ServerOptions | Listener = {}, second?: Listener): Http2Server {
  return typeof first === 'function' ? new Http2Server({}, first) : new Http2Server(first, second);
}
