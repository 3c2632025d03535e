// Tells the simulator of each callback from the loop, and which it is.
import type { Observer, Resource } from 'gyre:internal/context';
import * as native from 'gyre:native/sim';

/** These run as part of the callback that queued them. Printing makes some, and must not count. */
const DRAINED = new Set(['TickObject', 'Microtask', 'Promise', 'PROMISE']);

const steps = new WeakMap<Resource, { identity: number; calls: number }>();

function mix(digest: number, value: number): number {
  const product = Math.imul(digest + value + 1, 0x9e3779b1);
  return (product ^ (product >>> 15)) >>> 0;
}

/** Undefined for a tick or a microtask. */
export function identityOf(resource: Resource): number | undefined {
  return steps.get(resource)?.identity;
}

/**
 * A resource is known by the callback that made it and by how many of its type that had made
 * before. Unlike a serial number, that stays the same when other callbacks change places.
 */
export function stepCounter(): Observer {
  let running = 0;
  const made = new Map<string, number>();
  native.step(running);
  return {
    created(resource, type) {
      if (DRAINED.has(type)) return;
      const siblings = made.get(type) ?? 0;
      made.set(type, siblings + 1);
      let identity = mix(running, siblings);
      for (let i = 0; i < type.length; i++) identity = mix(identity, type.charCodeAt(i));
      steps.set(resource, { identity, calls: 0 });
    },
    before(resource) {
      const step = steps.get(resource);
      if (step === undefined) return;
      running = mix(step.identity, step.calls++);
      if (made.size > 0) made.clear();
      native.step(running);
    },
  };
}
