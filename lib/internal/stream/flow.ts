// How chunks move through a reading side: in by push(), out by read() or 'data', and when the
// source is asked for more. Programs depend on which tick each event comes in, so that is kept.

import { Buffer } from 'gyre:internal/buffer/buffer';
import { noteCallback } from 'gyre:internal/doctor/pulse';
import { errors } from 'gyre:internal/errors';
import { streamErrors } from 'gyre:internal/stream/errors';
import { fail } from 'gyre:internal/stream/lifecycle';
import type { Readable } from 'gyre:internal/stream/readable';
import {
  ANNOUNCING,
  BLOCKED,
  DATA_EMITTED,
  DATA_LISTENER,
  END_EMITTED,
  ENDED,
  FLOWING,
  HALTED,
  PAUSE_ASKED,
  READABLE_LISTENER,
  READER_WAITS,
  READING,
  RESUME_ASKED,
  RESUMING,
  type ReadableState,
  TOPPING_UP,
} from 'gyre:internal/stream/readable-state';
import {
  AUTO_DESTROY,
  CHUNK_TYPES,
  CLOSE_EMITTED,
  CONSTRUCTING,
  DESTROYED,
  ERROR_EMITTED,
  ERRORED,
  OBJECT_MODE,
  SYNC,
  setFlag,
  viewAsBuffer,
} from 'gyre:internal/stream/side';
import type { WritableState } from 'gyre:internal/stream/writable-state';
import { nextTick } from 'gyre:internal/ticks';

const LARGEST_READ = 2 ** 30;
const BROKEN = DESTROYED | ERRORED;

/** A Readable that may turn out to be a Duplex. */
interface MaybeDuplex extends Readable {
  _writableState?: WritableState;
  allowHalfOpen?: boolean;
  writable?: boolean;
  end?(): unknown;
}

function hasRoom(state: ReadableState): boolean {
  return (state.flags & ENDED) === 0 && (state.length < state.highWaterMark || state.length === 0);
}

/** Null, with the stream failed, if the chunk is not made of bytes. */
function asBytes(stream: Readable, chunk: unknown): Buffer | null {
  if (chunk instanceof Buffer) return chunk;
  if (ArrayBuffer.isView(chunk)) return viewAsBuffer(chunk);
  fail(stream, errors.ERR_INVALID_ARG_TYPE('chunk', CHUNK_TYPES, chunk));
  return null;
}

export function push(
  stream: Readable,
  state: ReadableState,
  given: unknown,
  encoding: string | undefined,
): boolean {
  if (given === null) return endInput(stream, state);
  let chunk: unknown = given;
  let decoded = false;
  if (state.flags & OBJECT_MODE) {
    decoded = Boolean(encoding);
  } else {
    if (typeof chunk === 'string') {
      const spelling = encoding || state.defaultEncoding;
      decoded = spelling === state.encoding;
      if (!decoded) chunk = Buffer.from(chunk, spelling);
    } else if (chunk !== undefined) {
      chunk = asBytes(stream, chunk);
      if (chunk === null) return false;
    }
    if (chunk === undefined || (chunk as Buffer).length === 0) return pushNothing(stream, state);
  }
  if (state.flags & (ENDED | BROKEN)) {
    if (state.flags & ENDED) fail(stream, streamErrors.ERR_STREAM_PUSH_AFTER_EOF());
    return false;
  }
  if (state.decoder !== null && !decoded) {
    chunk = state.decoder.write(chunk as Buffer);
    if (chunk === '' && (state.flags & OBJECT_MODE) === 0) return pushNothing(stream, state);
  }
  state.flags &= ~READING;
  return accept(stream, state, chunk, false);
}

function pushNothing(stream: Readable, state: ReadableState): boolean {
  state.flags &= ~READING;
  topUpSoon(stream, state);
  return hasRoom(state);
}

export function unshift(
  stream: Readable,
  state: ReadableState,
  given: unknown,
  encoding: string | undefined,
): boolean {
  if (given === null) return endInput(stream, state);
  let chunk: unknown = given;
  if ((state.flags & OBJECT_MODE) === 0) {
    if (typeof chunk === 'string') {
      const spelling = encoding || state.defaultEncoding;
      if (spelling !== state.encoding) {
        const bytes = Buffer.from(chunk, spelling);
        chunk = state.encoding === null ? bytes : bytes.toString(state.encoding);
      }
    } else if (chunk !== undefined) {
      chunk = asBytes(stream, chunk);
      if (chunk === null) return false;
    }
    if (chunk === undefined || (chunk as Buffer).length === 0) return hasRoom(state);
  }
  if (state.flags & END_EMITTED) fail(stream, streamErrors.ERR_STREAM_UNSHIFT_AFTER_END_EVENT());
  return (state.flags & (END_EMITTED | BROKEN)) === 0 && accept(stream, state, chunk, true);
}

