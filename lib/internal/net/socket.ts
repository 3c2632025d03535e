// net.Socket: a Duplex over a StreamHandle. dial.ts connects it.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { type AsyncContext, setContext } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import type { Listener } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import type { AddressInfo } from 'gyre:internal/net/address';
import { netErrors } from 'gyre:internal/net/errors';
import type { Server } from 'gyre:internal/net/server';
import { TcpHandle } from 'gyre:internal/net/socket-handle';
import {
  checkTimeout,
  handleFromOptions,
  type KeepAliveOptions,
  keepAliveOf,
  type SocketOptions,
  streamOptions,
  TYPES_OF_SERVICE,
  takeRareOptions,
} from 'gyre:internal/net/socket-options';
import {
  applyKeepAlive,
  applyTimeout,
  attachHandle,
  type Extras,
  extras,
  extrasOf,
  type Handle,
  idleContext,
  localOf,
  noDelay,
  peerOf,
  rememberIdleContext,
  renewTarget,
} from 'gyre:internal/net/socket-state';
import { ENOTCONN, EOF, insist, type Status, systemError } from 'gyre:internal/net/status';
import {
  type Chunk,
  onIdle,
  onInput,
  onInputEnd,
  QUEUED,
  type StreamOwner,
} from 'gyre:internal/net/stream-handle';
import { Duplex } from 'gyre:internal/stream/duplex';
import type { Done } from 'gyre:internal/stream/side';
import type { Batch } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';

const dialling = lazy(() => import('gyre:internal/net/dial'));

type Entry = { chunk: Chunk; encoding?: string };

class Shape extends Duplex implements StreamOwner {
  declare connecting: boolean;
  declare _handle: Handle | null;
  declare server: Server | null;
  /** The server that counts it among its connections. */
  declare _server: Server | null;
  declare timeout: number | undefined;
  declare [noDelay]: boolean;
  declare [idleContext]: AsyncContext;
  declare [extras]: Extras | null;
  // These are the prototype's until they are set.
  declare _hadError: boolean;
  /** The socket under a TLS socket. */
  declare _parent: Shape | null;
  declare _host: string | null;
  declare _sockname: Partial<AddressInfo> | null;
  declare _peername: Partial<AddressInfo> | null | undefined;
  declare resetAndClosing?: boolean;
  declare autoSelectFamilyAttemptedAddresses?: string[];

  connect(...args: unknown[]): this {
    if (this.write === writeAfterEnd) this.write = Shape.prototype.write;
    dialling().connect(this, args);
    return this;
  }

  get pending(): boolean {
    return !this._handle || this.connecting;
  }

  get _connecting(): boolean {
    return this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }

  // Reading

  override _read(): void {
    if (this.pending) this.once('connect', startReading);
    else startReading.call(this);
  }

  // With `onread` nothing is buffered, so the handle must follow the flow directly.
  override pause(): this {
    if (this[extras]?.onRead && !this.pending) stopReading(this);
    return super.pause();
  }

  override resume(): this {
    if (this[extras]?.onRead && !this.pending) startReading.call(this);
    return super.resume();
  }

  override read(size?: number): unknown {
    if (this[extras]?.onRead && !this.pending) startReading.call(this);
    return super.read(size);
  }

  [onInput](input: ArrayBuffer | number): void {
    const wantsMore = this[extras]?.onRead
      ? handOver(this, input)
      : this.push(new BufferView(input as ArrayBuffer));
    if (!wantsMore) stopReading(this);
  }

  [onInputEnd](status: Status): void {
    if (status !== EOF) {
      this.destroy(systemError(status, 'read'));
    } else if (!this.readableEnded) {
      this.push(null);
      this.read(0);
    }
  }

  // Writing

  override _write(chunk: unknown, encoding: string, done: Done): void {
    this._writeGeneric(false, chunk, encoding, done);
  }

  override _writev(batch: Batch, done: Done): void {
    this._writeGeneric(true, batch, '', done);
  }

  /** Every write passes here, where network mocks take it. */
  _writeGeneric(many: boolean, data: unknown, encoding: string, done: Done): void {
    const handle = this._handle;
    if (this.connecting) {
      writeOnceConnected(this, (many ? data : [{ chunk: data, encoding }]) as Entry[], done);
    } else if (handle) {
      const status = many ? handle.writev(data as Entry[]) : handle.write(data as Chunk, encoding);
      settleWrite(handle, status, done);
    } else {
      done(netErrors.ERR_SOCKET_CLOSED());
    }
  }

  override _final(done: Done): void {
    if (this.connecting) {
      this.once('connect', () => this._final(done));
      return;
    }
    // If the peer has gone by now, the reading side has the news.
    const status = this._handle ? this._handle.shutdown(() => done()) : ENOTCONN;
    if (status) done(status === ENOTCONN ? undefined : systemError(status, 'shutdown'));
  }

