// Structural comparison, in the three senses that node:assert documents.
import {
  type BoxKind,
  enumerableKeys,
  isEnumerable,
  isObject,
  type Key,
  type Kind,
  kindOf,
  mapSize,
  type Properties,
  setSize,
  typedArrayName,
  unbox,
} from 'gyre:internal/util/kind';
import { cryptoKeys, keyObjects } from 'gyre:internal/util/types';
import * as native from 'gyre:native/util';

/** "shape" is "strict" without regard to prototypes. In "partial", `actual` may hold more. */
export type Sense = 'loose' | 'strict' | 'shape' | 'partial';

const { getPrototypeOf, hasOwn, is } = Object;
const objectToString = Object.prototype.toString;

/** The constructors that stand for their prototype, so that a copy of it counts as the same. */
const WELL_KNOWN = new Set<unknown>([
  Array,
  Object,
  Map,
  Set,
  Date,
  RegExp,
  Error,
  Function,
  Uint8Array,
]);
/** Up to this depth, looking through the path for a cycle is quicker than keeping an index. */
const SHORT_PATH = 32;

export function looselyEqual(actual: unknown, expected: unknown): boolean {
  // biome-ignore lint/suspicious/noDoubleEquals: the legacy assertions are defined by it.
  return actual == expected || (Number.isNaN(actual) && Number.isNaN(expected));
}

function kindThroughProxy(value: object, tag: string): Kind {
  if (tag === '[object Object]' && getPrototypeOf(value) === Object.prototype) return 'Object';
  if (Array.isArray(value)) return 'Array';
  const kind = kindOf(value);
  if (kind !== 'Proxy' && kind !== 'Object') return kind;
  return value instanceof Error ? 'Error' : 'Object';
}

