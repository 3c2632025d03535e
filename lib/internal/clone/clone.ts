// structuredClone(), transfer lists, and what V8's serialiser asks about the library's classes.
import { isUntransferable } from 'gyre:internal/buffer/pool';
import { type Trait, trait, traits } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { lazy, onStart } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/object';
import * as native from 'gyre:native/messaging';
import { isArrayBuffer } from 'gyre:native/util';
import { idlErrors, isObject } from 'gyre:web/idl';

// The linker passes it to every module.
declare const require: (name: string) => unknown;

const exceptions = lazy(() => import('gyre:web/dom-exception'));

export interface Transfer {
  buffers: ArrayBuffer[];
  objects: object[];
}

/** The id of a trait and its data, or the entries of what arrives as a plain object. */
type Packed = [id: string | undefined, data: unknown];

export function cloneError(reason: string): Error {
  return new (exceptions().DOMException)(reason, 'DataCloneError');
}

function traitOf(value: object): Trait | undefined {
  return Reflect.get(value, trait);
}

function pack(value: object): Packed {
  if (value === process.env) return [undefined, { ...value }];
  const found = traitOf(value);
  if (found?.pack === undefined) throw cloneError('Cannot clone object of unsupported type.');
  if (found.obstacle === undefined) return [found.id, found.pack(value)];
  throw cloneError(
    'Object that needs transfer was found in message but not listed in transferList',
  );
}

function unpack(packed: unknown): unknown {
  const [id, data] = packed as Packed;
  if (id === undefined) return data;
  if (!traits.has(id)) require(id.slice(0, id.indexOf('#')));
  const arrived = traits.get(id)?.unpack?.(data);
  return arrival.naturalize ? arrival.naturalize(arrived) : arrived;
}

function checkTransferable(value: unknown): object {
  const found = isObject(value) ? traitOf(value) : undefined;
  if (found?.obstacle === undefined) throw cloneError('Found invalid value in transferList.');
  const obstacle = found.obstacle(value as object);
  if (obstacle !== undefined) throw cloneError(obstacle);
  return value as object;
}

/** The value has been written, so the objects may go. */
function giveAway(objects: object[]): Packed[] {
  return objects.map(checkTransferable).map((value) => {
    const found = traitOf(value);
    return [found?.id, found?.pack?.(value)];
  });
}

export const arrival = {
  /** Those that the last message brought. Whoever opens one takes them from here. */
  objects: undefined as unknown[] | undefined,
  /** Set while a message is opened for another context. */
  naturalize: undefined as ((arrived: unknown) => unknown) | undefined,
};

function takeOver(packed: unknown): unknown[] {
  arrival.objects = (packed as Packed[]).map(unpack);
  return arrival.objects;
}

function refuse(reason: string): never {
  throw cloneError(reason);
}

onStart(() => native.configureCloning(trait, { refuse, pack, unpack, giveAway, takeOver }));

/** Undefined for an empty list. */
export function sortTransfer(list: readonly unknown[]): Transfer | undefined {
  if (list.length === 0) return undefined;
  const transfer: Transfer = { buffers: [], objects: [] };
  const seen = new Set<unknown>();
  for (const item of list) {
    if (isUntransferable(item)) throw cloneError('Cannot transfer object of unsupported type.');
    const isBuffer = isArrayBuffer(item);
    if (isBuffer) transfer.buffers.push(item as ArrayBuffer);
    else transfer.objects.push(checkTransferable(item));
    if (seen.has(item)) {
      const name = isBuffer ? 'ArrayBuffer' : (item as object).constructor.name;
      throw cloneError(`Transfer list contains duplicate ${name}`);
    }
    seen.add(item);
  }
  return transfer;
}

/** Undefined unless the value follows the protocol of iteration. */
export function listOf(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  const start: unknown = isObject(value) ? Reflect.get(value, Symbol.iterator) : undefined;
  const iterator = typeof start === 'function' ? start.call(value) : undefined;
  if (typeof iterator?.next !== 'function') return undefined;
  return [...{ [Symbol.iterator]: () => iterator }];
}

function readOptions(options: unknown): Transfer | undefined {
  const refusal = (problem: string): Error =>
    idlErrors.ERR_INVALID_ARG_TYPE(`Failed to execute 'structuredClone': ${problem}`);
  if (!isObject(options)) throw refusal('Options cannot be converted to a dictionary');
  const { transfer = [] } = options as { transfer?: unknown };
  const list = listOf(transfer);
  if (list === undefined) throw refusal('transfer in Options cannot be converted to sequence.');
  const stray = list.findIndex((item) => !isObject(item));
  if (stray >= 0) throw refusal(`transfer in Options[${stray}] is not an object.`);
  return sortTransfer(list);
}

export function structuredClone<T>(value: T, options: unknown = undefined): T {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('value');
  if (options === undefined || options === null) return native.clone(value, undefined) as T;
  const copy = native.clone(value, readOptions(options));
  arrival.objects = undefined;
  return copy as T;
}

export function markAsUncloneable(value: unknown): void {
  if (isObject(value)) native.markUncloneable(value);
}
