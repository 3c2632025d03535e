// ChildProcess: one child, its pipes, and the events of its life.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { type Command, signalNumber, toNative } from 'gyre:internal/child-process/command';
import { spawnError, systemError } from 'gyre:internal/child-process/errors';
import type { Messaging } from 'gyre:internal/child-process/ipc';
import { type Backed, readStdio } from 'gyre:internal/child-process/stdio';
import { created, currentContext, destroyed, type Resource } from 'gyre:internal/context';
import { channel } from 'gyre:internal/diagnostics/channel';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import type { Socket } from 'gyre:internal/net/socket';
import type { PipeHandle } from 'gyre:internal/net/socket-handle';
import { signalName } from 'gyre:internal/process/signals';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/spawn';

const handles = lazy(() => import('gyre:internal/net/socket-handle'));
const sockets = lazy(() => import('gyre:internal/net/socket'));
const ipc = lazy(() => import('gyre:internal/child-process/ipc'));

const newChildren = channel('child_process');
const spawnBegan = channel('tracing:child_process.spawn:start');
const spawnEnded = channel('tracing:child_process.spawn:end');
const spawnFailed = channel('tracing:child_process.spawn:error');

/** The failures to start that are emitted. The rest are mistakes of the caller's, and are thrown. */
const CIRCUMSTANTIAL = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'];
const ESRCH = -3;

/** Streams that another child reads in our place. */
const lent = new WeakSet<object>();

class ProcessHandle implements Resource {
  asyncContext = currentContext();
  readonly native = native.makeChild(this, exited);
  readonly owner: Shape;

  constructor(owner: Shape) {
    this.owner = owner;
    created(this, 'PROCESSWRAP');
  }
}

class Shape extends EventEmitter implements Partial<Messaging> {
  /** Null unless it is running. */
  declare _handle: ProcessHandle | null;
  /** 'close' waits for the exit, each output pipe and the IPC channel. */
  declare _unfinished: number;
  declare connected: boolean;
  declare signalCode: string | null;
  declare exitCode: number | null;
  declare killed: boolean;
  declare spawnfile: string | null;
  declare spawnargs: string[];
  declare pid: number | undefined;
  declare stdin: Socket | null;
  declare stdout: Socket | null;
  declare stderr: Socket | null;
  declare stdio: (Socket | null)[];
  declare send?: Messaging['send'];
  declare disconnect?: Messaging['disconnect'];

  spawn(options: Command): number {
    const command = { __proto__: null, ...check.object('options', options) };
    const wiring = readStdio(command.stdio, false);
    const serialization =
      check.oneOf('options.serialization', command.serialization, [
        undefined,
        'json',
        'advanced',
      ]) ?? 'json';
    const ipcPosition = wiring.findIndex(({ kind }) => kind === 'ipc');
    if (ipcPosition >= 0) {
      const inherited =
        command.envPairs === undefined ? [] : check.array('options.envPairs', command.envPairs);
      command.envPairs = [
        ...inherited.filter((pair) => !pair.startsWith('NODE_CHANNEL_')),
        `NODE_CHANNEL_FD=${ipcPosition}`,
        `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`,
      ];
    }
    this.spawnfile = check.string('options.file', command.file);
    this.spawnargs = command.args === undefined ? [] : check.array('options.args', command.args);
    if (spawnBegan.hasSubscribers) spawnBegan.publish({ process: this, options });

    const pipes = wiring.map(({ kind }) =>
      kind === 'pipe' || kind === 'ipc' ? new (handles().PipeHandle)() : null,
    );
    const slots = wiring.map(({ kind, fd }, i) => ({
      fd,
      pipe: pipes[i]?.native,
      ipc: kind === 'ipc',
    }));
    const handle = new ProcessHandle(this);
    const outcome = native.start(handle.native, toNative(command), slots);
    if (outcome < 0) failToStart(handle, outcome, pipes);
    else succeed(handle, outcome);

    this.stdio = pipes.map((pipe, i) =>
      pipe && pipe.fd >= 0 && i !== ipcPosition ? openPipe(this, pipe, i) : null,
    );
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    for (const entry of wiring) if (entry.kind === 'inherit' && entry.stream) lend(entry.stream);
    const link = pipes[ipcPosition];
    if (link) {
      this._unfinished++;
      ipc().attach(this, link, serialization, () => finishOne(this));
    }
    return Math.min(outcome, 0);
  }

