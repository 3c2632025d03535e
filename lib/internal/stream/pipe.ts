// Readable's pipe() and unpipe(). The source flows while none of its destinations is full.
import { fail, type Managed } from 'gyre:internal/stream/lifecycle';
import type { Readable } from 'gyre:internal/stream/readable';
import {
  BLOCKED,
  DATA_LISTENER,
  END_EMITTED,
  FLOWING,
  Outlets,
} from 'gyre:internal/stream/readable-state';
import { type Destination, listenFirst } from 'gyre:internal/stream/stream';
import { nextTick } from 'gyre:internal/ticks';

/** The second argument of 'unpipe'. One event undoes one pipe, though the same two may have more. */
interface Claim {
  hasUnpiped: boolean;
}

interface WithStates {
  _readableState?: { errorEmitted: boolean; flags?: number };
  _writableState?: { errorEmitted: boolean; flags?: number };
}

function block(source: Readable, outlets: Outlets, target: Destination): void {
  const state = source._readableState;
  if ((state.flags & BLOCKED) === 0) outlets.full = [target];
  else if (!outlets.full.includes(target)) outlets.full.push(target);
  state.flags |= BLOCKED;
}

function unblock(source: Readable, outlets: Outlets, target: Destination): void {
  const state = source._readableState;
  if (state.flags & BLOCKED) {
    const index = outlets.full.indexOf(target);
    if (outlets.full.length > 1 || index < 0) {
      if (index >= 0) outlets.full.splice(index, 1);
      return;
    }
    state.flags &= ~BLOCKED;
  }
  if (state.flags & DATA_LISTENER) source.resume();
}

/** The pipe's own 'error' listener must not hide an error that nobody else listens for. */
function rethrowIfUnheard(target: Destination & WithStates, error: unknown): void {
  if (target.listenerCount('error') > 0) return;
  const state = target._writableState ?? target._readableState;
  const ours = state?.flags !== undefined;
  if (ours && !state.errorEmitted) fail(target as unknown as Managed, error);
  else target.emit('error', error);
}

export function pipe(source: Readable, target: Destination & WithStates, ends: boolean): void {
  const state = source._readableState;
  state.outlets ??= new Outlets();
  const { outlets } = state;
  outlets.targets.push(target);
  let connected = true;
  let awaitsDrain = false;

  const disconnect = (): unknown => source.unpipe(target);
  const onEnd = ends ? (): unknown => target.end() : disconnect;
  const onDrain = (): void => unblock(source, outlets, target);

  function holdBack(): void {
    if (!connected) return;
    if (outlets.targets.includes(target)) block(source, outlets, target);
    source.pause();
    if (!awaitsDrain) target.on('drain', onDrain);
    awaitsDrain = true;
  }

  function onData(chunk: unknown): void {
    try {
      if (target.write(chunk) === false) holdBack();
    } catch (error) {
      if (typeof target.destroy !== 'function') throw error;
      target.destroy(error);
    }
  }

  function onError(error: unknown): void {
    disconnect();
    target.removeListener('error', onError);
    rethrowIfUnheard(target, error);
  }

  function onTargetDone(): void {
    target.removeListener('close', onTargetDone);
    target.removeListener('finish', onTargetDone);
    disconnect();
  }

  function onUnpipe(from: unknown, claim: Claim | undefined): void {
    if (from !== source || claim?.hasUnpiped !== false) return;
    claim.hasUnpiped = true;
    connected = false;
    target.removeListener('close', onTargetDone);
    target.removeListener('finish', onTargetDone);
    target.removeListener('drain', onDrain);
    target.removeListener('error', onError);
    target.removeListener('unpipe', onUnpipe);
    source.removeListener('end', onEnd);
    source.removeListener('data', onData);
    // The other destinations must not wait for a 'drain' that nobody will hear.
    if (awaitsDrain && state.flags & BLOCKED) onDrain();
  }

  if (state.flags & END_EMITTED) nextTick(onEnd);
  else source.once('end', onEnd);
  target.on('unpipe', onUnpipe);
  source.on('data', onData);
  listenFirst(target, 'error', onError);
  target.on('close', onTargetDone);
  target.on('finish', onTargetDone);
  target.emit('pipe', source);
  if (target.writableNeedDrain === true) holdBack();
  else if ((state.flags & FLOWING) === 0) source.resume();
}

/** Without a target, undoes every pipe. */
export function unpipe(source: Readable, target: Destination | undefined): void {
  const targets = source._readableState.outlets?.targets;
  const index = target ? targets?.indexOf(target) : 0;
  if (!targets?.length || index === undefined || index < 0) return;
  const removed = targets.splice(index, target ? 1 : targets.length);
  if (targets.length === 0) source.pause();
  for (const each of removed) each.emit('unpipe', source, { hasUnpiped: false });
}
