// Carries an uncaught exception to the parent. Cloning alone would lose an error's `code` and its other
// properties, and fail outright for what holds a function.
import { structuredClone } from 'gyre:internal/clone/clone';
import { lazy } from 'gyre:internal/lazy';
import { isObject } from 'gyre:web/idl';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

const KINDS = [
  TypeError,
  RangeError,
  SyntaxError,
  ReferenceError,
  URIError,
  EvalError,
  AggregateError,
];

type Property = [key: string, value: Epitaph, enumerable: boolean];

export type Epitaph =
  | { value: unknown }
  | { items: Epitaph[] }
  | { symbol: string }
  /** A position in KINDS, or -1 for Error. */
  | { kind: number; properties: Property[] };

function describeError(error: Error, seen: Set<unknown>): Epitaph {
  seen.add(error);
  const properties: Property[] = [];
  // A subclass may keep these on its prototype.
  for (const key of new Set(['name', 'message', 'code', ...Object.getOwnPropertyNames(error)])) {
    try {
      const value: unknown = Reflect.get(error, key);
      if (!(key in error) || typeof value === 'function') continue;
      const enumerable = Object.prototype.propertyIsEnumerable.call(error, key);
      properties.push([key, describe(value, seen), enumerable]);
    } catch {
      // A getter has thrown. The rest is still worth having.
    }
  }
  return { kind: KINDS.findIndex((kind) => error instanceof kind), properties };
}

export function describe(value: unknown, seen = new Set<unknown>()): Epitaph {
  if (typeof value === 'symbol') return { symbol: value.description ?? '' };
  if (Error.isError(value) && !seen.has(value)) return describeError(value, seen);
  if (Array.isArray(value) && value.length > 0 && value.every(Error.isError)) {
    return { items: value.map((item) => describe(item, seen)) };
  }
  try {
    return { value: isObject(value) ? structuredClone(value) : value };
  } catch {
    return { value: inspection().inspect(value) };
  }
}

export function revive(epitaph: Epitaph): unknown {
  if ('value' in epitaph) return epitaph.value;
  if ('items' in epitaph) return epitaph.items.map(revive);
  if ('symbol' in epitaph) return Symbol.for(epitaph.symbol);
  const error: Error = Reflect.construct(Error, [], KINDS[epitaph.kind] ?? Error);
  for (const [key, described, enumerable] of epitaph.properties) {
    const value = revive(described);
    if (key === 'name' && value === error.name) continue;
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  }
  return error;
}
