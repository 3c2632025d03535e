// The frame clock, the rendering task and requestAnimationFrame.
import { call } from 'gyre:browser/callbacks';
import { Rank, Task } from 'gyre:browser/loop';
import { type Work, watchers } from 'gyre:browser/watchers';
import * as check from 'gyre:internal/check';
import { created, destroyed } from 'gyre:internal/context';
import * as schedule from 'gyre:native/sim';
import { now } from 'gyre:native/timers';

interface Request extends Work {
  readonly callback: check.AnyFunction;
}

/** Tick number n comes at `origin + n * interval`. */
const clock = {
  origin: 0,
  interval: 0,
  dueTick: 0,
  renderingTick: undefined as number | undefined,
};

/** By id, in the order they were made. */
const requests = new Map<number, Request>();
let lastId = 0;
let wanted = false;

const timeOf = (tick: number): number => clock.origin + tick * clock.interval;
const tickAt = (time: number): number => Math.floor((time - clock.origin) / clock.interval);

export function startFrameClock(fps: number): void {
  clock.interval = 1000 / fps;
  clock.origin = now() - schedule.framePhase() * clock.interval;
}

export function frameInterval(): number {
  return clock.interval;
}

function render(): void {
  const start = now();
  const tick = Math.max(clock.dueTick, tickAt(start));
  const frame = { due: timeOf(clock.dueTick), start, dropped: tick - clock.dueTick };
  for (const watcher of watchers) watcher.frameBegan?.(frame);
  wanted = false;
  clock.renderingTick = tick;
  const last = lastId;
  for (const [id, request] of requests) {
    if (id > last) break;
    requests.delete(id);
    call(request, request.callback, undefined, [timeOf(tick)]);
    destroyed(request);
  }
  clock.renderingTick = undefined;
  if (requests.size === 0) dropWish();
}

const renderingTask = new Task('Rendering', render, Rank.frame);

function dropWish(): void {
  wanted = false;
  renderingTask.unqueue();
}

export function requestAnimationFrame(callback: (time: number) => unknown): number {
  check.func('callback', callback);
  const request = { type: 'AnimationFrame', callback, asyncContext: undefined } as Request;
  created(request, request.type);
  requests.set(++lastId, request);
  if (!wanted) {
    wanted = true;
    // An animation wants the very next tick, however long its own frame has taken.
    clock.dueTick = (clock.renderingTick ?? tickAt(now())) + 1 + schedule.framesMissed();
    const due = timeOf(clock.dueTick);
    if (schedule.lastsUntilFrame(due)) renderingTask.queue();
    else renderingTask.queueAt(due);
  }
  return lastId;
}

export function cancelAnimationFrame(id: number): void {
  const request = requests.get(id >>> 0);
  if (request === undefined) return;
  requests.delete(id >>> 0);
  destroyed(request);
  if (requests.size === 0) dropWish();
}
