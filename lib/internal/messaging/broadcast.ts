// BroadcastChannel: every other channel of the same name, on any thread, gets each message.
import { uncloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { PortHandle } from 'gyre:internal/messaging/port-handle';
import * as native from 'gyre:native/messaging';
import { DOMException } from 'gyre:web/dom-exception';
import { defineEventHandler, EventTarget, fire } from 'gyre:web/event-target';
import {
  customInspect,
  defineInterface,
  type InspectOptions,
  inspectNested,
  isObject,
} from 'gyre:web/idl';
import { messageEvent } from 'gyre:web/message-event';

interface Membership {
  name: string;
  /** The name within the process, where threads have theirs too. */
  address: string;
  handle: PortHandle;
}

let findMembership: (value: unknown) => Membership | undefined;

function membershipOf(channel: BroadcastChannel): Membership {
  const membership = findMembership(channel);
  if (membership === undefined) throw errors.ERR_INVALID_THIS('BroadcastChannel');
  return membership;
}

export const findBroadcastHandle = (value: unknown): PortHandle | undefined =>
  findMembership(value)?.handle;

export class BroadcastChannel extends EventTarget {
  readonly #membership: Membership;

  static {
    findMembership = (value) =>
      isObject(value) && #membership in value ? value.#membership : undefined;
  }

  constructor(name: string) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('name');
    super();
    const text = `${name}`;
    const tell = (type: string, data: unknown): void => {
      if (handle.state === 'open') fire(this, messageEvent(type, data));
    };
    const handle = new PortHandle(native.makePort(), {
      onMessage: (value) => tell('message', value),
      onMessageError: (error) => tell('messageerror', error),
      onClose() {},
    });
    this.#membership = { name: text, address: `broadcast ${text}`, handle };
    native.subscribe(handle.port, this.#membership.address);
    handle.reference(true);
    handle.start();
  }

  get name(): string {
    return membershipOf(this).name;
  }

  postMessage(value: unknown): void {
    const { address, handle } = membershipOf(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('message');
    if (handle.state !== 'open') {
      throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    }
    native.broadcast(handle.port, address, value, undefined);
  }

  close(): void {
    membershipOf(this).handle.close();
  }

  ref(): this {
    membershipOf(this).handle.reference(true);
    return this;
  }

  unref(): this {
    membershipOf(this).handle.reference(false);
    return this;
  }

  [customInspect](depth: number, options: InspectOptions): string {
    const { name, handle } = membershipOf(this);
    if (depth < 0) return 'BroadcastChannel';
    return `BroadcastChannel ${inspectNested({ name, active: handle.state === 'open' }, options)}`;
  }
}

defineInterface(BroadcastChannel);
defineEventHandler(BroadcastChannel.prototype, 'message');
defineEventHandler(BroadcastChannel.prototype, 'messageerror');
uncloneable(BroadcastChannel);
