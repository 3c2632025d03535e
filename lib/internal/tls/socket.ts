// tls.TLSSocket: a net.Socket whose handle is TLS over another handle.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy, once } from 'gyre:internal/lazy';
import { wrapHandle } from 'gyre:internal/net/dial';
import { Socket } from 'gyre:internal/net/socket';
import type { SocketOptions } from 'gyre:internal/net/socket-options';
import type { Handle } from 'gyre:internal/net/socket-state';
import { EOF, type Status } from 'gyre:internal/net/status';
import { onInputEnd } from 'gyre:internal/net/stream-handle';
import { hasFlag } from 'gyre:internal/options';
import type { Duplex } from 'gyre:internal/stream/duplex';
import type { Done } from 'gyre:internal/stream/side';
import * as agreed from 'gyre:internal/tls/agreed';
import { ClientSide, type Demands } from 'gyre:internal/tls/client-side';
import {
  type ContextOptions,
  type Credentials,
  credentialsOf,
  type SecureContext,
} from 'gyre:internal/tls/context';
import { tlsErrors } from 'gyre:internal/tls/errors';
import { TlsHandle } from 'gyre:internal/tls/handle';
import { parentOf, takeOver } from 'gyre:internal/tls/parent';
import { ServerSide } from 'gyre:internal/tls/server-side';
import type { RenegotiationOptions, Side } from 'gyre:internal/tls/side';
import * as native from 'gyre:native/tls';

// The public module, since programs replace its createSecureContext().
const tls = lazy(() => import('gyre:node/tls'));

const tracesAll = once(() => hasFlag('--trace-tls'));

export interface HandshakeOptions {
  ALPNCallback?: (
    this: Shape,
    offer: { servername: string | false; protocols: string[] },
  ) => unknown;
  ALPNProtocols?: unknown;
  enableTrace?: boolean;
  handshakeTimeout?: number;
  pskCallback?: (...args: unknown[]) => unknown;
  pskIdentityHint?: string;
  rejectUnauthorized?: boolean;
  requestCert?: boolean;
  SNICallback?: (
    this: Shape,
    name: string,
    done: (error?: unknown, context?: unknown) => void,
  ) => unknown;
}

export interface TlsOptions extends HandshakeOptions, ContextOptions, SocketOptions {
  isServer?: boolean;
  pauseOnConnect?: boolean;
  requestOCSP?: boolean;
  secureContext?: SecureContext;
  server?: EventEmitter;
  session?: unknown;
  /** From tls.connect(). */
  demands?: Demands;
  /** From a tunnel: the event of the socket below after which the handshake may begin. */
  socketOpensWith?: string;
  /** From tls.Server. */
  onAccepted?: (socket: Shape) => void;
}

class Shape extends Socket {
  declare _handle: TlsHandle | null;
  declare _tlsOptions: TlsOptions;
  declare _secureEstablished: boolean;
  /** Until then its errors belong to whoever set it up, as '_tlsError'. */
  declare _controlReleased: boolean;
  declare _requestCert: boolean;
  declare _rejectUnauthorized: boolean;
  declare secureConnecting: boolean;
  declare servername: string | false | null;
  declare alpnProtocol: string | false | null;
  declare authorized: boolean;
  declare authorizationError: string | null;
  declare encrypted: true;

  get ssl(): TlsHandle | null {
    return this._handle;
  }

  [wrapHandle](transport: Handle): Handle {
    const handle = this._handle ?? renew(this);
    handle.layOver(transport);
    return handle;
  }

  override [onInputEnd](status: Status): void {
    const leftEarly = status === EOF && !this._secureEstablished && this._tlsOptions.isServer;
    if (leftEarly) this.destroy();
    else super[onInputEnd](status);
  }

  override _destroy(error: unknown, done: Done): void {
    const side = sideOf(this);
    if (side instanceof ServerSide) side.stopDeadline();
    super._destroy(error, done);
  }

  // Steering the handshake

  _start(): void {
    this._handle?.start();
  }

  _releaseControl(): boolean {
    if (this._controlReleased) return false;
    this._controlReleased = true;
    this.removeListener('error', this._tlsError);
    return true;
  }

  _tlsError(error: unknown): void {
    this.emit('_tlsError', error);
  }

  setServername(name: string): void {
    check.string('name', name);
    if (this._tlsOptions.isServer) throw tlsErrors.ERR_TLS_SNI_FROM_SERVER();
    ask(this, (stream) => native.setServerName(stream, name));
  }

  setSession(session: unknown): void {
    const bytes = typeof session === 'string' ? Buffer.from(session, 'latin1') : session;
    ask(this, (stream) => native.offerSession(stream, check.view('session', bytes)));
  }

  setKeyCert(context: SecureContext | ContextOptions): void {
    sideOf(this)?.useCredentials(
      credentialsOf(context) ?? credentialsFor(context as ContextOptions),
    );
  }

  setMaxSendFragment(size: number): boolean {
    check.integer('size', size, check.INT32);
    return ask(this, (stream) => native.setRecordLimit(stream, size)) ?? false;
  }

  renegotiate(
    options: RenegotiationOptions,
    callback?: (error: Error | null) => void,
  ): boolean | undefined {
    check.object('options', options);
    if (callback !== undefined) check.func('callback', callback);
    return sideOf(this)?.renegotiate(options, callback);
  }

  disableRenegotiation(): void {
    const side = sideOf(this);
    if (side instanceof ServerSide) side.renegotiationDisabled = true;
  }

  enableTrace(): void {
    ask(this, native.trace);
  }

  // What was agreed. Each gives null once the socket has been destroyed.

  getPeerCertificate(detailed?: boolean): object | null {
    const describe = detailed ? agreed.describeChain : agreed.describeLeaf;
    return ask(this, (stream) => describe(native.peerChain(stream)));
  }

