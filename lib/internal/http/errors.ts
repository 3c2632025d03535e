// The errors of HTTP/1.
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';

export const httpErrors = defineErrors({
  ERR_HTTP_BODY_NOT_ALLOWED: [
    Error,
    'Adding content for this request method or response status is not allowed.',
  ],
  ERR_HTTP_CONTENT_LENGTH_MISMATCH: [
    Error,
    (actual: number, declared: number) =>
      `Response body's content-length of ${actual} byte(s) does not match the content-length of ${declared} byte(s) set in header`,
  ],
  ERR_HTTP_HEADERS_SENT: [
    Error,
    (verb: string) => `Cannot ${verb} headers after they are sent to the client`,
  ],
  ERR_HTTP_INVALID_HEADER_VALUE: [
    TypeError,
    (value: unknown, name: string) => `Invalid value "${value}" for header "${name}"`,
  ],
  ERR_HTTP_INVALID_STATUS_CODE: [
    RangeError,
    (code: unknown) => `Invalid status code: ${shown(code)}`,
  ],
  ERR_HTTP_REQUEST_TIMEOUT: [Error, 'Request timeout'],
  ERR_HTTP_SOCKET_ASSIGNED: [Error, 'ServerResponse has an already assigned socket'],
  ERR_HTTP_SOCKET_ENCODING: [
    Error,
    'Changing the socket encoding is not allowed per RFC7230 Section 3.',
  ],
  ERR_HTTP_TRAILER_INVALID: [Error, 'Trailers are invalid with this transfer encoding'],
  ERR_INVALID_CHAR: [
    TypeError,
    (what: string, field?: string) =>
      `Invalid character in ${what}${field === undefined ? '' : ` ["${field}"]`}`,
  ],
  ERR_INVALID_HTTP_TOKEN: [
    TypeError,
    (what: string, given: unknown) => `${what} must be a valid HTTP token ["${shown(given)}"]`,
  ],
  ERR_INVALID_PROTOCOL: [
    TypeError,
    (given: string, expected: string) =>
      `Protocol "${given}" not supported. Expected "${expected}"`,
  ],
  ERR_PROXY_INVALID_CONFIG: [Error, (message: string) => message],
  ERR_PROXY_TUNNEL: [Error, (message: string) => message],
  ERR_UNESCAPED_CHARACTERS: [TypeError, (what: string) => `${what} contains unescaped characters`],
});

const formatting = lazy(() => import('gyre:internal/util/format'));

function shown(value: unknown): string {
  return formatting().format('%s', value);
}

/** The peer has gone: "aborted" within a message, "socket hang up" before one. */
export function connectionReset(message: string): Error {
  return Object.assign(new Error(message), { code: 'ECONNRESET' });
}
