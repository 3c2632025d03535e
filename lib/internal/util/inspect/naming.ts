// What an object is called: its class and its tag, found without running more of the program's
// code than must be.
import { isEnumerable, type Key, type Properties } from 'gyre:internal/util/kind';
import * as native from 'gyre:native/util';

const { getPrototypeOf, getOwnPropertyDescriptor, hasOwn } = Object;

/** By name, since every context has its own. */
const BUILT_IN_CLASSES = new Set(
  [
    'Object Function Array Number Boolean String Symbol BigInt Date Promise RegExp Iterator Proxy',
    'Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError',
    'Map Set WeakMap WeakSet WeakRef FinalizationRegistry ArrayBuffer DataView',
    'Int8Array Int16Array Int32Array Uint8Array Uint8ClampedArray Uint16Array Uint32Array',
    'Float32Array Float64Array BigInt64Array BigUint64Array',
  ].flatMap((names) => names.split(' ')),
);

/** The class that a prototype claims as its own. */
function ownClass(prototype: object): NewableFunction | undefined {
  const claimed = getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof claimed === 'function' ? claimed : undefined;
}

function isBuiltInPrototype(prototype: object): boolean {
  return BUILT_IN_CLASSES.has(ownClass(prototype)?.name as string);
}

function isInstance(value: object, maker: NewableFunction): boolean {
  try {
    return value instanceof maker;
  } catch {
    return false;
  }
}

/** The name of the nearest named class that the value is an instance of. */
export function className(value: object): string | undefined {
  if (getPrototypeOf(value) === Object.prototype && !hasOwn(value, 'constructor')) return 'Object';
  for (let link: object | null = value; link !== null; link = getPrototypeOf(link)) {
    const maker = ownClass(link);
    if (maker !== undefined && maker.name !== '' && isInstance(value, maker))
      return String(maker.name);
  }
  return undefined;
}

/** Empty if there is none, or if it will be listed among the properties anyway. */
export function tagOf(value: object, showHidden: boolean): string {
  let tag: unknown;
  try {
    tag = (value as Properties)[Symbol.toStringTag];
  } catch {
    return '';
  }
  if (typeof tag !== 'string') return '';
  return (showHidden ? hasOwn : isEnumerable)(value, Symbol.toStringTag) ? '' : tag;
}

export class Name {
  /** Null for an object with no prototype. */
  readonly maker: string | null;
  readonly tag: string;

  constructor(maker: string | null, tag: string) {
    // A tag such as "Intl.Locale" is the class's name in full.
    this.maker = maker !== null && tag.endsWith(`.${maker}`) ? tag : maker;
    this.tag = tag;
  }

  /** " [tag]", unless the tag only repeats the name. */
  tagAfter(name: string | null): string {
    return this.tag === '' || this.tag === name ? '' : ` [${this.tag}]`;
  }

  /** "Foo(2) [Map]", or with no prototype "[Map(2): null prototype]". */
  title(kind: string, size = ''): string {
    if (this.maker === null) return `[${kind}${size}: null prototype]${this.tagAfter(kind)}`;
    return `${this.maker}${size}${this.tagAfter(this.maker)}`;
  }

  /** The title of an object whose kind says nothing, for which V8 may remember a class. */
  titleOf(value: object): string {
    if (this.maker !== null) return this.title('');
    const remembered = native.makerName(value);
    return this.title(remembered === this.tag ? 'Object' : remembered);
  }
}

const INHERITED_LEVELS = 3;

/** The data and accessors that an object inherits from the program's own classes. */
export function inheritedProperties(value: object): Map<Key, PropertyDescriptor> {
  const found = new Map<Key, PropertyDescriptor>();
  const shadowed = new Set<Key>(['constructor']);
  let link: object | null = getPrototypeOf(value);
  for (let i = 0; i < INHERITED_LEVELS && link !== null && !isBuiltInPrototype(link); i++) {
    for (const key of Reflect.ownKeys(link)) {
      if (shadowed.has(key) || hasOwn(value, key)) continue;
      shadowed.add(key);
      const descriptor = getOwnPropertyDescriptor(link, key);
      if (descriptor && typeof descriptor.value !== 'function') found.set(key, descriptor);
    }
    link = getPrototypeOf(link);
  }
  return found;
}

/** What a chain of proxies stands for: null if one is revoked, and the value itself if no proxy. */
export function unwrapProxies(value: object): { target: object | null; layers: number } {
  let target: object | null = value;
  let layers = 0;
  for (let parts = native.proxyParts(target); parts; parts = native.proxyParts(target)) {
    target = parts[0] as object | null;
    layers++;
  }
  return { target, layers };
}

/** Whether the program gave the object its own conversion to a string. */
export function describesItself(value: object): boolean {
  const { target } = unwrapProxies(value);
  if (target === null) return false;
  const conversions = ['toString', Symbol.toPrimitive].filter(
    (key) => typeof (target as Properties)[key] === 'function',
  );
  for (let link: object | null = target; link !== null; link = getPrototypeOf(link)) {
    const holder = link;
    if (conversions.some((key) => hasOwn(holder, key))) {
      return link === target || !isBuiltInPrototype(link);
    }
  }
  return false;
}
