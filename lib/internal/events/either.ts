// The functions of `events` that take an EventEmitter or an EventTarget.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import {
  defaults,
  type EventEmitter,
  type EventName,
  type Listener,
} from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';

const targets = lazy(() => import('gyre:web/event-target'));

type Either = Partial<EventEmitter>;

function asTarget(name: string, value: unknown) {
  const { isEventTarget } = targets();
  if (isEventTarget(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['EventEmitter', 'EventTarget'], value);
}

export function getEventListeners(source: Either, name: EventName): Listener[] | unknown[] {
  if (typeof source?.listeners === 'function') return source.listeners(name);
  return targets().getEventListeners(asTarget('emitter', source), name as string);
}

export function listenerCount(source: Either, name: EventName): number {
  if (typeof source?.listenerCount === 'function') return source.listenerCount(name);
  return getEventListeners(source, name).length;
}

export function getMaxListeners(source: Either): number {
  if (typeof source?.getMaxListeners === 'function') return source.getMaxListeners();
  return targets().getMaxListeners(asTarget('emitter', source));
}

export function setDefaultMaxListeners(limit: number): void {
  defaults.maxListeners = check.number('defaultMaxListeners', limit, { min: 0 });
  targets().setDefaultMaxListeners(limit);
}

export function setMaxListeners(limit: number = defaults.maxListeners, ...sources: Either[]): void {
  check.number('setMaxListeners', limit, { min: 0 });
  if (sources.length === 0) setDefaultMaxListeners(limit);
  for (const source of sources) {
    if (typeof source?.setMaxListeners === 'function') source.setMaxListeners(limit);
    else targets().setMaxListeners(asTarget('eventTargets', source), limit);
  }
}
