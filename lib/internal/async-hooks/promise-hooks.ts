// v8.promiseHooks. V8 takes one function for each event, and is given none while nobody listens.
import { errors } from 'gyre:internal/errors';
import { reportUncaught } from 'gyre:internal/uncaught';
import * as native from 'gyre:native/process';

const EVENTS = ['init', 'before', 'after', 'settled'] as const;

type Event = (typeof EVENTS)[number];
type Hook = (promise: Promise<unknown>, parent?: Promise<unknown>) => void;
type Stop = () => void;

const listeners: Record<Event, readonly Hook[]> = { init: [], before: [], after: [], settled: [] };

function combine(event: Event): Hook | undefined {
  const all = listeners[event];
  if (all.length <= 1) return all[0];
  return (...args) => {
    for (const hook of all) {
      try {
        hook(...args);
      } catch (error) {
        reportUncaught(error);
      }
    }
  };
}

function replace(event: Event, hooks: readonly Hook[]): void {
  listeners[event] = hooks;
  native.setPromiseHooks(combine('init'), combine('before'), combine('after'), combine('settled'));
}

function checkHook(event: Event, hook: Hook): void {
  // Each call of an async function would make a promise, and so call it again.
  if (typeof hook === 'function' && !Reflect.get(hook, Symbol.toStringTag)?.startsWith('Async'))
    return;
  throw errors.ERR_INVALID_ARG_TYPE(`${event}Hook`, 'function', hook);
}

function listen(event: Event, hook: Hook): Stop {
  checkHook(event, hook);
  replace(event, [...listeners[event], hook]);
  let stopped = false;
  return () => {
    if (!stopped) replace(event, listeners[event].toSpliced(listeners[event].indexOf(hook), 1));
    stopped = true;
  };
}

export const promiseHooks = {
  createHook(hooks: Partial<Record<Event, Hook>> = {}): Stop {
    const given = EVENTS.flatMap((event) => (hooks[event] ? [[event, hooks[event]] as const] : []));
    for (const [event, hook] of given) checkHook(event, hook);
    const stops = given.map(([event, hook]) => listen(event, hook));
    return () => {
      for (const stop of stops) stop();
    };
  },
  onInit: (hook: Hook): Stop => listen('init', hook),
  onBefore: (hook: Hook): Stop => listen('before', hook),
  onAfter: (hook: Hook): Stop => listen('after', hook),
  onSettled: (hook: Hook): Stop => listen('settled', hook),
};
