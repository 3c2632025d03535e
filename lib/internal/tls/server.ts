// tls.Server: a net.Server that announces a connection once its handshake is done.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { fillRandom } from 'gyre:internal/crypto/random';
import { errors } from 'gyre:internal/errors';
import {
  captureRejectionSymbol,
  type EventName,
  type Listener,
} from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import { type ServerOptions as NetOptions, Server as NetServer } from 'gyre:internal/net/server';
import type { Socket } from 'gyre:internal/net/socket';
import type { Duplex } from 'gyre:internal/stream/duplex';
import { convertALPNProtocols } from 'gyre:internal/tls/alpn';
import {
  CONTEXT_OPTIONS,
  type ContextOptions,
  SecureContext,
  TICKET_KEYS_SIZE,
} from 'gyre:internal/tls/context';
import { tlsErrors } from 'gyre:internal/tls/errors';
import { checkHandshakeOptions, type HandshakeOptions, TLSSocket } from 'gyre:internal/tls/socket';

// The public module, since programs replace its createSecureContext().
const tls = lazy(() => import('gyre:node/tls'));

export interface ServerOptions extends NetOptions, ContextOptions, HandshakeOptions {}

const handshake = Symbol('handshake');

class Shape extends NetServer {
  declare [handshake]: HandshakeOptions;
  declare _sharedCreds: SecureContext;
  /** The newest that matches a name is used. */
  declare _contexts: [names: RegExp, context: SecureContext][];
  declare requestCert: boolean;
  declare rejectUnauthorized: boolean;
  declare ALPNProtocols?: Buffer;
  declare ALPNCallback: HandshakeOptions['ALPNCallback'];

  /** Connections that are open keep the context they have. */
  setSecureContext(options: ContextOptions): void {
    check.object('options', options);
    const wanted = Object.fromEntries(
      CONTEXT_OPTIONS.map((name) => [name, options[name] || undefined]),
    );
    const honorCipherOrder =
      options.honorCipherOrder === undefined || Boolean(options.honorCipherOrder);
    const context = tls().default.createSecureContext({ ...wanted, honorCipherOrder });
    if (!options.ticketKeys) {
      const keys = new Uint8Array(TICKET_KEYS_SIZE);
      fillRandom(keys);
      context.context.setTicketKeys(keys);
    }
    Object.assign(this, wanted, { honorCipherOrder, _sharedCreds: context });
  }

  addContext(servername: string, context: SecureContext | ContextOptions): void {
    if (!servername) throw tlsErrors.ERR_TLS_REQUIRED_SERVER_NAME();
    const parts = check.string('hostname', servername).split('*');
    const names = new RegExp(
      `^${parts.map((part) => part.replace(/\W/g, '\\$&')).join('[^.]*')}$`,
      'i',
    );
    const made =
      context instanceof SecureContext ? context : tls().default.createSecureContext(context);
    this._contexts.push([names, made]);
  }

  getTicketKeys(): Buffer {
    return Buffer.from(this._sharedCreds.context.ticketKeys as Buffer);
  }

  setTicketKeys(keys: ArrayBufferView): void {
    this._sharedCreds.context.setTicketKeys(keys);
  }

  /** What the workers of a cluster share, so that each can resume the others' sessions. */
  _getServerData(): { ticketKeys: string } {
    return { ticketKeys: this.getTicketKeys().toString('hex') };
  }

  _setServerData({ ticketKeys }: { ticketKeys: string }): void {
    this.setTicketKeys(Buffer.from(ticketKeys, 'hex'));
  }

  override [captureRejectionSymbol](error: unknown, event: EventName, socket: Socket): void {
    if (event === 'secureConnection') socket.destroy(error);
    else super[captureRejectionSymbol](error, event, socket);
  }
}

const serverOf = (socket: TLSSocket): Shape => socket._tlsOptions.server as Shape;

function findContext(
  this: TLSSocket,
  name: string,
  done: (error: null, context?: unknown) => void,
): void {
  done(null, serverOf(this)._contexts.findLast(([names]) => names.test(name))?.[1]);
}

/** A connection that never became the program's is reported once. */
function reportFailure(this: TLSSocket, error: unknown): void {
  this.removeListener('_tlsError', reportFailure).removeListener('close', reportHangUp);
  serverOf(this).emit('tlsClientError', error, this);
}

function reportHangUp(this: TLSSocket): void {
  reportFailure.call(this, Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }));
}

function onAccepted(socket: TLSSocket): void {
  socket.removeListener('_tlsError', reportFailure).removeListener('close', reportHangUp);
  socket._releaseControl();
  serverOf(socket).emit('secureConnection', socket);
}

function onConnection(this: Shape, stream: Duplex): void {
  const { SNICallback, ...settings } = this[handshake];
  new TLSSocket(stream, {
    ...settings,
    isServer: true,
    server: this,
    secureContext: this._sharedCreds,
    requestCert: this.requestCert,
    rejectUnauthorized: this.rejectUnauthorized,
    ALPNProtocols: this.ALPNProtocols,
    ALPNCallback: this.ALPNCallback,
    SNICallback: SNICallback || (this._contexts.length > 0 ? findContext : undefined),
    pauseOnConnect: this.pauseOnConnect,
    highWaterMark: this.highWaterMark,
    onAccepted,
  })
    .on('_tlsError', reportFailure)
    .on('close', reportHangUp);
}

export type Server = Shape;
export const Server = callable(
  Shape,
  function Server(given?: ServerOptions | Listener | null, listener?: Listener): unknown {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    const server = this as Shape;
    const options = typeof given === 'function' ? {} : (given ?? {});
    if (typeof options !== 'object') throw errors.ERR_INVALID_ARG_TYPE('options', 'Object', given);
    checkHandshakeOptions(options);
    const { SNICallback, pskCallback, pskIdentityHint, enableTrace } = options;
    const handshakeTimeout = check.number(
      'options.handshakeTimeout',
      options.handshakeTimeout || 120_000,
    );
    server[handshake] = {
      SNICallback,
      pskCallback,
      pskIdentityHint,
      enableTrace,
      handshakeTimeout,
    };
    server._contexts = [];
    server.requestCert = options.requestCert === true;
    server.rejectUnauthorized = options.rejectUnauthorized !== false;
    server.ALPNCallback = options.ALPNCallback;
    convertALPNProtocols(options.ALPNProtocols, server);
    server.setSecureContext(options);
    NetServer.call(server, options, onConnection);
    const onSecure = typeof given === 'function' ? given : listener;
    if (onSecure) server.on('secureConnection', onSecure);
    return undefined;
  },
);