  get bufferSize(): number | undefined {
    return this._handle ? this.writableLength : undefined;
  }

  get bytesRead(): number {
    return this._handle ? this._handle.bytesRead : (this[extras]?.bytesRead ?? 0);
  }

  get _bytesDispatched(): number {
    return this._handle ? this._handle.bytesWritten : (this[extras]?.bytesWritten ?? 0);
  }

  get bytesWritten(): number | undefined {
    const backlog = this.writableBuffer as Entry[] | undefined;
    if (!backlog) return undefined;
    return this._bytesDispatched + (this[extras]?.waitingBytes ?? 0) + sizeOf(backlog);
  }

  // Closing

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  resetAndDestroy(): this {
    if (!this._handle) return this.destroy(netErrors.ERR_SOCKET_CLOSED());
    if (!(this._handle instanceof TcpHandle)) throw netErrors.ERR_INVALID_HANDLE_TYPE();
    return this.connecting ? this.once('connect', this._reset) : this._reset();
  }

  _reset(): this {
    this.resetAndClosing = true;
    return this.destroy();
  }

  override _destroy(error: unknown, done: Done): void {
    this.connecting = false;
    this[extras]?.dial?.abandon();
    const handle = this._handle;
    if (handle) closeHandle(this, handle, Boolean(error));
    if (this.timeout) applyTimeout(this, 0);
    done(error);
    if (!handle) nextTick(() => this.emit('close'));
    if (this._server) {
      this._server._connections--;
      this._server._emitCloseIfDrained?.();
    }
  }

  // The idle time-out

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (this.destroyed) return this;
    const limit = checkTimeout(milliseconds);
    if (callback !== undefined) check.func('callback', callback);
    this.timeout = milliseconds;
    rememberIdleContext(this);
    applyTimeout(this, limit);
    if (callback === undefined) return this;
    return limit > 0 ? this.once('timeout', callback) : this.removeListener('timeout', callback);
  }

  /** Counts as activity. */
  _unrefTimer(): void {
    if (this.timeout && !this.destroyed) applyTimeout(this, this.timeout);
  }

  _onTimeout(): void {
    this.emit('timeout');
  }

  [onIdle](): void {
    setContext(this[idleContext]);
    this._onTimeout();
  }

  // Options

  setNoDelay(enable: unknown = true): this {
    if (this[noDelay] === Boolean(enable)) return this;
    this[noDelay] = Boolean(enable);
    this._handle?.setNoDelay?.(this[noDelay]);
    return this;
  }

  setKeepAlive(
    enable?: boolean | KeepAliveOptions,
    initialDelay?: number,
    interval?: number,
    count?: number,
  ): this {
    const given = typeof enable === 'object' && enable !== null;
    const wanted = keepAliveOf(given ? enable : { enable, initialDelay, interval, count });
    const before = this[extras]?.keepAlive;
    const same =
      before?.delay === wanted.delay &&
      before.interval === wanted.interval &&
      before.count === wanted.count;
    if (wanted.enable ? before?.enable && same : !before?.enable) return this;
    extrasOf(this).keepAlive = wanted;
    applyKeepAlive(this._handle, wanted);
    return this;
  }

  setTypeOfService(tos: number): this {
    if (Number.isNaN(tos)) throw errors.ERR_INVALID_ARG_TYPE('tos', 'number', tos);
    extrasOf(this).typeOfService = check.integer('tos', tos, TYPES_OF_SERVICE);
    if (!this.pending) insist(this._handle?.setTypeOfService?.(tos) ?? 0, 'setTypeOfService');
    return this;
  }

  getTypeOfService(): number {
    const value = this.pending ? undefined : this._handle?.getTypeOfService?.();
    if (value !== undefined && value < 0) throw systemError(value, 'getTypeOfService');
    return value ?? this[extras]?.typeOfService ?? 0;
  }

  ref(): this {
    if (!this._handle) return this.once('connect', this.ref);
    this._handle.ref?.();
    return this;
  }

  unref(): this {
    if (!this._handle) return this.once('connect', this.unref);
    this._handle.unref?.();
    return this;
  }

  // Addresses

  address(): Partial<AddressInfo> {
    return this._getsockname();
  }

  _getsockname(): Partial<AddressInfo> {
    return localOf(this);
  }

  _getpeername(): Partial<AddressInfo> {
    return peerOf(this);
  }

  get localAddress(): string | undefined {
    return this._getsockname().address;
  }

  get localFamily(): string | undefined {
    return this._getsockname().family;
  }

  get localPort(): number | undefined {
    return this._getsockname().port;
  }

  get remoteAddress(): string | undefined {
    return this._getpeername().address;
  }

  get remoteFamily(): string | undefined {
    return this._getpeername().family;
  }

  get remotePort(): number | undefined {
    return this._getpeername().port;
  }
}

