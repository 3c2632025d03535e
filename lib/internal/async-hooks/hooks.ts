// createHook and the execution ids. The library's resources and promises get ids only from the
// first time that a program asks about them.
import {
  type Callbacks,
  currentIds,
  currentResource,
  destroyResource,
  destroyWhenCollected,
  enterResource,
  hooks,
  type Ids,
  leaveResource,
  newIds,
  root,
  tell,
  unwindTo,
} from 'gyre:internal/async-hooks/execution';
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import * as check from 'gyre:internal/check';
import { observe } from 'gyre:internal/context';
import { defineErrors, errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';

const own = defineErrors({
  ERR_ASYNC_CALLBACK: [TypeError, (name: string) => `hook.${name} must be a function`],
});

const CALLBACKS = ['init', 'before', 'after', 'destroy', 'promiseResolve'] as const;

/** Null for the resources that the hooks themselves need. */
const known = new WeakMap<object, Ids | null>();

function introduce(resource: object, type: string, trigger?: number): Ids | null {
  const ids = hooks.muted ? null : newIds(trigger);
  known.set(resource, ids);
  if (ids !== null) tell('init', ids.id, type, ids.trigger, resource);
  return ids;
}

/** One that is older than the tracking gets its id now, with no trigger. */
function idsOf(resource: object): Ids | null {
  return known.getOrInsertComputed(resource, () => newIds(0));
}

function enter(resource: object): void {
  const ids = idsOf(resource);
  if (ids !== null) enterResource(resource, ids);
}

const track = once(() => {
  nextTick(() => {
    root.id = 0;
  });
  observe({
    created: introduce,
    before: enter,
    after: leaveResource,
    threw: () => unwindTo(0),
    destroyed(resource) {
      const ids = known.get(resource);
      if (ids) destroyResource(ids);
    },
  });
});

function trackPromises(): () => void {
  return promiseHooks.createHook({
    init(promise, parent) {
      const ids = introduce(promise, 'PROMISE', parent && idsOf(parent)?.id);
      if (ids !== null) destroyWhenCollected(promise, ids);
    },
    before(promise) {
      if (known.has(promise)) enter(promise);
    },
    after: leaveResource,
    settled(promise) {
      const ids = known.get(promise);
      if (ids) tell('promiseResolve', ids.id);
    },
  });
}

const promiseTrackers = new Set<Callbacks>();
let stopTrackingPromises: (() => void) | undefined;

function stopIfUnwanted(): void {
  if (promiseTrackers.size > 0) return;
  stopTrackingPromises?.();
  stopTrackingPromises = undefined;
}

export type HookOptions = Callbacks & { trackPromises?: boolean };

class AsyncHook {
  readonly #callbacks: Callbacks = {};
  readonly #tracksPromises: boolean;

  constructor(options: HookOptions) {
    for (const name of CALLBACKS) {
      const callback = options[name];
      if (callback === undefined) continue;
      if (typeof callback !== 'function') throw own.ERR_ASYNC_CALLBACK(name);
      Reflect.set(this.#callbacks, name, callback.bind(this));
    }
    const { trackPromises: wanted = true } = options;
    this.#tracksPromises = check.boolean('trackPromises', wanted);
    if (!wanted && options.promiseResolve) {
      const reason = 'must not be false when promiseResolve is enabled';
      throw errors.ERR_INVALID_ARG_VALUE('trackPromises', wanted, reason);
    }
  }

  enable(): this {
    if (hooks.enabled.includes(this.#callbacks)) return this;
    track();
    hooks.enabled = [...hooks.enabled, this.#callbacks];
    if (this.#tracksPromises) {
      promiseTrackers.add(this.#callbacks);
      stopTrackingPromises ??= trackPromises();
    }
    return this;
  }

  disable(): this {
    hooks.enabled = hooks.enabled.filter((callbacks) => callbacks !== this.#callbacks);
    // A promise's callback may be running, and has yet to be left.
    if (promiseTrackers.delete(this.#callbacks)) nextTick(stopIfUnwanted);
    return this;
  }
}

export function createHook(options: HookOptions): AsyncHook {
  return new AsyncHook(options);
}

export function executionAsyncId(): number {
  track();
  return currentIds().id;
}

export function triggerAsyncId(): number {
  track();
  return currentIds().trigger;
}

export function executionAsyncResource(): object {
  track();
  return currentResource();
}
