// The options of Socket's constructor and setters, checked.
import * as check from 'gyre:internal/check';
import { limited } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { checkBlockList } from 'gyre:internal/net/address';
import { adopt, BoundSocket } from 'gyre:internal/net/bound-socket';
import { netErrors } from 'gyre:internal/net/errors';
import type { Socket } from 'gyre:internal/net/socket';
import { descriptorKind, PipeHandle, TcpHandle } from 'gyre:internal/net/socket-handle';
import { extrasOf, type Handle, type KeepAlive, type OnRead } from 'gyre:internal/net/socket-state';
import { insist } from 'gyre:internal/net/status';
import type { DuplexOptions } from 'gyre:internal/stream/duplex';
import { MAX_DELAY } from 'gyre:internal/timers/timeout';

const warnings = lazy(() => import('gyre:internal/process/warning'));

export interface SocketOptions extends DuplexOptions {
  fd?: number;
  handle?: Handle | BoundSocket;
  onread?: OnRead;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  typeOfService?: number;
  blockList?: unknown;
  /** Starts paused, with nothing read. */
  pauseOnCreate?: boolean;
  /** Reads nothing until the program asks. */
  manualStart?: boolean;
}

export interface KeepAliveOptions {
  enable?: unknown;
  initialDelay?: number;
  interval?: number;
  count?: number;
}

const OBJECT_MODES = ['objectMode', 'readableObjectMode', 'writableObjectMode'] as const;
export const TYPES_OF_SERVICE = { min: 0, max: 255 };

/** What Duplex is to be given. The socket emits 'close' itself, once its handle has closed. */
export function streamOptions(options: SocketOptions): DuplexOptions {
  if (options.objectMode || options.readableObjectMode || options.writableObjectMode) {
    const name = OBJECT_MODES.find((each) => options[each]) ?? 'objectMode';
    throw errors.ERR_INVALID_ARG_VALUE(`options.${name}`, options[name], 'is not supported');
  }
  return {
    ...options,
    allowHalfOpen: Boolean(options.allowHalfOpen),
    emitClose: false,
    autoDestroy: true,
    decodeStrings: false,
  };
}

function seconds(milliseconds: number | undefined): number {
  return Math.max(0, Math.trunc(Number(milliseconds) / 1000)) || 0;
}

export function keepAliveOf({
  enable,
  initialDelay,
  interval,
  count,
}: KeepAliveOptions): KeepAlive {
  return {
    enable: Boolean(enable),
    delay: seconds(initialDelay),
    interval: interval === undefined ? undefined : seconds(interval),
    count,
  };
}

export function checkKeepAliveDelay(delay: unknown): number {
  return delay === undefined ? 0 : check.number('options.keepAliveInitialDelay', delay);
}

/** Notes the options that few sockets have. */
export function takeRareOptions(socket: Socket, options: SocketOptions): void {
  const { onread, typeOfService } = options;
  const initialDelay = checkKeepAliveDelay(options.keepAliveInitialDelay);
  if (options.keepAlive) extrasOf(socket).keepAlive = keepAliveOf({ enable: true, initialDelay });
  if (typeOfService !== undefined) {
    extrasOf(socket).typeOfService = check.integer(
      'options.typeOfService',
      typeOfService,
      TYPES_OF_SERVICE,
    );
  }
  if (options.blockList) {
    extrasOf(socket).blockList = checkBlockList('options.blockList', options.blockList);
  }
  const hasBuffer = onread?.buffer instanceof Uint8Array || typeof onread?.buffer === 'function';
  if (hasBuffer && typeof onread.callback === 'function') {
    extrasOf(socket).onRead = { buffer: onread.buffer, callback: onread.callback };
  }
}

/** The handle for a connected descriptor, which it takes over. */
export function handleFromDescriptor(fd: number): TcpHandle | PipeHandle {
  const kind = descriptorKind(check.integer('fd', fd, check.DESCRIPTORS));
  if (kind !== 'tcp' && kind !== 'pipe' && kind !== 'local') {
    throw netErrors.ERR_INVALID_FD_TYPE(kind.toUpperCase());
  }
  const handle = kind === 'tcp' ? new TcpHandle() : new PipeHandle();
  const status = handle.open(fd);
  if (status) handle.close();
  insist(status, 'open');
  return handle;
}

export function handleFromOptions(
  socket: Socket,
  { handle, fd }: SocketOptions,
): Handle | undefined {
  if (!(handle instanceof BoundSocket))
    return handle || (fd === undefined ? undefined : handleFromDescriptor(fd));
  extrasOf(socket).bound = true;
  return handle[adopt]().asClient();
}

export function checkTimeout(milliseconds: unknown, name = 'msecs'): number {
  const value = check.number(name, milliseconds);
  if (!(value >= 0 && Number.isFinite(value))) {
    throw errors.ERR_OUT_OF_RANGE(name, 'a non-negative finite number', value);
  }
  limited(value);
  if (value <= MAX_DELAY) return value;
  warnings().emitWarning(
    `${value} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${MAX_DELAY}.`,
    'TimeoutOverflowWarning',
  );
  return MAX_DELAY;
}
