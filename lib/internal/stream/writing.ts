// How chunks move through a writing side: one write at a time, a backlog behind it, and the steps
// from end() to 'finish'. No callback runs before the write() that it belongs to has returned.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { streamErrors } from 'gyre:internal/stream/errors';
import { fail, failLater, recordError } from 'gyre:internal/stream/lifecycle';
import type { ReadableState } from 'gyre:internal/stream/readable-state';
import {
  AUTO_DESTROY,
  CHUNK_TYPES,
  CLOSE_EMITTED,
  CLOSED,
  CONSTRUCTING,
  DESTROYED,
  DISABLED,
  type Done,
  ERROR_EMITTED,
  ERRORED,
  knownEncoding,
  OBJECT_MODE,
  SYNC,
  viewAsBuffer,
} from 'gyre:internal/stream/side';
import type { Writable } from 'gyre:internal/stream/writable';
import {
  type Batch,
  DECODE_STRINGS,
  ENDED,
  ENDING,
  FINAL_CALLED,
  FINISHED,
  FLUSHING,
  NEED_DRAIN,
  type Owed,
  PREFINISHED,
  SETTLING,
  unheeded,
  WRITING,
  type WritableState,
} from 'gyre:internal/stream/writable-state';
import { nextTick } from 'gyre:internal/ticks';

function sizeOf(state: WritableState, chunk: unknown): number {
  return state.flags & OBJECT_MODE ? 1 : (chunk as string | Buffer).length;
}

/** Whether there is room for more, or the error for which the chunk was refused. */
export function write(
  stream: Writable,
  given: unknown,
  spelling: string | null | undefined,
  callback: Done,
): boolean | Error {
  const state = stream._writableState;
  if (given === null) throw streamErrors.ERR_STREAM_NULL_VALUES();
  let chunk = given;
  let encoding = spelling as string;
  let size = 1;
  if ((state.flags & OBJECT_MODE) === 0) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== 'buffer') knownEncoding(encoding);
    if (typeof chunk !== 'string') {
      if (!(chunk instanceof Buffer)) {
        if (!ArrayBuffer.isView(chunk))
          throw errors.ERR_INVALID_ARG_TYPE('chunk', CHUNK_TYPES, chunk);
        chunk = viewAsBuffer(chunk);
      }
      encoding = 'buffer';
    } else if (state.flags & DECODE_STRINGS) {
      chunk = Buffer.from(chunk, encoding);
      encoding = 'buffer';
    }
    size = (chunk as string | Buffer).length;
  }
  if (state.flags & (ENDING | DESTROYED)) return refuse(stream, state, callback);

  state.pendingcb++;
  state.length += size;
  if (state.flags & (WRITING | ERRORED | CONSTRUCTING) || state.corked > 0) {
    state.enqueue({ chunk, encoding, callback });
  } else {
    stream._write(chunk, encoding, startWrite(stream, state, size, callback));
    state.flags &= ~SYNC;
  }
  if (state.length < state.highWaterMark || state.length === 0) {
    return (state.flags & (ERRORED | DESTROYED)) === 0;
  }
  state.flags |= NEED_DRAIN;
  return false;
}

function refuse(stream: Writable, state: WritableState, callback: Done): Error {
  const error =
    state.flags & ENDING
      ? streamErrors.ERR_STREAM_WRITE_AFTER_END()
      : streamErrors.ERR_STREAM_DESTROYED('write');
  nextTick(callback, error);
  failLater(stream, error);
  return error;
}

/** Returns the callback for _write(). The caller clears SYNC once that has returned. */
function startWrite(stream: Writable, state: WritableState, size: number, callback: Done): Done {
  state.writelen = size;
  state.writecb = callback;
  state.flags |= WRITING | SYNC;
  state.written ??= written.bind(stream);
  return state.written;
}

