// `_readableState`: the flags of a reading side, and the chunks that wait to be read.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { StringDecoder } from 'gyre:internal/buffer/string-decoder';
import { lazy } from 'gyre:internal/lazy';
import type { Readable } from 'gyre:internal/stream/readable';
import {
  DISABLED,
  FIRST_OWN_BIT,
  knownEncoding,
  OBJECT_MODE,
  type ShownFlags,
  type SideOptions,
  setFlag,
  showFlags,
  startingFlags,
  startingMark,
} from 'gyre:internal/stream/side';
import type { Destination } from 'gyre:internal/stream/stream';

const decoding = lazy(() => import('gyre:internal/buffer/string-decoder'));
const flow = lazy(() => import('gyre:internal/stream/flow'));

/** push(null) has been called. */
export const ENDED = 1 << FIRST_OWN_BIT;
export const END_EMITTED = ENDED << 1;
/** _read() has been called, and has not yet pushed. */
export const READING = ENDED << 2;
/** A reader went away unsatisfied, and is owed a 'readable' event. */
export const READER_WAITS = ENDED << 3;
/** A 'readable' event is on its way. */
export const ANNOUNCING = ENDED << 4;
export const RESUMING = ENDED << 5;
export const TOPPING_UP = ENDED << 6;
export const READABLE_LISTENER = ENDED << 7;
export const DATA_LISTENER = ENDED << 8;
export const DATA_EMITTED = ENDED << 9;
/** `readableFlowing` is true, false, or with neither bit null. */
export const FLOWING = ENDED << 10;
export const HALTED = ENDED << 11;
/** The later of pause() and resume(), if either has been called. */
export const PAUSE_ASKED = ENDED << 12;
export const RESUME_ASKED = ENDED << 13;
/** A destination of pipe() has refused more, and has not drained since. */
export const BLOCKED = ENDED << 14;

/** Spent slots are given back in batches, since shifting a long array costs its length. */
const SPENT_SLOTS_KEPT = 1024;

export interface ReadableOptions extends SideOptions {
  encoding?: string | null;
  read?(this: Readable, size: number): void;
}

/** What only a stream that has been piped needs. */
export class Outlets {
  targets: Destination[] = [];
  /** Meaningful only while BLOCKED is set. */
  full: Destination[] = [];
}

type Piece = string | Buffer;

class State {
  flags: number;
  highWaterMark: number;
  /** Bytes, characters or objects, by the mode. */
  length = 0;
  chunks: unknown[] | null = null;
  head = 0;
  failure: unknown = null;
  decoder: StringDecoder | null = null;
  encoding: string | null = null;
  defaultEncoding = 'utf8';
  outlets: Outlets | null = null;

  constructor(given?: ReadableOptions | null, _stream?: unknown, isDuplex?: boolean) {
    const options = given ?? NO_OPTIONS;
    this.flags = startingFlags(options, isDuplex && options.readableObjectMode);
    const sideKey = isDuplex ? 'readableHighWaterMark' : undefined;
    this.highWaterMark = startingMark(options, this.flags, sideKey);
    const { defaultEncoding, encoding } = options;
    if (defaultEncoding) this.defaultEncoding = knownEncoding(defaultEncoding);
    if (encoding) {
      this.decoder = new (decoding().StringDecoder)(encoding);
      this.encoding = encoding;
    }
  }

  append(chunk: unknown): void {
    this.length += this.flags & OBJECT_MODE ? 1 : (chunk as Piece).length;
    if (this.chunks === null) this.chunks = [chunk];
    else this.chunks.push(chunk);
  }

  prepend(chunk: unknown): void {
    this.length += this.flags & OBJECT_MODE ? 1 : (chunk as Piece).length;
    if (this.chunks === null) this.chunks = [chunk];
    else if (this.head > 0) this.chunks[--this.head] = chunk;
    else this.chunks.unshift(chunk);
  }

  /** The size of the first chunk, of which there must be one. */
  firstSize(): number {
    return ((this.chunks as unknown[])[this.head] as Piece).length;
  }

