// util.types: tests of what a value really is, which hold across contexts and swapped prototypes.
import { typedArrayName } from 'gyre:internal/util/kind';
import * as native from 'gyre:native/util';

type Is<T> = (value: unknown) => value is T;
type Typed<Name extends keyof typeof globalThis> = (typeof globalThis)[Name] extends {
  prototype: infer T;
}
  ? T
  : never;

export type TypedArray = Typed<
  Extract<keyof typeof globalThis, `${string}${8 | 16 | 32 | 64}${string}Array`>
>;

/** The crypto module enters its keys here, so that testing for one never loads it. */
export const keyObjects = new WeakSet<object>();
/** From each CryptoKey to the KeyObject that holds its material. */
export const cryptoKeys = new WeakMap<object, object>();

export const isArgumentsObject = native.isArgumentsObject as Is<IArguments>;
export const isArrayBuffer = native.isArrayBuffer as Is<ArrayBuffer>;
export const isAsyncFunction = native.isAsyncFunction;
export const isBigIntObject = native.isBigIntObject;
export const isBooleanObject = native.isBooleanObject;
export const isDate = native.isDate as Is<Date>;
export const isExternal = native.isExternal;
export const isGeneratorFunction = native.isGeneratorFunction;
export const isGeneratorObject = native.isGeneratorObject as Is<Generator>;
export const isMap = native.isMap as Is<Map<unknown, unknown>>;
export const isMapIterator = native.isMapIterator;
export const isModuleNamespaceObject = native.isModuleNamespaceObject;
export const isNativeError = native.isNativeError as Is<Error>;
export const isNumberObject = native.isNumberObject;
export const isPromise = native.isPromise as Is<Promise<unknown>>;
export const isProxy = native.isProxy;
export const isRegExp = native.isRegExp as Is<RegExp>;
export const isSet = native.isSet as Is<Set<unknown>>;
export const isSetIterator = native.isSetIterator;
export const isSharedArrayBuffer = native.isSharedArrayBuffer as Is<SharedArrayBuffer>;
export const isStringObject = native.isStringObject;
export const isSymbolObject = native.isSymbolObject;
export const isWeakMap = native.isWeakMap as Is<WeakMap<WeakKey, unknown>>;
export const isWeakSet = native.isWeakSet as Is<WeakSet<WeakKey>>;
export const isArrayBufferView = ArrayBuffer.isView;

export function isAnyArrayBuffer(value: unknown): value is ArrayBufferLike {
  return isArrayBuffer(value) || isSharedArrayBuffer(value);
}

export function isBoxedPrimitive(value: unknown): boolean {
  return (
    isNumberObject(value) ||
    isStringObject(value) ||
    isBooleanObject(value) ||
    isBigIntObject(value) ||
    isSymbolObject(value)
  );
}

export function isDataView(value: unknown): value is DataView {
  return isArrayBufferView(value) && !isTypedArray(value);
}

export function isTypedArray(value: unknown): value is TypedArray {
  return typedArrayName(value) !== undefined;
}

/** Written out, since it is on the path of every write. */
export function isUint8Array(value: unknown): value is Uint8Array {
  return typedArrayName(value) === 'Uint8Array';
}

function typedArrayTest<Name extends keyof typeof globalThis>(name: Name): Is<Typed<Name>> {
  return (value): value is Typed<Name> => typedArrayName(value) === name;
}

export const isUint8ClampedArray = typedArrayTest('Uint8ClampedArray');
export const isUint16Array = typedArrayTest('Uint16Array');
export const isUint32Array = typedArrayTest('Uint32Array');
export const isInt8Array = typedArrayTest('Int8Array');
export const isInt16Array = typedArrayTest('Int16Array');
export const isInt32Array = typedArrayTest('Int32Array');
export const isFloat16Array = typedArrayTest('Float16Array');
export const isFloat32Array = typedArrayTest('Float32Array');
export const isFloat64Array = typedArrayTest('Float64Array');
export const isBigInt64Array = typedArrayTest('BigInt64Array');
export const isBigUint64Array = typedArrayTest('BigUint64Array');

export function isKeyObject(value: unknown): boolean {
  return keyObjects.has(value as object);
}

export function isCryptoKey(value: unknown): boolean {
  return cryptoKeys.has(value as object);
}

/** Not part of util.types: an error of any context, or an object that inherits from this one's. */
export function isError(value: unknown): value is Error {
  return isNativeError(value) || value instanceof Error;
}