function bytesOf(value: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (!ArrayBuffer.isView(value))
    return new Uint8Array(value.byteLength === 0 ? [] : (value as ArrayBuffer));
  return value.byteLength === 0
    ? new Uint8Array()
    : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

/** Whether the wanted items all appear, in order, with any others between. */
function appearInOrder<T>(
  items: ArrayLike<T>,
  wanted: ArrayLike<T>,
  match: (item: T, wanted: T) => boolean,
): boolean {
  let found = 0;
  for (let i = 0; i < items.length && found < wanted.length; i++) {
    if (match(items[i], wanted[found])) found++;
  }
  return found === wanted.length;
}

/** An array's indices, without its holes and its named keys. */
function presentIndices(array: unknown[]): string[] {
  const keys = Object.keys(array);
  return keys.slice(
    0,
    keys.length - namedKeys(array).filter((key) => typeof key === 'string').length,
  );
}

function namedKeys(value: object): Key[] {
  if (!native.isProxy(value)) return native.namedKeys(value, false);
  return enumerableKeys(value).filter(
    (key) => typeof key === 'symbol' || !/^(0|[1-9]\d*)$/.test(key),
  );
}

class Comparison {
  readonly #sense: Sense;
  /** The objects being compared, from the outermost: actual, expected, actual... */
  readonly #path: object[] = [];
  #deepPath: Map<object, object[]> | undefined;

  constructor(sense: Sense) {
    this.#sense = sense;
  }

  readonly equal = (actual: unknown, expected: unknown): boolean => {
    if (!isObject(actual) || !isObject(expected)) {
      if (this.#sense !== 'loose') return is(actual, expected);
      return !isObject(actual) && !isObject(expected) && looselyEqual(actual, expected);
    }
    if (actual === expected) return true;
    const prototype = getPrototypeOf(actual);
    const akin = prototype === getPrototypeOf(expected);
    if (!akin && this.#sense === 'strict' && !this.#sameClass(actual, expected)) return false;
    const tag = objectToString.call(actual);
    if (tag !== objectToString.call(expected)) return false;
    const plain = akin && prototype === Object.prototype && tag === '[object Object]';
    const kind = plain ? 'Object' : kindThroughProxy(actual, tag);
    if (!plain && kind !== kindThroughProxy(expected, tag)) return false;
    return this.#path.length < SHORT_PATH
      ? this.#onShortPath(actual, expected, kind)
      : this.#onDeepPath(actual, expected, kind);
  };

  #sameClass(actual: Properties, expected: Properties): boolean {
    const maker = actual.constructor;
    const telling =
      WELL_KNOWN.has(maker) || (maker !== undefined && !hasOwn(actual, 'constructor'));
    return telling && maker === expected.constructor;
  }

  /** A pair met again inside itself is equal unless something else in it differs. */
  #onShortPath(actual: Properties, expected: Properties, kind: Kind): boolean {
    const path = this.#path;
    for (let i = 0; i < path.length; i += 2) {
      if (path[i] === actual && path[i + 1] === expected) return true;
    }
    path.push(actual, expected);
    const result =
      this.#contents(actual, expected, kind) && this.#properties(actual, expected, kind);
    path.pop();
    path.pop();
    return result;
  }

  #onDeepPath(actual: Properties, expected: Properties, kind: Kind): boolean {
    this.#deepPath ??= new Map();
    const partners = this.#deepPath.getOrInsert(actual, []);
    if (partners.includes(expected)) return true;
    partners.push(expected);
    const result =
      this.#contents(actual, expected, kind) && this.#properties(actual, expected, kind);
    partners.pop();
    return result;
  }

  #sizesAgree(actual: number, expected: number): boolean {
    return this.#sense === 'partial' ? actual >= expected : actual === expected;
  }

  #keysOf(value: object, kind: Kind): Key[] {
    const loose = this.#sense === 'loose';
    if (kind !== 'Array' && kind !== 'TypedArray') {
      return loose ? Object.keys(value) : enumerableKeys(value);
    }
    return loose ? namedKeys(value).filter((key) => typeof key === 'string') : namedKeys(value);
  }

  #properties(actual: Properties, expected: Properties, kind: Kind): boolean {
    const keys = this.#keysOf(expected, kind);
    const actualKeys = this.#sense === 'partial' ? undefined : this.#keysOf(actual, kind);
    if (actualKeys !== undefined && actualKeys.length !== keys.length) return false;
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (actualKeys?.[i] !== key && !isEnumerable(actual, key)) return false;
      if (!this.equal(actual[key], expected[key])) return false;
    }
    return true;
  }

  /** What the object holds besides its enumerable properties. */
  #contents(actual: object, expected: object, kind: Kind): boolean {
    if (kind === 'Object') return this.#privateState(actual as Properties, expected as Properties);
    if (kind === 'Array') return this.#arrays(actual as unknown[], expected as unknown[]);
    return this.#rarerContents(actual, expected, kind);
  }

  #rarerContents(actual: object, expected: object, kind: Kind): boolean {
    const both = (read: (value: never) => unknown): boolean =>
      is(read(actual as never), read(expected as never));
    switch (kind) {
      case 'TypedArray':
        return (
          both(typedArrayName) && this.#typedArrays(actual as Uint8Array, expected as Uint8Array)
        );
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
      case 'DataView':
        return this.#typedArrays(bytesOf(actual as DataView), bytesOf(expected as DataView));
      case 'Map':
      case 'Set':
        return this.#collections(actual as Set<unknown>, expected as Set<unknown>, kind);
      case 'Date':
        return both((date) => Date.prototype.getTime.call(date));
      case 'RegExp':
        return ['source', 'flags', 'lastIndex'].every((key) => both((regexp) => regexp[key]));
      case 'Error':
        return this.#errors(actual as Properties, expected as Properties);
      case 'Number':
      case 'String':
      case 'Boolean':
      case 'BigInt':
      case 'Symbol':
        return both((box) => unbox(box, kind as BoxKind));
      case 'WeakMap':
      case 'WeakSet':
      case 'Promise':
        return false;
    }
    return this.#privateState(actual as Properties, expected as Properties);
  }

  #privateState(actual: Properties, expected: Properties): boolean {
    const tag = actual[Symbol.toStringTag];
    if (tag === undefined) return true;
    if (tag === 'URL') return actual.href === expected.href;
    if (keyObjects.has(actual)) {
      return (
        keyObjects.has(expected) && (actual as { equals(other: object): boolean }).equals(expected)
      );
    }
    if (!cryptoKeys.has(actual)) return true;
    const sameUse = ['extractable', 'algorithm', 'usages'].every((key) =>
      this.equal(actual[key], expected[key]),
    );
    return sameUse && this.equal(cryptoKeys.get(actual), cryptoKeys.get(expected));
  }

  #errors(actual: Properties, expected: Properties): boolean {
    const partial = this.#sense === 'partial';
    const hasCause = hasOwn(expected, 'cause');
    if (hasCause !== hasOwn(actual, 'cause') && (hasCause || !partial)) return false;
    return ['message', 'name', 'cause', 'errors'].every((key) => {
      const unstated = expected[key] === undefined || (key === 'message' && expected[key] === '');
      return (
        (partial && unstated) ||
        isEnumerable(expected, key) ||
        this.equal(actual[key], expected[key])
      );
    });
  }

  #arrays(actual: unknown[], expected: unknown[]): boolean {
    if (!this.#sizesAgree(actual.length, expected.length)) return false;
    if (this.#sense === 'partial') {
      const items = (array: unknown[]): unknown[] =>
        presentIndices(array).map((index) => array[Number(index)]);
      return appearInOrder(items(actual), items(expected), this.equal);
    }
    for (let i = 0; i < expected.length; i++) {
      const item = actual[i];
      const wanted = expected[i];
      if ((item === undefined && !(i in actual)) || (wanted === undefined && !(i in expected))) {
        return this.#sparseArrays(actual, expected, i);
      }
      if (!this.equal(item, wanted)) return false;
    }
    return true;
  }

  #sparseArrays(actual: unknown[], expected: unknown[], from: number): boolean {
    const indices = presentIndices(expected).map(Number);
    if (indices.length !== presentIndices(actual).length) return false;
    return indices.every(
      (i) => i < from || (hasOwn(actual, i) && this.equal(actual[i], expected[i])),
    );
  }

  #typedArrays(actual: Uint8Array, expected: Uint8Array): boolean {
    if (!this.#sizesAgree(actual.byteLength, expected.byteLength)) return false;
    if (this.#sense === 'partial') return appearInOrder(actual, expected, is);
    if (this.#sense === 'loose' && typedArrayName(actual)?.startsWith('Float')) {
      return actual.every((item, i) => item === expected[i]);
    }
    return native.sameBytes(actual, expected);
  }

  #collections(actual: Set<unknown>, expected: Set<unknown>, kind: 'Map' | 'Set'): boolean {
    const sizeOf = kind === 'Map' ? mapSize : setSize;
    if (!this.#sizesAgree(sizeOf(actual), sizeOf(expected))) return false;
    const { entries, has } = (kind === 'Map' ? Map : Set).prototype;
    const valuesAgree = (value: unknown, wanted: unknown): boolean =>
      kind === 'Set' || this.equal(value, wanted);

    // Keys that are the very same need no search.
    const unmatched: [unknown, unknown][] = [];
    for (const [key, value] of entries.call(expected)) {
      const shared = has.call(actual, key);
      if (shared && (kind === 'Set' || this.equal(Map.prototype.get.call(actual, key), value)))
        continue;
      if (!isObject(key) && this.#sense !== 'loose') return false;
      unmatched.push([key, value]);
    }
    if (unmatched.length === 0) return true;
    const sought = new Map(unmatched);
    const spare = [...entries.call(actual)].filter(
      ([key]) => sought.has(key) || !has.call(expected, key),
    );
    return this.#pairUp(
      spare,
      unmatched,
      (entry, wanted) => this.equal(entry[0], wanted[0]) && valuesAgree(entry[1], wanted[1]),
    );
  }

  /**
   * Finds each wanted entry a partner of its own. Partial and loose equality are not transitive, so
   * an entry may have to give up its partner for another: this is bipartite matching.
   */
  #pairUp<T>(entries: T[], wanted: T[], match: (entry: T, wanted: T) => boolean): boolean {
    const takenBy = new Array<number>(entries.length).fill(-1);
    const transitive = this.#sense === 'strict' || this.#sense === 'shape';
    const place = (seeker: number, tried: Set<number>): boolean => {
      for (let step = 0; step < entries.length; step++) {
        // Collections are usually in the same order.
        const i = (seeker + step) % entries.length;
        const free = takenBy[i] === -1;
        if ((!free && (transitive || tried.has(i))) || !match(entries[i], wanted[seeker])) continue;
        if (free || place(takenBy[i], tried.add(i))) {
          takenBy[i] = seeker;
          return true;
        }
      }
      return false;
    };
    return wanted.every((_, seeker) => place(seeker, new Set()));
  }
}

export function deepEqual(actual: unknown, expected: unknown, sense: Sense): boolean {
  return new Comparison(sense).equal(actual, expected);
}

export function isDeepStrictEqual(
  actual: unknown,
  expected: unknown,
  skipPrototype?: boolean,
): boolean {
  return deepEqual(actual, expected, skipPrototype ? 'shape' : 'strict');
}
