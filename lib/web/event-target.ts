// EventTarget, and what the rest of the library needs to reach of it.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';
import { type Event, type EventState, findState } from 'gyre:web/event';
import { type BrowserHost, host } from 'gyre:web/host';
import { behindProxies, defineInterface, inspectAs, isObject } from 'gyre:web/idl';

const warnings = lazy(() => import('gyre:internal/process/warning'));

const targetErrors = defineErrors({
  ERR_EVENT_RECURSION: [Error, (type: string) => `The event "${type}" is already being dispatched`],
});

/** A listener's option: it runs even after stopImmediatePropagation(). */
export const resistsStop = Symbol('resistsStop');
/** A listener's option: the target holds it only for as long as this other object lives. */
export const weakWhile = Symbol('weakWhile');
/** A method that a subclass may define, to learn how many listeners a type now has. */
export const listenersChanged = Symbol('listenersChanged');
/** Likewise, to learn that an attribute such as `onmessage` has been set. */
export const handlerSet = Symbol('handlerSet');

// A method's parameter is bivariant, which lets a listener ask for its own kind of event.
type Handler = { handle(event: Event): unknown }['handle'];
export type Callback = Handler | { handleEvent?: Handler };

export interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: AbortSignal;
  [resistsStop]?: boolean;
  [weakWhile]?: object;
}

class Listener {
  readonly #callback: Callback | undefined;
  readonly #weakCallback: WeakRef<Callback> | undefined;
  readonly capture: boolean;
  readonly once: boolean;
  readonly passive: boolean;
  readonly resistsStop: boolean;
  removed = false;
  /** Undoes what was set up to remove it. */
  release: (() => void) | undefined;

  constructor(callback: Callback, options: ListenerOptions) {
    this.capture = Boolean(options.capture);
    this.once = Boolean(options.once);
    this.passive = Boolean(options.passive);
    this.resistsStop = options[resistsStop] === true;
    if (options[weakWhile] === undefined) this.#callback = callback;
    else this.#weakCallback = new WeakRef(callback);
  }

  get callback(): Callback | undefined {
    return this.#callback ?? this.#weakCallback?.deref();
  }
}

const defaults = { maxListeners: 10 };
const NO_LISTENERS: readonly Listener[] = [];
const NO_OPTIONS: ListenerOptions = {};
const ownedCallbacks = new WeakMap<object, Set<Callback>>();
const collectedCallbacks = new FinalizationRegistry<[WeakRef<Registry>, string, Listener]>(
  ([registry, type, listener]) => registry.deref()?.remove(type, listener),
);

