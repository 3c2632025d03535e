// net.Server.

import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { channel } from 'gyre:internal/diagnostics/channel';
import { noteClosed, noteListening } from 'gyre:internal/doctor/servers';
import { errors } from 'gyre:internal/errors';
import {
  captureRejectionSymbol,
  EventEmitter,
  type EventName,
  type Listener,
} from 'gyre:internal/events/emitter';
import { type AddressInfo, checkBlockList, isBlocked } from 'gyre:internal/net/address';
import { asCount, normalizeArgs } from 'gyre:internal/net/arguments';
import type { BlockList } from 'gyre:internal/net/block-list';
import { adopt, BoundSocket } from 'gyre:internal/net/bound-socket';
import { netErrors } from 'gyre:internal/net/errors';
import { ListenerHandle, type ServerHandle } from 'gyre:internal/net/listener-handle';
import {
  ALREADY_BOUND,
  endpointOf,
  type ListenOptions,
  openListener,
  resolveHost,
} from 'gyre:internal/net/listening';
import { type Endpoint, sharing } from 'gyre:internal/net/sharing';
import { Socket } from 'gyre:internal/net/socket';
import { SocketHandle } from 'gyre:internal/net/socket-handle';
import { checkKeepAliveDelay } from 'gyre:internal/net/socket-options';
import { type Handle, noDelay } from 'gyre:internal/net/socket-state';
import {
  addressError,
  describedError,
  insist,
  type Status,
  systemError,
} from 'gyre:internal/net/status';
import { getDefaultHighWaterMark } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';

const newConnections = channel('net.server.socket');
const listenBegan = channel('tracing:net.server.listen:asyncStart');
const listenEnded = channel('tracing:net.server.listen:asyncEnd');
const listenFailed = channel('tracing:net.server.listen:error');

const DEFAULT_BACKLOG = 511;

export interface ServerOptions {
  allowHalfOpen?: boolean;
  pauseOnConnect?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  highWaterMark?: number;
  blockList?: unknown;
}

type Count = (error: unknown, count?: number) => void;

/** The connections that have been sent to one child process. It emits 'exit' when that is gone. */
export interface SentConnections extends EventEmitter {
  getConnections(done: Count): void;
  close(done: () => void): void;
}

class Shape extends EventEmitter {
  declare _handle: ServerHandle | null;
  declare _connections: number;
  declare _workers: SentConnections[];
  declare _unref: boolean;
  /** Changes with each listen() and close(), so that an answer that comes late is ignored. */
  declare _listeningId: number;
  declare _pipeName?: string;
  declare _connectionKey?: string;
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare noDelay: boolean;
  declare keepAlive: boolean;
  /** In seconds. */
  declare keepAliveInitialDelay: number;
  declare highWaterMark: number;
  declare blockList?: BlockList;
  declare maxConnections?: number | null;
  declare dropMaxConnection?: boolean;

  get listening(): boolean {
    return Boolean(this._handle);
  }

  listen(...args: unknown[]): this {
    const [given, callback] = normalizeArgs<ListenOptions>(args);
    if (this._handle) throw netErrors.ERR_SERVER_ALREADY_LISTEN();
    if (listenBegan.hasSubscribers) listenBegan.publish({ server: this, options: given });
    if (callback) this.once('listening', callback);
    this._listeningId++;
    const backlog = given.backlog || asCount(args[1]) || asCount(args[2]);
    let source = given._handle || given.handle || given;
    if (source instanceof BoundSocket) {
      const address = source.address();
      if (typeof address === 'string') this._pipeName = address;
      source = source[adopt]().handle;
    }
    if (source instanceof SocketHandle) source = { fd: source.release() };
    closeOnAbort(this, given);
    if (source instanceof ListenerHandle) {
      serve(this, source, { ...ALREADY_BOUND, backlog });
    } else {
      const anyPort = args.length === 0 || typeof args[0] === 'function';
      listenAsAsked(this, anyPort ? { port: 0 } : (source as ListenOptions), backlog);
    }
    return this;
  }

