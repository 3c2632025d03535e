// The errors of HTTP/2.
import { defineErrors } from 'gyre:internal/errors';
import { CODE_NAMES } from 'gyre:internal/http2/constants';
import * as native from 'gyre:native/http2';

function invalidSetting(this: Record<string, unknown>, name: string, value: unknown): string {
  this.actual = value;
  return `Invalid value for setting "${name}": ${String(value)}`;
}

export const h2Errors = defineErrors({
  ERR_HTTP2_ALTSVC_INVALID_ORIGIN: [TypeError, 'HTTP/2 ALTSVC frames require a valid origin'],
  ERR_HTTP2_ALTSVC_LENGTH: [TypeError, 'HTTP/2 ALTSVC frames are limited to 16382 bytes'],
  ERR_HTTP2_CONNECT_AUTHORITY: [Error, ':authority header is required for CONNECT requests'],
  ERR_HTTP2_CONNECT_PATH: [Error, 'The :path header is forbidden for CONNECT requests'],
  ERR_HTTP2_CONNECT_SCHEME: [Error, 'The :scheme header is forbidden for CONNECT requests'],
  ERR_HTTP2_ERROR: [
    Error,
    function (errno: number) {
      this.errno = errno;
      return native.describeError(errno);
    },
  ],
  ERR_HTTP2_GOAWAY_SESSION: [Error, 'New streams cannot be created after receiving a GOAWAY'],
  ERR_HTTP2_HEADERS_AFTER_RESPOND: [
    Error,
    'Cannot specify additional headers after response initiated',
  ],
  ERR_HTTP2_HEADERS_SENT: [Error, 'Response has already been initiated.'],
  ERR_HTTP2_HEADER_SINGLE_VALUE: [
    TypeError,
    (name: string) => `Header field "${name}" must only have a single value`,
  ],
  ERR_HTTP2_INFO_STATUS_NOT_ALLOWED: [RangeError, 'Informational status codes cannot be used'],
  ERR_HTTP2_INVALID_CONNECTION_HEADERS: [
    TypeError,
    (name: string) => `HTTP/1 Connection specific headers are forbidden: "${name}"`,
  ],
  ERR_HTTP2_INVALID_HEADER_VALUE: [
    TypeError,
    (value: unknown, name: string) => `Invalid value "${value}" for header "${name}"`,
  ],
  ERR_HTTP2_INVALID_INFO_STATUS: [
    RangeError,
    (status: number) => `Invalid informational status code: ${status}`,
  ],
  ERR_HTTP2_INVALID_ORIGIN: [TypeError, 'HTTP/2 ORIGIN frames require a valid origin'],
  ERR_HTTP2_INVALID_PACKED_SETTINGS_LENGTH: [
    RangeError,
    'Packed settings length must be a multiple of six',
  ],
  ERR_HTTP2_INVALID_PSEUDOHEADER: [
    TypeError,
    (name: string) => `"${name}" is an invalid pseudoheader or is used incorrectly`,
  ],
  ERR_HTTP2_INVALID_SESSION: [Error, 'The session has been destroyed'],
  ERR_HTTP2_INVALID_SETTING_VALUE: [RangeError, invalidSetting],
  ERR_HTTP2_INVALID_STREAM: [Error, 'The stream has been destroyed'],
  ERR_HTTP2_MAX_PENDING_SETTINGS_ACK: [
    Error,
    'Maximum number of pending settings acknowledgements',
  ],
  ERR_HTTP2_NESTED_PUSH: [Error, 'A push stream cannot initiate another push stream.'],
  ERR_HTTP2_NO_SOCKET_MANIPULATION: [
    Error,
    'HTTP/2 sockets should not be directly manipulated (e.g. read and written)',
  ],
  ERR_HTTP2_ORIGIN_LENGTH: [TypeError, 'HTTP/2 ORIGIN frames are limited to 16382 bytes'],
  ERR_HTTP2_OUT_OF_STREAMS: [
    Error,
    'No stream ID is available because maximum stream ID has been reached',
  ],
  ERR_HTTP2_PAYLOAD_FORBIDDEN: [
    Error,
    (status: number) => `Responses with ${status} status must not have a payload`,
  ],
  ERR_HTTP2_PING_CANCEL: [Error, 'HTTP2 ping cancelled'],
  ERR_HTTP2_PING_LENGTH: [RangeError, 'HTTP2 ping payload must be 8 bytes'],
  ERR_HTTP2_PSEUDOHEADER_NOT_ALLOWED: [TypeError, 'Cannot set HTTP/2 pseudo-headers'],
  ERR_HTTP2_PUSH_DISABLED: [Error, 'HTTP/2 client has disabled push streams'],
  ERR_HTTP2_SEND_FILE: [Error, 'Directories cannot be sent'],
  ERR_HTTP2_SEND_FILE_NOSEEK: [Error, 'Offset or length can only be specified for regular files'],
  ERR_HTTP2_SESSION_ERROR: [Error, (code: number) => `Session closed with error code ${code}`],
  ERR_HTTP2_SOCKET_BOUND: [Error, 'The socket is already bound to an Http2Session'],
  ERR_HTTP2_SOCKET_UNBOUND: [Error, 'The socket has been disconnected from the Http2Session'],
  ERR_HTTP2_STATUS_101: [
    Error,
    'HTTP status code 101 (Switching Protocols) is forbidden in HTTP/2',
  ],
  ERR_HTTP2_STATUS_INVALID: [RangeError, (status: unknown) => `Invalid status code: ${status}`],
  ERR_HTTP2_STREAM_CANCEL: [
    Error,
    function (cause?: Error) {
      if (cause) this.cause = cause;
      return `The pending stream has been canceled${cause ? ` (caused by: ${cause.message})` : ''}`;
    },
  ],
  ERR_HTTP2_STREAM_ERROR: [
    Error,
    (code: number) => `Stream closed with error code ${CODE_NAMES[code] ?? code}`,
  ],
  ERR_HTTP2_TOO_MANY_CUSTOM_SETTINGS: [
    Error,
    'Number of custom settings exceeds MAX_ADDITIONAL_SETTINGS',
  ],
  ERR_HTTP2_TOO_MANY_INVALID_FRAMES: [Error, 'Too many invalid HTTP/2 frames'],
  ERR_HTTP2_TOO_MANY_ORIGINS: [
    Error,
    (most: number) => `The server sent more ORIGIN frames than the allowed number of ${most}`,
  ],
  ERR_HTTP2_TRAILERS_ALREADY_SENT: [Error, 'Trailing headers have already been sent'],
  ERR_HTTP2_TRAILERS_NOT_READY: [
    Error,
    'Trailing headers cannot be sent until after the wantTrailers event is emitted',
  ],
  ERR_HTTP2_UNSUPPORTED_PROTOCOL: [
    Error,
    (protocol: string) => `protocol "${protocol}" is unsupported.`,
  ],
});

export const settingOfWrongType = defineErrors({
  ERR_HTTP2_INVALID_SETTING_VALUE: [TypeError, invalidSetting],
}).ERR_HTTP2_INVALID_SETTING_VALUE;

const STREAM_ID_NOT_AVAILABLE = -509;
const STREAM_CLOSED = -510;

/** Why nghttp2 would not open a stream. */
export function openingError(errno: number): Error {
  if (errno === STREAM_ID_NOT_AVAILABLE) return h2Errors.ERR_HTTP2_OUT_OF_STREAMS();
  if (errno === STREAM_CLOSED) return h2Errors.ERR_HTTP2_INVALID_STREAM();
  return h2Errors.ERR_HTTP2_ERROR(errno);
}
