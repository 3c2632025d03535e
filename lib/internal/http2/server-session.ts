// A server's sessions.

import * as check from 'gyre:internal/check';
import { beginRequest, endRequest } from 'gyre:internal/doctor/requests';
import { errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { httpErrors } from 'gyre:internal/http/errors';
import { breaksLine } from 'gyre:internal/http/field-names';
import type { Wire } from 'gyre:internal/http/wire';
import { END_STREAM } from 'gyre:internal/http2/constants';
import { bytesOf } from 'gyre:internal/http2/control';
import { h2Errors } from 'gyre:internal/http2/errors';
import { serverChannels } from 'gyre:internal/http2/figures';
import { checkSessionOptions, type SessionOptions } from 'gyre:internal/http2/options';
import { ServerHttp2Stream } from 'gyre:internal/http2/server-stream';
import { Http2Session, living } from 'gyre:internal/http2/session';
import type { Role } from 'gyre:internal/http2/session-core';
import * as native from 'gyre:native/http2';
import { URL } from 'gyre:web/url';

export type Origin = string | { origin: string };

/** A frame of the smallest size that a peer may allow, less the two bytes of a length. */
const ROOM_FOR_ORIGINS = 16382;

const SERVER: Role = {
  isClient: false,
  accept(session, id, { headers, flags, raw }) {
    const stream = new ServerHttp2Stream(session, id, headers, (flags & END_STREAM) === 0);
    const ticket = beginRequest(`${headers[':method']}`, `${headers[':path'] ?? ''}`, undefined);
    if (ticket !== 0) stream.once('close', () => endRequest(ticket));
    if (serverChannels.start.hasSubscribers) serverChannels.start.publish({ stream, headers });
    session.session.emit('stream', stream, headers, flags, raw);
  },
};

/** Empty for one that is opaque. */
function originOf(name: string, given: unknown, wanted: string[]): string {
  const origin = (
    typeof given === 'string' ? new URL(given) : (given as { origin?: unknown } | null)
  )?.origin;
  if (typeof origin !== 'string') throw errors.ERR_INVALID_ARG_TYPE(name, wanted, given);
  return origin === 'null' ? '' : origin;
}

export class ServerHttp2Session extends Http2Session {
  readonly #server: EventEmitter | undefined;

  constructor(options: SessionOptions, wire: Wire, server?: EventEmitter) {
    super(SERVER, options, wire);
    this.#server = server;
  }

  get server(): EventEmitter | undefined {
    return this.#server;
  }

  altsvc(alt: string, originOrStream: Origin | number): void {
    const { handle, pump } = living(this);
    if (breaksLine(check.string('alt', alt))) throw httpErrors.ERR_INVALID_CHAR('alt');
    let id = 0;
    let origin = '';
    if (typeof originOrStream === 'number') {
      id = originOrStream >>> 0;
      if (id !== originOrStream || id === 0) {
        throw errors.ERR_OUT_OF_RANGE('originOrStream', `> 0 && < ${2 ** 32}`, originOrStream);
      }
    } else {
      origin = originOf('originOrStream', originOrStream, ['string', 'number', 'URL', 'object']);
      if (origin === '') throw h2Errors.ERR_HTTP2_ALTSVC_INVALID_ORIGIN();
    }
    if (alt.length + origin.length > ROOM_FOR_ORIGINS) throw h2Errors.ERR_HTTP2_ALTSVC_LENGTH();
    native.altSvc(handle, id & check.INT32.max, origin, bytesOf(alt));
    pump.wake();
  }

  origin(...given: Origin[]): void {
    const { handle, pump } = living(this);
    if (given.length === 0) return;
    const origins = given.map((item) => originOf('origin', item, ['string', 'URL', 'object']));
    if (origins.includes('')) throw h2Errors.ERR_HTTP2_INVALID_ORIGIN();
    // Each further origin has a length of its own.
    if (origins.join('..').length > ROOM_FOR_ORIGINS) throw h2Errors.ERR_HTTP2_ORIGIN_LENGTH();
    native.origins(handle, origins);
    pump.wake();
  }
}

export function performServerHandshake(
  wire: Wire,
  options: SessionOptions = {},
): ServerHttp2Session {
  checkSessionOptions(check.object('options', options));
  return new ServerHttp2Session({ ...options }, wire);
}
