// Loads the library's own modules. The engine evaluates this file first, so it imports nothing.

type Require = (name: string) => object;
/** A library module as a function of `require`, or the exports of a native one. */
type Fetch = (name: string) => ((require: Require) => object) | object;

export function makeRequire(fetch: Fetch): Require {
  const LOADING = {};
  const loaded: Record<string, object | undefined> = Object.create(null);
  return function require(name: string): object {
    const known = loaded[name];
    if (known === LOADING) throw new Error(`${name} is used while it is still loading`);
    if (known !== undefined) return known;
    const module = fetch(name);
    loaded[name] = LOADING;
    try {
      loaded[name] = typeof module === 'function' ? module(require) : module;
      return loaded[name] as object;
    } finally {
      // A full stack can stop any module from loading, and the next attempt may have room.
      if (loaded[name] === LOADING) loaded[name] = undefined;
    }
  };
}
