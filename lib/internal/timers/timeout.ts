// setTimeout and setInterval. All of them share one timer of the loop.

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
import { nextTimer, noteCallback } from 'gyre:internal/doctor/pulse';
import { lazy, onStart } from 'gyre:internal/lazy';
import * as lists from 'gyre:internal/timers/lists';
import * as native from 'gyre:native/timers';

const warnings = lazy(() => import('gyre:internal/process/warning'));

type Callback = (...args: never[]) => unknown;

export const MAX_DELAY = 2 ** 31 - 1;

// How long an idle loop may oversleep, in ms: enough that timers set together fire together, and
// that a dense run of them wakes the process about once a millisecond.
const LEAST_SLACK = 0.1;
const PASS_INTERVAL = 1;

// A timer's flags share a small integer with the fraction of the millisecond in which it started.
// A fractional _idleStart would cost each timer a second allocation.
const FRACTIONS = 1024;
const FRACTION_MASK = FRACTIONS - 1;
const REFERENCED = FRACTIONS;
const FINISHED = FRACTIONS << 1;
const NUMBERED = FRACTIONS << 2;

const loop = { referenced: 0, armedFor: Infinity, passBegan: -1 };
const ids = new WeakMap<Timeout, number>();
const byId = new Map<string, Timeout>();
let lastId = 0;

const dial = new Float64Array(1);

/** native.now() would allocate its result. */
function readClock(): number {
  native.setDial();
  return dial[0];
}

function countReferenced(change: 1 | -1): void {
  loop.referenced += change;
  if (loop.referenced === (change > 0 ? 1 : 0)) native.referenceTimers(change > 0);
}

const warnedOnce = new Set<string>();

function unusualDelay(delay: number): number {
  const outcome = '\nTimeout duration was set to 1.';
  if (delay > MAX_DELAY) {
    const problem = `${delay} does not fit into a 32-bit signed integer.`;
    warnings().emitWarning(problem + outcome, 'TimeoutOverflowWarning');
  } else if (!(delay >= 0)) {
    const name = delay < 0 ? 'TimeoutNegativeWarning' : 'TimeoutNaNWarning';
    const problem = `${delay} is ${delay < 0 ? 'a negative number' : 'not a number'}.`;
    if (!warnedOnce.has(name)) warnings().emitWarning(problem + outcome, name);
    warnedOnce.add(name);
  }
  return 1;
}

export class Timeout implements Resource, lists.Link {
  declare _idleTimeout: number;
  declare _idlePrev: lists.Link | null;
  declare _idleNext: lists.Link | null;
  declare _idleStart: number;
  declare _onTimeout: Callback | null;
  declare _timerArgs: unknown[] | undefined;
  declare _repeat: number | null;
  declare state: number;
  declare asyncContext: AsyncContext;

  /** Starts it. */
  constructor(callback: Callback, after: unknown, args?: unknown[], repeat = false, ref = true) {
    let delay = after === undefined ? 1 : (after as number) * 1;
    if (!(delay >= 1 && delay <= MAX_DELAY)) delay = unusualDelay(delay);
    this._idleTimeout = delay;
    this._idlePrev = null;
    this._idleNext = null;
    this._idleStart = 0;
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeat ? delay : null;
    this.state = ref ? REFERENCED : 0;
    this.asyncContext = currentContext();
    created(this, 'Timeout');
    if (ref) countReferenced(1);
    schedule(this, readClock());
  }

  get _destroyed(): boolean {
    return (this.state & FINISHED) !== 0;
  }

  refresh(): this {
    if (this._idleTimeout < 0) return this;
    if (this._destroyed) {
      this.state &= ~FINISHED;
      if (this.hasRef()) countReferenced(1);
      if (this.state & NUMBERED) byId.set(`${ids.get(this)}`, this);
      created(this, 'Timeout');
    }
    withdraw(this);
    schedule(this, readClock());
    return this;
  }

  ref(): this {
    if ((this.state & (REFERENCED | FINISHED)) === 0) countReferenced(1);
    this.state |= REFERENCED;
    return this;
  }

  unref(): this {
    if ((this.state & (REFERENCED | FINISHED)) === REFERENCED) countReferenced(-1);
    this.state &= ~REFERENCED;
    return this;
  }

  hasRef(): boolean {
    return (this.state & REFERENCED) !== 0;
  }

  close(): this {
    clearTimeout(this);
    return this;
  }

  [Symbol.dispose](): void {
    clearTimeout(this);
  }

  [Symbol.toPrimitive](): number {
    const id = ids.getOrInsertComputed(this, () => ++lastId);
    this.state |= NUMBERED;
    if (!this._destroyed) byId.set(`${id}`, this);
    return id;
  }

  /** Its neighbours in the list are every other timer. */
  [Symbol.for('nodejs.util.inspect.custom')](
    _depth: number,
    options: object,
    inspect: (value: unknown, options: object) => string,
  ): string {
    return inspect(this, { ...options, depth: 0, customInspect: false });
  }
}