  address(): Partial<AddressInfo> | string | null {
    if (this._pipeName) return this._pipeName;
    if (!this._handle?.getsockname) return null;
    const found: Partial<AddressInfo> = {};
    insist(this._handle.getsockname(found), 'address');
    return found.address === undefined ? null : found;
  }

  close(callback?: (error?: Error) => void): this {
    this._listeningId++;
    const handle = this._handle;
    if (typeof callback === 'function') {
      this.once('close', handle ? callback : () => callback(netErrors.ERR_SERVER_NOT_RUNNING()));
    }
    this._handle = null;
    noteClosed(this);
    handle?.close();
    let open = this._workers.length;
    if (open === 0) this._emitCloseIfDrained();
    for (const sent of this._workers) {
      sent.close(() => {
        if (--open > 0) return;
        this._connections = 0;
        this._emitCloseIfDrained();
      });
    }
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this._handle) return;
    await new Promise<void>((resolve, reject) => {
      this.close((error) => (error ? reject(error) : resolve()));
    });
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && !this._connections) nextTick(() => this.emit('close'));
  }

  getConnections(callback: Count): this {
    let total = this._connections;
    let awaited = this._workers.length;
    if (awaited === 0) nextTick(callback, null, total);
    for (const sent of this._workers) {
      sent.getConnections((error, count = 0) => {
        total += count;
        if (awaited <= 0 || (--awaited > 0 && !error)) return;
        awaited = 0;
        if (error) nextTick(callback, error);
        else nextTick(callback, null, total);
      });
    }
    return this;
  }

  _setupWorker(sent: SentConnections): void {
    this._workers.push(sent);
    sent.once('exit', () => {
      this._workers = this._workers.filter((other) => other !== sent);
    });
  }

  ref(): this {
    this._unref = false;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this._unref = true;
    this._handle?.unref();
    return this;
  }

  [captureRejectionSymbol](error: unknown, event: EventName, socket: Socket): void {
    if (event === 'connection') socket.destroy(error);
    else this.emit('error', error);
  }
}

function closeOnAbort(server: Shape, options: ListenOptions): void {
  const signal = check.signal('options.signal', options.signal);
  if (signal === undefined) return;
  const close = (): void => void server.close();
  if (signal.aborted) {
    nextTick(close);
    return;
  }
  signal.addEventListener('abort', close, { once: true });
  server.once('close', () => signal.removeEventListener('abort', close));
}

function listenAsAsked(server: Shape, options: ListenOptions, backlog: number | undefined): void {
  const where = endpointOf(options, backlog);
  const exclusive = Boolean(options.exclusive) || options.reusePort === true;
  const id = server._listeningId;
  server._pipeName = where.addressType === -1 ? (where.address as string) : undefined;
  if (where.addressType !== 4 || !options.host) {
    acquire(server, where, exclusive);
    return;
  }
  resolveHost(options.host, (error, address) => {
    if (id !== server._listeningId) return;
    if (error) server.emit('error', error);
    else
      acquire(server, { ...where, address, addressType: address.includes(':') ? 6 : 4 }, exclusive);
  });
}

function acquire(server: Shape, where: Endpoint, exclusive: boolean): void {
  if (exclusive || sharing.broker === undefined) {
    const opened = openListener(where);
    if (typeof opened === 'number') {
      failToListen(server, opened, where);
      return;
    }
    // Connections that wait on an inherited socket were made without the option.
    if (server.noDelay && where.fd === undefined && !opened.isPipe) opened.passNoDelay();
    serve(server, opened, where);
    return;
  }
  const id = server._listeningId;
  sharing.broker.listen(server, where, (status, handle) => {
    if (id !== server._listeningId) handle?.close();
    else if (handle && !status) serve(server, handle, where);
    else
      server.emit(
        'error',
        addressError(status, 'bind', where.address as string, where.port as number),
      );
  });
}

function failToListen(server: Shape, status: Status, { address, port }: Endpoint): void {
  const error = describedError(status, 'listen', address, port);
  if (listenFailed.hasSubscribers) listenFailed.publish({ server, error });
  nextTick(() => server.emit('error', error));
}

