// The forms in which a program gives a response its headers, over HTTP/1 and HTTP/2 alike.
import { errors } from 'gyre:internal/errors';
import type { GivenHeaders } from 'gyre:internal/http/compose';
import type { HeaderValue } from 'gyre:internal/http/header-list';

// RFC 8288: a reference in angle brackets, and parameters.
const LINK = /^<[^>\r\n]*>(\s*;\s*[^;"\s]+(=("?)[^;"\s]*\3)?)*$/;

export function linksOf(given: unknown): string {
  const links: unknown[] = Array.isArray(given) ? given : [given];
  const bad = links.findIndex((link) => typeof link !== 'string' || !LINK.test(link));
  if (bad < 0) return links.join(', ');
  const format = 'must be an array or string of format "</styles.css>; rel=preload; as=style"';
  throw errors.ERR_INVALID_ARG_VALUE('hints', links[bad], format);
}

export function pairsOf(headers: GivenHeaders): [string, HeaderValue][] {
  if (!Array.isArray(headers)) return Object.entries(headers) as [string, HeaderValue][];
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw errors.ERR_INVALID_ARG_VALUE('headers', headers);
  return Array.from({ length: headers.length / 2 }, (_, i) => [headers[2 * i], headers[2 * i + 1]]);
}
