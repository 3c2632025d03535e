// EventEmitter. Every method copes with an object whose constructor never ran, so a class that is
// made often and seldom listened to may skip it.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';
import {
  type EventName,
  type Listener,
  newTable,
  original,
  type Several,
  sizeOf,
  standsFor,
  type Table,
  toList,
  vacate,
  withListener,
  withoutIndex,
} from 'gyre:internal/events/listeners';
import { lazy } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';

export type { EventName, Listener };

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const warnings = lazy(() => import('gyre:internal/process/warning'));

const { ERR_UNHANDLED_ERROR } = defineErrors({
  ERR_UNHANDLED_ERROR: [
    Error,
    function (value: unknown) {
      this.context = value;
      return `Unhandled error. (${describe(value)})`;
    },
  ],
});

export const errorMonitor = Symbol('events.errorMonitor');
export const captureRejectionSymbol = Symbol.for('nodejs.rejection');
/** True on the prototypes of streams, whose listeners get a table of their own shape. */
export const isStream = Symbol('isStream');
const capturing = Symbol('capturing');

export const defaults = { maxListeners: 10, captureRejections: false };

export interface EmitterOptions {
  captureRejections?: boolean;
}

class Emitter {
  declare _events: Table | undefined;
  declare _eventsCount: number;
  declare _maxListeners: number | undefined;
  declare [capturing]?: boolean;
  declare [isStream]?: boolean;
  declare addListener: this['on'];
  declare off: this['removeListener'];

  /** The constructor's work, which `domain` wraps. */
  static init = init;

  setMaxListeners(limit: number): this {
    this._maxListeners = check.number('setMaxListeners', limit, { min: 0 });
    return this;
  }

  getMaxListeners(): number {
    return this._maxListeners ?? defaults.maxListeners;
  }

  // `args` is only ever spread or applied, which lets V8 forward it and never build the array.
  emit(name: EventName, ...args: unknown[]): boolean {
    if (name === 'error') screenError(this, ...args);
    const entry = this._events?.[name];
    if (entry === undefined) return false;
    if (typeof entry === 'function') {
      const result = Reflect.apply(entry, this, args);
      if (result !== undefined && captures(this)) watchResult(this, result, name, ...args);
      return true;
    }
    for (let i = 0, count = entry.length; i < count; i++) {
      const result = Reflect.apply(entry[i], this, args);
      if (result !== undefined && captures(this)) watchResult(this, result, name, ...args);
    }
    return true;
  }

  on(name: EventName, listener: Listener): this {
    register(this, name, listener, false);
    return this;
  }

  prependListener(name: EventName, listener: Listener): this {
    register(this, name, listener, true);
    return this;
  }

  once(name: EventName, listener: Listener): this {
    this.on(name, singleUse(this, name, listener));
    return this;
  }

  prependOnceListener(name: EventName, listener: Listener): this {
    this.prependListener(name, singleUse(this, name, listener));
    return this;
  }

  removeListener(name: EventName, listener: Listener): this {
    if (typeof listener !== 'function') check.func('listener', listener);
    const table = this._events;
    const entry = table?.[name];
    if (table === undefined || entry === undefined) return this;
    let removed = listener;
    if (typeof entry === 'function') {
      if (!standsFor(entry, listener)) return this;
      removed = original(entry);
      dropName(this, table, name);
    } else {
      let index = entry.length - 1;
      while (index >= 0 && !standsFor(entry[index], listener)) index--;
      if (index < 0) return this;
      table[name] = withoutIndex(entry, index);
    }
    if (table.removeListener !== undefined) this.emit('removeListener', name, original(removed));
    return this;
  }

  removeAllListeners(...only: [name?: EventName]): this {
    const table = this._events;
    if (table === undefined) return this;
    const watched = table.removeListener !== undefined;
    if (only.length > 0) {
      const name = only[0] as EventName;
      if (watched)
        for (const each of toList(table[name]).reverse()) this.removeListener(name, each);
      else if (table[name] !== undefined) dropName(this, table, name);
      return this;
    }
    if (watched) {
      // The watchers go last, so that they hear of all the others.
      const others = namesIn(table).filter((name) => name !== 'removeListener');
      for (const name of [...others, 'removeListener']) this.removeAllListeners(name);
    }
    resetTable(this);
    return this;
  }

  listeners(name: EventName): Listener[] {
    return toList(this._events?.[name]).map(original);
  }

  rawListeners(name: EventName): Listener[] {
    return toList(this._events?.[name]);
  }

  listenerCount(name: EventName, listener?: Listener | null): number {
    const entry = this._events?.[name];
    if (listener === undefined || listener === null) return sizeOf(entry);
    return toList(entry).filter((each) => standsFor(each, listener)).length;
  }

  eventNames(): EventName[] {
    return this._events === undefined ? [] : namesIn(this._events);
  }
}

