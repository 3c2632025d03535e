// The HTML event loop: tasks, when each becomes runnable, and which runs next.
import { setCaller } from 'gyre:browser/callbacks';
import { Heap, type HeapEntry, precedes } from 'gyre:browser/heap';
import { type Work, watchers } from 'gyre:browser/watchers';
import type { AnyFunction } from 'gyre:internal/check';
import {
  type AsyncContext,
  created,
  destroyed,
  observe,
  type Resource,
  setContext,
} from 'gyre:internal/context';
import { drain } from 'gyre:internal/dispatch';
import { holderSources } from 'gyre:internal/doctor/host';
import { nextTimer } from 'gyre:internal/doctor/pulse';
import * as native from 'gyre:native/browser';
import { now } from 'gyre:native/timers';

/**
 * The lowest runs first. A continuation of scheduler.yield() ranks one less than its priority.
 * Timers, messages and rejection events are 'user-visible'. For frames, see choose().
 */
export const Rank = { input: 0, 'user-blocking': 2, 'user-visible': 4, frame: 4.5, background: 6 };

/** How long a frame lets older tasks go first, in ms. */
const FRAME_PATIENCE = 100;

/** Keyed by rank. */
const runnable = new Heap<Task>();
const rendering = new Heap<Task>();

/** Tasks that wait for a time, which is their key. */
export const Waiting = {
  /** An idle period ends by the first of these. */
  foreseen: new Heap<Task>(),
  /** Input, and the time-outs of idle callbacks. */
  unforeseen: new Heap<Task>(),
  /** The run may end without them. */
  unheld: new Heap<Task>(),
};
const WAITING = Object.values(Waiting);

/** What runs when nothing else can. */
export interface IdlePolicy {
  take(time: number): Task | undefined;
  /** When take() will next have something, or Infinity. */
  readyAt(): number;
  pending(): Iterable<Task>;
  /** Another task is about to run. */
  interrupt(): void;
}

/** A callback that the library's own I/O has made, such as fetch()'s. */
interface Stray {
  readonly callback: AnyFunction;
  readonly start: number;
}

const loop = {
  current: undefined as Task | undefined,
  idle: undefined as IdlePolicy | undefined,
  lastOrder: 0,
  frameQueuedAt: 0,
  /** The first since the last turn. */
  stray: undefined as Stray | undefined,
};

export class Task implements Work, HeapEntry {
  readonly type: string;
  readonly steps: (task: Task) => void;
  asyncContext: AsyncContext = undefined;
  key = 0;
  order = 0;
  position = 0;
  /** When it became runnable, or will. */
  due = now();
  #rank: number;
  #heap: Heap<Task> | undefined;

  constructor(type: string, steps: (task: Task) => void, rank: number = Rank['user-visible']) {
    this.type = type;
    this.steps = steps;
    this.#rank = rank;
  }

  /** Tells the observers that the program has asked for it. */
  announce(): this {
    created(this, this.type);
    return this;
  }

