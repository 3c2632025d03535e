// The JavaScript end of a native TlsStream, and what a TLSSocket's `_handle` is. Whatever concerns
// the connection below, it passes on to that one's handle.
import { type Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { onStart } from 'gyre:internal/lazy';
import type { AddressInfo } from 'gyre:internal/net/address';
import type { Socket } from 'gyre:internal/net/socket';
import type { ConnectRequest } from 'gyre:internal/net/socket-handle';
import type { Handle } from 'gyre:internal/net/socket-state';
import { EBADF, EINVAL, type Status } from 'gyre:internal/net/status';
import { type Done, StreamHandle } from 'gyre:internal/net/stream-handle';
import { describeKeyExchange, nonEmpty } from 'gyre:internal/tls/agreed';
import { chainError } from 'gyre:internal/tls/errors';
import * as native from 'gyre:native/tls';

/** Notice::Kind, in src/native/tls/protocol.hpp. */
const NOTICES = ['onSecure', 'onHello', 'onSession', 'onKeyLine', 'onStapled'] as const;

/** One side of the handshake. */
export interface Party
  extends Record<(typeof NOTICES)[number], (data: Buffer, id: Buffer) => void> {
  onSecure(): void;
  interests(): Parameters<typeof native.start>[1];
  onFailure(error: Error): void;
  /** Answers with native.giveKey(), at once or not at all. */
  onKeyWanted(label: string | undefined): void;
}

export class TlsHandle extends StreamHandle<native.TlsStream> {
  party: Party | null = null;
  /** The socket whose handle is the transport, unless this one has dialled for itself. */
  _parentWrap: Socket | undefined;
  _parent: Handle | null = null;
  private mayStart = false;
  private mustStart = false;

  constructor(context: native.TlsContext, isServer: boolean) {
    super(native.makeStream(context, isServer), 'TLSWRAP');
  }

  get vacant(): boolean {
    return this._parent === null && this._parentWrap === undefined;
  }

  /** A transport that it had before has failed to connect. */
  layOver(transport: Handle): void {
    if (this._parent === transport) return;
    this._parent?.close();
    this._parent = transport;
    native.layOver(this.native, transport.native);
  }

  /** The handshake begins once both this and start() have been called. */
  transportIsReady(): void {
    this.mayStart = true;
    if (this.mustStart) this.start();
  }

  start(): void {
    this.mustStart = true;
    if (this.mayStart && this.party) native.start(this.native, this.party.interests());
  }

  override afterWrite(done: Done): void {
    if (!this.mustStart) this.start();
    super.afterWrite(done);
  }

  override close(done?: () => void): void {
    this.party = null;
    super.close(done);
    this._parentWrap?.destroy();
  }

  /** What is wrong with the peer's chain. Packages call it as `socket.ssl.verifyError()`. */
  verifyError(): (Error & { code: string }) | null {
    const fault = native.chainFault(this.native);
    return fault ? chainError(...fault) : null;
  }

  // Network mocks play a handshake by replacing and calling the next six, which have Node's names.

  getALPNNegotiatedProtocol(): string | false {
    return native.chosenProtocol(this.native) || false;
  }

  getCipher(): object | undefined {
    return native.cipher(this.native);
  }

  getEphemeralKeyInfo(): object {
    return describeKeyExchange(this.native);
  }

  getSession(): Buffer | undefined {
    return nonEmpty(native.session(this.native));
  }

  onhandshakedone(): void {
    this.party?.onSecure();
  }

  onnewsession(id: Buffer, session: Buffer): void {
    this.party?.onSession(session, id);
  }

  connect(request: ConnectRequest, address: string, port: number): Status {
    const oncomplete: Done = (status) => {
      if (status === 0) this.transportIsReady();
      request.oncomplete(status);
    };
    return this._parent?.connect?.({ oncomplete }, address, port) ?? EINVAL;
  }

  bind(address: string, port?: number, flags?: number): Status {
    return this._parent?.bind?.(address, port, flags) ?? EINVAL;
  }

  get fd(): number {
    return this._parent?.fd ?? EBADF;
  }

  getsockname(out: Partial<AddressInfo>): Status {
    return this._parent?.getsockname?.(out) ?? EINVAL;
  }

  getpeername(out: Partial<AddressInfo>): Status {
    return this._parent?.getpeername?.(out) ?? EINVAL;
  }

  setNoDelay(enable: unknown): Status {
    return this._parent?.setNoDelay?.(enable) ?? 0;
  }

  setKeepAlive(enable: unknown, delay?: number, interval?: number, count?: number): Status {
    return this._parent?.setKeepAlive?.(enable, delay, interval, count) ?? 0;
  }

  setTypeOfService(value: number): Status {
    return this._parent?.setTypeOfService?.(value) ?? 0;
  }

  getTypeOfService(): number {
    return this._parent?.getTypeOfService?.() ?? 0;
  }
}

onStart(() =>
  native.setHooks({
    notice(this: TlsHandle, kind, data, id) {
      this.party?.[NOTICES[kind]](new BufferView(data), new BufferView(id));
    },
    failed(this: TlsHandle, error) {
      this.party?.onFailure(error);
    },
    keyWanted(this: TlsHandle, label) {
      this.party?.onKeyWanted(label);
    },
  }),
);
