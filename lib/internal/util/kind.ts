// Which of V8's built-in kinds an object really is, in one native call.
import * as native from 'gyre:native/util';

/** In the order of `kinds` in src/native/util/util.cpp. */
const KINDS = [
  'Array',
  'Proxy',
  'Function',
  'TypedArray',
  'Map',
  'Set',
  'Date',
  'RegExp',
  'Error',
  'Promise',
  'ArrayBuffer',
  'SharedArrayBuffer',
  'DataView',
  'WeakMap',
  'WeakSet',
  'MapIterator',
  'SetIterator',
  'Arguments',
  'Number',
  'String',
  'Boolean',
  'BigInt',
  'Symbol',
  'Object',
] as const;

export type Kind = (typeof KINDS)[number];
export type Key = string | symbol;
export type Properties = Record<PropertyKey, unknown>;

export function kindOf(value: object): Kind {
  return KINDS[native.kindOf(value)];
}

/** A getter of a built-in prototype, as a function of the object to read. */
function intrinsicGetter<T>(prototype: object, name: Key): (target: unknown) => T {
  const descriptor = Object.getOwnPropertyDescriptor(prototype, name);
  return Function.prototype.call.bind(descriptor?.get as () => T);
}

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);

/** Undefined for anything but a typed array. */
export const typedArrayName = intrinsicGetter<string | undefined>(
  typedArrayPrototype,
  Symbol.toStringTag,
);
export const typedArrayLength = intrinsicGetter<number>(typedArrayPrototype, 'length');
export const mapSize = intrinsicGetter<number>(Map.prototype, 'size');
export const setSize = intrinsicGetter<number>(Set.prototype, 'size');

const WRAPPERS = { Number, String, Boolean, BigInt, Symbol };
export type BoxKind = keyof typeof WRAPPERS;

export function unbox(value: object, kind: BoxKind): unknown {
  return Reflect.apply(WRAPPERS[kind].prototype.valueOf, value, []);
}

export function isObject(value: unknown): value is Properties {
  return typeof value === 'object' && value !== null;
}

const enumerates = Object.prototype.propertyIsEnumerable;
const { keys, getOwnPropertySymbols } = Object;

export function isEnumerable(target: object, key: PropertyKey): boolean {
  return enumerates.call(target, key);
}

/** Strings, then symbols. */
export function enumerableKeys(target: object): Key[] {
  const found: Key[] = keys(target);
  for (const symbol of getOwnPropertySymbols(target)) {
    if (isEnumerable(target, symbol)) found.push(symbol);
  }
  return found;
}
