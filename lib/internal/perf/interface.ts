// What the classes of the Performance APIs have in common as Web IDL interfaces.
import { errors } from 'gyre:internal/errors';
import { customInspect } from 'gyre:internal/util/inspect/options';

/** The first argument of a constructor that programs may not call. */
export const INTERNAL = Symbol('internal');

export function requireInternal(key: unknown): void {
  if (key !== INTERNAL) throw errors.ERR_ILLEGAL_CONSTRUCTOR();
}

export function requireArgument(count: number, name: string): void {
  if (count === 0) throw errors.ERR_MISSING_ARGS(name);
}

type Interface<T> = { name: string; prototype: T };
type Inspect = (value: unknown, options: object) => string;

/** Makes its members enumerable, and names it to Object.prototype.toString. */
export function defineInterface<T extends object>({ name, prototype }: Interface<T>): void {
  for (const member of Object.getOwnPropertyNames(prototype)) {
    if (member !== 'constructor') Object.defineProperty(prototype, member, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

/** Its state is private, so util.inspect is shown what `describe` gives. */
export function inspectAs<T extends object>(
  { prototype }: Interface<T>,
  describe: (instance: T) => unknown,
  label?: string,
): void {
  function show(this: T, depth: number, options: { depth: number | null }, inspect: Inspect): unknown {
    if (depth < 0) return this;
    const inner = { ...options, depth: options.depth === null ? null : options.depth - 1 };
    return `${label ?? this.constructor.name} ${inspect(describe(this), inner)}`;
  }
  Object.defineProperty(prototype, customInspect, { value: show, writable: true, configurable: true });
}
