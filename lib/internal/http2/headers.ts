// Header blocks, to and from the text that src/native/http2/connection.hpp calls Fields.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { breaksLine, checkedName } from 'gyre:internal/http/field-names';
import { h2Errors } from 'gyre:internal/http2/errors';

export const sensitiveHeaders = Symbol('sensitiveHeaders');

export type Headers = Record<string, unknown> & { [sensitiveHeaders]?: string[] };
/** An object, or names and values in turn. */
export type GivenHeaders = Headers | (unknown[] & { [sensitiveHeaders]?: string[] });

/** The pseudo-headers that each kind of block may have. */
export const OF_REQUEST = [':method', ':authority', ':scheme', ':path', ':protocol', ':status'];
export const OF_RESPONSE = [':status'];
export const OF_TRAILERS: string[] = [];

// The list under "Headers object" in the documentation of node:http2.
const SINGLE = new Set([
  ...OF_REQUEST,
  ...`access-control-allow-credentials access-control-max-age access-control-request-method age
   authorization content-encoding content-language content-length content-location content-md5
   content-range content-type date dnt etag expires from host if-match if-modified-since
   if-none-match if-range if-unmodified-since last-modified location max-forwards
   proxy-authorization range referer retry-after tk upgrade-insecure-requests user-agent
   x-content-type-options`.split(/\s+/),
]);

// RFC 9113, section 8.2.2.
const OF_HTTP1 = new Set(
  'connection http2-settings keep-alive proxy-connection te transfer-encoding upgrade'.split(' '),
);

export interface Block {
  readonly headers: Headers;
  readonly raw: string[];
  readonly flags: number;
}

export function decodeBlock(text: string, flags: number, sensitiveCount: number): Block {
  const raw = text.split('\0');
  raw.pop();
  const sensitive = sensitiveCount === 0 ? [] : raw.splice(-sensitiveCount);
  const headers: Headers = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i];
    const value = raw[i + 1];
    const earlier = headers[name];
    if (name === 'set-cookie') headers[name] = [...((earlier ?? []) as string[]), value];
    else if (earlier === undefined) headers[name] = name === ':status' ? Number(value) : value;
    else if (!SINGLE.has(name))
      headers[name] = `${earlier}${name === 'cookie' ? ';' : ','} ${value}`;
  }
  headers[sensitiveHeaders] = sensitive;
  return { headers, raw, flags };
}

/** A character is sent as its low byte. These three could split a message in a proxy. */
function isUnsafe(value: string): boolean {
  return breaksLine(value) && /[\0\r\n]/.test(Buffer.from(value, 'latin1').toString('latin1'));
}

class Encoder {
  pseudo = '';
  regular = '';
  readonly #allowed: readonly string[];
  readonly #sensitive: readonly string[] | undefined;
  /** Null if a field with a single value may repeat. */
  readonly #singles: string[] | null;

  constructor(allowed: readonly string[], sensitive: string[] | undefined, strict: boolean) {
    this.#allowed = allowed;
    this.#sensitive = sensitive?.map((name) => `${name}`.toLowerCase());
    this.#singles = strict ? [] : null;
  }

  add(spelling: string, value: unknown): void {
    if (value === undefined || spelling === '') return;
    const isPseudo = spelling[0] === ':';
    const name = isPseudo ? spelling.toLowerCase() : checkedName(spelling).key;
    if (isPseudo && !this.#allowed.includes(name))
      throw h2Errors.ERR_HTTP2_INVALID_PSEUDOHEADER(name);
    if (!Array.isArray(value)) this.#addLine(name, String(value));
    else for (const item of value) this.#addLine(name, String(item));
  }

  #addLine(name: string, value: string): void {
    if (this.#singles !== null && SINGLE.has(name)) {
      if (this.#singles.includes(name)) throw h2Errors.ERR_HTTP2_HEADER_SINGLE_VALUE(name);
      this.#singles.push(name);
    }
    if (OF_HTTP1.has(name) && (name !== 'te' || value !== 'trailers')) {
      throw h2Errors.ERR_HTTP2_INVALID_CONNECTION_HEADERS(name);
    }
    if (isUnsafe(value)) return;
    const line = `${this.#sensitive?.includes(name) ? ' ' : ''}${name}\0${value}\0`;
    if (name[0] === ':') this.pseudo += line;
    else this.regular += line;
  }
}

/** A copy of the headers that a program gave, to which defaults are added before they are sent. */
export class Draft {
  #list: unknown[] | undefined;
  #object: Headers | undefined;
  readonly #sensitive: string[] | undefined;
  #suppliedPseudo = 0;

  constructor(given: GivenHeaders | undefined = {}) {
    if (typeof given !== 'object' || given === null) {
      throw errors.ERR_INVALID_ARG_TYPE('headers', ['Array', 'Object'], given);
    }
    this.#sensitive = given[sensitiveHeaders];
    if (this.#sensitive !== undefined && !Array.isArray(this.#sensitive)) {
      throw errors.ERR_INVALID_ARG_VALUE('headers[http2.neverIndex]', this.#sensitive);
    }
    if (Array.isArray(given)) this.#list = [...given];
    else this.#object = Object.assign(Object.create(null), given);
  }

  /** What `sentHeaders` shows. If an object was given, changes to this one are sent. */
  get headers(): Headers {
    this.#object ??= this.#gather(this.#list ?? []);
    return this.#object;
  }

  #gather(list: unknown[]): Headers {
    const headers: Headers = Object.create(null);
    for (let i = 0; i < list.length; i += 2) {
      const name = `${list[i]}`;
      headers[name] = name in headers ? [headers[name], list[i + 1]].flat() : list[i + 1];
    }
    if (this.#sensitive) headers[sensitiveHeaders] = this.#sensitive;
    return headers;
  }

  /** In any spelling. */
  get(name: string): unknown {
    const matches = (key: unknown): boolean =>
      typeof key === 'string' && key.length === name.length && key.toLowerCase() === name;
    const list = this.#list;
    if (list) return list.find((_, i) => i % 2 === 1 && matches(list[i - 1]));
    const { headers } = this;
    if (name[0] === ':') return headers[name];
    for (const key in headers) if (matches(key)) return headers[key];
    return undefined;
  }

  /** Adds a field unless it is there, and returns the value that will be sent. */
  supply(name: string, value: unknown): unknown {
    const given = this.get(name);
    if (given !== undefined && given !== null) return given;
    if (!this.#list) this.headers[name] = value;
    else if (name[0] === ':') this.#list.splice(2 * this.#suppliedPseudo++, 0, name, value);
    else this.#list.push(name, value);
    return value;
  }

  replace(name: string, value: unknown): void {
    const { headers } = this;
    for (const key in headers) if (key.toLowerCase() === name) delete headers[key];
    headers[name] = value;
    this.#list = undefined;
  }

  encode(allowed: readonly string[], strict: boolean): string {
    const encoder = new Encoder(allowed, this.#sensitive, strict);
    const list = this.#list;
    if (list) {
      for (let i = 0; i < list.length; i += 2) encoder.add(`${list[i]}`, list[i + 1]);
    } else {
      const { headers } = this;
      for (const name in headers) encoder.add(name, headers[name]);
    }
    return encoder.pseudo + encoder.regular;
  }
}