Object.assign(Shape.prototype, { _hadError: false, _parent: null, _host: null, _sockname: null });

function startReading(this: Shape): void {
  const handle = this._handle;
  if (!handle || handle.reading) return;
  handle.reading = true;
  const status = handle.readStart();
  if (status) this.destroy(systemError(status, 'read'));
}

function stopReading(socket: Shape): void {
  const handle = socket._handle;
  if (!handle) return;
  handle.reading = false;
  handle.readStop();
}

/** Gives a read to the `onread` callback, and returns whether that wants more. */
function handOver(socket: Shape, input: ArrayBuffer | number): boolean {
  const { onRead, target } = extrasOf(socket);
  // New memory means that the program gave no usable buffer.
  const buffer = typeof input === 'number' ? (target as Uint8Array) : new BufferView(input);
  const answer = onRead?.callback.call(
    socket,
    typeof input === 'number' ? input : buffer.length,
    buffer,
  );
  if (typeof onRead?.buffer === 'function') renewTarget(socket);
  return answer !== false;
}

function sizeOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, { chunk, encoding }) => sum + Buffer.byteLength(chunk, encoding), 0);
}

function settleWrite(handle: Handle, status: Status, done: Done): void {
  if (status === 0) done();
  else if (status === QUEUED) awaitWrite(handle, done);
  else done(systemError(status, 'write'));
}

function awaitWrite(handle: Handle, done: Done): void {
  handle.afterWrite((status) => settleWrite(handle, status, done));
}

function writeOnceConnected(socket: Shape, entries: Entry[], done: Done): void {
  const more = extrasOf(socket);
  more.waitingBytes = sizeOf(entries);
  function conclude(connected: boolean): void {
    more.waitingBytes = 0;
    socket.removeListener('connect', proceed).removeListener('close', giveUp);
    if (connected) socket._writeGeneric(true, entries, '', done);
    else done(netErrors.ERR_SOCKET_CLOSED_BEFORE_CONNECTION());
  }
  const proceed = (): void => conclude(true);
  const giveUp = (): void => conclude(false);
  socket.on('connect', proceed).on('close', giveUp);
}

function closeHandle(socket: Shape, handle: Handle, hadError: boolean): void {
  const more = extrasOf(socket);
  more.bytesRead = handle.bytesRead;
  more.bytesWritten = handle.bytesWritten;
  handle.owner = null;
  socket._handle = null;
  if (socket._sockname) socket._sockname = null;
  const announce = (): void => void socket.emit('close', hadError);
  if (socket.resetAndClosing && handle.reset) {
    socket.resetAndClosing = false;
    handle.reset(announce);
  } else {
    handle.close(announce);
  }
}

/** Without allowHalfOpen the peer's end ends this side too, and a write should say who did it. */
function blameLateWrites(this: Shape): void {
  if (!this.allowHalfOpen) this.write = writeAfterEnd;
}

function writeAfterEnd(
  this: Shape,
  chunk: unknown,
  encoding?: string | Done | null,
  callback?: Done,
): boolean {
  if (!this.writableEnded) return Duplex.prototype.write.call(this, chunk, encoding, callback);
  const error = Object.assign(new Error('This socket has been ended by the other party'), {
    code: 'EPIPE',
  });
  const done = typeof encoding === 'function' ? encoding : callback;
  if (typeof done === 'function') nextTick(done, error);
  this.destroy(error);
  return false;
}

export type Socket = Shape;
export const Socket = callable(
  Shape,
  function Socket(given?: SocketOptions | number | null): unknown {
    if (!(this instanceof Socket)) return Reflect.construct(Socket, [given]);
    const socket = this as Shape;
    const options = typeof given === 'number' ? { fd: given } : (given ?? {});
    const forStream = streamOptions(options);
    // Assigned through `this`, so that V8 makes room for them inside the object.
    this.connecting = false;
    this._handle = null;
    this.server = null;
    this._server = null;
    this.timeout = undefined;
    this[noDelay] = Boolean(options.noDelay);
    this[idleContext] = undefined;
    this[extras] = null;
    takeRareOptions(socket, options);
    Duplex.call(socket, forStream);
    socket.on('end', blameLateWrites);

    const handle = handleFromOptions(socket, options);
    if (handle === undefined) return undefined;
    // Its signal may have been aborted already.
    if (socket.destroyed) return handle.close();
    attachHandle(socket, handle);
    if (options.readable === false || socket[extras]?.bound) return undefined;
    if (options.pauseOnCreate) {
      stopReading(socket);
      socket.readableFlowing = false;
    } else if (!options.manualStart) {
      socket.read(0);
    }
    return undefined;
  },
);
