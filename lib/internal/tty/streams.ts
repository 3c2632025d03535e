// tty.ReadStream and tty.WriteStream: Sockets over a terminal.
import { callable } from 'gyre:internal/callable';
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { Socket } from 'gyre:internal/net/socket';
import { descriptorKind, Role, SocketHandle } from 'gyre:internal/net/socket-handle';
import type { SocketOptions } from 'gyre:internal/net/socket-options';
import { EBADF, EINVAL, type Status, systemError, wrappedError } from 'gyre:internal/net/status';
import { getColorDepth, hasColors } from 'gyre:internal/tty/detect';
import { makeSocket } from 'gyre:native/stream';
import * as native from 'gyre:native/tty';

const readline = lazy(() => import('gyre:node/readline'));

const { ERR_INVALID_FD } = defineErrors({
  ERR_INVALID_FD: [RangeError, (fd: unknown) => `"fd" must be a positive integer: ${fd}`],
});

type Callback = (error?: unknown) => void;

class TtyHandle extends SocketHandle {
  constructor(fd: number, blocking: boolean) {
    if (typeof fd !== 'number' || fd !== (fd | 0) || fd < 0) throw ERR_INVALID_FD(fd);
    super(makeSocket(Role.tty), 'TTYWRAP');
    const status = descriptorKind(fd) === 'file' ? EINVAL : this.open(fd, { blocking });
    if (status === 0) return;
    this.close();
    throw wrappedError('ERR_TTY_INIT_FAILED', 'TTY initialization failed', status, 'uv_tty_init');
  }

  setRawMode(raw: unknown): Status {
    return native.setRawMode(this.fd, Boolean(raw));
  }

  /** Leaves the columns and rows in `out`. */
  getWindowSize(out: number[]): Status {
    const size = new Int32Array(2);
    const status = native.windowSize(this.fd, size);
    if (status === 0) [out[0], out[1]] = size;
    return status;
  }
}

class Input extends Socket {
  declare _handle: TtyHandle | null;
  declare isRaw: boolean;
  declare isTTY: boolean;

  setRawMode(mode: unknown): this {
    const status = this._handle?.setRawMode(mode);
    if (status) this.emit('error', systemError(status, 'setRawMode'));
    else this.isRaw = Boolean(mode);
    return this;
  }
}

export type ReadStream = Input;
export const ReadStream = callable(
  Input,
  function ReadStream(fd: number, options?: SocketOptions): unknown {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd, options]);
    const stream = this as Input;
    // What is typed stays with the terminal, for the shell or a child, until the program wants it.
    Socket.call(stream, {
      readableHighWaterMark: 0,
      handle: new TtyHandle(fd, false),
      manualStart: true,
      ...options,
    });
    stream.isRaw = false;
    stream.isTTY = true;
    return undefined;
  },
);

class Output extends Socket {
  declare _handle: TtyHandle | null;
  declare isTTY: boolean;
  declare columns: number | undefined;
  declare rows: number | undefined;
  declare getColorDepth: typeof getColorDepth;
  declare hasColors: typeof hasColors;

  /** For SIGWINCH. */
  _refreshSize(): void {
    const size: number[] = [];
    const status = this._handle?.getWindowSize(size) ?? EBADF;
    if (status) {
      this.emit('error', systemError(status, 'getWindowSize'));
    } else if (size[0] !== this.columns || size[1] !== this.rows) {
      [this.columns, this.rows] = size;
      this.emit('resize');
    }
  }

  getWindowSize(): [columns: number | undefined, rows: number | undefined] {
    return [this.columns, this.rows];
  }

  cursorTo(x: number, y?: number | Callback, callback?: Callback): boolean {
    return readline().default.cursorTo(this, x, y, callback);
  }

  moveCursor(dx: number, dy: number, callback?: Callback): boolean {
    return readline().default.moveCursor(this, dx, dy, callback);
  }

  clearLine(direction: number, callback?: Callback): boolean {
    return readline().default.clearLine(this, direction, callback);
  }

  clearScreenDown(callback?: Callback): boolean {
    return readline().default.clearScreenDown(this, callback);
  }
}

Object.assign(Output.prototype, { isTTY: true, getColorDepth, hasColors });

export type WriteStream = Output;
export const WriteStream = callable(Output, function WriteStream(fd: number): unknown {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  const stream = this as Output;
  // Blocking, so that nothing is lost at exit and output keeps its order with a child's.
  const handle = new TtyHandle(fd, true);
  Socket.call(stream, { readableHighWaterMark: 0, handle, manualStart: true });
  const size: number[] = [];
  if (handle.getWindowSize(size) === 0) [stream.columns, stream.rows] = size;
  return undefined;
});
