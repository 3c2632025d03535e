// URLSearchParams, and the application/x-www-form-urlencoded format.

import * as check from 'gyre:internal/check';
import { uncloneable } from 'gyre:internal/clone/traits';
import { defineErrors, errors } from 'gyre:internal/errors';
import { decodeField, escapeAscii, escapesSparing } from 'gyre:internal/url/percent';
import * as native from 'gyre:native/url';
import {
  customInspect,
  defineInterface,
  type InspectOptions,
  inspectNested,
  isObject,
  toUsvString,
} from 'gyre:web/idl';

const paramErrors = defineErrors({
  ERR_ARG_NOT_ITERABLE: [TypeError, 'Query pairs must be iterable'],
  ERR_INVALID_TUPLE: [TypeError, 'Each query pair must be an iterable [name, value] tuple'],
});

type Pair = [name: string, value: string];
type OnChange = (serialize: () => string) => void;

const ESCAPES = escapesSparing(/[\w*.-]/).with(' '.charCodeAt(0), '+');

const encodePart = (text: string): string => escapeAscii(text, ESCAPES) ?? native.formEncode(text);

function parseForm(form: string): Pair[] {
  const pairs: Pair[] = [];
  // The next "=" is remembered, or many names without values would take quadratic time.
  for (let start = 0, end = 0, equals = -1; start < form.length; start = end + 1) {
    end = form.indexOf('&', start);
    if (end < 0) end = form.length;
    if (end === start) continue;
    if (equals < start) equals = form.indexOf('=', start);
    if (equals < 0) equals = form.length;
    const name = form.slice(start, Math.min(equals, end));
    const value = form.slice(equals + 1, end);
    pairs.push([decodeField(name), decodeField(value)]);
  }
  return pairs;
}

function serializeForm(pairs: Pair[]): string {
  let form = '';
  for (const pair of pairs) {
    form += `${form === '' ? '' : '&'}${encodePart(pair[0])}=${encodePart(pair[1])}`;
  }
  return form;
}

const iteratorOf = (value: object): unknown =>
  (value as Partial<Iterable<unknown>>)[Symbol.iterator];

function toPair(item: unknown): Pair {
  const isSequence = isObject(item) && typeof iteratorOf(item) === 'function';
  const parts = isSequence ? Array.from(item as Iterable<unknown>, toUsvString) : [];
  if (parts.length !== 2) throw paramErrors.ERR_INVALID_TUPLE();
  return parts as Pair;
}

function pairsFrom(init: unknown): Pair[] {
  if (!isObject(init)) {
    const form = toUsvString(init);
    return parseForm(form.startsWith('?') ? form.slice(1) : form);
  }
  const iterator = iteratorOf(init);
  if (typeof iterator === 'function') return Array.from(init as Iterable<unknown>, toPair);
  if (iterator !== undefined && iterator !== null) throw paramErrors.ERR_ARG_NOT_ITERABLE();
  const pairs: Pair[] = [];
  let mended = false;
  for (const key of Reflect.ownKeys(init)) {
    if (!Object.getOwnPropertyDescriptor(init, key)?.enumerable) continue;
    const name = toUsvString(key);
    mended ||= name !== key;
    pairs.push([name, toUsvString((init as Record<PropertyKey, unknown>)[key])]);
  }
  // Two keys can become one, once their lone surrogates are replaced.
  return mended ? [...new Map(pairs)] : pairs;
}

function layOut(name: string, items: string[], { breakLength }: InspectOptions): string {
  const line = items.join(', ');
  if (line.length <= breakLength && !line.includes('\n')) return `${name} { ${line} }`;
  return `${name} {\n  ${items.join(',\n  ')} }`;
}

let pairsOf: (params: URLSearchParams) => Pair[];
/** For URL: parameters that tell it of each change, and a way to replace them unnoticed. */
let attachedParams: (query: string, onChange: OnChange) => URLSearchParams;
let readQuery: (params: URLSearchParams, query: string) => void;

class ParamsIterator<T> {
  readonly #params: URLSearchParams;
  readonly #pick: (pair: Pair) => T;
  #index = 0;
  declare [Symbol.iterator]: () => this;

  constructor(params: URLSearchParams, pick: (pair: Pair) => T) {
    pairsOf(params);
    this.#params = params;
    this.#pick = pick;
  }

  static #pairsOf<T>(iterator: ParamsIterator<T>): Pair[] {
    if (isObject(iterator) && #params in iterator) return pairsOf(iterator.#params);
    throw errors.ERR_INVALID_THIS('URLSearchParamsIterator');
  }

