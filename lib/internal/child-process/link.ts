// One end of an IPC channel: whole messages over a Unix socket, some with a descriptor.
import { BufferView } from 'gyre:internal/buffer/buffer';
import type { Framing } from 'gyre:internal/child-process/framing';
import type { PipeHandle } from 'gyre:internal/net/socket-handle';
import type { Status } from 'gyre:internal/net/status';
import {
  onIdle,
  onInput,
  onInputEnd,
  QUEUED,
  type StreamOwner,
} from 'gyre:internal/net/stream-handle';
import { nextTick } from 'gyre:internal/ticks';

export interface LinkEvents {
  message(message: unknown): void;
  /** The peer has gone, or has sent something that is no message. */
  ended(nonsense?: unknown): void;
}

interface Outgoing {
  readonly bytes: string | Uint8Array;
  /** Asked at the last moment, since its owner may have closed it while this waited. */
  readonly carried: { readonly fd: number } | undefined;
  readonly done: (status: Status) => void;
}

export class Link implements StreamOwner {
  readonly #handle: PipeHandle;
  readonly #framing: Framing;
  readonly #events: LinkEvents;
  /** A Set is a queue with a cheap front. The first is being written. */
  readonly #outbox = new Set<Outgoing>();
  #afterFlush: (() => void) | undefined;
  /** The size of what waits to be written. */
  backlog = 0;

  constructor(handle: PipeHandle, framing: Framing, events: LinkEvents) {
    this.#handle = handle;
    this.#framing = framing;
    this.#events = events;
    handle.owner = this;
    if (handle.readStart()) nextTick(() => events.ended());
  }

  /** `done` runs later, once the kernel has taken the message or refused it. */
  send(message: unknown, carried: Outgoing['carried'], done: Outgoing['done']): void {
    const outgoing = { bytes: this.#framing.encode(message), carried, done };
    // A message that goes out at once leaves no trace here, so a script that `vm` stops just after
    // the write does not jam the channel.
    if (this.#outbox.size === 0 && this.#write(outgoing)) return;
    this.backlog += outgoing.bytes.length;
    this.#outbox.add(outgoing);
  }

  /** False if the write has been queued. */
  #write(outgoing: Outgoing): boolean {
    const descriptor = Math.max(outgoing.carried?.fd ?? -1, -1);
    const status = this.#handle.write(outgoing.bytes, 'utf8', descriptor);
    if (status !== QUEUED) {
      this.#settle(outgoing, status);
      return true;
    }
    this.#handle.afterWrite((late) => {
      this.#settle(outgoing, late);
      this.#flush();
    });
    return false;
  }

  #flush(): void {
    for (const outgoing of this.#outbox) if (!this.#write(outgoing)) return;
    this.#afterFlush?.();
  }

  #settle(outgoing: Outgoing, status: Status): void {
    if (this.#outbox.delete(outgoing)) this.backlog -= outgoing.bytes.length;
    nextTick(outgoing.done, status);
  }

  /** Messages already sent go out first. */
  close(done: () => void): void {
    this.#afterFlush = () => {
      this.#afterFlush = undefined;
      this.#handle.owner = null;
      this.#handle.close();
      done();
    };
    if (this.#outbox.size === 0) this.#afterFlush();
  }

  [onInput](input: ArrayBuffer | number): void {
    try {
      for (const message of this.#framing.decode(new BufferView(input as ArrayBuffer))) {
        this.#events.message(message);
      }
    } catch (nonsense) {
      this.#handle.readStop();
      this.#events.ended(nonsense);
    }
  }

  [onInputEnd](): void {
    this.#events.ended();
  }

  [onIdle](): void {}
}
