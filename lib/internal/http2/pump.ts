// Moves bytes between a native connection and any Duplex, and hands on the connection's events.
// All of it happens in one immediate, so a turn's frames leave in few writes, and ticks and promises
// can run between events as they do between any two callbacks of the loop.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { drain } from 'gyre:internal/dispatch';
import { bareStream } from 'gyre:internal/http/transmit';
import type { Wire } from 'gyre:internal/http/wire';
import { onStart } from 'gyre:internal/lazy';
import { setImmediate } from 'gyre:internal/timers/immediate';
import { Timeout } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/http2';

export type Handle = ReturnType<typeof native.makeSession>;

/** src/native/http2/connection.hpp says what each carries. */
export const Kind = {
  none: 0,
  headers: 1,
  promise: 2,
  data: 3,
  end: 4,
  closed: 5,
  written: 6,
  wantsTrailers: 7,
  settings: 8,
  settingsAck: 9,
  ping: 10,
  pingAck: 11,
  goaway: 12,
  altSvc: 13,
  origin: 14,
  frameError: 15,
  failure: 16,
  abuse: 17,
} as const;

export interface Event {
  readonly kind: number;
  readonly id: number;
  readonly first: number;
  readonly second: number;
  readonly text: string;
}

export interface Recipient {
  /** `input` is what the offsets of a data event refer to. */
  take(event: Event, input: Buffer): void;
  /** The wire has ended or failed, and every event before that has been taken. */
  lose(error: Error | undefined): void;
  touch(): void;
}

/** A stream that is always ready to write must still let the loop go round. */
const MOST_WRITES_PER_TURN = 8;
/** How long a destroyed session waits for its peer to take the last bytes. */
const LINGER_MS = 5000;

const NOTHING = Buffer.alloc(0);
const report = new Uint32Array(4);
onStart(() => native.setReport(report));

export class Pump {
  bytesRead = 0;
  bytesWritten = 0;
  readonly #handle: Handle;
  readonly #wire: Wire;
  readonly #recipient: Recipient;
  #inbox: Buffer[] = [];
  #input = NOTHING;
  #running = false;
  #scheduled = false;
  #hasWork = false;
  /** The wire has a backlog. Frames wait in nghttp2 meanwhile, where a flood of them is noticed. */
  #blocked = false;
  #loss: { error: Error | undefined } | undefined;

  constructor(handle: Handle, wire: Wire, recipient: Recipient) {
    this.#handle = handle;
    this.#wire = wire;
    this.#recipient = recipient;
    const lose = (): void => this.#lose(undefined);
    wire.on('error', (error: Error) => this.#lose(error));
    wire.on('end', lose).on('close', lose);
  }

  /** Once the wire has connected. */
  start(): void {
    this.#running = true;
    this.#wire.on('data', (chunk: Buffer | string) => {
      if (!this.#running) return;
      this.#inbox.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
      this.wake();
    });
    this.#wire.resume();
    if (this.#wire.destroyed) this.#lose(undefined);
    this.wake();
  }

  /** To be called after anything that may have made a frame. */
  wake(): void {
    this.#hasWork = true;
    if (this.#scheduled || !this.#running) return;
    this.#scheduled = true;
    setImmediate(this.#turn);
  }

  /** Sends the last frames and closes the wire. A graceful end leaves that to the peer. */
  stop(how: 'graceful' | 'prompt' | 'failed'): void {
    const wire = this.#wire;
    const wasRunning = this.#running;
    this.#running = false;
    this.#inbox = [];
    for (let i = 0; wasRunning && i < MOST_WRITES_PER_TURN && this.#send(); i++);
    const destroy = (): void => void wire.destroy();
    if (!wasRunning || wire.destroyed) {
      destroy();
      return;
    }
    if (wire.writable) wire.end();
    if (how === 'graceful' && !this.#loss) return;
    if (how === 'failed' || wire.writableFinished) {
      setImmediate(destroy);
    } else {
      const limit = new Timeout(destroy, LINGER_MS, undefined, false, false);
      wire.once('finish', () => setImmediate(destroy)).once('close', () => limit.close());
    }
  }

  #lose(error: Error | undefined): void {
    if (this.#loss) return;
    this.#loss = { error };
    if (this.#running) this.wake();
    else this.#recipient.lose(error);
  }

  readonly #turn = (): void => {
    // If a listener throws, this stays set and the next turn goes on from the next event.
    let interrupted = true;
    try {
      this.#deliver();
      for (let i = 0; i < MOST_WRITES_PER_TURN && this.#hasWork && this.#running; i++) {
        this.#hasWork = !this.#blocked && this.#send();
        this.#deliver();
      }
      if (this.#loss && this.#running) this.#recipient.lose(this.#loss.error);
      interrupted = false;
    } finally {
      this.#scheduled = false;
      if (interrupted || this.#hasWork) this.wake();
    }
  };

  #deliver(): void {
    while (this.#running) {
      const text = native.nextEvent(this.#handle) ?? '';
      const kind = report[0];
      if (kind !== Kind.none) {
        const event = { kind, id: report[1], first: report[2], second: report[3], text };
        this.#recipient.take(event, this.#input);
        drain();
      } else if (!this.#receive()) {
        return;
      }
    }
  }

  #receive(): boolean {
    const chunk = this.#inbox.shift();
    // An idle session keeps no read alive.
    this.#input = chunk ?? NOTHING;
    if (chunk === undefined) return false;
    this.bytesRead += chunk.length;
    this.#recipient.touch();
    native.receive(this.#handle, chunk);
    return true;
  }

  /** True if it wrote, after which there may be more. */
  #send(): boolean {
    const wire = this.#wire;
    const stream = bareStream(wire);
    const size = wire.writable === false ? 0 : native.produce(this.#handle);
    if (size === 0) return false;
    this.bytesWritten += size;
    const unsent = stream !== null && native.trySend(stream) ? undefined : native.takeUnsent();
    this.#recipient.touch();
    if (unsent === undefined) return true;
    wire.write(new BufferView(unsent), this.#afterWrite);
    this.#blocked = wire.writableLength > 0;
    return true;
  }

  readonly #afterWrite = (): void => {
    if (!this.#blocked || this.#wire.writableLength > 0) return;
    this.#blocked = false;
    this.wake();
  };
}