  kill(signal: string | number = 'SIGTERM'): boolean {
    const number = signal === 0 ? 0 : signalNumber(signal);
    const status = this._handle ? native.kill(this._handle.native, number) : ESRCH;
    if (status === 0) this.killed = true;
    else if (status !== ESRCH) this.emit('error', systemError(status, 'kill'));
    return status === 0;
  }

  ref(): void {
    if (this._handle) native.setReferenced(this._handle.native, true);
  }

  unref(): void {
    if (this._handle) native.setReferenced(this._handle.native, false);
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
  }
}

function succeed(handle: ProcessHandle, pid: number): void {
  const child = handle.owner;
  child._handle = handle;
  child.pid = pid;
  nextTick(() => child.emit('spawn'));
  if (spawnEnded.hasSubscribers) spawnEnded.publish({ process: child });
}

function failToStart(handle: ProcessHandle, errno: number, pipes: (PipeHandle | null)[]): void {
  const child = handle.owner;
  const error = spawnError(errno, 'spawn', child.spawnfile as string, child.spawnargs);
  const isEmitted = CIRCUMSTANTIAL.includes(error.code as string);
  destroyed(handle);
  for (const pipe of pipes) if (pipe && (!isEmitted || pipe.fd < 0)) pipe.close();
  if (spawnFailed.hasSubscribers) spawnFailed.publish({ process: child, error });
  if (!isEmitted) throw systemError(errno, 'spawn');
  child.pid = undefined;
  nextTick(() => {
    child.exitCode = errno;
    conclude(child, 'error', error);
  });
}

function openPipe(child: Shape, handle: PipeHandle, position: number): Socket {
  const socket = new (sockets().Socket)({ handle, readable: position > 0 });
  if (position > 0) {
    child._unfinished++;
    socket.on('close', () => finishOne(child));
  }
  return socket;
}

function lend(stream: Backed): void {
  const socket = stream as Socket;
  if (!socket._handle?.reading) return;
  socket._handle.reading = false;
  socket._handle.readStop();
  socket.pause();
  socket._readableState.reading = false;
  lent.add(socket);
}

function exited(this: ProcessHandle, code: number, signal: number): void {
  const child = this.owner;
  child._handle = null;
  if (signal === 0) child.exitCode = code;
  else child.signalCode = signalName(signal) ?? `SIG${signal}`;
  try {
    conclude(child, 'exit', child.exitCode, child.signalCode);
  } finally {
    destroyed(this);
  }
}

/** Output that nobody reads is discarded, or its pipe would never close. */
function drainPipes(child: Shape): void {
  for (const stream of child.stdio) if (stream?.readable && !lent.has(stream)) stream.resume();
}

function conclude(child: Shape, event: string, ...args: unknown[]): void {
  child.stdin?.destroy();
  // Not in a `finally`: a 'close' listener that exits would hide what this one throws.
  child.emit(event, ...args);
  nextTick(drainPipes, child);
  finishOne(child);
}

function finishOne(child: Shape): void {
  if (--child._unfinished === 0) child.emit('close', child.exitCode, child.signalCode);
}

export type ChildProcess = Shape;
export const ChildProcess = callable(Shape, function ChildProcess() {
  EventEmitter.call(this);
  this._handle = null;
  this._unfinished = 1;
  this.connected = false;
  this.signalCode = null;
  this.exitCode = null;
  this.killed = false;
  this.spawnfile = null;
  if (newChildren.hasSubscribers) newChildren.publish({ process: this });
});
