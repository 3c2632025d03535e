// An EventTarget that also has EventEmitter's methods. Listeners added through those are given the
// value that an event carries instead of the event.
import * as check from 'gyre:internal/check';
import { CustomEvent, type Event } from 'gyre:web/event';
import {
  type Callback,
  EventTarget,
  fire,
  getEventListeners,
  getMaxListeners,
  hasListeners,
  listenedTypes,
  setMaxListeners,
} from 'gyre:web/event-target';
import { MessageEvent, messageEvent } from 'gyre:web/message-event';

export type Listener = (this: NodeEventTarget, value: never) => unknown;

class Emitted extends CustomEvent {}

function payloadOf(event: Event): unknown {
  if (event instanceof Emitted) return event.detail;
  return event instanceof MessageEvent && event.isTrusted ? event.data : event;
}

/** Stands for such a listener among the target's own. */
class Relay {
  readonly target: NodeEventTarget;
  readonly listener: Listener;
  readonly once: boolean;

  constructor(target: NodeEventTarget, listener: Listener, once: boolean) {
    this.target = target;
    this.listener = listener;
    this.once = once;
  }

  handleEvent(event: Event): unknown {
    return this.listener.call(this.target, payloadOf(event) as never);
  }
}

function findRelay(target: EventTarget, type: string, listener: unknown): Callback | undefined {
  return getEventListeners(target, type).find(
    (callback) => callback === listener || (callback as Partial<Relay>).listener === listener,
  );
}

function listen(target: NodeEventTarget, type: string, listener: Listener, once: boolean): void {
  check.func('listener', listener);
  if (findRelay(target, type, listener) !== undefined) return;
  target.addEventListener(type, new Relay(target, listener, once), { once });
}

/** The one listener of a type, if it can be called with a value and no event need be made. */
export function soleListener(target: EventTarget, type: string): Listener | undefined {
  const [first, second] = getEventListeners(target, type);
  return first instanceof Relay && !first.once && second === undefined ? first.listener : undefined;
}

export class NodeEventTarget extends EventTarget {
  setMaxListeners(limit: number): void {
    setMaxListeners(this, check.number('setMaxListeners', limit, { min: 0 }));
  }

  getMaxListeners(): number {
    return getMaxListeners(this);
  }

  eventNames(): string[] {
    return listenedTypes(this);
  }

  listenerCount(type: string): number {
    return getEventListeners(this, `${type}`).length;
  }

  on(type: string, listener: Listener): this {
    listen(this, type, listener, false);
    return this;
  }

  addListener(type: string, listener: Listener): this {
    listen(this, type, listener, false);
    return this;
  }

  once(type: string, listener: Listener): this {
    listen(this, type, listener, true);
    return this;
  }

  off(type: string, listener: Listener): this {
    this.removeEventListener(type, findRelay(this, type, listener) ?? null);
    return this;
  }

  removeListener(type: string, listener: Listener): this {
    return NodeEventTarget.prototype.off.call(this, type, listener) as this;
  }

  removeAllListeners(type?: string): this {
    for (const each of type === undefined ? listenedTypes(this) : [type]) {
      for (const callback of getEventListeners(this, each)) {
        this.removeEventListener(each, callback, false);
        this.removeEventListener(each, callback, true);
      }
    }
    return this;
  }

  emit(type: string, value?: unknown): boolean {
    const heard = hasListeners(this, check.string('type', type));
    const isMessage = type === 'message' || type === 'messageerror';
    fire(this, isMessage ? messageEvent(type, value) : new Emitted(type, { detail: value }));
    return heard;
  }
}
