// URL: a serialised URL and the offsets of its parts, which src/native/url works out.
import { uncloneable } from 'gyre:internal/clone/traits';
import { defineErrors, errors, notBuilt } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import * as native from 'gyre:native/url';
import { customInspect, defineInterface, type InspectOptions, inspectNested } from 'gyre:web/idl';
import { attachedParams, readQuery, URLSearchParams } from 'gyre:web/url-search-params';

export { URLSearchParams };

const blobs = lazy(() => import('gyre:web/blob'));

export const urlErrors = defineErrors({
  ERR_INVALID_URL: [
    TypeError,
    function (input: string, base?: string) {
      this.input = input;
      if (base !== undefined) this.base = base;
      // The input stays out of the message, since it may hold a password.
      return 'Invalid URL';
    },
  ],
});

/** In the order of `Part` in src/native/url/url.hpp. */
const PARTS = [
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;

const HAS_TUPLE_ORIGIN = /^(?:https?|wss?|ftp):$/;

/** Where native code leaves the offsets of the URL that it last returned. */
const offsets = new Uint32Array(7);

class Layout {
  href: string;
  readonly schemeEnd = offsets[0];
  readonly usernameEnd = offsets[1];
  readonly hostStart = offsets[2];
  readonly hostEnd = offsets[3];
  readonly pathStart = offsets[4];
  readonly queryStart = offsets[5];
  fragmentStart = offsets[6];

  constructor(href: string) {
    this.href = href;
  }

  /** Without a host, what lies before the path is not a port but at most "/.". */
  get authorityEnd(): number {
    return this.hostStart > this.schemeEnd ? this.pathStart : this.hostEnd;
  }

  replaceQuery(query: string): void {
    const head = `${this.href.slice(0, this.queryStart)}${query === '' ? '' : '?'}${query}`;
    this.href = head + this.href.slice(this.fragmentStart);
    this.fragmentStart = head.length;
  }
}

const optionalString = (value: unknown): string | undefined =>
  value === undefined ? undefined : `${value}`;

function layoutOf(input: string, base: string | undefined): Layout {
  const href = native.parse(input, base, offsets);
  if (href === undefined) throw urlErrors.ERR_INVALID_URL(input, base);
  return new Layout(href);
}

/** A lone "?" or "#" reads as nothing. */
const marked = (href: string, start: number, end: number): string =>
  end - start > 1 ? href.slice(start, end) : '';

/** Passed as the base, it tells the constructor that the input has just been parsed. */
const alreadyParsed = Symbol('alreadyParsed');

export class URL {
  #layout: Layout;
  #params: URLSearchParams | undefined;
  /** Set by a change to the parameters, so that many changes cost one serialisation. */
  #pendingQuery: (() => string) | undefined;

  constructor(
    input: string | URL,
    base: string | URL | typeof alreadyParsed | undefined = undefined,
  ) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('url');
    const text = `${input}`;
    this.#layout = base === alreadyParsed ? new Layout(text) : layoutOf(text, optionalString(base));
  }

  static parse(input: string | URL, base: string | URL | undefined = undefined): URL | null {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('url');
    const href = native.parse(`${input}`, optionalString(base), offsets);
    return href === undefined ? null : new URL(href, alreadyParsed);
  }

  static canParse(input: string | URL, base: string | URL | undefined = undefined): boolean {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('url');
    return native.canParse(`${input}`, optionalString(base));
  }

  static createObjectURL(blob: unknown): string {
    return blobs().createObjectURL(blob);
  }

  static revokeObjectURL(url: string): void {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('url');
    blobs().revokeObjectURL(url);
  }

  #current(): Layout {
    if (this.#pendingQuery !== undefined) {
      this.#layout.replaceQuery(this.#pendingQuery());
      this.#pendingQuery = undefined;
    }
    return this.#layout;
  }

  #query(): string {
    const { href, queryStart, fragmentStart } = this.#current();
    return href.slice(queryStart + 1, fragmentStart);
  }

  #set(part: (typeof PARTS)[number], value: unknown): void {
    const text = `${value}`;
    const href = native.set(this.#current().href, PARTS.indexOf(part), text, offsets);
    if (href !== undefined) this.#layout = new Layout(href);
  }

  toString(): string {
    return this.#current().href;
  }

  get href(): string {
    return this.#current().href;
  }

  set href(value: string) {
    this.#layout = layoutOf(`${value}`, undefined);
    this.#pendingQuery = undefined;
    if (this.#params) readQuery(this.#params, this.#query());
  }

  get origin(): string {
    const { href, schemeEnd, hostStart, pathStart, queryStart } = this.#layout;
    const protocol = href.slice(0, schemeEnd);
    if (HAS_TUPLE_ORIGIN.test(protocol)) return `${protocol}//${href.slice(hostStart, pathStart)}`;
    const inner = protocol === 'blob:' ? URL.parse(href.slice(pathStart, queryStart)) : null;
    return inner?.protocol.startsWith('http') ? inner.origin : 'null';
  }

  get protocol(): string {
    return this.#layout.href.slice(0, this.#layout.schemeEnd);
  }

  set protocol(value: string) {
    this.#set('protocol', value);
  }

  get username(): string {
    const { href, schemeEnd, usernameEnd } = this.#layout;
    return href.slice(schemeEnd + '//'.length, usernameEnd);
  }

  set username(value: string) {
    this.#set('username', value);
  }

  get password(): string {
    const { href, usernameEnd, hostStart } = this.#layout;
    return href.slice(usernameEnd + ':'.length, hostStart - '@'.length);
  }

  set password(value: string) {
    this.#set('password', value);
  }

  get host(): string {
    const { href, hostStart, authorityEnd } = this.#layout;
    return href.slice(hostStart, authorityEnd);
  }

  set host(value: string) {
    this.#set('host', value);
  }

  get hostname(): string {
    const { href, hostStart, hostEnd } = this.#layout;
    return href.slice(hostStart, hostEnd);
  }

  set hostname(value: string) {
    this.#set('hostname', value);
  }

  get port(): string {
    const { href, hostEnd, authorityEnd } = this.#layout;
    return href.slice(hostEnd + ':'.length, authorityEnd);
  }

  set port(value: string) {
    this.#set('port', value);
  }

  get pathname(): string {
    const { href, pathStart, queryStart } = this.#layout;
    return href.slice(pathStart, queryStart);
  }

  set pathname(value: string) {
    this.#set('pathname', value);
  }

  get search(): string {
    const { href, queryStart, fragmentStart } = this.#current();
    return marked(href, queryStart, fragmentStart);
  }

  set search(value: string) {
    this.#set('search', value);
    if (this.#params) readQuery(this.#params, this.#query());
  }

  get searchParams(): URLSearchParams {
    this.#params ??= attachedParams(this.#query(), (serialize) => {
      this.#pendingQuery = serialize;
    });
    return this.#params;
  }

  get hash(): string {
    const { href, fragmentStart } = this.#layout;
    return marked(href, fragmentStart, href.length);
  }

  set hash(value: string) {
    this.#set('hash', value);
  }

  toJSON(): string {
    return this.#current().href;
  }

  [customInspect](depth: number | null, options: InspectOptions): string | this {
    if (depth !== null && depth < 0) return this;
    const names = ['href', 'origin', ...PARTS.slice(0, -1), 'searchParams', 'hash'] as const;
    const shown = Object.fromEntries(names.map((name) => [name, this[name]]));
    return `${this.constructor.name} ${inspectNested(shown, options)}`;
  }
}

defineInterface(URL);

export const URLPattern = notBuilt('URLPattern');

uncloneable(URL);