export function reportLater(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

/** Browsers give none of these warnings. */
function warn(name: string, message: string, details: object): void {
  if (host.browser !== undefined) return;
  warnings().emitWarning(Object.assign(new Error(message), { name }, details));
}

/** A target's listeners. A list only grows in place, so a dispatch can walk it while it changes. */
class Registry {
  readonly target: EventTarget;
  readonly lists = new Map<string, Listener[]>();
  maxListeners: number | undefined;
  warnedOf: Set<string> | undefined;
  handlers: Map<string, { handler: Handler; relay: Handler }> | undefined;

  constructor(target: EventTarget) {
    this.target = target;
  }

  find(type: string, callback: Callback, capture: boolean): Listener | undefined {
    for (const listener of this.lists.get(type) ?? NO_LISTENERS) {
      if (listener.callback === callback && listener.capture === capture) return listener;
    }
    return undefined;
  }

  add(type: string, listener: Listener): void {
    const list = this.lists.get(type);
    if (list === undefined) this.lists.set(type, [listener]);
    const count = list?.push(listener) ?? 1;
    const max = this.maxListeners ?? this.target[defaultLimit] ?? defaults.maxListeners;
    if (max > 0 && count > max) this.#warnOfLeak(type, count, max);
    this.target[listenersChanged]?.(type, count);
  }

  #warnOfLeak(type: string, count: number, max: number): void {
    this.warnedOf ??= new Set();
    if (this.warnedOf.has(type)) return;
    this.warnedOf.add(type);
    const { target } = this;
    const { name } = target.constructor;
    warn(
      'MaxListenersExceededWarning',
      `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ` +
        `${name === 'EventTarget' ? name : `[${name}]`}. MaxListeners is ${max}. ` +
        'Use events.setMaxListeners() to increase limit',
      { target, type, count },
    );
  }

  remove(type: string, listener: Listener): void {
    const list = this.lists.get(type);
    if (list === undefined || listener.removed) return;
    listener.removed = true;
    if (list.length === 1) this.lists.delete(type);
    else this.lists.set(type, list.toSpliced(list.indexOf(listener), 1));
    listener.release?.();
    this.target[listenersChanged]?.(type, list.length - 1);
  }

  removeOnAbort(type: string, listener: Listener, signal: AbortSignal): void {
    const remove = (): void => this.remove(type, listener);
    signal.addEventListener('abort', remove, { [weakWhile]: listener, [resistsStop]: true });
    listener.release = () => signal.removeEventListener('abort', remove);
  }

  dispatch(event: Event, state: EventState): void {
    const { type } = state;
    const list = this.lists.get(type) ?? NO_LISTENERS;
    for (let index = 0, count = list.length; index < count; index++) {
      const listener = list[index];
      if (listener.removed || (state.stoppedAtOnce && !listener.resistsStop)) continue;
      const { callback } = listener;
      if (listener.once) this.remove(type, listener);
      state.inPassiveListener = listener.passive;
      try {
        const result =
          typeof callback === 'function'
            ? callback.call(this.target, event)
            : callback?.handleEvent?.(event);
        (result as Partial<Promise<unknown>> | undefined)?.then?.(undefined, reportLater);
      } catch (error) {
        reportLater(error);
      }
      state.inPassiveListener = false;
    }
  }

  /** As the DOM standard has it, where Node departs: those that capture go first, for one. */
  dispatchInBrowser(event: Event, state: EventState, browser: BrowserHost): void {
    const { type } = state;
    for (const capture of [true, false]) {
      if (state.stopped) break;
      for (const listener of [...(this.lists.get(type) ?? NO_LISTENERS)]) {
        if (listener.capture !== capture || listener.removed) continue;
        if (state.stoppedAtOnce && !listener.resistsStop) continue;
        const { callback } = listener;
        if (listener.once) this.remove(type, listener);
        state.inPassiveListener = listener.passive;
        const slot = this.handlers?.get(type);
        if (slot !== undefined && slot.relay === callback) {
          if (browser.callListener(slot.handler, this.target, event) === false) state.cancel();
        } else if (typeof callback === 'function') {
          browser.callListener(callback, this.target, event);
        } else {
          browser.callListener(() => callback?.handleEvent?.(event), undefined, event);
        }
        state.inPassiveListener = false;
      }
    }
    state.stopped = state.stoppedAtOnce = false;
  }
}

/** A property of a subclass's prototype that replaces `events.defaultMaxListeners` for it. */
export const defaultLimit = Symbol('defaultLimit');

let isOwn: (value: unknown) => value is EventTarget;
let registryOf: (target: EventTarget) => Registry;
let peekRegistry: (target: EventTarget) => Registry | undefined;

/** Keeps the listeners of the browser host's global object, which cannot have a private field. */
let windowStandIn: EventTarget | undefined;

function checked(given: unknown): EventTarget {
  const target = isOwn(given) ? given : behindProxies(given);
  if (isOwn(target)) return target;
  if (host.browser !== undefined && (given ?? globalThis) === globalThis) {
    windowStandIn ??= new EventTarget();
    return windowStandIn;
  }
  throw errors.ERR_INVALID_THIS('EventTarget');
}

export function isEventTarget(value: unknown): value is EventTarget {
  return isOwn(value) || isOwn(behindProxies(value));
}

/** Null is allowed, and stands for no listener. */
function isCallback(callback: unknown): callback is Callback {
  if (isObject(callback)) return true;
  if (callback === undefined || callback === null) return false;
  throw errors.ERR_INVALID_ARG_TYPE('listener', 'EventListener', callback);
}

function readOptions(options: ListenerOptions | boolean | null | undefined): ListenerOptions {
  if (options === undefined || options === null) return NO_OPTIONS;
  if (typeof options === 'boolean') return { capture: options };
  if (!isObject(options)) throw errors.ERR_INVALID_ARG_TYPE('options', 'Object', options);
  // Read whether or not there is a listener, since that is how programs detect each option.
  const { capture, once, passive, signal, [resistsStop]: resists, [weakWhile]: owner } = options;
  check.signal('options.signal', signal);
  return { capture, once, passive, signal, [resistsStop]: resists, [weakWhile]: owner };
}

function dispatch(target: EventTarget, event: Event, trusted: boolean): boolean {
  const state = findState(event);
  if (state === undefined) throw errors.ERR_INVALID_ARG_TYPE('event', 'Event', event);
  if (state.dispatching) throw targetErrors.ERR_EVENT_RECURSION(state.type);
  state.target = target ?? globalThis;
  state.trusted = trusted;
  state.dispatching = true;
  if (host.browser === undefined) peekRegistry(target)?.dispatch(event, state);
  else peekRegistry(target)?.dispatchInBrowser(event, state, host.browser);
  state.dispatching = false;
  return !state.canceled;
}

