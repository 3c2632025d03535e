// The JavaScript side of a native port: it takes messages, in batches, and hands them to its client.
import type { AnyFunction } from 'gyre:internal/check';
import { arrival, type Transfer } from 'gyre:internal/clone/clone';
import { NOT_PLAIN, readPlain } from 'gyre:internal/clone/plain-reader';
import { LEFT, writePlain } from 'gyre:internal/clone/plain-writer';
import { scratch } from 'gyre:internal/clone/wire';
import {
  created,
  currentContext,
  destroyed,
  enter,
  leave,
  setContext,
} from 'gyre:internal/context';
import { drain } from 'gyre:internal/dispatch';
import { onStart } from 'gyre:internal/lazy';
import * as native from 'gyre:native/messaging';
import { type BrowserHost, host } from 'gyre:web/host';

export type NativePort = ReturnType<typeof native.makePort>;

/** What take() gives when it is not the size of a small message: see src/native/messaging/port.hpp. */
const NOTHING = 0;
const FAREWELL = -1;

/** A port's messages are mostly alike, so after one that was not plain this many go straight to V8. */
const RESPITE = 7;

export interface PortClient {
  /** The program's function that the next message will reach, where there is just one. */
  readonly sole?: AnyFunction | undefined;
  /** An object of the context that messages are to be made in, if that is not the main one. */
  readonly realm?: object | undefined;
  /** Stands an object of that context in for one of the library's, or throws. */
  readonly naturalize?: ((arrived: unknown) => unknown) | undefined;
  /** `transferred` is undefined when the message brought no objects. */
  onMessage(value: unknown, transferred: unknown[] | undefined): void;
  onMessageError(error: unknown): void;
  onClose(): void;
}

export class PortHandle {
  asyncContext = currentContext();
  readonly port: NativePort;
  client: PortClient;
  state: 'open' | 'closing' | 'closed' = 'open';
  #started = false;
  #referenced = false;
  #inBackground = false;
  #scheduled = false;
  #respite = 0;

  constructor(port: NativePort, client: PortClient) {
    this.port = port;
    this.client = client;
    native.adopt(port, this);
    created(this, 'MESSAGEPORT');
  }

  post(value: unknown, transfer: Transfer | undefined): void {
    if (this.#respite > 0) {
      this.#respite--;
    } else if (transfer === undefined) {
      const size = writePlain(value);
      if (size !== LEFT) {
        native.postScratch(this.port, size);
        return;
      }
      this.#respite = RESPITE;
    }
    native.post(this.port, value, transfer);
  }

  start(): void {
    if (!this.#started) native.wake(this.port);
    this.#started = true;
  }

  stop(): void {
    this.#started = false;
  }

  /** The browser host has no other thread for a port to wait for. */
  reference(referenced: boolean): void {
    if (host.browser !== undefined) return;
    this.#referenced = referenced;
    native.reference(this.port, referenced && !this.#inBackground);
  }

  /** From here on it never keeps the loop alive, as if it belonged to another thread. */
  sendToBackground(): void {
    this.#inBackground = true;
    this.reference(this.#referenced);
  }

  hasRef(): boolean {
    return this.#referenced && this.state === 'open';
  }

  close(): void {
    if (this.state !== 'open') return;
    this.state = 'closing';
    native.close(this.port);
  }

  /** What a message carries in place of this handle, which is of no more use. */
  pack(): NativePort {
    this.close();
    return this.port;
  }

  #take(data: boolean): number {
    const taken = native.take(this.port, data);
    if (taken !== FAREWELL) return taken;
    this.close();
    return NOTHING;
  }

  #open(taken: number): unknown {
    const { realm, naturalize } = this.client;
    const plain = taken > 0 && realm === undefined ? readPlain() : NOT_PLAIN;
    if (plain !== NOT_PLAIN) return plain;
    arrival.naturalize = naturalize;
    try {
      return native.openTaken(realm);
    } finally {
      arrival.naturalize = undefined;
    }
  }

  /** The next message, whether or not the port is started, and without telling the client. */
  receive(): { message: unknown } | undefined {
    const taken = this.#take(true);
    if (taken === NOTHING) return undefined;
    const message = this.#open(taken);
    arrival.objects = undefined;
    return { message };
  }

  /** False if there was no message to deliver. */
  deliverOne(): boolean {
    const taken = this.#take(this.#started);
    if (taken === NOTHING) return false;
    const { client } = this;
    let value: unknown;
    let failed = false;
    try {
      value = this.#open(taken);
    } catch (error) {
      value = error;
      failed = true;
    }
    const { objects } = arrival;
    arrival.objects = undefined;
    // The browser host tells the observers of each listener.
    const observed = host.browser === undefined;
    if (observed) enter(this, this.asyncContext, client.sole ?? client.onMessage);
    if (failed) client.onMessageError(value);
    else client.onMessage(value, objects);
    if (observed) leave(this);
    return true;
  }

  deliver(limit: number): void {
    if (host.browser !== undefined) {
      this.#schedule(host.browser);
      return;
    }
    for (let count = 0; count < limit; count++) {
      if (!this.deliverOne()) return;
      drain();
    }
    native.wake(this.port);
  }

  /** All at once, when the other end's thread has ended. */
  deliverRest(): void {
    const context = currentContext();
    while (this.deliverOne()) drain();
    setContext(context);
  }

  #schedule(browser: BrowserHost): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    browser.queueMessages(this, () => {
      this.#scheduled = this.deliverOne();
      return this.#scheduled;
    });
  }
}

function deliver(handle: PortHandle, limit: number): void {
  handle.deliver(limit);
}

function closed(this: PortHandle): void {
  this.state = 'closed';
  this.client.onClose();
  destroyed(this);
}

onStart(() => native.configurePorts(scratch, deliver as () => void, closed));