function written(this: Writable, error?: unknown): void {
  const state = this._writableState;
  const { flags, writecb: callback } = state;
  if ((flags & WRITING) === 0) {
    fail(this, errors.ERR_MULTIPLE_CALLBACK());
    return;
  }
  state.flags = flags & ~WRITING;
  state.writecb = unheeded;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(this, error);
    if (flags & SYNC) nextTick(writeFailed, this, callback, error);
    else writeFailed(this, callback, error);
    return;
  }
  if (state.backlog !== null) flush(this, state);
  if (flags & SYNC) settleSoon(this, state, callback);
  else settle(this, state, callback, 1);
}

function writeFailed(stream: Writable, callback: Done, error: unknown): void {
  const state = stream._writableState;
  state.pendingcb--;
  callback(error);
  abandon(state);
  fail(stream, error);
}

function isDrained(state: WritableState): boolean {
  return (state.flags & NEED_DRAIN) !== 0 && state.length === 0;
}

/** In object mode nothing needs the tick, but Node's 'finish' comes that much later. */
const AWAITS_TICK = DESTROYED | OBJECT_MODE;

/** A run of writes that finish at once costs one tick at most, and none if nobody is waiting. */
function settleSoon(stream: Writable, state: WritableState, callback: Done): void {
  if (callback !== unheeded) {
    if (state.owed?.callback === callback) {
      state.owed.count++;
    } else {
      state.owed = { callback, count: 1 };
      state.flags |= SETTLING;
      nextTick(settleOwed, stream, state.owed);
    }
  } else if ((state.flags & SETTLING) === 0 && (isDrained(state) || state.flags & AWAITS_TICK)) {
    state.flags |= SETTLING;
    nextTick(settle, stream, state, unheeded, 1);
  } else if (--state.pendingcb === 0 && state.flags & ENDING) {
    conclude(stream, state, true);
  }
}

function settleOwed(stream: Writable, owed: Owed): void {
  const state = stream._writableState;
  state.owed = null;
  settle(stream, state, owed.callback, owed.count);
}

function settle(stream: Writable, state: WritableState, callback: Done, count: number): void {
  state.flags &= ~SETTLING;
  if (isDrained(state) && (state.flags & (ENDING | DESTROYED)) === 0) {
    state.flags &= ~NEED_DRAIN;
    stream.emit('drain');
  }
  for (let i = 0; i < count; i++) {
    state.pendingcb--;
    callback(null);
  }
  if (state.flags & DESTROYED) abandon(state);
  if (state.flags & ENDING) conclude(stream, state, true);
}

/** Tells everyone who still waits that their write, or the end, will never happen. */
export function abandon(state: WritableState): void {
  if (state.flags & WRITING) return;
  for (const { chunk, callback } of state.takeAll()) {
    state.length -= sizeOf(state, chunk);
    callback(state.failure ?? streamErrors.ERR_STREAM_DESTROYED('write'));
  }
  if (state.endCallbacks !== null) {
    answerEnd(state, state.failure ?? streamErrors.ERR_STREAM_DESTROYED('end'));
  }
}

function answerEnd(state: WritableState, error: unknown): void {
  const { endCallbacks } = state;
  if (endCallbacks === null) return;
  state.endCallbacks = null;
  for (const callback of endCallbacks) callback(error);
}

function callbackOfAll(batch: Batch): Done {
  if (batch.every((write) => write.callback === unheeded)) return unheeded;
  // _writev() is free to change the array.
  const callbacks = batch.map((write) => write.callback);
  return (error) => {
    for (const callback of callbacks) callback(error);
  };
}

/** Hands on the backlog, as far as the stream will take it at once. */
export function flush(stream: Writable, state: WritableState): void {
  const barred = WRITING | FLUSHING | DESTROYED | CONSTRUCTING;
  if (state.backlog === null || state.flags & barred || state.corked > 0) return;
  state.flags |= FLUSHING;
  do {
    if (state.flags & DESTROYED) {
      const { chunk, callback } = state.takeOne();
      const done = startWrite(stream, state, sizeOf(state, chunk), callback);
      done(streamErrors.ERR_STREAM_DESTROYED('write'));
    } else if (stream._writev && state.bufferedRequestCount > 1) {
      const batch = state.takeAll();
      state.pendingcb -= batch.length - 1;
      stream._writev(batch, startWrite(stream, state, state.length, callbackOfAll(batch)));
    } else {
      const { chunk, encoding, callback } = state.takeOne();
      stream._write(chunk, encoding, startWrite(stream, state, sizeOf(state, chunk), callback));
    }
    state.flags &= ~SYNC;
  } while (state.backlog !== null && (state.flags & WRITING) === 0);
  state.flags &= ~FLUSHING;
}

