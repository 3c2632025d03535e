// MessagePort and MessageChannel.
import { cloneError, listOf, sortTransfer, type Transfer } from 'gyre:internal/clone/clone';
import { transferable } from 'gyre:internal/clone/traits';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import {
  type Listener,
  NodeEventTarget,
  soleListener,
} from 'gyre:internal/messaging/node-event-target';
import { type NativePort, type PortClient, PortHandle } from 'gyre:internal/messaging/port-handle';
import * as native from 'gyre:native/messaging';
import { Event } from 'gyre:web/event';
import {
  defineEventHandler,
  fire,
  handlerSet,
  hasListeners,
  listenersChanged,
  reportLater,
} from 'gyre:web/event-target';
import { host } from 'gyre:web/host';
import {
  customInspect,
  defineInterface,
  type InspectOptions,
  idlErrors,
  inspectNested,
  isObject,
} from 'gyre:web/idl';
import { messageEvent } from 'gyre:web/message-event';

const warnings = lazy(() => import('gyre:internal/process/warning'));

const portErrors = defineErrors({
  ERR_CONSTRUCT_CALL_INVALID: [TypeError, 'Constructor cannot be called'],
  ERR_CONSTRUCT_CALL_REQUIRED: [TypeError, 'Cannot call constructor without `new`'],
  ERR_MISSING_ARGS: [TypeError, 'Not enough arguments to MessagePort.postMessage'],
});

/** Turns what a handle receives into a port's events. */
class Events implements PortClient {
  readonly #port: Port;
  sole: Listener | undefined = undefined;

  constructor(port: Port) {
    this.#port = port;
  }

  onMessage(value: unknown, transferred: unknown[] | undefined): void {
    if (this.sole === undefined) {
      fire(this.#port, messageEvent('message', value, transferred?.filter(isMessagePort)));
      return;
    }
    try {
      this.sole.call(this.#port, value as never);
    } catch (error) {
      reportLater(error);
    }
  }

  onMessageError(error: unknown): void {
    fire(this.#port, messageEvent('messageerror', error));
  }

  onClose(): void {
    if (hasListeners(this.#port, 'close')) fire(this.#port, new Event('close'));
  }
}

/** The second argument of postMessage(): a list, or `{ transfer }`. */
export function readTransfer(given: unknown): Transfer | undefined {
  if (given === undefined || given === null) return undefined;
  if (!isObject(given)) {
    throw idlErrors.ERR_INVALID_ARG_TYPE('Optional transferList argument must be an iterable');
  }
  const direct = listOf(given);
  if (direct !== undefined) return sortTransfer(direct);
  const { transfer = [] } = given as { transfer?: unknown };
  const list = listOf(transfer);
  if (list !== undefined) return sortTransfer(list);
  throw idlErrors.ERR_INVALID_ARG_TYPE('Optional options.transfer argument must be an iterable');
}

function postWithTransfer(port: Port, value: unknown, transfer: Transfer | undefined): void {
  const handle = handleOf(port);
  const ports = transfer?.objects.filter(isMessagePort) ?? [];
  if (ports.includes(port)) throw cloneError('Transfer list contains source port');
  const target = ports.find((other) => native.faces(handle.port, handleOf(other).port));
  if (target === undefined) {
    handle.post(value, transfer);
    return;
  }
  // It would lie in its own mailbox, where nobody can reach it.
  target.close();
  warnings().emitWarning(
    'The target port was posted to itself, and the communication channel was lost',
  );
}

let findHandle: (value: unknown) => PortHandle | undefined;

export function handleOf(port: Port): PortHandle {
  const handle = findHandle(port);
  if (handle === undefined) throw errors.ERR_INVALID_THIS('MessagePort');
  return handle;
}

export const isMessagePort = (value: unknown): value is Port => findHandle(value) !== undefined;

class Port extends NodeEventTarget {
  readonly #events = new Events(this);
  readonly #handle: PortHandle;
  #listening = false;

  static {
    findHandle = (value) => (isObject(value) && #handle in value ? value.#handle : undefined);
  }

  constructor(port: NativePort) {
    super();
    this.#handle = new PortHandle(port, this.#events);
  }

  postMessage(value: unknown, transfer: unknown = undefined): void {
    if (arguments.length === 0) throw portErrors.ERR_MISSING_ARGS();
    if (transfer === undefined) this.#handle.post(value, undefined);
    else postWithTransfer(this, value, readTransfer(transfer));
  }

  start(): void {
    handleOf(this).start();
  }

  close(callback?: () => void): void {
    if (typeof callback === 'function') this.once('close', callback);
    handleOf(this).close();
  }

  ref(): void {
    handleOf(this).reference(true);
  }

  unref(): void {
    handleOf(this).reference(false);
  }

  hasRef(): boolean {
    return handleOf(this).hasRef();
  }

  /** In a browser this starts a port, and adding a listener does not. */
  override [handlerSet](type: string): void {
    if (type === 'message' && host.browser !== undefined) this.#handle.start();
  }

  /** In Node a port receives, and keeps the loop alive, while it has a listener for messages. */
  override [listenersChanged](type: string, count: number): void {
    if (type !== 'message' || host.browser !== undefined) return;
    this.#events.sole = soleListener(this, type);
    if (this.#listening === count > 0) return;
    this.#listening = count > 0;
    this.#handle.reference(this.#listening);
    if (this.#listening) this.#handle.start();
    else this.#handle.stop();
  }

  [customInspect](_depth: number, options: InspectOptions): unknown {
    const handle = findHandle(this);
    if (handle === undefined) return this;
    const shown = { active: handle.state !== 'closed', refed: handle.hasRef() };
    return `MessagePort [EventTarget] ${inspectNested(shown, options)}`;
  }
}

export type MessagePort = Port;

/** Programs cannot make one, and must get Node's error with or without `new`. */
export function MessagePort(): never {
  throw portErrors.ERR_CONSTRUCT_CALL_INVALID();
}
MessagePort.prototype = Port.prototype;
Object.setPrototypeOf(MessagePort, NodeEventTarget);
Object.defineProperty(Port.prototype, 'constructor', { value: MessagePort });
defineInterface(MessagePort, 'EventTarget');
defineEventHandler(Port.prototype, 'message');
defineEventHandler(Port.prototype, 'messageerror');

export function wrapPort(port: NativePort): Port {
  return new Port(port);
}

transferable(Port, 'gyre:internal/messaging/port', {
  obstacle: (port) =>
    handleOf(port).state === 'open'
      ? undefined
      : 'MessagePort in transfer list is already detached',
  pack: (port) => handleOf(port).pack(),
  unpack: wrapPort,
});

export function MessageChannel(this: { port1: Port; port2: Port }): void {
  if (new.target === undefined) throw portErrors.ERR_CONSTRUCT_CALL_REQUIRED();
  const [one, other] = native.makeChannel();
  this.port1 = new Port(one);
  this.port2 = new Port(other);
}