  next(): IteratorResult<T, undefined> {
    const pairs = ParamsIterator.#pairsOf(this);
    if (this.#index >= pairs.length) return { value: undefined, done: true };
    return { value: this.#pick(pairs[this.#index++]), done: false };
  }

  [customInspect](depth: number, options: InspectOptions): string {
    const rest = ParamsIterator.#pairsOf(this).slice(this.#index);
    if (depth < 0) return options.stylize('[Object]', 'special');
    const roomy = { ...options, breakLength: Infinity };
    const items = rest.map((pair) => inspectNested(this.#pick(pair), roomy));
    return layOut('URLSearchParams Iterator', items, options);
  }
}

Object.setPrototypeOf(ParamsIterator.prototype, Iterator.prototype);
Reflect.deleteProperty(ParamsIterator.prototype, 'constructor');
defineInterface(ParamsIterator, 'URLSearchParams Iterator');

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: OnChange | undefined;
  declare [Symbol.iterator]: () => ParamsIterator<Pair>;

  static {
    pairsOf = (params) => {
      if (isObject(params) && #pairs in params) return params.#pairs;
      throw errors.ERR_INVALID_THIS('URLSearchParams');
    };
    readQuery = (params, query) => {
      params.#pairs = parseForm(query);
    };
    attachedParams = (query, onChange) => {
      const params = new URLSearchParams();
      readQuery(params, query);
      params.#onChange = onChange;
      return params;
    };
  }

  constructor(init: unknown = undefined) {
    this.#pairs = init === undefined ? [] : pairsFrom(init);
  }

  #changed(): void {
    this.#onChange?.(() => serializeForm(this.#pairs));
  }

  get size(): number {
    return pairsOf(this).length;
  }

  append(name: string, value: string): void {
    pairsOf(this);
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('name', 'value');
    const pair: Pair = [toUsvString(name), toUsvString(value)];
    this.#pairs.push(pair);
    this.#changed();
  }

  delete(name: string, value: string | undefined = undefined): void {
    pairsOf(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('name');
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#changed();
  }

  get(name: string): string | null {
    pairsOf(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('name');
    const wanted = toUsvString(name);
    return this.#pairs.find((pair) => pair[0] === wanted)?.[1] ?? null;
  }

  getAll(name: string): string[] {
    pairsOf(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('name');
    return this.#pairs.filter(matcher(name, undefined)).map((pair) => pair[1]);
  }

  has(name: string, value: string | undefined = undefined): boolean {
    pairsOf(this);
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('name');
    return this.#pairs.some(matcher(name, value));
  }

  set(name: string, value: string): void {
    pairsOf(this);
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('name', 'value');
    const added: Pair = [toUsvString(name), toUsvString(value)];
    const first = this.#pairs.findIndex((pair) => pair[0] === added[0]);
    if (first < 0) {
      this.#pairs.push(added);
    } else {
      this.#pairs[first] = added;
      this.#pairs = this.#pairs.filter((pair) => pair === added || pair[0] !== added[0]);
    }
    this.#changed();
  }

  sort(): void {
    pairsOf(this).sort((a, b) => Number(a[0] > b[0]) - Number(a[0] < b[0]));
    this.#changed();
  }

  entries(): ParamsIterator<Pair> {
    return new ParamsIterator(this, (pair): Pair => [pair[0], pair[1]]);
  }

  forEach(
    callback: (value: string, name: string, params: this) => void,
    thisArg: unknown = undefined,
  ): void {
    pairsOf(this);
    check.func('callback', callback);
    for (let index = 0; index < this.#pairs.length; index++) {
      const pair = this.#pairs[index];
      callback.call(thisArg, pair[1], pair[0], this);
    }
  }

  keys(): ParamsIterator<string> {
    return new ParamsIterator(this, (pair) => pair[0]);
  }

  values(): ParamsIterator<string> {
    return new ParamsIterator(this, (pair) => pair[1]);
  }

  toString(): string {
    return serializeForm(pairsOf(this));
  }

  [customInspect](depth: number, options: InspectOptions): string {
    const pairs = pairsOf(this);
    if (depth < 0) return options.stylize('[Object]', 'special');
    const { name } = this.constructor;
    const items = pairs.map((pair) =>
      pair.map((text) => inspectNested(text, options)).join(' => '),
    );
    return items.length === 0 ? `${name} {}` : layOut(name, items, options);
  }
}

function matcher(name: unknown, value: unknown): (pair: Pair) => boolean {
  const wantedName = toUsvString(name);
  const wantedValue = value === undefined ? undefined : toUsvString(value);
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

export { attachedParams, readQuery };

uncloneable(URLSearchParams);