function serve(server: Shape, handle: ServerHandle, where: Endpoint): void {
  handle.owner = server;
  handle.onconnection = (status, client) => {
    if (client && !status) admit(server, client, handle.passesNoDelay === true);
    else server.emit('error', systemError(status, 'accept'));
  };
  const status = handle.listen(where.backlog || DEFAULT_BACKLOG);
  if (status) {
    handle.close();
    failToListen(server, status, where);
    return;
  }
  server._handle = handle;
  const family = where.address?.includes(':') && where.addressType === 4 ? 6 : where.addressType;
  server._connectionKey = `${family}:${where.address}:${where.port}`;
  if (server._unref) handle.unref();
  noteListening(server, handle, where.address);
  if (listenEnded.hasSubscribers) listenEnded.publish({ server });
  nextTick(() => server._handle && server.emit('listening'));
}

function describeDrop(client: Handle): object | undefined {
  if (!client.getsockname) return undefined;
  const local: Partial<AddressInfo> = {};
  const remote: Partial<AddressInfo> = {};
  client.getsockname(local);
  client.getpeername?.(remote);
  return {
    __proto__: null,
    localAddress: local.address,
    localPort: local.port,
    localFamily: local.family,
    remoteAddress: remote.address,
    remotePort: remote.port,
    remoteFamily: remote.family,
  };
}

function isUnwelcome({ blockList }: Shape, client: Handle): boolean {
  if (!blockList || !client.getpeername) return false;
  const peer: Partial<AddressInfo> = {};
  client.getpeername(peer);
  // A peer that has reset the connection has no address any more, but its data may still be read.
  return peer.address === undefined || isBlocked(blockList, peer.address);
}

function admit(server: Shape, client: Handle, hasNoDelay: boolean): void {
  if (server._connections >= (server.maxConnections ?? Infinity)) {
    const details = describeDrop(client);
    client.close();
    server.emit('drop', ...(details ? [details] : []));
    return;
  }
  if (isUnwelcome(server, client)) {
    client.close();
    return;
  }
  const socket = new Socket({
    handle: client,
    allowHalfOpen: server.allowHalfOpen,
    pauseOnCreate: server.pauseOnConnect,
    highWaterMark: server.highWaterMark,
  });
  socket[noDelay] = hasNoDelay;
  socket.setNoDelay(server.noDelay);
  if (server.keepAlive) socket.setKeepAlive(true, server.keepAliveInitialDelay * 1000);
  socket.server = socket._server = server;
  server._connections++;
  server.emit('connection', socket);
  if (newConnections.hasSubscribers) newConnections.publish({ socket });
}

export type Server = Shape;
export const Server = callable(
  Shape,
  function Server(given?: ServerOptions | Listener | null, listener?: Listener): unknown {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    const server = this as Shape;
    const options = typeof given === 'function' ? {} : (given ?? {});
    if (typeof options !== 'object') throw errors.ERR_INVALID_ARG_TYPE('options', 'Object', given);
    const delay = checkKeepAliveDelay(options.keepAliveInitialDelay);
    const mark =
      options.highWaterMark === undefined
        ? -1
        : check.number('options.highWaterMark', options.highWaterMark);
    EventEmitter.call(server);
    server._connections = 0;
    server._handle = null;
    server._workers = [];
    server._unref = false;
    server._listeningId = 1;
    server.allowHalfOpen = options.allowHalfOpen || false;
    server.pauseOnConnect = Boolean(options.pauseOnConnect);
    server.noDelay = Boolean(options.noDelay);
    server.keepAlive = Boolean(options.keepAlive);
    server.keepAliveInitialDelay = Math.max(0, Math.trunc(delay / 1000)) || 0;
    server.highWaterMark = mark < 0 ? getDefaultHighWaterMark() : mark;
    if (options.blockList)
      server.blockList = checkBlockList('options.blockList', options.blockList);
    const onConnection = typeof given === 'function' ? given : listener;
    if (typeof onConnection === 'function') server.on('connection', onConnection);
    return undefined;
  },
);