  /** Removes one object, or `size` bytes or characters. At least that much must be waiting. */
  take(size: number): unknown {
    const chunks = this.chunks as Piece[];
    this.length -= size;
    if (this.flags & OBJECT_MODE) return this.shift(chunks);
    const first = this.takeUpTo(chunks, size);
    if (first.length === size) return first;
    const pieces = [first];
    for (let missing = size - first.length; missing > 0; ) {
      const piece = this.takeUpTo(chunks, missing);
      pieces.push(piece);
      missing -= piece.length;
    }
    return this.decoder === null ? Buffer.concat(pieces as Buffer[], size) : pieces.join('');
  }

  private takeUpTo(chunks: Piece[], size: number): Piece {
    const first = chunks[this.head];
    if (first.length <= size) return this.shift(chunks) as Piece;
    chunks[this.head] = first.slice(size);
    return first.slice(0, size);
  }

  private shift(chunks: unknown[]): unknown {
    const first = chunks[this.head];
    chunks[this.head++] = undefined;
    if (this.head === chunks.length) {
      this.chunks = null;
      this.head = 0;
    } else if (this.head > SPENT_SLOTS_KEPT && this.head * 2 > chunks.length) {
      this.compact();
    }
    return first;
  }

  private compact(): unknown[] {
    this.chunks ??= [];
    this.chunks.splice(0, this.head);
    this.head = 0;
    return this.chunks;
  }

  /** From here on chunks are text, and so are those already waiting. */
  decodeAs(encoding: string | undefined): void {
    const decoder = new (decoding().StringDecoder)(encoding);
    this.decoder = decoder;
    this.encoding = decoder.encoding;
    if (this.length === 0) return;
    const text = this.buffer.map((chunk) => decoder.write(chunk as Piece)).join('');
    this.chunks = text === '' ? null : [text];
    this.length = this.flags & OBJECT_MODE ? Math.min(text.length, 1) : text.length;
  }

  afterConstruct(stream: Readable): void {
    if (this.flags & READER_WAITS) flow().topUpSoon(stream, stream._readableState);
  }

  reopen(): void {
    this.flags &= ~READING;
    setFlag(this, ENDED | END_EMITTED, this.flags & DISABLED);
  }

  // The rest is for packages.

  get buffer(): unknown[] {
    return this.compact();
  }

  get bufferIndex(): number {
    this.compact();
    return 0;
  }

  get flowing(): boolean | null {
    return this.flags & (FLOWING | HALTED) ? (this.flags & FLOWING) !== 0 : null;
  }

  set flowing(value: boolean | null) {
    this.flags &= ~(FLOWING | HALTED);
    if (value !== null && value !== undefined) this.flags |= value ? FLOWING : HALTED;
  }

  get pipes(): Destination[] {
    this.outlets ??= new Outlets();
    return this.outlets.targets;
  }

  get pipesCount(): number {
    return this.outlets?.targets.length ?? 0;
  }

  get awaitDrainWriters(): Set<Destination> | Destination | null {
    const full = (this.flags & BLOCKED && this.outlets?.full) || [];
    return this.pipesCount > 1 ? new Set(full) : (full[0] ?? null);
  }
}

export const NO_OPTIONS: ReadableOptions = {};

const SHOWN = {
  ended: ENDED,
  endEmitted: END_EMITTED,
  reading: READING,
  needReadable: READER_WAITS,
  emittedReadable: ANNOUNCING,
  resumeScheduled: RESUMING,
  readingMore: TOPPING_UP,
  readableListening: READABLE_LISTENER,
  dataEmitted: DATA_EMITTED,
  paused: PAUSE_ASKED,
};
showFlags(State.prototype, SHOWN, 'readable');
Object.defineProperty(State, 'name', { value: 'ReadableState' });

export type ReadableState = State & ShownFlags & Record<keyof typeof SHOWN, boolean>;
export const ReadableState = State as new (
  ...args: ConstructorParameters<typeof State>
) => ReadableState;
