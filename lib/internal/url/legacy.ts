// The legacy API of node:url: Url, parse, format and resolve.
import { applicationWarning } from 'gyre:internal/application-warning';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { type FormatOptions, formatURL } from 'gyre:internal/url/convert';
import { resolveHref } from 'gyre:internal/url/legacy-resolve';
import { type Parts, read, splitHost, write } from 'gyre:internal/url/legacy-syntax';
import { URL } from 'gyre:web/url';

const warnOfParse = applicationWarning(
  'DEP0169',
  '`url.parse()` behavior is not standardized and prone to errors that have security ' +
    'implications. Use the WHATWG URL API instead. CVEs are not issued for `url.parse()` ' +
    'vulnerabilities.',
);

/** `write` gives every file: URL its "//", which would read as an empty host. */
const asWritten = (url: Url): string =>
  url.slashes || url.host ? write(url) : write(url).replace(/^file:\/\//, 'file:');

class Methods {
  parse(this: Url, url: string, parseQuery = false, slashesStartHost = false): Url {
    read(this, check.string('url', url), parseQuery, slashesStartHost);
    return this;
  }

  format(this: Url): string {
    return write(this);
  }

  resolve(this: Url, target: string | Url): string {
    return this.resolveObject(target).format();
  }

  resolveObject(this: Url, target: string | Url): Url {
    const parsed = typeof target === 'string' ? toUrl(target, false, true) : target;
    const hasQueryObject = typeof parsed.query === 'object' && parsed.query !== null;
    return toUrl(resolveHref(asWritten(this), asWritten(parsed)), hasQueryObject, true);
  }

  parseHost(this: Url): void {
    splitHost(this);
  }
}

export type Url = Methods & Parts;

export const Url = callable(Methods, function Url(this: Methods) {
  const url = this as Url;
  url.protocol = null;
  url.slashes = null;
  url.auth = null;
  url.host = null;
  url.port = null;
  url.hostname = null;
  url.hash = null;
  url.search = null;
  url.query = null;
  url.pathname = null;
  url.path = null;
  url.href = null;
}) as unknown as new () => Url;

function toUrl(url: string | Url, parseQuery?: boolean, slashesStartHost?: boolean): Url {
  return url instanceof Url ? url : new Url().parse(url as string, parseQuery, slashesStartHost);
}

export function parse(url: string | Url, parseQuery?: boolean, slashesStartHost?: boolean): Url {
  warnOfParse();
  return toUrl(url, parseQuery, slashesStartHost);
}

export function format(url: string | URL | Partial<Parts>, options?: FormatOptions): string {
  if (typeof url === 'string') return write(toUrl(url));
  if (typeof url !== 'object' || url === null) {
    throw errors.ERR_INVALID_ARG_TYPE('urlObject', ['Object', 'string'], url);
  }
  return url instanceof URL ? formatURL(url, options) : write(url);
}

export function resolve(base: string | Url, target: string | Url): string {
  return toUrl(base, false, true).resolve(toUrl(target, false, true));
}

export function resolveObject(base: string | Url, target: string | Url): string | Url {
  return base ? toUrl(base, false, true).resolveObject(target) : target;
}
