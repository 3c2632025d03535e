// The handles of connections that have a descriptor: TCP, and Unix sockets and pipes.
import { type AddressInfo, fillAddress, NO_PORT, Option } from 'gyre:internal/net/address';
import { EINVAL, type Status } from 'gyre:internal/net/status';
import { type Done, StreamHandle } from 'gyre:internal/net/stream-handle';
import * as net from 'gyre:native/net';
import * as native from 'gyre:native/stream';

export type SocketStream = ReturnType<typeof native.makeSocket>;

/** In the order of SocketStream::Role. */
export const Role = { tcp: 0, pipe: 1, tty: 2 } as const;

export interface OpenOptions {
  /** Writes wait in place, and the descriptor's flags are left alone. */
  blocking?: boolean;
  /** Descriptors that arrive are kept for takeDescriptor(). */
  ipc?: boolean;
}

/** In Node's shape, since network mocks replace a handle's connect() and complete it themselves. */
export interface ConnectRequest {
  oncomplete: Done;
}

export class SocketHandle extends StreamHandle<SocketStream> {
  /** Negative while there is none. */
  get fd(): number {
    return native.descriptorOf(this.native);
  }

  /** Takes over a descriptor. On failure it stays the caller's. */
  open(fd: number, { blocking = false, ipc = false }: OpenOptions = {}): Status {
    return native.open(this.native, fd, blocking, ipc);
  }

  setBlocking(blocking: unknown): Status {
    native.setBlocking(this.native, Boolean(blocking));
    return 0;
  }

  /** Gives up the descriptor of a socket that has only been bound, and closes the handle. */
  release(): number {
    const fd = net.release(this.native);
    if (fd >= 0) this.close();
    return fd;
  }

  /** The request completes unless this fails. */
  connect({ oncomplete }: ConnectRequest, address: string, port: number): Status {
    const status = net.connect(this.native, address, port);
    const kind = port === NO_PORT ? 'PIPECONNECTWRAP' : 'TCPCONNECTWRAP';
    if (status === 0) this.expect(kind, oncomplete);
    return status;
  }

  bind(address: string, port = NO_PORT, flags = 0): Status {
    return net.bind(this.native, address, port, flags);
  }
}

export class PipeHandle extends SocketHandle {
  constructor(stream = native.makeSocket(Role.pipe)) {
    super(stream, 'PIPEWRAP');
  }

  /** The oldest that has arrived, which the caller now owns, or a negative number. */
  takeDescriptor(): number {
    return native.takeDescriptor(this.native);
  }
}

// The kernel refuses more.
const MOST_SECONDS = 32767;
const MOST_PROBES = 127;

export class TcpHandle extends SocketHandle {
  constructor(stream = native.makeSocket(Role.tcp)) {
    super(stream, 'TCPWRAP');
  }

  getsockname(out: Partial<AddressInfo>): Status {
    return fillAddress(out, net.address(this.native, false));
  }

  getpeername(out: Partial<AddressInfo>): Status {
    return fillAddress(out, net.address(this.native, true));
  }

  setNoDelay(enable: unknown): Status {
    return net.setOption(this.native, Option.noDelay, enable ? 1 : 0);
  }

  /** Times are in seconds. With no `delay`, the socket keeps the timing it has. */
  setKeepAlive(enable: unknown, delay = 0, interval = 1, count = 10): Status {
    const set = (option: number, value: number, most: number): Status =>
      value >= 1 ? net.setOption(this.native, option, Math.min(Math.floor(value), most)) : 0;
    const status = net.setOption(this.native, Option.keepAlive, enable ? 1 : 0);
    if (status || !enable || !(delay >= 1)) return status;
    return (
      set(Option.keepAliveIdle, delay, MOST_SECONDS) ||
      set(Option.keepAliveInterval, interval, MOST_SECONDS) ||
      set(Option.keepAliveCount, count, MOST_PROBES)
    );
  }

  setTypeOfService(value: number): Status {
    return net.setOption(this.native, Option.typeOfService, value);
  }

  /** The value, or a negative Status. */
  getTypeOfService(): number {
    return net.option(this.native, Option.typeOfService);
  }

  /** Closes with a reset, whatever it answers. */
  reset(done?: () => void): Status {
    const status = this.fd < 0 ? EINVAL : net.setOption(this.native, Option.resetOnClose, 1);
    this.close(done);
    return status;
  }
}

export const descriptorKind: typeof native.descriptorKind = native.descriptorKind;