/** Catches up once _construct() is done. */
export function proceed(stream: Writable, state: WritableState): void {
  flush(stream, state);
  if (state.flags & ENDING) conclude(stream, state, false);
}

export function end(
  stream: Writable,
  refusal: Error | undefined,
  callback: Done | undefined,
): void {
  const state = stream._writableState;
  if (state.corked > 0) {
    state.corked = 1;
    stream.uncork();
  }
  const accepted = refusal === undefined && (state.flags & (ENDING | ERRORED)) === 0;
  const error = callback && (refusal ?? whyNotEnd(state));
  if (accepted) {
    state.flags |= ENDING;
    conclude(stream, state, true);
    state.flags |= ENDED;
  }
  if (callback === undefined) return;
  if (error || state.failure) {
    nextTick(callback, error ?? state.failure);
  } else {
    state.endCallbacks ??= [];
    state.endCallbacks.push(callback);
  }
}

function whyNotEnd(state: WritableState): Error | undefined {
  if (state.flags & FINISHED) return streamErrors.ERR_STREAM_ALREADY_FINISHED('end');
  return state.flags & DESTROYED ? streamErrors.ERR_STREAM_DESTROYED('end') : undefined;
}

const BARS_FINISH =
  DESTROYED | CONSTRUCTING | FINISHED | WRITING | ERRORED | ERROR_EMITTED | CLOSED | CLOSE_EMITTED;

function mayFinish(state: WritableState): boolean {
  const ready = (state.flags & (ENDING | BARS_FINISH)) === ENDING;
  return ready && state.length === 0 && state.backlog === null;
}

/** Takes the next step towards 'finish', if everything has been written. */
function conclude(stream: Writable, state: WritableState, deferred: boolean): void {
  if (!mayFinish(state)) return;
  if ((state.flags & (FINAL_CALLED | PREFINISHED)) === 0) {
    if (typeof stream._final === 'function') runFinal(stream, state);
    else prefinish(stream, state);
  }
  if (state.pendingcb !== 0) return;
  state.pendingcb++;
  if (deferred) nextTick(finishIfAble, stream, state);
  else finishIfAble(stream, state);
}

function prefinish(stream: Writable, state: WritableState): void {
  state.flags |= FINAL_CALLED | PREFINISHED;
  stream.emit('prefinish');
}

function runFinal(stream: Writable, state: WritableState): void {
  let answered = false;
  function done(error?: unknown): void {
    if (answered) {
      fail(stream, error ?? errors.ERR_MULTIPLE_CALLBACK());
      return;
    }
    answered = true;
    state.pendingcb--;
    if (error) {
      answerEnd(state, error);
      (state.flags & SYNC ? failLater : fail)(stream, error);
    } else if (mayFinish(state)) {
      prefinish(stream, state);
      state.pendingcb++;
      nextTick(finish, stream, state);
    }
  }
  state.flags |= FINAL_CALLED | SYNC;
  state.pendingcb++;
  try {
    stream._final?.(done);
  } catch (error) {
    done(error);
  }
  state.flags &= ~SYNC;
}

function finishIfAble(stream: Writable, state: WritableState): void {
  if (mayFinish(state)) finish(stream, state);
  else state.pendingcb--;
}

function finish(stream: Writable & { _readableState?: ReadableState }, state: WritableState): void {
  state.pendingcb--;
  state.flags |= FINISHED;
  answerEnd(state, null);
  stream.emit('finish');
  if ((state.flags & AUTO_DESTROY) === 0) return;
  const other = stream._readableState;
  if (!other || (other.autoDestroy && (other.endEmitted || other.flags & DISABLED)))
    stream.destroy();
}
