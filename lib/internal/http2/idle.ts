// The time-out of a session or a stream.
import * as check from 'gyre:internal/check';
import type { EventEmitter, Listener } from 'gyre:internal/events/emitter';
import { checkTimeout } from 'gyre:internal/net/socket-options';
import { Timeout } from 'gyre:internal/timers/timeout';

export interface Watched {
  idle: Timeout | undefined;
  /** While a body waits to be sent, how many bytes have left so far. */
  progress(): number | undefined;
}

export function stopIdleTimer(watched: Watched): void {
  watched.idle?.close();
  watched.idle = undefined;
}

/** What setTimeout() does. A long write that has moved since the last look counts as activity. */
export function setIdleTimer(
  watched: Watched,
  emitter: EventEmitter,
  milliseconds: number,
  callback: Listener | undefined,
): void {
  const limit = checkTimeout(milliseconds);
  if (callback !== undefined) check.func('callback', callback);
  stopIdleTimer(watched);
  if (limit === 0) {
    if (callback) emitter.removeListener('timeout', callback);
    return;
  }
  let lastSeen = watched.progress() ?? 0;
  function expire(): void {
    const progress = watched.progress() ?? lastSeen;
    if (progress === lastSeen) emitter.emit('timeout');
    else watched.idle?.refresh();
    lastSeen = progress;
  }
  watched.idle = new Timeout(expire, limit, undefined, false, false);
  if (callback) emitter.once('timeout', callback);
}
