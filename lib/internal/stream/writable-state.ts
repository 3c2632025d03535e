// `_writableState`: the flags of a writing side, and the writes that wait their turn.
import { lazy } from 'gyre:internal/lazy';
import {
  AUTO_DESTROY,
  DISABLED,
  type Done,
  FIRST_OWN_BIT,
  knownEncoding,
  type ShownFlags,
  type SideOptions,
  setFlag,
  showFlags,
  startingFlags,
  startingMark,
} from 'gyre:internal/stream/side';
import type { Writable } from 'gyre:internal/stream/writable';

const writing = lazy(() => import('gyre:internal/stream/writing'));

/** end() has been called, and has returned. */
export const ENDING = 1 << FIRST_OWN_BIT;
export const ENDED = ENDING << 1;
export const FINAL_CALLED = ENDING << 2;
export const PREFINISHED = ENDING << 3;
export const FINISHED = ENDING << 4;
/** _write() or _writev() has yet to call back. */
export const WRITING = ENDING << 5;
export const NEED_DRAIN = ENDING << 6;
export const DECODE_STRINGS = ENDING << 7;
/** The backlog is being worked off further up the stack. */
export const FLUSHING = ENDING << 8;
/** A tick will settle a write that had no callback. */
export const SETTLING = ENDING << 9;
/** A chunk in the backlog is not a Buffer. */
export const MIXED_BACKLOG = ENDING << 10;

export interface QueuedWrite {
  chunk: unknown;
  encoding: string;
  callback: Done;
}

/** What _writev() is given. */
export type Batch = QueuedWrite[] & { allBuffers?: boolean };

export interface WritableOptions extends SideOptions {
  decodeStrings?: boolean;
  write?(this: Writable, chunk: never, encoding: string, done: Done): void;
  writev?(this: Writable, chunks: Batch, done: Done): void;
  final?(this: Writable, done: Done): void;
}

/** Writes that finished at once and share a callback, which one tick will call for each. */
export interface Owed {
  callback: Done;
  count: number;
}

/** Stands for the callback of a write that has none. */
export function unheeded(): void {}

class State {
  flags: number;
  highWaterMark: number;
  /** Bytes or objects that have been accepted and not yet written. */
  length = 0;
  corked = 0;
  /** Callbacks that are still to be called, _final()'s and the 'finish' event among them. */
  pendingcb = 0;
  /** The size and the callback of the write in progress. */
  writelen = 0;
  writecb: Done = unheeded;
  /** What _write() is handed, made at the first write. */
  written: Done | null = null;
  backlog: Batch | null = null;
  head = 0;
  owed: Owed | null = null;
  endCallbacks: Done[] | null = null;
  failure: unknown = null;
  defaultEncoding = 'utf8';

  constructor(given?: WritableOptions | null, _stream?: unknown, isDuplex?: boolean) {
    const options = given ?? {};
    this.flags =
      startingFlags(options, isDuplex && options.writableObjectMode) |
      (options.decodeStrings === false ? 0 : DECODE_STRINGS);
    const sideKey = isDuplex ? 'writableHighWaterMark' : undefined;
    this.highWaterMark = startingMark(options, this.flags, sideKey);
    const { defaultEncoding } = options;
    if (defaultEncoding !== undefined && defaultEncoding !== null) {
      this.defaultEncoding = knownEncoding(defaultEncoding);
    }
  }

  enqueue(write: QueuedWrite): void {
    if (this.backlog === null) this.backlog = [write];
    else this.backlog.push(write);
    if (write.encoding !== 'buffer') this.flags |= MIXED_BACKLOG;
  }

  /** There must be a backlog. */
  takeOne(): QueuedWrite {
    const backlog = this.backlog as Batch;
    const write = backlog[this.head++];
    if (this.head === backlog.length) {
      this.dropBacklog();
    } else if (this.head * 2 >= backlog.length) {
      // Lets go of written chunks, at a cost that stays in proportion to their number.
      this.backlog = backlog.slice(this.head);
      this.head = 0;
    }
    return write;
  }

  takeAll(): Batch {
    const batch: Batch = this.head === 0 ? (this.backlog ?? []) : this.getBuffer();
    batch.allBuffers = (this.flags & MIXED_BACKLOG) === 0;
    this.dropBacklog();
    return batch;
  }

  private dropBacklog(): void {
    this.backlog = null;
    this.head = 0;
    this.flags &= ~MIXED_BACKLOG;
  }

  /** Whether this side has no objection to the stream destroying itself. */
  isSpent(): boolean {
    return (this.flags & AUTO_DESTROY) !== 0 && (this.flags & (FINISHED | DISABLED)) !== 0;
  }

  afterConstruct(stream: Writable): void {
    writing().proceed(stream, stream._writableState);
  }

  reopen(): void {
    this.flags &= ~(FINAL_CALLED | PREFINISHED);
    setFlag(this, ENDING | ENDED | FINISHED, this.flags & DISABLED);
  }

  getBuffer(): QueuedWrite[] {
    return this.backlog?.slice(this.head) ?? [];
  }

  get buffered(): QueuedWrite[] {
    return this.getBuffer();
  }

  get bufferedRequestCount(): number {
    return this.backlog === null ? 0 : this.backlog.length - this.head;
  }
}

const SHOWN = {
  ending: ENDING,
  ended: ENDED,
  finalCalled: FINAL_CALLED,
  prefinished: PREFINISHED,
  finished: FINISHED,
  writing: WRITING,
  needDrain: NEED_DRAIN,
  decodeStrings: DECODE_STRINGS,
  bufferProcessing: FLUSHING,
};
showFlags(State.prototype, SHOWN, 'writable');
Object.defineProperty(State, 'name', { value: 'WritableState' });

export type WritableState = State & ShownFlags & Record<keyof typeof SHOWN, boolean>;
export const WritableState = State as new (
  ...args: ConstructorParameters<typeof State>
) => WritableState;
