// http2.createSecureServer(). ALPN decides whether a connection speaks HTTP/2 or HTTP/1.
import type { Listener } from 'gyre:internal/events/emitter';
import {
  becomeHttpServer,
  type ServerOptions as Http1Options,
  type Server as HttpServer,
  httpServerMethods,
} from 'gyre:internal/http/server';
import {
  becomeHost,
  checkedOptions,
  closeSessions,
  type Host,
  hostMethods,
  inner,
  type ServerOptions,
  serve,
} from 'gyre:internal/http2/server';
import type { SecureWire } from 'gyre:internal/http2/session-core';
import { Timeout } from 'gyre:internal/timers/timeout';
import tls from 'gyre:node/tls';

export interface SecureServerOptions extends ServerOptions {
  ALPNCallback?: unknown;
  ALPNProtocols?: unknown;
  allowHTTP1?: boolean;
  http1Options?: Http1Options;
  Http1IncomingMessage?: Http1Options['IncomingMessage'];
  Http1ServerResponse?: Http1Options['ServerResponse'];
  unknownProtocolTimeout?: number;
}

const HTTP1_CONNECTION = 'http1Connection';
const http1 = httpServerMethods();

const REFUSAL =
  'HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\n' +
  'This server speaks only HTTP/2, and the client did not offer "h2" through ALPN.\n' +
  'It would answer HTTP/1 with the option allowHTTP1.\n';

function refuse(server: Host, wire: SecureWire, patience: number): void {
  if (server.emit('unknownProtocol', wire)) return;
  const limit = new Timeout(() => wire.destroy(), patience, undefined, false, false);
  wire.on('error', () => {}).once('close', () => limit.close());
  wire.end(REFUSAL).resume();
}

export class Http2SecureServer extends tls.Server implements Host {
  declare [inner]: Host[typeof inner];
  declare timeout: number;
  readonly #allowsHttp1: boolean;

  constructor(given: SecureServerOptions, onRequest?: Listener) {
    const options = checkedOptions(given);
    const allowsHttp1 = options.allowHTTP1 === true;
    if (!options.ALPNCallback) options.ALPNProtocols = allowsHttp1 ? ['h2', 'http/1.1'] : ['h2'];
    super(options as never);
    this.#allowsHttp1 = allowsHttp1;
    if (allowsHttp1) {
      const { Http1IncomingMessage: IncomingMessage, Http1ServerResponse: ServerResponse } =
        options;
      const forHttp1 = { IncomingMessage, ServerResponse, ...options.http1Options };
      becomeHttpServer(this as unknown as HttpServer, forHttp1, HTTP1_CONNECTION);
    }
    becomeHost(this, options, onRequest);
    this.on('secureConnection', (wire: SecureWire) => {
      if (wire.alpnProtocol && wire.alpnProtocol !== 'http/1.1') serve(this, wire);
      else if (allowsHttp1) this.emit(HTTP1_CONNECTION, wire);
      else refuse(this, wire, options.unknownProtocolTimeout ?? 10_000);
    });
  }

  override close(callback?: (error?: Error) => void): this {
    if (this.#allowsHttp1) http1.close.value.call(this, callback);
    else super.close(callback);
    closeSessions(this);
    return this;
  }

  closeIdleConnections(): void {
    if (this.#allowsHttp1) http1.closeIdleConnections.value.call(this);
  }
}
Object.assign(Http2SecureServer.prototype, hostMethods);
