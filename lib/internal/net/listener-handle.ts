// The handle of a listening socket, and what `server._handle` is.
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  type Resource,
} from 'gyre:internal/context';
import { type AddressInfo, fillAddress, NO_PORT, Option } from 'gyre:internal/net/address';
import {
  PipeHandle,
  type SocketHandle,
  type SocketStream,
  TcpHandle,
} from 'gyre:internal/net/socket-handle';
import { EACCES, ENOENT, type Status } from 'gyre:internal/net/status';
import * as native from 'gyre:native/net';

/** What a Server needs of its handle. Cluster has one that is fed by another process. */
export interface ServerHandle {
  /** The Server sets these two. */
  owner?: object | null;
  onconnection?: ((status: Status, client?: SocketHandle) => void) | null;
  /** True if the connections it accepts have TCP_NODELAY already. */
  readonly passesNoDelay?: boolean;
  listen(backlog: number): Status;
  close(done?: () => void): void;
  ref(): void;
  unref(): void;
  getsockname?(out: Partial<AddressInfo>): Status;
}

export class ListenerHandle implements ServerHandle, Resource {
  asyncContext: AsyncContext = currentContext();
  readonly native = native.makeAcceptor(this, accepted, closed);
  onconnection: ServerHandle['onconnection'] = null;
  owner: object | null = null;
  afterClose: (() => void) | null = null;
  passesNoDelay = false;
  readonly isPipe: boolean;

  constructor(isPipe: boolean) {
    this.isPipe = isPipe;
    created(this, isPipe ? 'PIPESERVERWRAP' : 'TCPSERVERWRAP');
  }

  get fd(): number {
    return native.acceptorDescriptor(this.native);
  }

  /** Takes over a bound socket. On failure it stays the caller's. */
  open(fd: number): Status {
    return native.acceptorOpen(this.native, fd);
  }

  bind(address: string, port = NO_PORT, flags = 0): Status {
    const status = native.acceptorBind(this.native, address, port, flags);
    // Node reports a missing folder so, on every system.
    return status === ENOENT ? EACCES : status;
  }

  /** Before listen(). It saves a system call for each connection. */
  passNoDelay(): void {
    this.passesNoDelay = native.acceptorSetOption(this.native, Option.noDelay, 1) === 0;
  }

  /** The most connections accepted in one turn. Keep it small when processes share the socket. */
  setBatch(size: number): void {
    native.acceptorSetBatch(this.native, size);
  }

  listen(backlog: number): Status {
    return native.acceptorListen(this.native, backlog | 0);
  }

  getsockname(out: Partial<AddressInfo>): Status {
    return fillAddress(out, native.acceptorAddress(this.native, false));
  }

  close(done?: () => void): void {
    if (typeof done === 'function') this.afterClose ??= done;
    native.acceptorClose(this.native);
  }

  ref(): void {
    native.acceptorSetReferenced(this.native, true);
  }

  unref(): void {
    native.acceptorSetReferenced(this.native, false);
  }

  hasRef(): boolean {
    return native.acceptorReferenced(this.native);
  }
}

function accepted(
  this: ListenerHandle,
  status: Status,
  stream: SocketStream | undefined,
  tcp: boolean,
): void {
  const client = stream && (tcp ? new TcpHandle(stream) : new PipeHandle(stream));
  if (this.onconnection) this.onconnection(status, client);
  else client?.close();
}

function closed(this: ListenerHandle): void {
  destroyed(this);
  this.afterClose?.();
}
