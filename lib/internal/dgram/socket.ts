// dgram.Socket: the arguments of its methods. port.ts has the machinery.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { dgramErrors } from 'gyre:internal/dgram/errors';
import { UdpHandle } from 'gyre:internal/dgram/handle';
import { Port, type SocketOptions, type SocketType } from 'gyre:internal/dgram/port';
import { parseSend, send } from 'gyre:internal/dgram/send';
import { channel } from 'gyre:internal/diagnostics/channel';
import { errors } from 'gyre:internal/errors';
import { EventEmitter, errorMonitor, type Listener } from 'gyre:internal/events/emitter';
import { type AddressInfo, checkPort, isIP, Option } from 'gyre:internal/net/address';
import { addressError, EINVAL, insist } from 'gyre:internal/net/status';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

const newSockets = channel('udp.socket');
const state = Symbol('state');

interface BindOptions {
  port?: number;
  address?: string;
  exclusive?: boolean;
  fd?: number;
}

class Shape extends EventEmitter {
  declare type: SocketType;
  declare [state]: Port;

  get _handle(): UdpHandle | null {
    return this[state]?.handle;
  }

  bind(
    first?: number | BindOptions | UdpHandle | Listener,
    second?: string | Listener,
    third?: Listener,
  ): this {
    const port = unbound(this);
    const callback = [first, second, third].findLast((each) => typeof each === 'function');
    if (callback) onceListening(this, callback);
    if (first instanceof UdpHandle) {
      port.adopt(first);
      return this;
    }
    const options: BindOptions =
      typeof first === 'object' && first !== null
        ? first
        : {
            port: first === callback ? 0 : (first as number),
            address: second === callback ? '' : (second as string),
          };
    const { fd, exclusive } = options;
    if (typeof fd === 'number' && fd === (fd | 0) && fd > 0)
      port.bindDescriptor(fd, Boolean(exclusive));
    else
      port.bind(options.address || port.anywhere, checkPort(options.port || 0), Boolean(exclusive));
    return this;
  }

  bindSync(options: BindOptions = {}): AddressInfo {
    check.object('options', options);
    const port = unbound(this);
    const number = checkPort(options.port ?? 0, 'options.port');
    const ip = literal('options.address', options.address || port.anywhere, 'bindSync');
    const status = port.bindNow(ip, number);
    if (status) throw addressError(status, 'bind', ip, number);
    nextTick(() => port.handle && port.announce());
    return this.address();
  }

  connect(remotePort: number, address?: string | Listener, listener?: Listener): void {
    const number = checkPort(remotePort, 'Port', false);
    const callback = typeof address === 'function' ? address : listener;
    const host =
      typeof address === 'function' || address === undefined
        ? ''
        : check.string('address', address);
    const port = unconnected(this);
    port.connected = 'under way';
    if (callback) this.once('connect', callback);
    const conclude = (error: unknown): void => {
      if (error && callback) this.removeListener('connect', callback);
      if (!error) this.emit('connect');
      else if (callback) Reflect.apply(callback, undefined, [error]);
      else this.emit('error', error);
    };
    whenBound(this, () =>
      port.resolve(host || port.loopback, (failure, ip) => {
        if (failure) port.connected = 'no';
        nextTick(conclude, failure || port.connectNow(ip, number));
      }),
    );
  }

  connectSync(remotePort: number, address?: string): void {
    const number = checkPort(remotePort, 'Port', false);
    const port = unconnected(this);
    const ip = literal('address', address || port.loopback, 'connectSync');
    if (port.bound !== 'done') this.bindSync();
    const error = port.connectNow(ip, number);
    if (error) throw error;
    nextTick(() => port.handle && this.emit('connect'));
  }

  disconnect(): void {
    const port = connected(this);
    insist(port.open.disconnect(), 'connect');
    port.connected = 'no';
  }

  send(message: unknown, ...rest: unknown[]): void {
    const port = this[state];
    const outgoing = parseSend(port.connected === 'done', message, rest);
    whenBound(this, () => send(this, port, outgoing));
  }

  sendto(
    message: unknown,
    offset: number,
    length: number,
    port: number,
    address: string,
    callback?: Listener,
  ): void {
    for (const [name, value] of Object.entries({ offset, length, port })) check.number(name, value);
    this.send(message, offset, length, port, check.string('address', address), callback);
  }

