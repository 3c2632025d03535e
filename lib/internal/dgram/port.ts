// The life of a dgram.Socket's handle: bound, perhaps connected, closed. What is asked of it while
// it binds waits its turn.
import { BufferView } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { dgramErrors } from 'gyre:internal/dgram/errors';
import { type Receiver, UdpHandle } from 'gyre:internal/dgram/handle';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import {
  checkBlockList,
  checkHost,
  IPV6_ONLY,
  isBlocked,
  isIP,
  Option,
  REUSE_ADDRESS,
  REUSE_PORT,
} from 'gyre:internal/net/address';
import type { BlockList } from 'gyre:internal/net/block-list';
import { netErrors } from 'gyre:internal/net/errors';
import { sharing, type UdpEndpoint } from 'gyre:internal/net/sharing';
import {
  addressError,
  EINVAL,
  insist,
  type Status,
  systemError,
  wrappedError,
} from 'gyre:internal/net/status';
import { nextTick } from 'gyre:internal/ticks';
import { descriptorKind } from 'gyre:native/stream';
import type { AbortSignal } from 'gyre:web/abort';

const dns = lazy(() => import('gyre:node/dns'));

export type SocketType = 'udp4' | 'udp6';
type Resolved = (error: unknown, ip: string) => void;
type Lookup = (host: string, family: number, done: Resolved) => unknown;
type Stage = 'no' | 'under way' | 'done';

export interface SocketOptions {
  type: SocketType;
  reuseAddr?: boolean;
  reusePort?: boolean;
  ipv6Only?: boolean;
  recvBufferSize?: number;
  sendBufferSize?: number;
  lookup?: Lookup;
  signal?: AbortSignal;
  receiveBlockList?: unknown;
  sendBlockList?: unknown;
}

export const BUFFERS = {
  recv: Option.receiveBufferSize,
  send: Option.sendBufferSize,
};

export class Port implements Receiver {
  readonly socket: EventEmitter;
  readonly #options: SocketOptions;
  readonly #family: 4 | 6;
  readonly #unwanted: BlockList | undefined;
  readonly #forbidden: BlockList | undefined;
  #waiting: (() => void)[] = [];
  #closing = false;
  /** Null once it is closed. */
  handle: UdpHandle | null;
  bound: Stage = 'no';
  connected: Stage = 'no';

  constructor(socket: EventEmitter, options: SocketOptions) {
    for (const name of ['recvBufferSize', 'sendBufferSize'] as const) {
      if (options[name]) check.integer(`options.${name}`, options[name], check.UINT32);
    }
    this.#unwanted = checkBlockList('options.receiveBlockList', options.receiveBlockList);
    this.#forbidden = checkBlockList('options.sendBlockList', options.sendBlockList);
    if (options.lookup !== undefined) check.func('lookup', options.lookup);
    if (options.type !== 'udp4' && options.type !== 'udp6') throw dgramErrors.ERR_SOCKET_BAD_TYPE();
    this.socket = socket;
    this.#options = options;
    this.#family = options.type === 'udp4' ? 4 : 6;
    this.handle = new UdpHandle();
  }

  /** The handle, of a socket that must be open. */
  get open(): UdpHandle {
    if (this.handle) return this.handle;
    throw dgramErrors.ERR_SOCKET_DGRAM_NOT_RUNNING();
  }

  get anywhere(): string {
    return this.#family === 4 ? '0.0.0.0' : '::';
  }

  get loopback(): string {
    return this.#family === 4 ? '127.0.0.1' : '::1';
  }

