// What the two sides of a handshake have in common. client-side.ts and server-side.ts have the rest.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { flagValue } from 'gyre:internal/options';
import { emitWarning } from 'gyre:internal/process/warning';
import { nextTick } from 'gyre:internal/ticks';
import type { Credentials } from 'gyre:internal/tls/context';
import type { Party, TlsHandle } from 'gyre:internal/tls/handle';
import type { TLSSocket, TlsOptions } from 'gyre:internal/tls/socket';
import * as native from 'gyre:native/tls';

const fs = lazy(() => import('gyre:node/fs'));

const LONGEST_KEY = 512;

export const keyLogFile = once(() => {
  const path = flagValue('--tls-keylog');
  if (path)
    emitWarning(
      `Using --tls-keylog makes TLS connections insecure by writing secret key material to file ${path}`,
    );
  return path;
});

export interface RenegotiationOptions {
  requestCert?: boolean;
  rejectUnauthorized?: boolean;
}

export abstract class Side implements Party {
  readonly socket: TLSSocket;
  readonly handle: TlsHandle;
  readonly options: TlsOptions;
  credentials: Credentials;
  private afterRenegotiation: ((error: Error | null) => void)[] | undefined;

  constructor(socket: TLSSocket, handle: TlsHandle, credentials: Credentials) {
    this.socket = socket;
    this.handle = handle;
    this.options = socket._tlsOptions;
    this.credentials = credentials;
    handle.party = this;
    if (this.options.pskCallback) native.useSharedKeys(handle.native);
  }

  abstract interests(): ReturnType<Party['interests']>;
  abstract onSession(session: Buffer, id: Buffer): void;
  /** Applies the socket's `_requestCert` and `_rejectUnauthorized`. */
  abstract arrangeVerification(): void;
  /** After every handshake. Destroys the socket if the peer is not acceptable. */
  protected abstract judgePeer(): void;
  /** After the first, once data may pass. */
  protected abstract announce(): void;
  protected abstract findSharedKey(label: string | undefined): void;

  onHello(_data: Buffer, _sessionId: Buffer): void {}

  onStapled(response: Buffer): void {
    this.socket.emit('OCSPResponse', response.length > 0 ? response : null);
  }

  onKeyLine(line: Buffer): void {
    const path = keyLogFile();
    if (path) fs().default.appendFileSync(path, line, { mode: 0o600 });
    this.socket.emit('keylog', line);
  }

  onSecure(): void {
    const { socket, handle } = this;
    const isFirst = !socket._secureEstablished;
    socket.alpnProtocol = handle.getALPNNegotiatedProtocol();
    socket.servername ??= native.serverName(handle.native) || false;
    socket._secureEstablished = true;
    // If this throws, the peer has not been accepted.
    let judged = false;
    try {
      this.judgePeer();
      judged = true;
    } finally {
      if (!judged) socket.destroy();
    }
    if (!socket.destroyed) {
      socket.secureConnecting = false;
      native.admit(handle.native);
      if (isFirst) this.announce();
      socket.emit('secure');
    }
    for (const done of this.afterRenegotiation?.splice(0) ?? []) done(null);
  }

  onFailure(error: Error): void {
    this.socket._hadError = true;
    this.socket.destroy(error);
  }

  onKeyWanted(label: string | undefined): void {
    try {
      this.findSharedKey(label);
    } catch (error) {
      this.socket.destroy(error);
    }
  }

  protected giveKey(key: unknown, identity = ''): void {
    const bytes = check.view('psk', key);
    if (bytes.byteLength > LONGEST_KEY) {
      throw errors.ERR_INVALID_ARG_VALUE('psk', key, `Pre-shared key exceeds ${LONGEST_KEY} bytes`);
    }
    native.giveKey(this.handle.native, bytes, identity);
  }

  /** Notes the outcome on the socket. */
  protected conclude(fault: (Error & { code?: string }) | null | undefined): void {
    this.socket.authorized = !fault;
    this.socket.authorizationError = fault ? fault.code || fault.message : null;
  }

  renegotiate(options: RenegotiationOptions, done?: (error: Error | null) => void): boolean {
    const { socket } = this;
    socket._requestCert = Boolean(options.requestCert ?? socket._requestCert);
    socket._rejectUnauthorized = Boolean(options.rejectUnauthorized ?? socket._rejectUnauthorized);
    this.arrangeVerification();
    try {
      native.renegotiate(this.handle.native);
    } catch (error) {
      if (done) nextTick(done, error as Error);
      return false;
    }
    this.afterRenegotiation ??= [];
    if (done) this.afterRenegotiation.push(done);
    return true;
  }

  useCredentials(credentials: Credentials): void {
    native.switchContext(this.handle.native, credentials.native);
    this.credentials = credentials;
    this.arrangeVerification();
  }
}
