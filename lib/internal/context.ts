// What a callback inherits from the code that scheduled it, and who gets to watch.

import type { AnyFunction } from 'gyre:internal/check';
import { pulse, REQUEST, requestOf } from 'gyre:internal/doctor/pulse';
import * as engine from 'gyre:native/engine';

/** The stores of every AsyncLocalStorage. V8 carries it through promises by itself. */
export type AsyncContext = unknown;

const extras = engine.extras();
export const currentContext: () => AsyncContext = extras.getContinuationPreservedEmbedderData;
export const setContext: (to: AsyncContext) => void = extras.setContinuationPreservedEmbedderData;

/**
 * Anything the loop calls back on: a timer, a request, a socket's handle. A class declares the
 * field itself, as `asyncContext = currentContext()`, and calls created() from its constructor. A
 * common base class would make V8 treat every one of those stores as megamorphic.
 */
export interface Resource {
  asyncContext: AsyncContext;
}

/** async_hooks, domains and the doctor. Each keeps what it knows of a resource by itself. */
export interface Observer {
  /** `type` is the name that async_hooks gives, such as "Timeout" or "FSREQCALLBACK". */
  created?(resource: Resource, type: string): void;
  before?(resource: Resource, callback: AnyFunction): void;
  /** When a callback's exception goes uncaught, threw() is called instead, once it is handled. */
  after?(resource: Resource): void;
  threw?(): void;
  /** No further callback will come. */
  destroyed?(resource: Resource): void;
  /** A time-out is being set that has no Timeout of its own, as a socket's has not. */
  limited?(milliseconds: number): void;
}

/** Replaced and never changed, so that an observer may leave while it is being told. */
export const observation = { active: false, observers: [] as readonly Observer[] };

function setObservers(observers: readonly Observer[]): void {
  observation.observers = observers;
  observation.active = observers.length > 0;
}

export function observe(observer: Observer): void {
  if (!observation.observers.includes(observer)) setObservers([...observation.observers, observer]);
}

export function unobserve(observer: Observer): void {
  setObservers(observation.observers.filter((other) => other !== observer));
}

export function created(resource: Resource, type: string): void {
  if (!observation.active) return;
  for (const observer of observation.observers) observer.created?.(resource, type);
}

export function destroyed(resource: Resource): void {
  if (!observation.active) return;
  for (const observer of observation.observers) observer.destroyed?.(resource);
}

export function limited(milliseconds: number): void {
  if (!observation.active) return;
  for (const observer of observation.observers) observer.limited?.(milliseconds);
}

function tellBefore(resource: Resource, callback: AnyFunction): void {
  for (const observer of observation.observers) observer.before?.(resource, callback);
}

function tellAfter(resource: Resource): void {
  for (const observer of observation.observers.toReversed()) observer.after?.(resource);
}

/** Every callback runs between these two. The caller reads the context, to keep that monomorphic. */
export function enter(resource: Resource, context: AsyncContext, callback: AnyFunction): void {
  setContext(context);
  pulse[REQUEST] = requestOf(context);
  if (observation.active) tellBefore(resource, callback);
}

export function leave(resource: Resource): void {
  if (observation.active) tellAfter(resource);
}

/** Runs a callback as the resource's own from within another, whose context then comes back. */
export function runInScope<This, Args extends unknown[], Result>(
  resource: Resource,
  callback: (this: This, ...args: Args) => Result,
  receiver: This,
  ...args: Args
): Result {
  const outer = currentContext();
  enter(resource, resource.asyncContext, callback as AnyFunction);
  try {
    return callback.apply(receiver, args);
  } finally {
    leave(resource);
    setContext(outer);
  }
}
