// setImmediate: the queue of the check phase.

import * as check from 'gyre:internal/check';
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  enter,
  leave,
  type Resource,
} from 'gyre:internal/context';
import { drain } from 'gyre:internal/dispatch';
import { IMMEDIATES, noteCallback, pulse } from 'gyre:internal/doctor/pulse';
import { lazy, onStart } from 'gyre:internal/lazy';
import * as native from 'gyre:native/timers';

type Callback = (...args: never[]) => unknown;

// A cleared immediate stays linked, and is skipped when its turn comes.
const queue = {
  first: null as Immediate | null,
  last: null as Immediate | null,
  /** What is left of the batch that is running. */
  batch: null as Immediate | null,
  inBatch: false,
  referenced: 0,
  /** What the loop was last told. */
  wanted: false,
  holding: false,
};

function tellLoop(): void {
  pulse[IMMEDIATES] = queue.referenced;
  const wanted = queue.first !== null;
  const holding = queue.referenced > 0;
  if (queue.inBatch || (wanted === queue.wanted && holding === queue.holding)) return;
  queue.wanted = wanted;
  queue.holding = holding;
  native.wantImmediates(wanted, holding);
}

export class Immediate implements Resource {
  declare _idleNext: Immediate | null;
  declare _onImmediate: Callback | null;
  declare _argv: unknown[] | undefined;
  declare _destroyed: boolean;
  declare referenced: boolean;
  declare asyncContext: AsyncContext;

  /** Queues it. */
  constructor(callback: Callback, args?: unknown[]) {
    this._idleNext = null;
    this._onImmediate = callback;
    this._argv = args;
    this._destroyed = false;
    this.referenced = true;
    this.asyncContext = currentContext();
    created(this, 'Immediate');
    if (queue.last === null) queue.first = this;
    else queue.last._idleNext = this;
    queue.last = this;
    queue.referenced++;
    tellLoop();
  }

  ref(): this {
    if (!this._destroyed) setReferenced(this, true);
    return this;
  }

  unref(): this {
    setReferenced(this, false);
    return this;
  }

  hasRef(): boolean {
    return this.referenced;
  }

  [Symbol.dispose](): void {
    clearImmediate(this);
  }
}

function setReferenced(immediate: Immediate, referenced: boolean): void {
  if (immediate.referenced !== !referenced) return;
  immediate.referenced = referenced;
  queue.referenced += referenced ? 1 : -1;
  tellLoop();
}

function run(immediate: Immediate, callback: Callback): void {
  immediate._destroyed = true;
  setReferenced(immediate, false);
  noteCallback(callback);
  enter(immediate, immediate.asyncContext, callback);
  try {
    if (immediate._argv === undefined) immediate._onImmediate?.();
    else Reflect.apply(callback, immediate, immediate._argv);
  } finally {
    immediate._onImmediate = null;
    destroyed(immediate);
  }
  leave(immediate);
  drain();
}

/** One check phase. When a callback throws, the loop calls again and the same batch goes on. */
function runImmediates(): void {
  if (!queue.inBatch) {
    queue.inBatch = true;
    queue.batch = queue.first;
    queue.first = queue.last = null;
  }
  for (let immediate = queue.batch; immediate !== null; immediate = queue.batch) {
    queue.batch = immediate._idleNext;
    immediate._idleNext = null;
    if (immediate._onImmediate !== null) run(immediate, immediate._onImmediate);
  }
  queue.inBatch = false;
  tellLoop();
}

onStart(() => native.onImmediates(runImmediates));

export function setImmediate<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  ...args: Args
): Immediate {
  if (typeof callback !== 'function') check.func('callback', callback);
  return new Immediate(callback as Callback, args.length === 0 ? undefined : args);
}

export function clearImmediate(immediate: unknown): void {
  if (!(immediate instanceof Immediate) || immediate._destroyed) return;
  immediate._destroyed = true;
  immediate._onImmediate = null;
  setReferenced(immediate, false);
  destroyed(immediate);
}

/** Makes sure that a drain comes, even if nothing else is left to run. */
export function scheduleDrain(): void {
  setImmediate(() => {});
}

export function referencedImmediateCount(): number {
  return queue.referenced;
}

const promises = lazy(() => import('gyre:internal/timers/promises'));
Object.defineProperty(setImmediate, Symbol.for('nodejs.util.promisify.custom'), {
  enumerable: true,
  get: () => promises().setImmediate,
});
