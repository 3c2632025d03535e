// Gives a ChildProcess, or `process` in a child, its send(), disconnect() and 'message' events.
import * as check from 'gyre:internal/check';
import type { Serialization } from 'gyre:internal/child-process/command';
import { childErrors, systemError } from 'gyre:internal/child-process/errors';
import { makeFraming } from 'gyre:internal/child-process/framing';
import { Link } from 'gyre:internal/child-process/link';
import type { Label } from 'gyre:internal/child-process/parcels';
import { errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import type { Server } from 'gyre:internal/net/server';
import type { PipeHandle } from 'gyre:internal/net/socket-handle';
import { emitWarning } from 'gyre:internal/process/warning';
import { nextTick } from 'gyre:internal/ticks';

const parcels = lazy(() => import('gyre:internal/child-process/parcels'));

/** send() returns false from this much unsent data on. */
const HIGH_WATER_MARK = 128 * 1024;
/** A message whose `cmd` starts so is emitted as 'internalMessage'. */
const INTERNAL_PREFIX = 'NODE_';
const PARCEL = 'NODE_HANDLE';
/** Node sends nothing more after a parcel until it gets this. */
const RECEIPT = 'NODE_HANDLE_ACK';
/** A connection that a server gave away has closed. */
const RELEASE = 'NODE_CONNECTION_CLOSED';

type Callback = (error: Error | null) => void;

interface SendOptions {
  keepOpen?: boolean;
  swallowErrors?: boolean;
}

interface Envelope extends Label {
  cmd?: unknown;
  msg?: unknown;
  ticket?: unknown;
}

/** `subprocess.channel` and `process.channel` */
class Control {
  readonly #handle: PipeHandle;
  #chosen = false;
  #users = 0;

  constructor(handle: PipeHandle) {
    this.#handle = handle;
  }

  get fd(): number {
    return this.#handle.fd;
  }

  ref(): void {
    this.#chosen = true;
    this.#handle.ref();
  }

  unref(): void {
    this.#chosen = true;
    this.#handle.unref();
  }

  // These count who needs the channel, until the program chooses for itself. Packages use them.

  refCounted(): void {
    if (++this.#users === 1 && !this.#chosen) this.#handle.ref();
  }

  unrefCounted(): void {
    if (--this.#users === 0 && !this.#chosen) this.#handle.unref();
  }
}

export interface Messaging {
  connected: boolean;
  channel: Control | null;
  send(message: unknown, ...rest: unknown[]): boolean;
  disconnect(): void;
}

type Target = EventEmitter & Partial<Messaging>;

function checkMessage(message: unknown): void {
  if (message === undefined) throw errors.ERR_MISSING_ARGS('message');
  const types = ['string', 'object', 'number', 'boolean'];
  if (!types.includes(typeof message)) throw errors.ERR_INVALID_ARG_TYPE('message', types, message);
}

function commandOf(message: unknown): string | undefined {
  const cmd = typeof message === 'object' ? (message as Envelope | null)?.cmd : undefined;
  return typeof cmd === 'string' && cmd.startsWith(INTERNAL_PREFIX) && cmd !== INTERNAL_PREFIX
    ? cmd
    : undefined;
}

class Correspondent {
  readonly #target: Target;
  readonly #handle: PipeHandle;
  readonly #link: Link;
  readonly #closed: () => void;
  /** Messages that came before anyone listened, as an ES module's imports were loading. */
  readonly #unheard: [message: unknown, item: unknown][] = [];
  /** By ticket, the servers that still count a connection which the peer now has. */
  readonly #lenders = new Map<unknown, Server>();
  #lastTicket = 0;

  constructor(
    target: Target,
    handle: PipeHandle,
    serialization: Serialization,
    closed: () => void,
  ) {
    this.#target = target;
    this.#handle = handle;
    this.#closed = closed;
    this.#link = new Link(handle, makeFraming(serialization), {
      message: (message) => this.#receive(message),
      ended: (nonsense) => nextTick(() => this.#ended(nonsense)),
    });
    target.on('newListener', (event: unknown) => {
      if (event === 'message' && this.#unheard.length > 0) nextTick(() => this.#deliverUnheard());
    });
  }

  /** `[handle[, options]][, callback]` */
  send(message: unknown, rest: unknown[]): boolean {
    const at = rest.slice(0, 3).findIndex((argument) => typeof argument === 'function');
    const [item, given] = at < 0 ? rest : rest.slice(0, at);
    const callback = rest[at] as Callback | undefined;
    const options: SendOptions = given === undefined ? {} : check.object('options', given);
    const conclude = (error: Error | null): void => {
      if (callback !== undefined) callback(error);
      else if (error !== null && !options.swallowErrors) this.#target.emit('error', error);
    };
    if (!this.#target.connected) {
      nextTick(conclude, childErrors.ERR_IPC_CHANNEL_CLOSED());
      return false;
    }
    checkMessage(message);
    const parcel = item ? parcels().pack(item, Boolean(options.keepOpen)) : undefined;
    const ticket = parcel?.server ? ++this.#lastTicket : undefined;
    const envelope = parcel ? { cmd: PARCEL, ...parcel.label, ticket, msg: message } : message;
    let closeOurCopy: (() => void) | undefined;
    this.#link.send(envelope, parcel?.handle, (status) => {
      closeOurCopy?.();
      if (status) this.#release(ticket);
      conclude(status ? systemError(status, 'write') : null);
    });
    // Only now, since a message that cannot be serialized leaves the socket with its owner.
    closeOurCopy = parcel?.handOver?.();
    if (parcel?.server) this.#lenders.set(ticket, parcel.server);
    return this.#link.backlog < HIGH_WATER_MARK;
  }

  #tell(notice: Envelope): void {
    if (this.#target.connected) this.#link.send(notice, undefined, () => {});
  }

  #release(ticket: unknown): void {
    const server = this.#lenders.get(ticket);
    if (server === undefined) return;
    this.#lenders.delete(ticket);
    server._connections--;
    server._emitCloseIfDrained();
  }

  /** Each message gets a tick of its own, so that a listener that throws loses none of the rest. */
  #receive(message: unknown): void {
    const command = commandOf(message);
    if (command === RELEASE) nextTick(() => this.#release((message as Envelope).ticket));
    else if (command === PARCEL) this.#receiveParcel(message as Envelope);
    else if (command !== RECEIPT) nextTick(() => this.#deliver(message, undefined));
  }

  #receiveParcel(envelope: Envelope): void {
    const { msg, ticket } = envelope;
    const fd = this.#handle.takeDescriptor();
    const item = fd < 0 ? undefined : parcels().unpack(envelope, fd);
    this.#tell({ cmd: RECEIPT });
    if (ticket !== undefined) {
      const release = (): void => this.#tell({ cmd: RELEASE, ticket });
      if (parcels().isConnection(item)) item.once('close', release);
      else release();
    }
    nextTick(() => this.#deliver(msg, item));
  }

  #deliver(message: unknown, item: unknown): void {
    if (commandOf(message) !== undefined) this.#target.emit('internalMessage', message, item);
    else if (this.#unheard.length === 0 && this.#target.listenerCount('message') > 0)
      this.#target.emit('message', message, item);
    else this.#unheard.push([message, item]);
  }

  #deliverUnheard(): void {
    for (const [message, item] of this.#unheard.splice(0))
      nextTick(() => this.#deliver(message, item));
  }

  #ended(nonsense: unknown): void {
    if (nonsense !== undefined) {
      const { message, code } = childErrors.ERR_IPC_BAD_MESSAGE((nonsense as Error).message);
      emitWarning(message, { code });
    }
    // Through the object, since programs wrap it to clean up.
    if (this.#target.connected) this.#target.disconnect?.();
  }

  disconnect(): void {
    if (!this.#target.connected) {
      this.#target.emit('error', childErrors.ERR_IPC_DISCONNECTED());
      return;
    }
    this.#target.connected = false;
    this.#target.channel = null;
    const announce = (): void => {
      for (const ticket of this.#lenders.keys()) this.#release(ticket);
      nextTick(this.#closed);
      this.#target.emit('disconnect');
    };
    this.#link.close(() => nextTick(announce));
  }
}

/** `closed` runs after the 'disconnect' event. */
export function attach(
  target: Target,
  handle: PipeHandle,
  serialization: Serialization,
  closed: () => void,
): Control {
  const correspondent = new Correspondent(target, handle, serialization, closed);
  const control = new Control(handle);
  target.connected = true;
  target.channel = control;
  target.send = (message, ...rest) => correspondent.send(message, rest);
  target.disconnect = () => correspondent.disconnect();
  return control;
}
