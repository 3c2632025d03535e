// What the classes of the Performance APIs have in common as Web IDL interfaces.
import { errors } from 'gyre:internal/errors';
import { customInspect, type InspectOptions, inspectNested } from 'gyre:web/idl';

/** The first argument of a constructor that programs may not call. */
export const INTERNAL = Symbol('internal');

export function requireInternal(key: unknown): void {
  if (key !== INTERNAL) throw errors.ERR_ILLEGAL_CONSTRUCTOR();
}

export function requireArgument(count: number, name: string): void {
  if (count === 0) throw errors.ERR_MISSING_ARGS(name);
}

/** Its state is private, so util.inspect is shown what `describe` gives. */
export function showAs<T extends object>(
  type: { prototype: T },
  describe: (instance: T) => unknown,
  label?: string,
): void {
  function value(this: T, depth: number, options: InspectOptions): unknown {
    if (depth < 0) return this;
    return `${label ?? this.constructor.name} ${inspectNested(describe(this), options)}`;
  }
  Object.defineProperty(type.prototype, customInspect, {
    value,
    writable: true,
    configurable: true,
  });
}
