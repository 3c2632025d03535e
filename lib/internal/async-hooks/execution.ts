// Async ids, the stack of resources whose callbacks are running, and the hooks told of both.
import { once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { printError } from 'gyre:internal/process/stdio';
import { Immediate } from 'gyre:internal/timers/immediate';

export interface Ids {
  readonly id: number;
  readonly trigger: number;
  destroyed: boolean;
}

export interface Callbacks {
  init?(id: number, type: string, trigger: number, resource: object): void;
  before?(id: number): void;
  after?(id: number): void;
  destroy?(id: number): void;
  promiseResolve?(id: number): void;
}

/** Replaced and never changed, so that a hook may be disabled while it is being told. */
export const hooks = { enabled: [] as readonly Callbacks[], muted: false };

/** Outside any callback: the entry script at first, and nothing once that has run. */
export const root = { id: 1, trigger: 0, destroyed: false, resource: {} };

const running: Ids[] = [];
const resources: object[] = [];
let lastId = root.id;

export function currentIds(): Ids {
  return running.length === 0 ? root : running[running.length - 1];
}

export function currentResource(): object {
  return resources.at(-1) ?? root.resource;
}

export function newIds(trigger = currentIds().id): Ids {
  return { id: ++lastId, trigger, destroyed: false };
}

/** A hook that throws leaves the books in a state that nothing can repair. */
export function tell<Name extends keyof Callbacks>(
  name: Name,
  ...args: Parameters<NonNullable<Callbacks[Name]>>
): void {
  try {
    for (const hook of hooks.enabled) {
      if (hook[name] !== undefined) Reflect.apply(hook[name], hook, args);
    }
  } catch (error) {
    printError(`${(error as Error | null)?.stack ?? `Error: ${String(error)}`}\n`);
    process.exit(1);
  }
}

export function enterResource(resource: object, ids: Ids): void {
  running.push(ids);
  resources.push(resource);
  if (hooks.enabled.length > 0) tell('before', ids.id);
}

/** Also leaves whatever a caught exception left entered above it. */
export function leaveResource(resource: object): void {
  const depth = resources.lastIndexOf(resource);
  if (depth >= 0) unwindTo(depth);
}

export function unwindTo(depth: number): void {
  while (running.length > depth) {
    if (hooks.enabled.length > 0) tell('after', currentIds().id);
    running.pop();
    resources.pop();
  }
}

const doomed: number[] = [];

function reportDestroyed(): void {
  // A hook may add to the list meanwhile.
  for (const id of doomed) tell('destroy', id);
  doomed.length = 0;
}

function wantsDestroy(): boolean {
  return hooks.enabled.some((hook) => hook.destroy !== undefined);
}

/** The hooks hear of it later, in a batch. */
export function destroyResource(ids: Ids): void {
  if (ids.destroyed) return;
  ids.destroyed = true;
  if (!wantsDestroy() || doomed.push(ids.id) > 1) return;
  hooks.muted = true;
  new Immediate(reportDestroyed);
  hooks.muted = false;
}

/** V8 calls it from the loop, where the hooks may be told at once. */
function reportCollected(ids: Ids): void {
  if (!ids.destroyed) tell('destroy', ids.id);
}

const collected = once(() => new FinalizationRegistry(reportCollected));

export function destroyWhenCollected(resource: object, ids: Ids): void {
  if (wantsDestroy()) collected().register(resource, ids);
}