export class EventTarget {
  /** Made on first use, since most signals never get a listener. */
  #registry: Registry | undefined;
  [listenersChanged]?(type: string, count: number): void;
  [handlerSet]?(type: string): void;
  declare [defaultLimit]?: number;

  static {
    isOwn = (value): value is EventTarget => isObject(value) && #registry in value;
    peekRegistry = (target) => checked(target).#registry;
    registryOf = (given) => {
      const target = checked(given);
      target.#registry ??= new Registry(target === windowStandIn ? (given ?? globalThis) : target);
      return target.#registry;
    };
  }

  addEventListener(
    type: string,
    callback: Callback | null,
    options: ListenerOptions | boolean | undefined = undefined,
  ): void {
    checked(this);
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('type', 'listener');
    const name = `${type}`;
    const settings = readOptions(options);
    if (!isCallback(callback)) {
      const message = `addEventListener called with ${callback} which has no effect.`;
      warn('AddEventListenerArgumentTypeWarning', message, { target: this, type });
      return;
    }
    const { signal, [weakWhile]: owner } = settings;
    const registry = registryOf(this);
    if (signal?.aborted || registry.find(name, callback, Boolean(settings.capture))) return;
    const listener = new Listener(callback, settings);
    if (owner !== undefined) {
      ownedCallbacks.getOrInsertComputed(owner, () => new Set()).add(callback);
      collectedCallbacks.register(callback, [new WeakRef(registry), name, listener]);
    }
    if (signal !== undefined) registry.removeOnAbort(name, listener, signal);
    registry.add(name, listener);
  }

  removeEventListener(
    type: string,
    callback: Callback | null,
    options: { capture?: boolean } | boolean | undefined = undefined,
  ): void {
    checked(this);
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('type', 'listener');
    const name = `${type}`;
    if (!isCallback(callback)) return;
    const capture = Boolean(isObject(options) ? options.capture : options);
    const registry = peekRegistry(this);
    const listener = registry?.find(name, callback, capture);
    if (listener !== undefined) registry?.remove(name, listener);
  }

  dispatchEvent(event: Event): boolean {
    checked(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('event');
    return dispatch(this, event, false);
  }
}

defineInterface(EventTarget);
inspectAs(EventTarget, []);

/** Dispatches an event that comes from the runtime and not from the program. */
export function fire(target: EventTarget, event: Event): boolean {
  return dispatch(target, event, true);
}

export function hasListeners(target: EventTarget, type: string): boolean {
  return peekRegistry(target)?.lists.has(type) === true;
}

export function listenedTypes(target: EventTarget): string[] {
  return [...(peekRegistry(target)?.lists.keys() ?? [])];
}

export function getEventListeners(target: EventTarget, type: string): Callback[] {
  const list = peekRegistry(target)?.lists.get(type) ?? NO_LISTENERS;
  return list.map(({ callback }) => callback).filter((callback) => callback !== undefined);
}

export function getMaxListeners(target: EventTarget): number {
  return peekRegistry(target)?.maxListeners ?? target[defaultLimit] ?? defaults.maxListeners;
}

export function setMaxListeners(target: EventTarget, max: number): void {
  registryOf(target).maxListeners = max;
  registryOf(target).warnedOf = undefined;
}

export function setDefaultMaxListeners(max: number): void {
  defaults.maxListeners = max;
}

function setHandler(target: EventTarget, type: string, handler: unknown): void {
  const registry = registryOf(target);
  registry.handlers ??= new Map();
  const slot = registry.handlers.get(type);
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  if (typeof handler !== 'function') {
    registry.handlers.delete(type);
    if (slot) removeEventListener.call(target, type, slot.relay);
  } else if (slot) {
    // A replaced handler keeps its place among the listeners.
    slot.handler = handler as Handler;
  } else {
    const relay: Handler = (event) => added.handler.call(target, event);
    const added = { handler: handler as Handler, relay };
    registry.handlers.set(type, added);
    addEventListener.call(target, type, relay);
  }
}

/** Defines an attribute such as `onabort`. */
export function defineEventHandler(prototype: EventTarget, type: string): void {
  Object.defineProperty(prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get(this: EventTarget) {
      return peekRegistry(this)?.handlers?.get(type)?.handler ?? null;
    },
    set(this: EventTarget, handler: unknown) {
      setHandler(this, type, handler);
      this[handlerSet]?.(type);
    },
  });
}
