// What a Socket keeps to itself, and how it takes on a handle. An accepted connection that only
// reads and writes has no Extras, which keeps an idle one small.
import { currentContext } from 'gyre:internal/context';
import type { AddressInfo } from 'gyre:internal/net/address';
import type { BlockList } from 'gyre:internal/net/block-list';
import type { Socket } from 'gyre:internal/net/socket';
import type { TcpHandle } from 'gyre:internal/net/socket-handle';
import type { StreamHandle } from 'gyre:internal/net/stream-handle';
import { clearTimeout, Timeout } from 'gyre:internal/timers/timeout';

/** Any StreamHandle will do. A Socket uses whichever of TCP's further methods it finds. */
export type Handle = StreamHandle &
  Partial<Omit<TcpHandle, keyof StreamHandle>> & { readonly vacant?: boolean };

export interface OnRead {
  buffer: Uint8Array | (() => Uint8Array);
  callback: (this: Socket, size: number, buffer: Uint8Array) => unknown;
}

export interface KeepAlive {
  enable: boolean;
  /** In seconds. */
  delay: number;
  interval: number | undefined;
  count: number | undefined;
}

export class Extras {
  keepAlive: KeepAlive | undefined;
  typeOfService: number | undefined;
  blockList: BlockList | undefined;
  onRead: OnRead | undefined;
  /** Where the next read goes, with `onRead`. */
  target: Uint8Array | undefined;
  /** The connect() in progress. */
  dial: { abandon(): void } | undefined;
  /** The size of the write that waits for the connection. */
  waitingBytes = 0;
  /** Stands in for the handle's idle time-out while there is no handle. */
  timer: Timeout | undefined;
  /** The counts of a handle that has closed. */
  bytesRead = 0;
  bytesWritten = 0;
  /** Its handle came from a BoundSocket. */
  bound = false;
}

export const extras = Symbol('extras');
export const noDelay = Symbol('noDelay');
export const idleContext = Symbol('idleContext');

export function extrasOf(socket: Socket): Extras {
  socket[extras] ??= new Extras();
  return socket[extras];
}

/** Makes the handle the socket's own. What was asked of the socket before now applies to it. */
export function attachHandle(socket: Socket, handle: Handle): void {
  socket._handle = handle;
  handle.owner = socket;
  if (socket._sockname) socket._sockname = null;
  if (socket[extras]?.onRead) renewTarget(socket);
  if (socket.timeout) applyTimeout(socket, socket.timeout);
}

export function renewTarget(socket: Socket): void {
  const more = extrasOf(socket);
  const source = more.onRead?.buffer;
  const target = typeof source === 'function' ? source() : source;
  if (!(target instanceof Uint8Array)) return;
  more.target = target;
  socket._handle?.readInto(target);
}

/** Options need a descriptor, which a socket has only once it connects. */
export function applyOptions(socket: Socket): void {
  const handle = socket._handle;
  const { keepAlive, typeOfService } = extrasOf(socket);
  if (socket[noDelay]) handle?.setNoDelay?.(true);
  if (keepAlive?.enable) applyKeepAlive(handle, keepAlive);
  if (typeOfService !== undefined) handle?.setTypeOfService?.(typeOfService);
}

export function applyKeepAlive(handle: Handle | null, wanted: KeepAlive): void {
  handle?.setKeepAlive?.(wanted.enable, wanted.delay, wanted.interval, wanted.count);
}

/** Counts from now. 0 turns it off. */
export function applyTimeout(socket: Socket, milliseconds: number): void {
  const more = socket[extras];
  if (more?.timer !== undefined) {
    clearTimeout(more.timer);
    more.timer = undefined;
  }
  if (socket._handle?.setIdleLimit) {
    socket._handle.setIdleLimit(milliseconds);
  } else if (milliseconds > 0) {
    extrasOf(socket).timer = new Timeout(
      () => socket._onTimeout(),
      milliseconds,
      undefined,
      false,
      false,
    );
  }
}

export function rememberIdleContext(socket: Socket): void {
  socket[idleContext] = currentContext();
}

/** Asks the handle once, and keeps the answer, which outlives the connection. */
export function peerOf(socket: Socket): Partial<AddressInfo> {
  if (socket._peername) return socket._peername;
  const found = {};
  if (!socket.connecting && socket._handle?.getpeername?.(found) === 0) socket._peername = found;
  return found;
}

export function localOf(socket: Socket): Partial<AddressInfo> {
  if (socket._sockname) return socket._sockname;
  const found = {};
  if (socket._handle?.getsockname?.(found) === 0 && !socket.connecting) socket._sockname = found;
  return found;
}
