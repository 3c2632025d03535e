// The two ends of a worker's stdin, stdout or stderr, which travel on its control channel.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { PortHandle } from 'gyre:internal/messaging/port-handle';
import type { Readable } from 'gyre:internal/stream/readable';
import type { Writable } from 'gyre:internal/stream/writable';
import type { StreamNote } from 'gyre:internal/worker/protocol';
import stream from 'gyre:node/stream';

/**
 * How much may be unread before a write waits. Below it output leaves at once, so that it appears
 * even if the worker then computes for a long time.
 */
const WINDOW = 256 * 1024;

export class Streams {
  readonly #control: PortHandle;
  readonly #ends: (Sender | Receiver | undefined)[] = [];
  #waiting = 0;

  constructor(control: PortHandle) {
    this.#control = control;
  }

  tell(note: StreamNote): void {
    this.#control.post(note, undefined);
  }

  /** The loop stays alive while a stream waits for the other thread. */
  countWaiting(change: 1 | -1): void {
    this.#waiting += change;
    this.#control.reference(this.#waiting > 0);
  }

  sender(fd: number): Sender {
    this.#ends[fd] ??= new Sender(this, fd);
    return this.#ends[fd] as Sender;
  }

  receiver(fd: number, holdsLoop: boolean): Receiver {
    this.#ends[fd] ??= new Receiver(this, fd, holdsLoop);
    return this.#ends[fd] as Receiver;
  }

  /** One of the threads is ending. */
  finish(): void {
    for (const end of this.#ends) end?.finish();
  }
}

class Sender {
  readonly stream: Writable;
  readonly #streams: Streams;
  readonly #fd: number;
  #credit = WINDOW;
  #blocked: (() => void) | undefined;

  constructor(streams: Streams, fd: number) {
    this.#streams = streams;
    this.#fd = fd;
    this.stream = new stream.Writable({
      decodeStrings: false,
      write: (chunk: string | Buffer, encoding: string, done: () => void) =>
        this.#write(chunk, encoding, done),
      final: (done: () => void) => {
        streams.tell({ type: 'data', fd, chunk: null });
        done();
      },
    });
  }

  #write(given: string | Buffer, encoding: string, done: () => void): void {
    const isText = typeof given === 'string';
    // A view would take the whole of its pool along.
    const chunk =
      isText && encoding === 'utf8'
        ? given
        : new Uint8Array(isText ? Buffer.from(given, encoding) : given);
    this.#streams.tell({ type: 'data', fd: this.#fd, chunk });
    this.#credit -= chunk.length;
    if (this.#credit > 0) {
      done();
      return;
    }
    this.#blocked = done;
    this.#streams.countWaiting(1);
  }

  grant(size: number): void {
    this.#credit += size;
    const done = this.#blocked;
    if (done === undefined || this.#credit <= 0) return;
    this.#blocked = undefined;
    this.#streams.countWaiting(-1);
    done();
  }

  /** Whatever is buffered goes now. */
  finish(): void {
    this.grant(Infinity);
  }
}

class Receiver {
  readonly stream: Readable;
  readonly #streams: Streams;
  #unreported = 0;
  #holding = false;
  #ended = false;

  constructor(streams: Streams, fd: number, holdsLoop: boolean) {
    this.#streams = streams;
    this.stream = new stream.Readable({
      read: () => {
        this.#hold(holdsLoop);
        if (this.#unreported < WINDOW / 2) return;
        streams.tell({ type: 'read', fd, size: this.#unreported });
        this.#unreported = 0;
      },
    });
    this.stream.on('pause', () => this.#hold(false));
    this.stream.on('resume', () => this.#hold(holdsLoop));
    this.stream.on('close', () => this.#hold(false));
  }

  #hold(wanted: boolean): void {
    const holding = wanted && !this.#ended;
    if (holding !== this.#holding) this.#streams.countWaiting(holding ? 1 : -1);
    this.#holding = holding;
  }

  take(chunk: string | Uint8Array | null): void {
    if (this.#ended) return;
    this.#ended = chunk === null;
    this.#unreported += chunk?.length ?? 0;
    if (this.#ended) this.#hold(false);
    this.stream.push(chunk);
  }

  finish(): void {
    this.take(null);
  }
}
