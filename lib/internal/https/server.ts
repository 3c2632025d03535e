// https.Server: a tls.Server whose secure connections speak HTTP.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import type { Listener } from 'gyre:internal/events/emitter';
import {
  becomeHttpServer,
  type ServerOptions as HttpOptions,
  type Server as HttpServer,
  httpServerMethods,
} from 'gyre:internal/http/server';
import { type ServerOptions as TlsOptions, Server as TlsServer } from 'gyre:internal/tls/server';
import type { TLSSocket } from 'gyre:internal/tls/socket';

export interface ServerOptions extends HttpOptions, TlsOptions {}

class Shape extends TlsServer {}
Object.defineProperties(Shape.prototype, httpServerMethods());

function onHandshakeFailure(this: Shape, error: unknown, socket: TLSSocket): void {
  this.emit('clientError', error, socket);
}

export type Server = Shape;
export const Server = callable(
  Shape,
  function Server(first?: ServerOptions | Listener | null, second?: Listener): unknown {
    if (!(this instanceof Server)) return Reflect.construct(Server, [first, second]);
    const options = typeof first === 'function' ? {} : check.object('options', first ?? {});
    const ALPNProtocols = options.ALPNCallback ? undefined : ['http/1.1'];
    const server = this as Shape & HttpServer;
    TlsServer.call(server, { noDelay: true, ALPNProtocols, ...options });
    becomeHttpServer(
      server,
      options,
      'secureConnection',
      typeof first === 'function' ? first : second,
    );
    server.on('tlsClientError', onHandshakeFailure);
    return undefined;
  },
);
