// Reading and writing the objects of url.parse(), whose rules are older and looser than the
// standard's. Unlike a URL's, their parts are plain properties that nothing keeps in step.
import { errors } from 'gyre:internal/errors';
import { type Query, querystring } from 'gyre:internal/url/querystring';
import * as native from 'gyre:native/url';
import { urlErrors } from 'gyre:web/url';

export interface Parts {
  protocol: string | null;
  slashes: boolean | null;
  auth: string | null;
  host: string | null;
  port: string | null;
  hostname: string | null;
  hash: string | null;
  search: string | null;
  query: string | Query | null;
  pathname: string | null;
  path: string | null;
  href: string | null;
}

const MAX_HOSTNAME = 255;

/** These have a host only after "//". Any other has one straight after the colon. */
export const wantsSlashes = (protocol: string | null | undefined): boolean =>
  /^(?:https?|wss?|ftp|file|gopher):$/.test(protocol ?? '');

const isBlank = (code: number): boolean => code <= 0x20 || code === 0xa0 || code === 0xfeff;
const isBracketed = (host: string): boolean => host.startsWith('[') && host.endsWith(']');

const percentEncoded = (char: string): string =>
  `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

function tidied(url: string): string {
  let start = 0;
  let end = url.length;
  while (start < end && isBlank(url.charCodeAt(start))) start++;
  while (end > start && isBlank(url.charCodeAt(end - 1))) end--;
  const text = url.slice(start, end);
  return text.includes('\\') ? text.replace(/^[^?#]*/, (head) => head.replaceAll('\\', '/')) : text;
}

export function splitHost(parts: Parts): void {
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(parts.host ?? '') as RegExpExecArray;
  if (port) parts.port = port;
  if (name) parts.hostname = name;
}

function checkedHostname(given: string, url: string): string {
  const bracketed = isBracketed(given);
  if (!bracketed && given.includes(':')) {
    throw errors.ERR_INVALID_ARG_VALUE('url', 'Invalid port in url');
  }
  if (given === '' || given.length > MAX_HOSTNAME) return '';
  const name = bracketed ? given.toLowerCase() : native.domainToAscii(given);
  // IDNA can turn a harmless character into a delimiter, which would name another host.
  const inside = bracketed ? name.replace(/[[\]:]/g, '') : name;
  if (name === '' || /[\0 #%/:<>?@[\\\]^|]/.test(inside)) throw urlErrors.ERR_INVALID_URL(url);
  return name;
}

/** Returns what follows the host. */
function readAuthority(parts: Parts, text: string, url: string): string {
  const end = text.search(/[/?#]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, '');
  const hostStart = authority.lastIndexOf('@') + 1;
  if (hostStart > 0) parts.auth = decodeURIComponent(authority.slice(0, hostStart - 1));
  const hostEnd = hostStart + authority.slice(hostStart).search(/[ "%';<>\\^`{|}]|$/);
  parts.host = authority.slice(hostStart, hostEnd);
  splitHost(parts);

  const name = checkedHostname(parts.hostname ?? '', url);
  parts.host = parts.port ? `${name}:${parts.port}` : name;
  const rest = authority.slice(hostEnd) + text.slice(end);
  parts.hostname = isBracketed(name) ? name.slice(1, -1) : name;
  return isBracketed(name) && !rest.startsWith('/') ? `/${rest}` : rest;
}

function readPathOnwards(parts: Parts, text: string, parseQuery: boolean): void {
  const hashAt = text.indexOf('#');
  if (hashAt >= 0) parts.hash = text.slice(hashAt);
  const path = hashAt < 0 ? text : text.slice(0, hashAt);
  const queryAt = path.indexOf('?');
  const query = queryAt < 0 ? null : path.slice(queryAt + 1);
  if (query !== null) parts.search = path.slice(queryAt);
  parts.query = parseQuery ? querystring.parse(query) : query;
  const pathname = queryAt < 0 ? path : path.slice(0, queryAt);
  const implied = parts.hostname && wantsSlashes(parts.protocol) ? '/' : null;
  parts.pathname = pathname || implied;
  parts.path = (pathname === '' && implied ? implied + path : path) || null;
}

/** A request's target, as servers parse all day. It is taken as it is, with nothing escaped. */
const REQUEST_TARGET = /^\/(?!\/\/)[^\s?#@]*(?:\?[^\s#]*)?$/;

export function read(
  parts: Parts,
  url: string,
  parseQuery: boolean,
  slashesStartHost: boolean,
): void {
  let rest = tidied(url);
  if (!slashesStartHost && REQUEST_TARGET.test(rest)) {
    readPathOnwards(parts, rest, parseQuery);
    parts.href = rest;
    return;
  }
  const protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  parts.protocol = protocol;
  rest = rest.slice(protocol?.length);
  if (protocol !== 'javascript:') {
    const mayHaveHost = protocol !== null || slashesStartHost || /^\/\/[^@/]+@[^@/]/.test(rest);
    if (mayHaveHost && rest.startsWith('//')) {
      parts.slashes = true;
      rest = readAuthority(parts, rest.slice(2), url);
    } else if (protocol !== null && !wantsSlashes(protocol)) {
      rest = readAuthority(parts, rest, url);
    }
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percentEncoded);
  }
  readPathOnwards(parts, rest, parseQuery);
  parts.href = write(parts);
}

function writeAuthority({ auth, host, hostname, port }: Partial<Parts>): string {
  if (!host && !hostname) return '';
  const credentials = auth ? `${querystring.escape(auth).replaceAll('%3A', ':')}@` : '';
  if (host) return credentials + host;
  const name = hostname?.includes(':') && !isBracketed(hostname) ? `[${hostname}]` : hostname;
  return `${credentials}${name}${port ? `:${port}` : ''}`;
}

const prefixed = (mark: string, text: string): string =>
  text === '' || text.startsWith(mark) ? text : mark + text;

export function write(parts: Partial<Parts>): string {
  const scheme = `${parts.protocol || ''}`;
  const protocol = scheme === '' || scheme.endsWith(':') ? scheme : `${scheme}:`;
  const authority = writeAuthority(parts);
  const hasSlashes = Boolean(parts.slashes || (authority !== '' && wantsSlashes(protocol)));
  const pathname = `${parts.pathname || ''}`.replace(/[?#]/g, percentEncoded);
  const query = querystring.stringify(parts.query);
  const search = prefixed('?', `${parts.search || (query && `?${query}`)}`).replaceAll('#', '%23');
  const slashes = hasSlashes || protocol === 'file:' ? '//' : '';
  const path = hasSlashes ? prefixed('/', pathname) : pathname;
  return `${protocol}${slashes}${authority}${path}${search}${prefixed('#', `${parts.hash || ''}`)}`;
}
