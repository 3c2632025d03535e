// A WHATWG URL, or its domain, in the other forms that node:url offers.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import * as native from 'gyre:native/url';
import type { URL } from 'gyre:web/url';

/** A label that does not decode stays as it is. */
export const toUnicode = (host: string): string =>
  host.replace(/(?<=^|\.)xn--[^.]+/g, (label) => native.domainToUnicode(label) || label);

export function domainToASCII(domain: string): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('domain');
  return native.canonicalHost(`${domain}`.replace(/[\t\n\r]|[/\\?#].*/gs, ''));
}

export function domainToUnicode(domain: string): string {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('domain');
  return toUnicode(domainToASCII(domain));
}

export interface FormatOptions {
  auth?: boolean;
  fragment?: boolean;
  search?: boolean;
  unicode?: boolean;
}

export function formatURL(url: URL, options: FormatOptions | undefined): string {
  if (!options) return url.href;
  const { auth, fragment, search, unicode } = check.object('options', options);
  const { protocol, username, password, hostname } = url;
  let { href } = url;
  if (!(search ?? true)) href = href.replace(/^([^?#]*)\?[^#]*/, '$1');
  if (!(fragment ?? true)) href = href.replace(/#.*/, '');
  if (hostname === '') return href;
  const hostStart = username || password ? href.indexOf('@') + 1 : protocol.length + '//'.length;
  const head = (auth ?? true) ? href.slice(0, hostStart) : `${protocol}//`;
  const host = unicode ? toUnicode(hostname) : hostname;
  return `${head}${host}${href.slice(hostStart + hostname.length)}`;
}

export interface HttpOptions
  extends Pick<URL, 'protocol' | 'hostname' | 'hash' | 'search' | 'pathname' | 'href'> {
  path: string;
  port?: number;
  auth?: string;
}

export function urlToHttpOptions(url: URL): HttpOptions {
  const { protocol, hash, search, pathname, href, port, username, password } = check.object(
    'url',
    url,
  );
  const hostname = url.hostname?.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname;
  const path = `${pathname || ''}${search || ''}`;
  // Programs hang options of their own on a URL.
  const options: HttpOptions = Object.assign(Object.create(null), url, {
    protocol,
    hostname,
    hash,
    search,
    pathname,
    path,
    href,
  });
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = [username, password].map(decodeURIComponent).join(':');
  return options;
}