function startOf(timer: Timeout): number {
  return timer._idleStart + (timer.state & FRACTION_MASK) / FRACTIONS;
}

function schedule(timer: Timeout, now: number): void {
  // Rounded up, so that it never fires early.
  const start = Math.ceil(now * FRACTIONS) / FRACTIONS;
  const whole = Math.floor(start);
  timer._idleStart = whole;
  timer.state = (timer.state & ~FRACTION_MASK) | ((start - whole) * FRACTIONS);
  const duration = timer._idleTimeout | 0;
  const deadline = start + duration;
  lists.append(timer, duration, deadline);
  if (deadline < nextTimer[0]) nextTimer[0] = deadline;
  if (deadline < loop.armedFor) arm(deadline, LEAST_SLACK);
}

/** Takes it out of its list, and tells the watchdog which is next. */
function withdraw(timer: Timeout): void {
  if (!lists.unlink(timer)) return;
  const list = lists.earliest();
  nextTimer[0] = list === undefined ? Infinity : startOf(list._idleNext as Timeout) + list.duration;
}

function arm(deadline: number, slack: number): void {
  loop.armedFor = deadline;
  native.armTimers(deadline, slack);
}

function finish(timer: Timeout): void {
  const { state } = timer;
  if (state & FINISHED) return;
  timer.state = state | FINISHED;
  if (state & REFERENCED) countReferenced(-1);
  if (state & NUMBERED) byId.delete(`${ids.get(timer)}`);
  destroyed(timer);
}

function fire(timer: Timeout): void {
  withdraw(timer);
  const callback = timer._onTimeout;
  if (!callback) {
    finish(timer);
    return;
  }
  const began = timer._repeat === null ? 0 : readClock();
  noteCallback(callback);
  enter(timer, timer.asyncContext, callback);
  try {
    if (timer._timerArgs === undefined) timer._onTimeout?.();
    else Reflect.apply(callback, timer, timer._timerArgs);
  } finally {
    if (timer._repeat && timer._idleTimeout >= 0) {
      lists.unlink(timer);
      timer._idleTimeout = timer._repeat;
      schedule(timer, began || readClock());
    } else if (timer._idleNext === null) {
      finish(timer);
    }
  }
  leave(timer);
  drain();
}

// Nothing may follow the loop. V8 compiles a long one while it runs, and would then fall out of that
// code at every exit, on what it had not yet seen.
function fireDue(now: number): void {
  for (let list = lists.earliest(); list !== undefined; list = lists.earliest()) {
    if (list.expiry > now) return;
    const timer = list._idleNext as Timeout;
    const deadline = startOf(timer) + list.duration;
    if (deadline <= now) fire(timer);
    else lists.requeue(list, deadline);
  }
}

/** One pass. When a callback throws, the loop calls again and the same pass goes on. */
function runTimers(): void {
  if (loop.passBegan < 0) loop.passBegan = readClock();
  const now = loop.passBegan;
  fireDue(now);
  loop.passBegan = -1;
  loop.armedFor = Infinity;
  const list = lists.earliest();
  if (list !== undefined)
    arm(list.expiry, Math.max(LEAST_SLACK, now + PASS_INTERVAL - list.expiry));
}

onStart(() => native.onTimers(runTimers, dial));

export function setTimeout<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  after?: number,
  ...args: Args
): Timeout {
  if (typeof callback !== 'function') check.func('callback', callback);
  return new Timeout(
    callback as Callback,
    after,
    args.length === 0 ? undefined : args,
    false,
    true,
  );
}

export function setInterval<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  every?: number,
  ...args: Args
): Timeout {
  if (typeof callback !== 'function') check.func('callback', callback);
  return new Timeout(callback as Callback, every, args.length === 0 ? undefined : args, true, true);
}

export function clearTimeout(handle: unknown): void {
  const isId = typeof handle === 'number' || typeof handle === 'string';
  const timer = isId ? byId.get(`${handle}`) : handle;
  if (!(timer instanceof Timeout)) return;
  timer._onTimeout = null;
  timer._idleTimeout = -1;
  withdraw(timer);
  finish(timer);
}

export function clearInterval(handle: unknown): void {
  clearTimeout(handle);
}

/** How many timers keep the loop alive, and which. */
export function referencedTimerCount(): number {
  return loop.referenced;
}

export function* referencedTimers(): Generator<Timeout> {
  for (const list of lists.allLists()) {
    for (let link = list._idleNext; link instanceof Timeout; link = link._idleNext ?? list) {
      if (link.hasRef()) yield link;
    }
  }
}

const promises = lazy(() => import('gyre:internal/timers/promises'));
Object.defineProperty(setTimeout, Symbol.for('nodejs.util.promisify.custom'), {
  enumerable: true,
  get: () => promises().setTimeout,
});