  close(callback?: Listener): this {
    this[state].close();
    return typeof callback === 'function' ? this.on('close', callback) : this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this[state].handle) await new Promise<void>((resolve) => this.close(() => resolve()));
  }

  address(): AddressInfo {
    const found = {};
    insist(this[state].open.getsockname(found), 'getsockname');
    return found as AddressInfo;
  }

  remoteAddress(): AddressInfo {
    const found = {};
    insist(connected(this).open.getpeername(found), 'getpeername');
    return found as AddressInfo;
  }

  setBroadcast(flag: unknown): void {
    insist(this[state].open.setOption(Option.broadcast, flag ? 1 : 0), 'setBroadcast');
  }

  setTTL(ttl: number): number {
    return setHops(this, Option.ttl, ttl, 1, 'setTTL');
  }

  setMulticastTTL(ttl: number): number {
    return setHops(this, Option.multicastTtl, ttl, -1, 'setMulticastTTL');
  }

  setMulticastLoopback<Flag>(flag: Flag): Flag {
    insist(this[state].open.setOption(Option.multicastLoop, flag ? 1 : 0), 'setMulticastLoopback');
    return flag;
  }

  setMulticastInterface(address: string): void {
    const handle = this[state].open;
    insist(
      handle.setMulticastInterface(check.string('interfaceAddress', address)),
      'setMulticastInterface',
    );
  }

  addMembership(group: string, through?: string): void {
    setMembership(this, true, group, through);
  }

  dropMembership(group: string, through?: string): void {
    setMembership(this, false, group, through);
  }

  addSourceSpecificMembership(source: string, group: string, through?: string): void {
    setSourceMembership(this, true, source, group, through);
  }

  dropSourceSpecificMembership(source: string, group: string, through?: string): void {
    setSourceMembership(this, false, source, group, through);
  }

  ref(): this {
    this[state].handle?.ref();
    return this;
  }

  unref(): this {
    this[state].handle?.unref();
    return this;
  }

  setRecvBufferSize(size: number): void {
    this[state].bufferSize('recv', checkBufferSize(size));
  }

  setSendBufferSize(size: number): void {
    this[state].bufferSize('send', checkBufferSize(size));
  }

  getRecvBufferSize(): number {
    return this[state].bufferSize('recv');
  }

  getSendBufferSize(): number {
    return this[state].bufferSize('send');
  }

  getSendQueueSize(): number {
    return this[state].open.getSendQueueSize();
  }

  getSendQueueCount(): number {
    return this[state].open.getSendQueueCount();
  }
}

function running(socket: Shape): Port {
  if (socket[state].handle) return socket[state];
  throw dgramErrors.ERR_SOCKET_DGRAM_NOT_RUNNING();
}

function unbound(socket: Shape): Port {
  if (running(socket).bound === 'no') return socket[state];
  throw dgramErrors.ERR_SOCKET_ALREADY_BOUND();
}

function unconnected(socket: Shape): Port {
  if (running(socket).connected === 'no') return socket[state];
  throw dgramErrors.ERR_SOCKET_DGRAM_IS_CONNECTED();
}

function connected(socket: Shape): Port {
  if (running(socket).connected === 'done') return socket[state];
  throw dgramErrors.ERR_SOCKET_DGRAM_NOT_CONNECTED();
}

/** An unbound socket gets a port of its own. */
function whenBound(socket: Shape, action: () => void): void {
  if (running(socket).bound === 'no') socket.bind({ port: 0, exclusive: true });
  socket[state].whenBound(action);
}

/** A failed bind() forgets its callback, so that trying again does not collect them. */
function onceListening(socket: Shape, callback: Listener): void {
  function forget(): void {
    socket.removeListener(errorMonitor, forget).removeListener('listening', listening);
  }
  function listening(): void {
    forget();
    callback.call(socket);
  }
  socket.on(errorMonitor, forget).on('listening', listening);
}

function literal(name: string, address: string, method: string): string {
  if (isIP(check.string(name, address))) return address;
  const reason = `must be a numeric IP address; ${method} does not perform DNS resolution`;
  throw errors.ERR_INVALID_ARG_VALUE(name, address, reason);
}

function checkBufferSize(size: number): number {
  if (typeof size === 'number' && size === size >>> 0) return size;
  throw dgramErrors.ERR_SOCKET_BAD_BUFFER_SIZE();
}

function setHops(
  socket: Shape,
  option: number,
  ttl: number,
  least: number,
  method: string,
): number {
  const hops = Math.trunc(check.number('ttl', ttl));
  insist(
    hops >= least && hops <= 255 ? socket[state].open.setOption(option, hops) : EINVAL,
    method,
  );
  return ttl;
}

function setMembership(socket: Shape, member: boolean, group: string, through?: string): void {
  const handle = socket[state].open;
  if (!group) throw errors.ERR_MISSING_ARGS('multicastAddress');
  insist(
    handle.setMembership(member, `${group}`, through),
    member ? 'addMembership' : 'dropMembership',
  );
}

function setSourceMembership(
  socket: Shape,
  member: boolean,
  source: string,
  group: string,
  through?: string,
): void {
  const handle = socket[state].open;
  check.string('sourceAddress', source);
  check.string('groupAddress', group);
  const status = source ? handle.setMembership(member, group, through, source) : EINVAL;
  insist(status, `${member ? 'add' : 'drop'}SourceSpecificMembership`);
}

function closeOnAbort(socket: Shape, signal: AbortSignal): void {
  const close = (): void => void (socket[state].handle && socket.close());
  if (signal.aborted) {
    close();
    return;
  }
  signal.addEventListener('abort', close, { once: true });
  socket.once('close', () => signal.removeEventListener('abort', close));
}

export type Socket = Shape;
export const Socket = callable(
  Shape,
  function Socket(given: SocketType | SocketOptions, listener?: Listener): unknown {
    if (!(this instanceof Socket)) return Reflect.construct(Socket, [given, listener]);
    const socket = this as Shape;
    const options = typeof given === 'object' && given !== null ? { ...given } : { type: given };
    const signal = check.signal('options.signal', (options as SocketOptions).signal);
    EventEmitter.call(socket);
    socket.type = options.type;
    socket[state] = new Port(socket, options);
    if (typeof listener === 'function') socket.on('message', listener);
    if (signal) closeOnAbort(socket, signal);
    if (newSockets.hasSubscribers) newSockets.publish({ socket });
    return undefined;
  },
);

export function createSocket(type: SocketType | SocketOptions, listener?: Listener): Socket {
  return new Socket(type, listener);
}