  get #flags(): number {
    const { ipv6Only, reusePort, reuseAddr } = this.#options;
    return (
      (ipv6Only ? IPV6_ONLY : 0) | (reusePort ? REUSE_PORT : 0) | (reuseAddr ? REUSE_ADDRESS : 0)
    );
  }

  /** `done` does not run if the socket closes meanwhile. */
  resolve(host: string, done: Resolved): void {
    const { lookup } = this.#options;
    const ifOpen: Resolved = (error, ip) => this.handle && done(error, ip);
    if (lookup) lookup(host, this.#family, ifOpen);
    else if (isIP(host)) nextTick(ifOpen, null, host);
    else dns().default.lookup(host, this.#family, ifOpen);
  }

  speaks(ip: unknown): boolean {
    return typeof ip === 'string' && isIP(ip) === this.#family;
  }

  /** The error if nothing may be sent there. */
  veto(ip: string): Error | undefined {
    return this.#forbidden && isBlocked(this.#forbidden, ip)
      ? netErrors.ERR_IP_BLOCKED(ip)
      : undefined;
  }

  /** Runs the action now, or once the binding in progress has succeeded. */
  whenBound(action: () => void): void {
    if (this.bound === 'done') action();
    else this.#waiting.push(action);
  }

  bind(host: string, port: number, exclusive: boolean): void {
    if (!isIP(host)) checkHost('hostname', host);
    this.bound = 'under way';
    this.resolve(host, (error, ip) => {
      if (error) {
        this.#failToBind(error);
      } else if (sharing.broker && !exclusive && !this.#options.reusePort) {
        this.#share(
          { address: ip, port, addressType: this.#options.type, flags: this.#flags },
          'bind',
        );
      } else {
        const status = this.bindNow(ip, port);
        if (status) this.#failToBind(addressError(status, 'bind', ip, port));
        else this.announce();
      }
    });
  }

  bindNow(ip: string, port: number): Status {
    const status = this.speaks(ip) ? this.open.bind(ip, port, this.#flags) : EINVAL;
    if (status === 0) this.#start();
    return status;
  }

  bindDescriptor(fd: number, exclusive: boolean): void {
    if (sharing.broker && !exclusive) {
      this.bound = 'under way';
      this.#share({ address: null, port: null, addressType: this.#options.type, fd }, 'open');
      return;
    }
    const kind = descriptorKind(fd);
    if (kind !== 'udp')
      throw netErrors.ERR_INVALID_FD_TYPE(kind === 'local' ? 'PIPE' : kind.toUpperCase());
    insist(this.open.open(fd), 'open');
    this.#start();
    this.announce();
  }

  /** Takes a handle that is bound already, in place of its own. */
  adopt(handle: UdpHandle): void {
    if (!this.open.hasRef()) handle.unref();
    this.open.close();
    this.handle = handle;
    this.#start();
    this.announce();
  }

  announce(): void {
    const waiting = this.#waiting;
    this.#waiting = [];
    this.socket.emit('listening');
    for (const action of waiting) if (this.handle) action();
    this.#closeIfAsked();
  }

  connectNow(ip: string, port: number): Error | undefined {
    const veto = this.veto(ip);
    const status = veto ? 0 : this.speaks(ip) ? this.open.connect(ip, port) : EINVAL;
    const error = status ? addressError(status, 'connect', ip, port) : veto;
    this.connected = error ? 'no' : 'done';
    return error;
  }

  /** It takes its turn behind whatever waits for the binding. */
  close(): void {
    if (this.#waiting.length > 0) {
      this.#closing = true;
      return;
    }
    this.open.close();
    this.handle = null;
    nextTick(() => this.socket.emit('close'));
  }

  /** Sets the size unless it is undefined, and otherwise returns it. */
  bufferSize(which: keyof typeof BUFFERS, size?: number): number {
    const result =
      size === undefined
        ? this.open.option(BUFFERS[which])
        : this.open.setOption(BUFFERS[which], size);
    if (result >= 0) return result;
    throw wrappedError(
      'ERR_SOCKET_BUFFER_SIZE',
      'Could not get or set buffer size',
      result,
      `uv_${which}_buffer_size`,
    );
  }

  message(bytes: ArrayBuffer, address: string, port: number): void {
    if (isBlocked(this.#unwanted, address)) return;
    const family = address.includes(':') ? 'IPv6' : 'IPv4';
    this.socket.emit('message', new BufferView(bytes), {
      address,
      family,
      port,
      size: bytes.byteLength,
    });
  }

  failed(status: Status): void {
    this.socket.emit('error', systemError(status, 'recvmsg'));
  }

  #share(where: UdpEndpoint, syscall: string): void {
    sharing.broker?.bind(this.socket, where, (status, handle) => {
      if (!this.handle) handle?.close();
      else if (handle && !status) this.adopt(handle);
      else
        this.#failToBind(
          addressError(status, syscall, where.address ?? undefined, where.port ?? undefined),
        );
    });
  }

  #start(): void {
    const { recvBufferSize, sendBufferSize } = this.#options;
    this.bound = 'done';
    this.open.recvStart(this);
    if (recvBufferSize) this.bufferSize('recv', recvBufferSize);
    if (sendBufferSize) this.bufferSize('send', sendBufferSize);
  }

  #failToBind(error: unknown): void {
    this.bound = 'no';
    if (this.connected === 'under way') this.connected = 'no';
    this.#waiting = [];
    this.#closeIfAsked();
    this.socket.emit('error', error);
  }

  #closeIfAsked(): void {
    if (this.#closing && this.handle) this.close();
  }
}
