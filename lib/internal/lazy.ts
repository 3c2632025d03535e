// Putting work off: until first use, or until the process starts.

/**
 * A module that loads on first use: `const fs = lazy(() => import('gyre:node/fs'))`, then `fs()`.
 * The linker makes the import synchronous. This is also the only way to close a cycle of imports.
 */
export function lazy<Module>(load: () => Promise<Module>): () => Module {
  return once(load as () => Module);
}

/** A value that is computed on first use. */
export function once<T>(compute: () => T): () => T {
  let known = false;
  let value: T;
  return () => {
    if (!known) {
      value = compute();
      known = true;
    }
    return value;
  };
}

/** A property that is computed when first read, and is an ordinary writable one from then on. */
export function defineLazy(
  target: object,
  name: PropertyKey,
  compute: () => unknown,
  enumerable = true,
): void {
  function settle(receiver: object, value: unknown): unknown {
    const descriptor = { __proto__: null, value, writable: true, configurable: true, enumerable };
    Reflect.defineProperty(receiver, name, descriptor);
    return value;
  }
  const computed = once(compute);
  Object.defineProperty(target, name, {
    configurable: true,
    enumerable,
    get: () => settle(target, computed()),
    set(this: object | undefined, value: unknown) {
      settle(this ?? target, value);
    },
  });
}

let waitingForStart: (() => void)[] | undefined = [];

/**
 * Any module may be evaluated at build time, into the snapshot. What depends on the process or
 * leaves state in native code goes here, to run when the process starts, or at once if it has.
 */
export function onStart(action: () => void): void {
  if (waitingForStart === undefined) action();
  else waitingForStart.push(action);
}

export function runStartActions(): void {
  const actions = waitingForStart ?? [];
  waitingForStart = undefined;
  for (const action of actions) action();
}
