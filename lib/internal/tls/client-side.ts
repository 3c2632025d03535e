// A client's part in the handshake: what it offers, and whether it believes the server.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { isIP } from 'gyre:internal/net/address';
import { systemError } from 'gyre:internal/net/status';
import { encodeProtocols } from 'gyre:internal/tls/alpn';
import type { Credentials } from 'gyre:internal/tls/context';
import { tlsErrors } from 'gyre:internal/tls/errors';
import type { Party, TlsHandle } from 'gyre:internal/tls/handle';
import { checkServerIdentity, type Named } from 'gyre:internal/tls/identity';
import { keyLogFile, Side } from 'gyre:internal/tls/side';
import type { TLSSocket } from 'gyre:internal/tls/socket';
import * as native from 'gyre:native/tls';

const EPROTO = -71;
const LONGEST_IDENTITY = 256;

/** What tls.connect() demands of the server. A bare TLSSocket leaves that to the program. */
export interface Demands {
  host?: string;
  servername?: string;
  minDHSize: number;
  checkServerIdentity: (host: string, certificate: Named) => Error | undefined;
}

export class ClientSide extends Side {
  /** A session is worth keeping only if its server turns out to be accepted. */
  private earlySession: Buffer | undefined;

  constructor(socket: TLSSocket, handle: TlsHandle, credentials: Credentials) {
    super(socket, handle, credentials);
    const { ALPNProtocols, requestOCSP, session } = this.options;
    const protocols = encodeProtocols(ALPNProtocols);
    if (protocols && !native.setProtocols(handle.native, protocols)) {
      throw errors.ERR_INVALID_ARG_VALUE('options.ALPNProtocols', ALPNProtocols);
    }
    if (requestOCSP) native.askForStaple(handle.native);
    if (session) socket.setSession(session);
    native.askForCertificate(handle.native, false, false);
  }

  interests(): ReturnType<Party['interests']> {
    this.arrangeVerification();
    const keyLines = this.socket.listenerCount('keylog') > 0 || Boolean(keyLogFile());
    return { hello: false, sessions: true, keyLines };
  }

  arrangeVerification(): void {
    this.credentials.prepareToVerify();
  }

  onSession(session: Buffer): void {
    if (this.socket._secureEstablished) this.socket.emit('session', session);
    else this.earlySession = session;
  }

  /** A program that has written already hears of it as a failed write, and knows it by EPROTO. */
  override onFailure(error: Error): void {
    if (this.socket._secureEstablished || this.socket.writableLength === 0) {
      super.onFailure(error);
      return;
    }
    const failure = systemError(EPROTO, 'write');
    failure.message += ` ${error.message}`;
    super.onFailure(Object.defineProperty(failure, 'cause', { value: error, writable: true }));
  }

  protected judgePeer(): void {
    const { socket, handle } = this;
    const { demands } = this.options;
    if (demands === undefined) return;
    const exchange = native.keyExchange(handle.native);
    if (exchange?.algorithm === 'DH' && exchange.bits < demands.minDHSize) {
      socket.destroy(tlsErrors.ERR_TLS_DH_PARAM_SIZE(exchange.bits));
      return;
    }
    const fault = handle.verifyError() ?? this.identityFault(demands);
    this.conclude(fault);
    if (fault && socket._rejectUnauthorized) socket.destroy(fault);
  }

  private identityFault(demands: Demands): Error | undefined {
    const { socket, handle } = this;
    const host = demands.servername || demands.host || socket._parent?._host || 'localhost';
    if (demands.checkServerIdentity === checkServerIdentity) {
      if (native.surelyNames(handle.native, host, isIP(host) > 0)) return undefined;
      // A pre-shared key has stood in for the certificate.
      if (native.peerChain(handle.native).length === 0) return undefined;
    } else if (native.resumed(handle.native)) {
      // It saw the chain when the session was made, and the session does not keep that.
      return undefined;
    }
    return demands.checkServerIdentity(host, socket.getPeerCertificate(true) as Named);
  }

  protected announce(): void {
    const { socket, earlySession } = this;
    this.earlySession = undefined;
    if (this.options.demands) socket.emit('secureConnect');
    if (earlySession) socket.emit('session', earlySession);
  }

  protected findSharedKey(hint: string | undefined): void {
    const answer = this.options.pskCallback?.(hint ?? null) as Record<string, unknown> | undefined;
    if (answer === undefined || answer === null) return;
    check.object('ret', answer);
    const identity = check.string('identity', answer.identity);
    if (identity.length > LONGEST_IDENTITY) {
      const reason = `PSK identity exceeds ${LONGEST_IDENTITY} bytes`;
      throw errors.ERR_INVALID_ARG_VALUE('identity', identity, reason);
    }
    this.giveKey(answer.psk, identity);
  }
}
