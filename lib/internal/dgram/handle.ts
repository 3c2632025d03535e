// The JavaScript end of a native UDP socket. Methods answer with a Status.
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  type Resource,
} from 'gyre:internal/context';
import { type AddressInfo, fillAddress } from 'gyre:internal/net/address';
import { settle } from 'gyre:internal/net/settle';
import type { UdpEndpoint } from 'gyre:internal/net/sharing';
import { EAGAIN, EINVAL, type Status } from 'gyre:internal/net/status';
import { Request } from 'gyre:internal/request';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/dgram';

/** Gets the size that was sent, or a negative Status. */
export type Sent = (outcome: number) => void;

export interface Receiver {
  readonly socket: object;
  message(bytes: ArrayBuffer, address: string, port: number): void;
  failed(status: Status): void;
}

const hooks: Parameters<typeof native.makeSocket>[1] = {
  message(this: UdpHandle, bytes, address, port) {
    this.receiver?.message(bytes, address, port);
  },
  failed(this: UdpHandle, status) {
    this.receiver?.failed(status);
  },
  sent(this: UdpHandle, outcome) {
    const request = this.sends.shift() as Request<number>;
    settle(request, outcome);
  },
  closed(this: UdpHandle) {
    destroyed(this);
    this.afterClose?.();
  },
};

export class UdpHandle implements Resource {
  asyncContext: AsyncContext = currentContext();
  readonly native = native.makeSocket(this, hooks);
  /** Those that wait for the kernel, oldest first. */
  readonly sends: Request<number>[] = [];
  receiver: Receiver | null = null;
  afterClose: (() => void) | null = null;

  constructor() {
    created(this, 'UDPWRAP');
  }

  get owner(): object | undefined {
    return this.receiver?.socket;
  }

  get fd(): number {
    return native.descriptor(this.native);
  }

  /** Takes over a descriptor. On failure it stays the caller's. */
  open(fd: number): Status {
    return native.open(this.native, fd);
  }

  bind(address: string, port: number, flags = 0): Status {
    return native.bind(this.native, address, port & 0xffff, flags);
  }

  connect(address: string, port: number): Status {
    return native.connect(this.native, address, port);
  }

  disconnect(): Status {
    return native.disconnect(this.native);
  }

  recvStart(receiver: Receiver): Status {
    this.receiver = receiver;
    return native.receiveStart(this.native);
  }

  recvStop(): void {
    native.receiveStop(this.native);
  }

  /** With no address, to the connected peer. `done` never runs before this returns. */
  send(parts: ArrayBufferView[], address: string | undefined, port: number, done?: Sent): void {
    const outcome = native.send(this.native, parts, address, port);
    if (outcome === EAGAIN)
      this.sends.push(new Request('UDPSENDWRAP', (_, later) => done?.(later)));
    else if (done) nextTick(done, outcome);
  }

  getsockname(out: Partial<AddressInfo>): Status {
    return fillAddress(out, native.address(this.native, false));
  }

  getpeername(out: Partial<AddressInfo>): Status {
    return fillAddress(out, native.address(this.native, true));
  }

  setOption(option: number, value: number): Status {
    return value === (value | 0) ? native.setOption(this.native, option, value) : EINVAL;
  }

  /** The value, or a negative Status. */
  option(option: number): number {
    return native.option(this.native, option);
  }

  setMembership(member: boolean, group: string, through: unknown, source = ''): Status {
    return native.setMembership(this.native, member, group, `${through ?? ''}`, source);
  }

  setMulticastInterface(address: string): Status {
    return native.setMulticastInterface(this.native, address);
  }

  getSendQueueSize(): number {
    return native.bytesQueued(this.native);
  }

  getSendQueueCount(): number {
    return native.sendsQueued(this.native);
  }

  close(done?: () => void): void {
    if (typeof done === 'function') this.afterClose ??= done;
    native.close(this.native);
  }

  ref(): void {
    native.setReferenced(this.native, true);
  }

  unref(): void {
    native.setReferenced(this.native, false);
  }

  hasRef(): boolean {
    return native.referenced(this.native);
  }
}

/** A bound handle that is not receiving. */
export function openUdp({
  address,
  port,
  addressType,
  fd,
  flags,
}: UdpEndpoint): UdpHandle | Status {
  const handle = new UdpHandle();
  const anywhere = addressType === 'udp4' ? '0.0.0.0' : '::';
  const status =
    typeof fd === 'number' && fd >= 0
      ? handle.open(fd)
      : handle.bind(address ?? anywhere, port ?? 0, flags);
  if (status) handle.close();
  return status || handle;
}