  queue(): void {
    const isFrame = this.#rank === Rank.frame;
    if (this.#heap === undefined) this.due = now();
    if (isFrame) loop.frameQueuedAt = now();
    this.order = ++loop.lastOrder;
    this.#move(isFrame ? rendering : runnable, this.#rank);
  }

  /** It is queued between two tasks once the time has come. */
  queueAt(time: number, heap = Waiting.foreseen): void {
    this.due = time;
    this.order = ++loop.lastOrder;
    this.#move(heap, time);
  }

  /** Keeps its age. */
  setRank(rank: number): void {
    this.#rank = rank;
    if (this.#heap === runnable) this.#move(runnable, rank);
  }

  /** Whether it keeps the run going while it waits for its time. */
  setHeld(held: boolean): void {
    const { foreseen, unheld } = Waiting;
    if (this.#heap === (held ? unheld : foreseen)) this.#move(held ? foreseen : unheld, this.key);
  }

  unqueue(): void {
    this.#heap?.remove(this);
    this.#heap = undefined;
  }

  /** It will not run, or not again. */
  finish(): void {
    this.unqueue();
    destroyed(this);
  }

  #move(heap: Heap<Task>, key: number): void {
    this.unqueue();
    this.key = key;
    this.#heap = heap;
    heap.add(this);
    nextTimer[0] = Math.min(nextTimer[0], this.due);
    if (loop.current === undefined) native.turnSoon();
  }
}

/** Queues steps that run once and cannot be cancelled. */
export function queueTask(type: string, steps: (task: Task) => void): void {
  function runOnce(task: Task): void {
    steps(task);
    task.finish();
  }
  new Task(type, runOnce).announce().queue();
}

export function currentTask(): Task | undefined {
  return loop.current;
}

export function setIdlePolicy(policy: IdlePolicy): void {
  loop.idle = policy;
}

function earliestWaiting(): Task | undefined {
  let earliest: Task | undefined;
  for (const { first } of WAITING) {
    if (first !== undefined && (earliest === undefined || precedes(first, earliest)))
      earliest = first;
  }
  return earliest;
}

/**
 * A frame goes after input, and after the tasks that were there before it unless they are many. So
 * no chain of tasks can starve it, and a slow machine does not move it ahead of the tasks that were
 * queued along with its request.
 */
function choose(time: number): Task | undefined {
  const task = runnable.first;
  const frame = rendering.first;
  if (task === undefined || frame === undefined) return task ?? frame;
  if (task.key === Rank.input) return task;
  const yields = time - loop.frameQueuedAt < FRAME_PATIENCE;
  return yields && precedesFrame(task, frame) ? task : frame;
}

function precedesFrame(task: Task, frame: Task): boolean {
  return task.order < frame.order && task.key < frame.key;
}

function endTask(start: number): void {
  const end = now();
  for (const watcher of watchers) watcher.taskEnded?.(start, end);
}

function run(task: Task): void {
  const start = now();
  task.unqueue();
  // What the watchdog would say is being kept waiting.
  nextTimer[0] = (rendering.first ?? runnable.first ?? earliestWaiting())?.due ?? Infinity;
  loop.current = task;
  setCaller(task);
  try {
    task.steps(task);
    // The steps may have settled a promise without calling the program.
    setCaller(undefined);
    drain();
  } finally {
    setCaller(undefined);
    setContext(undefined);
    loop.current = undefined;
  }
  endTask(start);
}

function rest(): void {
  const idleAt = loop.idle?.readyAt() ?? Infinity;
  const next = Math.min(earliestWaiting()?.key ?? Infinity, idleAt);
  const held = idleAt < Infinity || Boolean(Waiting.foreseen.first ?? Waiting.unforeseen.first);
  if (next < Infinity) native.turnAt(next, held);
  else native.turnNever();
}

const STRAY: Work = { type: 'I/O', asyncContext: undefined };

/** Such callbacks count as one task, which lasts until the turn that they ask for. */
function noteStray(_resource: Resource, callback: AnyFunction): void {
  if (loop.current !== undefined || loop.stray !== undefined) return;
  loop.stray = { callback, start: now() };
  native.turnSoon();
}

function endStray(stray: Stray, end: number): void {
  const call = { ...stray, work: STRAY, returned: end, end };
  loop.stray = undefined;
  for (const watcher of watchers) watcher.called?.(call);
  endTask(call.start);
}

function turn(): void {
  const time = now();
  const { stray } = loop;
  if (stray !== undefined) endStray(stray, time);
  for (let due = earliestWaiting(); due !== undefined && due.key <= time; due = earliestWaiting()) {
    due.queue();
  }
  const chosen = choose(time);
  if (chosen !== undefined) loop.idle?.interrupt();
  const task = chosen ?? loop.idle?.take(time);
  if (task !== undefined) run(task);
  // After any work the loop goes round once more, since only poll can tell that a port has mail.
  else if (stray === undefined) rest();
}

function pendingWork(): [string, Resource][] {
  const heaps = [rendering, runnable, Waiting.foreseen, Waiting.unforeseen];
  const tasks = new Set([
    ...heaps.flatMap((heap) => heap.entries),
    ...(loop.idle?.pending() ?? []),
  ]);
  return [...tasks].map((task) => [task.type, task]);
}

/** Runs the first task at once. */
export function startLoop(first: Task): void {
  native.onTurn(turn);
  holderSources.push(pendingWork);
  observe({ before: noteStray });
  // First, since a loop that has work is watched.
  native.turnSoon();
  run(first);
}

/** For work that is not yet a task: the loop will ask the idle policy again. */
export function reconsider(): void {
  if (loop.current === undefined) native.turnSoon();
}
