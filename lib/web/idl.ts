// What Web IDL asks of every web class: enumerable members, a tag, and how arguments convert.
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { proxyParts } from 'gyre:native/util';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

export const customInspect: unique symbol = Symbol.for('nodejs.util.inspect.custom');

export interface InspectOptions {
  depth?: number | null;
  breakLength: number;
  showHidden?: boolean;
  stylize(text: string, style: string): string;
}

/** Web IDL words its errors differently from Node's other modules. */
export const idlErrors = defineErrors({
  ERR_INVALID_ARG_TYPE: [TypeError, (message: string) => message],
});

function enumerate(target: object, except: string[]): void {
  for (const name of Object.getOwnPropertyNames(target)) {
    if (!except.includes(name)) Object.defineProperty(target, name, { enumerable: true });
  }
}

export function defineInterface(type: { name: string; prototype: object }, tag = type.name): void {
  enumerate(type, ['length', 'name', 'prototype']);
  enumerate(type.prototype, ['constructor']);
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: tag, configurable: true });
}

export function defineConstants(targets: object[], constants: Record<string, number>): void {
  for (const [name, value] of Object.entries(constants)) {
    for (const target of targets) Object.defineProperty(target, name, { value, enumerable: true });
  }
}

/** Prints a value as `inspect` would if it lay one level further in. */
export function inspectNested(value: unknown, options: InspectOptions): string {
  const depth = typeof options.depth === 'number' ? options.depth - 1 : options.depth;
  return inspection().inspect(value, { ...options, depth });
}

/** Has instances print as their class's name and these attributes. */
export function inspectAs<T extends object>(
  type: { prototype: T },
  attributes: readonly (keyof T)[],
): void {
  function describe(this: T, depth: number | null, options: InspectOptions): string {
    const { name } = this.constructor;
    if (depth !== null && depth < 0) return options.stylize(`[${name}]`, 'special');
    const shown = Object.fromEntries(attributes.map((key) => [key, this[key]]));
    return `${name} ${inspectNested(shown, options)}`;
  }
  Object.defineProperty(type.prototype, customInspect, {
    value: describe,
    writable: true,
    configurable: true,
  });
}

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** Private fields do not show through a Proxy, and Node's classes work through one. */
export function behindProxies(value: unknown): unknown {
  const parts = proxyParts(value);
  return parts === undefined ? value : behindProxies(parts[0]);
}

/** A string without lone surrogates. */
export function toUsvString(value: unknown): string {
  return `${value}`.toWellFormed();
}

export function toSequence(label: string, value: unknown): unknown[] {
  if (isObject(value) && typeof Reflect.get(value, Symbol.iterator) === 'function') {
    return [...(value as Iterable<unknown>)];
  }
  throw idlErrors.ERR_INVALID_ARG_TYPE(`${label} cannot be converted to sequence.`);
}

const NO_MEMBERS = Object.freeze(Object.create(null));

export function toDictionary<T extends object>(
  name: string,
  value: T | null | undefined,
): Partial<T> {
  if (value === undefined || value === null) return NO_MEMBERS;
  if (isObject(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'Object', value);
}