  getCertificate(): object | null {
    return ask(this, (stream) => agreed.describeLeaf(native.ownChain(stream)));
  }

  getPeerX509Certificate(): object | undefined {
    return ask(this, (stream) => agreed.x509Chain(native.peerChain(stream))) ?? undefined;
  }

  getX509Certificate(): object | undefined {
    return (
      ask(this, (stream) => agreed.x509Chain(native.ownChain(stream).slice(0, 1))) ?? undefined
    );
  }

  getCipher(): object | null | undefined {
    return this._handle ? this._handle.getCipher() : null;
  }

  getSharedSigalgs(): string[] | null {
    return ask(this, agreed.sharedSignatures);
  }

  getEphemeralKeyInfo(): object | null {
    return this._tlsOptions.isServer ? null : (this._handle?.getEphemeralKeyInfo() ?? null);
  }

  getFinished(): Buffer | null | undefined {
    return ask(this, (stream) => agreed.nonEmpty(native.finishedMessage(stream, false)));
  }

  getPeerFinished(): Buffer | null | undefined {
    return ask(this, (stream) => agreed.nonEmpty(native.finishedMessage(stream, true)));
  }

  getProtocol(): string | null {
    return ask(this, native.version);
  }

  getSession(): Buffer | null | undefined {
    return this._handle ? this._handle.getSession() : null;
  }

  getTLSTicket(): Buffer | null | undefined {
    return ask(this, (stream) => agreed.nonEmpty(native.ticket(stream)));
  }

  isSessionReused(): boolean | null {
    return ask(this, native.resumed);
  }

  exportKeyingMaterial(length: number, label: string, context?: ArrayBufferView): Buffer {
    check.integer('length', length, { ...check.UINT32, min: 1 });
    check.string('label', label);
    if (context !== undefined) check.view('context', context);
    if (!this._secureEstablished || !this._handle) throw tlsErrors.ERR_TLS_INVALID_STATE();
    return new BufferView(native.exportKeys(this._handle.native, length, label, context));
  }
}

function ask<T>({ _handle: handle }: Shape, question: (stream: native.TlsStream) => T): T | null {
  return handle ? question(handle.native) : null;
}

function sideOf(socket: Shape): Side | undefined {
  return (socket._handle?.party ?? undefined) as Side | undefined;
}

function credentialsFor(options: TlsOptions): Credentials {
  const context = options.secureContext || tls().default.createSecureContext(options);
  const credentials = credentialsOf(context);
  if (credentials === undefined) throw tlsErrors.ERR_TLS_INVALID_CONTEXT('context');
  return credentials;
}

export function checkHandshakeOptions(options: HandshakeOptions): void {
  const { enableTrace, pskIdentityHint } = options;
  for (const name of ['SNICallback', 'ALPNCallback', 'pskCallback'] as const) {
    if (options[name]) check.func(`options.${name}`, options[name]);
  }
  if (options.ALPNCallback && options.ALPNProtocols) {
    throw tlsErrors.ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS();
  }
  if (pskIdentityHint) check.string('options.pskIdentityHint', pskIdentityHint);
  if (enableTrace !== undefined && enableTrace !== null)
    check.boolean('options.enableTrace', enableTrace);
}

function resetOutcome(socket: Shape): void {
  socket._secureEstablished = socket.authorized = false;
  socket.secureConnecting = true;
  socket.servername = socket.alpnProtocol = socket.authorizationError = null;
}

function takeSide(socket: Shape, handle: TlsHandle, credentials: Credentials): void {
  const { isServer, enableTrace } = socket._tlsOptions;
  if (enableTrace ?? tracesAll()) native.trace(handle.native);
  try {
    new (isServer ? ServerSide : ClientSide)(socket, handle, credentials);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** For a socket that connects again after it has closed. */
function renew(socket: Shape): TlsHandle {
  const credentials = credentialsFor(socket._tlsOptions);
  const handle = new TlsHandle(credentials.native, Boolean(socket._tlsOptions.isServer));
  socket._handle = handle;
  resetOutcome(socket);
  takeSide(socket, handle, credentials);
  handle.start();
  return handle;
}

export type TLSSocket = Shape;
export const TLSSocket = callable(
  Shape,
  function TLSSocket(stream?: Duplex | null, given?: TlsOptions): unknown {
    const socket = this as Shape;
    const options = { ...given };
    checkHandshakeOptions(options);
    const credentials = credentialsFor(options);
    const parent = stream ? parentOf(stream) : undefined;
    const handle = new TlsHandle(credentials.native, Boolean(options.isServer));
    handle._parentWrap = parent;

    const { highWaterMark, onread, signal, noDelay, keepAlive, keepAliveInitialDelay } = options;
    const allowHalfOpen = (stream ?? options).allowHalfOpen;
    Socket.call(socket, {
      handle,
      allowHalfOpen,
      highWaterMark,
      signal,
      noDelay,
      keepAlive,
      keepAliveInitialDelay,
      onread,
      pauseOnCreate: options.pauseOnConnect,
      manualStart: true,
    });
    socket._tlsOptions = options;
    socket._controlReleased = false;
    socket._requestCert = Boolean(options.requestCert || !options.isServer);
    socket._rejectUnauthorized = Boolean(options.rejectUnauthorized);
    socket.encrypted = true;
    socket.server = (options.server ?? null) as Socket['server'];
    resetOutcome(socket);
    socket.on('error', socket._tlsError);
    // Its signal may have been aborted already.
    if (socket.destroyed) return undefined;
    if (parent) takeOver(socket, handle, parent, options.socketOpensWith);
    else socket.connecting = true;
    takeSide(socket, handle, credentials);
    return undefined;
  },
);