function accept(stream: Readable, state: ReadableState, chunk: unknown, first: boolean): boolean {
  const straightThrough = FLOWING | DATA_LISTENER;
  if ((state.flags & (straightThrough | SYNC)) === straightThrough && state.length === 0) {
    state.flags = (state.flags & ~BLOCKED) | DATA_EMITTED;
    stream.emit('data', chunk);
  } else {
    if (first) state.prepend(chunk);
    else state.append(chunk);
    if (state.flags & READER_WAITS) announceSoon(stream, state);
  }
  topUpSoon(stream, state);
  return hasRoom(state);
}

function endInput(stream: Readable, state: ReadableState): false {
  state.flags &= ~READING;
  if (state.flags & ENDED) return false;
  const rest = state.decoder?.end();
  if (rest) state.append(rest);
  state.flags |= ENDED;
  if (state.flags & SYNC) {
    announceSoon(stream, state);
  } else {
    state.flags = (state.flags & ~READER_WAITS) | ANNOUNCING;
    announce(stream, state);
  }
  return false;
}

function announceSoon(stream: Readable, state: ReadableState): void {
  const { flags } = state;
  state.flags = (flags & ~READER_WAITS) | ANNOUNCING;
  if ((flags & ANNOUNCING) === 0) nextTick(announce, stream, state);
}

function announce(stream: Readable, state: ReadableState): void {
  if ((state.flags & (BROKEN | END_EMITTED)) === 0 && (state.length > 0 || state.flags & ENDED)) {
    stream.emit('readable');
    state.flags &= ~ANNOUNCING;
  }
  if ((state.flags & (FLOWING | ENDED)) === 0 && state.length <= state.highWaterMark) {
    state.flags |= READER_WAITS;
  }
  pour(stream, state);
}

function pour(stream: Readable, state: ReadableState): void {
  while (state.flags & FLOWING && stream.read() !== null);
}

export function topUpSoon(stream: Readable, state: ReadableState): void {
  if (state.flags & (TOPPING_UP | READING | CONSTRUCTING)) return;
  state.flags |= TOPPING_UP;
  nextTick(topUp, stream, state);
}

/** Reads ahead to the high-water mark, for as long as the source answers at once. */
function topUp(stream: Readable, state: ReadableState): void {
  for (let before = -1; before !== state.length && (state.flags & (ENDED | READING)) === 0; ) {
    before = state.length;
    const starved = before === 0 && (state.flags & FLOWING) !== 0;
    if (before >= state.highWaterMark && !starved) break;
    stream.read(0);
  }
  state.flags &= ~TOPPING_UP;
}

/** How much a read of `wanted` would give now. A negative `wanted` is any amount. */
function available(state: ReadableState, wanted: number): number {
  const { flags, length } = state;
  if (wanted === 0 || length === 0) return 0;
  if (flags & OBJECT_MODE) return 1;
  if (wanted < 0) return flags & FLOWING || state.decoder === null ? state.firstSize() : length;
  if (wanted <= length) return wanted;
  return flags & ENDED ? length : 0;
}

/** Parses read()'s argument, and makes room for a read that is larger than the buffer. */
function wantedSize(state: ReadableState, size: unknown): number {
  const wanted = Number.isInteger(size) ? (size as number) : Number.parseInt(size as string, 10);
  if (Number.isNaN(wanted)) return -1;
  if (wanted <= state.highWaterMark) return Math.max(wanted, 0);
  if (wanted > LARGEST_READ) throw errors.ERR_OUT_OF_RANGE('size', '<= 1GiB', wanted);
  // A power of two, so that slowly growing reads seldom move it.
  state.highWaterMark = 1 << (32 - Math.clz32(wanted - 1));
  return wanted;
}

function askSource(stream: Readable, state: ReadableState): void {
  state.flags |= READING | SYNC | (state.length === 0 ? READER_WAITS : 0);
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.flags &= ~SYNC;
}