function init(this: Emitter, options?: EmitterOptions | null): void {
  // `Child.prototype = new EventEmitter()` leaves a table that instances must not share.
  if (this._events === undefined || !Object.hasOwn(this, '_events')) resetTable(this);
  this._maxListeners ||= undefined;
  const asked = options?.captureRejections;
  if (asked ? check.boolean('options.captureRejections', asked) : defaults.captureRejections) {
    this[capturing] = true;
  }
}

function namesIn(table: Table): EventName[] {
  return Reflect.ownKeys(table).filter((name) => table[name] !== undefined);
}

function resetTable(emitter: Emitter): Table {
  const table = newTable(emitter[isStream] === true);
  emitter._events = table;
  emitter._eventsCount = 0;
  return table;
}

function dropName(emitter: Emitter, table: Table, name: EventName): void {
  if (--emitter._eventsCount === 0 && emitter[isStream] !== true) resetTable(emitter);
  else vacate(table, name);
}

function register(emitter: Emitter, name: EventName, listener: Listener, first: boolean): void {
  if (typeof listener !== 'function') check.func('listener', listener);
  let table = emitter._events ?? resetTable(emitter);
  if (table.newListener !== undefined) {
    emitter.emit('newListener', name, original(listener));
    table = emitter._events ?? resetTable(emitter);
  }
  const entry = table[name];
  if (entry === undefined) {
    table[name] = listener;
    emitter._eventsCount++;
    return;
  }
  const several = withListener(entry, listener, first);
  table[name] = several;
  const limit = emitter._maxListeners ?? defaults.maxListeners;
  if (several.length > limit && limit > 0 && !several.warned)
    warnOfLeak(emitter, name, several, limit);
}

function warnOfLeak(emitter: Emitter, type: EventName, several: Several, limit: number): void {
  several.warned = true;
  const count = several.length;
  const owner = inspection().inspect(emitter, { depth: -1 });
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ` +
      `${owner}. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`,
  );
  Object.assign(warning, { name: 'MaxListenersExceededWarning', emitter, type, count });
  warnings().emitWarning(warning);
}

function singleUse(emitter: Emitter, name: EventName, listener: Listener): Listener {
  if (typeof listener !== 'function') check.func('listener', listener);
  // An emit() further up the stack may still hold it after it has been removed.
  let spent = false;
  function onceListener(...args: unknown[]): unknown {
    if (spent) return undefined;
    spent = true;
    emitter.removeListener(name, onceListener);
    return Reflect.apply(listener, emitter, args);
  }
  onceListener.listener = listener;
  return onceListener;
}

function describe(value: unknown): string {
  try {
    return inspection().inspect(value);
  } catch {
    return `${value}`;
  }
}

/** Shows an error to the monitors, and throws it if nobody else will see it. */
function screenError(emitter: Emitter, ...args: unknown[]): void {
  if (emitter._events?.[errorMonitor] !== undefined) emitter.emit(errorMonitor, ...args);
  if (emitter._events?.error !== undefined) return;
  throw args[0] instanceof Error ? args[0] : ERR_UNHANDLED_ERROR(args[0]);
}

/** An emitter that was constructed keeps the default of that moment. Any other follows it. */
function captures(emitter: Emitter): boolean {
  const own = emitter[capturing];
  return own ?? (defaults.captureRejections && !Object.hasOwn(emitter, '_maxListeners'));
}

function watchResult(emitter: Emitter, result: unknown, name: EventName, ...args: unknown[]): void {
  try {
    const then = (result as Partial<PromiseLike<unknown>> | null)?.then;
    if (typeof then !== 'function') return;
    // On a tick, so that an 'error' nobody hears is an exception and not one more rejection.
    then.call(result, undefined, (error) => nextTick(routeRejection, emitter, error, name, args));
  } catch (error) {
    emitter.emit('error', error);
  }
}

function routeRejection(emitter: Emitter, error: unknown, name: EventName, args: unknown[]): void {
  const handler: unknown = Reflect.get(emitter, captureRejectionSymbol);
  if (typeof handler === 'function') {
    handler.call(emitter, error, name, ...args);
    return;
  }
  // An 'error' listener that rejects would otherwise be called for ever.
  emitter[capturing] = false;
  try {
    emitter.emit('error', error);
  } finally {
    emitter[capturing] = true;
  }
}

Object.defineProperty(Emitter.prototype.on, 'name', { value: 'addListener' });
Object.assign(Emitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  addListener: Emitter.prototype.on,
  off: Emitter.prototype.removeListener,
});

export type EventEmitter = Emitter;
export const EventEmitter = callable(Emitter, construct);
Object.defineProperty(EventEmitter, 'name', { value: 'EventEmitter' });

function construct(this: Emitter, options?: EmitterOptions | null): void {
  EventEmitter.init.call(this, options);
}
