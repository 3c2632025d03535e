// How a stream begins and ends: _construct(), failure and _destroy(). Whatever happens to a Duplex
// here is written to both of its sides.
import { AbortError, errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import { bothErrors } from 'gyre:internal/stream/errors';
import {
  AUTO_DESTROY,
  CLOSE_EMITTED,
  CLOSED,
  CONSTRUCTING,
  DESTROYED,
  type Done,
  EMIT_CLOSE,
  ERROR_EMITTED,
  ERRORED,
  type Side,
  type SideOptions,
} from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';

const aborting = lazy(() => import('gyre:internal/stream/abort'));

export interface Managed extends EventEmitter {
  _readableState?: Side;
  _writableState?: Side;
  _construct?(done: Done): void;
  _destroy(error: unknown, done: Done): void;
  destroy(error?: unknown, done?: Done): unknown;
}

/** destroy() calls that came while _construct() was at work. */
const postponed = new WeakMap<Managed, { error: unknown; done: Done | undefined }>();

function flagsOf(stream: Managed): number {
  return (stream._readableState?.flags ?? 0) | (stream._writableState?.flags ?? 0);
}

function mark(stream: Managed, flags: number): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) reading.flags |= flags;
  if (writing) writing.flags |= flags;
}

function sidesOf(stream: Managed): Side[] {
  return [stream._writableState, stream._readableState].filter((side) => side !== undefined);
}

/** A side remembers only its first error. */
export function recordError(stream: Managed, error: unknown): void {
  // Until its stack is formatted, an error keeps alive the receivers of all its frames.
  void (error as Error).stack;
  for (const side of sidesOf(stream)) {
    side.failure ||= error;
    side.flags |= ERRORED;
  }
}

/** The last step of every constructor. */
export function begin(stream: Managed, options: SideOptions): void {
  if (typeof options.destroy === 'function') stream._destroy = options.destroy;
  if (typeof options.construct === 'function') stream._construct = options.construct;
  if (options.signal) aborting().addAbortSignal(options.signal, stream);
  if (typeof stream._construct !== 'function') return;
  const scheduled = flagsOf(stream) & CONSTRUCTING;
  mark(stream, CONSTRUCTING);
  if (!scheduled) nextTick(construct, stream);
}

function construct(stream: Managed): void {
  let answered = false;
  function conclude(error: unknown): void {
    if (answered) {
      fail(stream, error ?? errors.ERR_MULTIPLE_CALLBACK());
      return;
    }
    answered = true;
    constructed(stream, error);
  }
  const done: Done = (error) => nextTick(conclude, error);
  try {
    stream._construct?.(done);
  } catch (error) {
    done(error);
  }
}

function constructed(stream: Managed, error: unknown): void {
  const sides = sidesOf(stream);
  for (const side of sides) side.flags &= ~CONSTRUCTING;
  const waiting = postponed.get(stream);
  postponed.delete(stream);
  if (waiting) tearDown(stream, bothErrors(error, waiting.error), waiting.done);
  else if (error) failLater(stream, error);
  else for (const side of sides) side.afterConstruct(stream as never);
}

export function destroy(stream: Managed, error: unknown, done: Done | undefined): void {
  const flags = flagsOf(stream);
  if (flags & DESTROYED) {
    if (typeof done === 'function') done();
    return;
  }
  if (error) recordError(stream, error);
  mark(stream, DESTROYED);
  if (flags & CONSTRUCTING) postponed.set(stream, { error, done });
  else tearDown(stream, error, done);
}

function tearDown(stream: Managed, cause: unknown, done: Done | undefined): void {
  let answered = false;
  function closed(error?: unknown): void {
    if (answered) return;
    answered = true;
    if (error) recordError(stream, error);
    mark(stream, CLOSED);
    if (typeof done === 'function') done(error);
    nextTick(announceClose, stream, error);
  }
  try {
    stream._destroy(cause || null, closed);
  } catch (error) {
    closed(error);
  }
}

function announceClose(stream: Managed, error: unknown): void {
  if (error) announceError(stream, error);
  mark(stream, CLOSE_EMITTED);
  if (flagsOf(stream) & EMIT_CLOSE) stream.emit('close');
}

function announceError(stream: Managed, error: unknown): void {
  if (flagsOf(stream) & ERROR_EMITTED) return;
  mark(stream, ERROR_EMITTED);
  stream.emit('error', error);
}

/** True if the error is still to be emitted: the stream lives on, as it has no autoDestroy. */
function survives(stream: Managed, error: unknown): boolean {
  const flags = flagsOf(stream);
  if (flags & DESTROYED) return false;
  if (flags & AUTO_DESTROY) {
    stream.destroy(error);
    return false;
  }
  if (error) recordError(stream, error);
  return Boolean(error);
}

/** Destroys the stream with the error, or without autoDestroy only emits it. */
export function fail(stream: Managed, error: unknown): void {
  if (survives(stream, error)) announceError(stream, error);
}

/** The same, for a caller that has not yet had the chance to listen. */
export function failLater(stream: Managed, error: unknown): void {
  if (survives(stream, error)) nextTick(announceError, stream, error);
}

/** Makes a destroyed stream usable again, as a socket that reconnects needs. */
export function revive(stream: Managed): void {
  for (const side of sidesOf(stream)) {
    side.flags &= ~(CONSTRUCTING | ERRORED | ERROR_EMITTED | DESTROYED | CLOSED | CLOSE_EMITTED);
    side.failure = null;
    side.reopen();
  }
}

const finishing = lazy(() => import('gyre:internal/stream/finished'));

/** For `await using`. Giving up on a stream that is not `complete` aborts it. */
export function dispose(stream: Managed, complete: boolean): Promise<void> {
  const live = (flagsOf(stream) & DESTROYED) === 0;
  const cause = live && !complete ? new AbortError() : null;
  if (live) stream.destroy(cause);
  return new Promise((resolve, reject) => {
    finishing().finished(stream, (error) => (error && error !== cause ? reject(error) : resolve()));
  });
}