export function read(stream: Readable, state: ReadableState, size: unknown): unknown {
  const wanted = size === undefined ? -1 : wantedSize(state, size);
  if (wanted !== 0) {
    state.flags &= ~ANNOUNCING;
  } else if (state.flags & READER_WAITS && !hasRoom(state)) {
    // Nothing need be fetched: the waiting reader has only to be told.
    if (state.length === 0) endSoon(stream, state);
    else announceSoon(stream, state);
    return null;
  }

  let amount = available(state, wanted);
  if (amount === 0 && state.flags & ENDED) {
    endSoon(stream, state);
    return null;
  }
  const runsLow = state.length === 0 || state.length - amount < state.highWaterMark;
  const sourceIdle = (state.flags & (READING | ENDED | BROKEN | CONSTRUCTING)) === 0;
  if (sourceIdle && (runsLow || state.flags & READER_WAITS)) {
    askSource(stream, state);
    if ((state.flags & READING) === 0) amount = available(state, wanted);
  }

  let chunk: unknown = null;
  if (amount > 0) {
    chunk = state.take(amount);
    state.flags &= ~BLOCKED;
  } else if (state.length <= state.highWaterMark) {
    state.flags |= READER_WAITS;
  }
  if (state.length === 0) {
    if ((state.flags & ENDED) === 0) state.flags |= READER_WAITS;
    else if (amount !== wanted) endSoon(stream, state);
  }
  if (chunk !== null && (state.flags & (ERROR_EMITTED | CLOSE_EMITTED)) === 0) {
    state.flags |= DATA_EMITTED;
    stream.emit('data', chunk);
  }
  return chunk;
}

function endSoon(stream: Readable, state: ReadableState): void {
  if (state.length === 0 && (state.flags & END_EMITTED) === 0) nextTick(end, stream, state);
}

function end(stream: MaybeDuplex, state: ReadableState): void {
  // An unshift() since endSoon() puts the end off.
  if (state.length > 0 || state.flags & (ERRORED | CLOSE_EMITTED | END_EMITTED)) return;
  state.flags |= END_EMITTED;
  noteCallback(stream._events?.end);
  stream.emit('end');
  if (stream.allowHalfOpen === false && stream.writable) {
    nextTick(endOtherSide, stream);
  } else if (state.flags & AUTO_DESTROY && (stream._writableState?.isSpent() ?? true)) {
    stream.destroy();
  }
}

function endOtherSide(stream: MaybeDuplex): void {
  if (stream.writable && !stream._writableState?.ended) stream.end?.();
}

export function resume(stream: Readable, state: ReadableState): void {
  let { flags } = state;
  if (flags & DESTROYED) return;
  if ((flags & FLOWING) === 0) {
    // A 'readable' listener keeps control, though the source is still prompted.
    flags = (flags & ~HALTED) | (flags & READABLE_LISTENER ? HALTED : FLOWING);
    if ((flags & RESUMING) === 0) nextTick(startFlow, stream, state);
    flags |= RESUMING;
  }
  state.flags = (flags & ~PAUSE_ASKED) | RESUME_ASKED;
}

function startFlow(stream: Readable, state: ReadableState): void {
  if ((state.flags & READING) === 0) stream.read(0);
  state.flags &= ~RESUMING;
  stream.emit('resume');
  pour(stream, state);
  if ((state.flags & (FLOWING | READING)) === FLOWING) stream.read(0);
}

export function pause(stream: Readable, state: ReadableState): void {
  if (state.flags & DESTROYED) return;
  if ((state.flags & HALTED) === 0) {
    state.flags = (state.flags & ~FLOWING) | HALTED;
    stream.emit('pause');
  }
  state.flags = (state.flags & ~RESUME_ASKED) | PAUSE_ASKED;
}

export function gainDataListener(stream: Readable, state: ReadableState): void {
  state.flags |= DATA_LISTENER;
  if (stream._events?.readable !== undefined) state.flags |= READABLE_LISTENER;
  if ((state.flags & HALTED) === 0) stream.resume();
}

export function gainReadableListener(stream: Readable, state: ReadableState): void {
  if (state.flags & (END_EMITTED | READABLE_LISTENER)) return;
  // SYNC is also set until the first _read().
  const missedTheEnd = (state.flags & (ENDED | SYNC | ANNOUNCING)) === (ENDED | SYNC);
  state.flags = (state.flags & ~(FLOWING | ANNOUNCING)) | HALTED | READABLE_LISTENER | READER_WAITS;
  if (state.length > 0 || missedTheEnd) announceSoon(stream, state);
  if (state.length === 0 && (state.flags & READING) === 0) nextTick(prompt, stream);
}

function prompt(stream: Readable): void {
  stream.read(0);
}

/** A tick after a 'readable' listener has gone, since once() is often followed by another. */
export function reviewMode(stream: Readable): void {
  const state = stream._readableState;
  setFlag(state, READABLE_LISTENER, stream._events?.readable !== undefined);
  if (state.flags & RESUMING && state.flags & RESUME_ASKED) state.flowing = true;
  else if (state.flags & DATA_LISTENER) stream.resume();
  else if ((state.flags & READABLE_LISTENER) === 0) state.flowing = null;
}
