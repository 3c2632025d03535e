// What the reading and the writing side of a stream have in common. Each side keeps its yes-or-no
// state in one integer, and shows it to packages under the names that they know.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import type { AbortSignal } from 'gyre:web/abort';

export const OBJECT_MODE = 1 << 0;
export const AUTO_DESTROY = 1 << 1;
export const EMIT_CLOSE = 1 << 2;
/** _construct() has yet to call back. */
export const CONSTRUCTING = 1 << 3;
export const ERRORED = 1 << 4;
export const ERROR_EMITTED = 1 << 5;
export const DESTROYED = 1 << 6;
/** _destroy() has called back. */
export const CLOSED = 1 << 7;
export const CLOSE_EMITTED = 1 << 8;
/** _read() or _write() is on the stack, so events must wait for a tick. */
export const SYNC = 1 << 9;
/** A Duplex was made without this side, or the program has switched it off. */
export const DISABLED = 1 << 10;
/** The bits from this one up are each side's own. */
export const FIRST_OWN_BIT = 11;

/** True of a Duplex, on which some packages run Readable's and Writable's constructors in turn. */
export const isTwoSided = Symbol('isTwoSided');

export type Done = (error?: unknown) => void;

export interface SideOptions {
  highWaterMark?: number | null;
  readableHighWaterMark?: number | null;
  writableHighWaterMark?: number | null;
  objectMode?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  defaultEncoding?: string | null;
  autoDestroy?: boolean;
  emitClose?: boolean;
  captureRejections?: boolean;
  signal?: AbortSignal;
  construct?(done: Done): void;
  destroy?(error: unknown, done: Done): void;
}

export interface Side {
  flags: number;
  failure: unknown;
  /** Takes up the work that had to wait for _construct(). */
  afterConstruct(stream: never): void;
  /** Forgets that the stream has ended, for _undestroy(). */
  reopen(): void;
}

const defaultMarks = { bytes: 64 * 1024, objects: 16 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaultMarks.objects : defaultMarks.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  defaultMarks[objectMode ? 'objects' : 'bytes'] = check.integer('value', value, { min: 0 });
}

export function startingFlags(options: SideOptions, sideObjectMode: boolean | undefined): number {
  return (
    SYNC |
    (options.objectMode || sideObjectMode ? OBJECT_MODE : 0) |
    (options.autoDestroy === false ? 0 : AUTO_DESTROY) |
    (options.emitClose === false ? 0 : EMIT_CLOSE)
  );
}

/** `sideKey` names the option that a Duplex has for this side alone. */
export function startingMark(
  options: SideOptions,
  flags: number,
  sideKey: 'readableHighWaterMark' | 'writableHighWaterMark' | undefined,
): number {
  const shared = options.highWaterMark;
  const mark = shared ?? (sideKey === undefined ? undefined : options[sideKey]);
  if (mark === undefined || mark === null) {
    return getDefaultHighWaterMark((flags & OBJECT_MODE) !== 0);
  }
  if (Number.isInteger(mark) && mark >= 0) return mark;
  throw errors.ERR_INVALID_ARG_VALUE(
    `options.${Object.is(mark, shared) ? 'highWaterMark' : sideKey}`,
    mark,
  );
}

export function knownEncoding(name: string): string {
  if (!Buffer.isEncoding(name)) throw errors.ERR_UNKNOWN_ENCODING(name);
  return name;
}

export const CHUNK_TYPES = ['string', 'Buffer', 'TypedArray', 'DataView'];

export function viewAsBuffer(view: ArrayBufferView): Buffer {
  return new BufferView(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
}

export function setFlag(side: Side, flag: number, on: unknown): void {
  side.flags = on ? side.flags | flag : side.flags & ~flag;
}

function accessor(get: (this: Side) => unknown, set: (this: Side, value: unknown) => void) {
  return { get, set, configurable: true };
}

/** Gives a side's prototype an accessor for each of its own flags, and for the common ones. */
export function showFlags(prototype: Side, own: Record<string, number>, enabledAs: string): void {
  const plain = {
    objectMode: OBJECT_MODE,
    autoDestroy: AUTO_DESTROY,
    emitClose: EMIT_CLOSE,
    errorEmitted: ERROR_EMITTED,
    destroyed: DESTROYED,
    closed: CLOSED,
    closeEmitted: CLOSE_EMITTED,
    sync: SYNC,
    ...own,
  };
  for (const [name, flag] of Object.entries(plain)) {
    Object.defineProperty(
      prototype,
      name,
      accessor(
        function () {
          return (this.flags & flag) !== 0;
        },
        function (on) {
          setFlag(this, flag, on);
        },
      ),
    );
  }
  Object.defineProperties(prototype, {
    constructed: accessor(
      function () {
        return (this.flags & CONSTRUCTING) === 0;
      },
      function (on) {
        setFlag(this, CONSTRUCTING, !on);
      },
    ),
    errored: accessor(
      function () {
        return this.failure;
      },
      function (error) {
        this.failure = error || null;
        setFlag(this, ERRORED, error);
      },
    ),
    [enabledAs]: accessor(
      function () {
        return this.flags & DISABLED ? false : undefined;
      },
      function (on) {
        setFlag(this, DISABLED, on === false);
      },
    ),
  });
}

/** The types of what showFlags() defines on both sides. */
export interface ShownFlags {
  objectMode: boolean;
  autoDestroy: boolean;
  emitClose: boolean;
  errorEmitted: boolean;
  destroyed: boolean;
  closed: boolean;
  closeEmitted: boolean;
  sync: boolean;
  constructed: boolean;
  errored: unknown;
}
