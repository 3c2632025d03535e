// A server's streams: responses, interim responses and pushes.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { currentDate } from 'gyre:internal/http/date';
import { END_HEADERS, END_STREAM } from 'gyre:internal/http2/constants';
import { h2Errors, openingError } from 'gyre:internal/http2/errors';
import { serverChannels } from 'gyre:internal/http2/figures';
import {
  Draft,
  type GivenHeaders,
  type Headers,
  OF_REQUEST,
  OF_RESPONSE,
} from 'gyre:internal/http2/headers';
import type { FileOptions } from 'gyre:internal/http2/send-file';
import type { SessionCore } from 'gyre:internal/http2/session-core';
import { core, Http2Stream } from 'gyre:internal/http2/stream';
import { lazy } from 'gyre:internal/lazy';
import type { Done } from 'gyre:internal/stream/side';
import type { Batch } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/http2';

const files = lazy(() => import('gyre:internal/http2/send-file'));
const handles = lazy(() => import('gyre:internal/fs/file-handle'));

export interface ResponseOptions {
  endStream?: boolean;
  sendDate?: boolean;
  waitForTrailers?: boolean;
}

export type PushCallback = (
  error: Error | null,
  stream?: ServerHttp2Stream,
  headers?: Headers,
) => void;

const { created, start, finish } = serverChannels;
const requestHeaders = Symbol('requestHeaders');

export function forbidsBody(status: number): boolean {
  return status === 204 || status === 205 || status === 304;
}

function checkOpen(stream: Http2Stream): void {
  if (stream.destroyed || stream.closed) throw h2Errors.ERR_HTTP2_INVALID_STREAM();
}

export function draftResponse(
  stream: Http2Stream,
  headers: GivenHeaders | undefined,
  options: ResponseOptions,
): { draft: Draft; status: number } {
  checkOpen(stream);
  if (stream.headersSent) throw h2Errors.ERR_HTTP2_HEADERS_SENT();
  const { sendDate } = check.object('options', options);
  const draft = new Draft(headers);
  const status = Number(draft.supply(':status', 200));
  if (!(status >= 200 && status <= 599)) throw h2Errors.ERR_HTTP2_STATUS_INVALID(status);
  if (sendDate ?? true) draft.supply('date', currentDate());
  return { draft, status };
}

export function sendResponse(
  stream: Http2Stream,
  draft: Draft,
  hasBody: boolean,
  options: ResponseOptions,
): void {
  const state = stream[core];
  const { handle, pump, strictFields } = state.session;
  native.respond(handle, state.id, draft.encode(OF_RESPONSE, strictFields), hasBody);
  pump.wake();
  state.touch();
  state.sent = draft;
  state.sealed = !hasBody;
  state.waitsForTrailers = hasBody && Boolean(options.waitForTrailers);
  if (stream.writableEnded) {
    state.sealIfComplete();
    state.dismissUpload();
  } else if (!hasBody) {
    stream.end();
  }
  if (finish.hasSubscribers) {
    const flags = hasBody ? END_HEADERS : END_HEADERS | END_STREAM;
    finish.publish({ stream, headers: draft.headers, flags });
  }
}

export class ServerHttp2Stream extends Http2Stream {
  declare [requestHeaders]: Headers;

  constructor(session: SessionCore, id: number, headers: Headers, hasBody: boolean) {
    super(session);
    const state = this[core];
    this[requestHeaders] = headers;
    state.endAfterHeaders = state.remoteEnded = !hasBody;
    state.headRequest = headers[':method'] === 'HEAD';
    state.open(id);
    if (state.headRequest) this.end();
    if (created.hasSubscribers) created.publish({ stream: this, headers });
  }

  get pushAllowed(): boolean {
    const { session } = this[core];
    if (this.destroyed || this.closed || session.closed || session.destroyed) return false;
    return session.settings.remote.enablePush === true;
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    this._writev([{ chunk, encoding }] as Batch, done);
  }

  override _writev(batch: Batch, done: Done): void {
    if (!this.headersSent && !this.closed) this.respond();
    if (this.headersSent) this[core].write(batch, done);
    else done();
  }

  respond(headers?: GivenHeaders, options: ResponseOptions = {}): void {
    const { draft, status } = draftResponse(this, headers, options);
    sendResponse(
      this,
      draft,
      !(options.endStream || this.headRequest || forbidsBody(status)),
      options,
    );
  }

  respondWithFile(path: unknown, headers?: GivenHeaders, options: FileOptions = {}): void {
    files().sendPath(this, path, headers, options);
  }

  respondWithFD(
    file: number | { fd: number },
    headers?: GivenHeaders,
    options: FileOptions = {},
  ): void {
    if (typeof file !== 'number' && !(file instanceof handles().FileHandle)) {
      throw errors.ERR_INVALID_ARG_TYPE('fd', ['number', 'FileHandle'], file);
    }
    files().sendDescriptor(this, typeof file === 'number' ? file : file.fd, headers, options);
  }

  additionalHeaders(headers?: GivenHeaders): void {
    checkOpen(this);
    if (this.headersSent) throw h2Errors.ERR_HTTP2_HEADERS_AFTER_RESPOND();
    const draft = new Draft(headers);
    const status = Number(draft.get(':status') ?? 100);
    if (status === 101) throw h2Errors.ERR_HTTP2_STATUS_101();
    if (!(status >= 100 && status < 200)) throw h2Errors.ERR_HTTP2_INVALID_INFO_STATUS(status);
    const state = this[core];
    const { handle, pump, strictFields } = state.session;
    native.inform(handle, state.id, draft.encode(OF_RESPONSE, strictFields));
    pump.wake();
    state.sentInfo ??= [];
    state.sentInfo.push(draft.headers);
  }

  pushStream(
    given?: GivenHeaders,
    second?: ResponseOptions | PushCallback,
    third?: PushCallback,
  ): void {
    if (!this.pushAllowed) throw h2Errors.ERR_HTTP2_PUSH_DISABLED();
    const { session, id: parent } = this[core];
    if (parent % 2 === 0) throw h2Errors.ERR_HTTP2_NESTED_PUSH();
    const [options = {}, last] = typeof second === 'function' ? [{}, second] : [second, third];
    const callback = check.func('callback', last) as PushCallback;
    const { endStream }: ResponseOptions = check.object('options', options);

    const request = this[requestHeaders];
    const draft = new Draft(given);
    draft.supply(':method', 'GET');
    if (draft.get('host') === undefined)
      draft.supply(':authority', request[':authority'] ?? request.host);
    draft.supply(':scheme', request[':scheme']);
    draft.supply(':path', '/');
    const id = native.promise(
      session.handle,
      parent,
      draft.encode(OF_REQUEST, session.strictFields),
    );
    if (id < 0) {
      nextTick(callback, openingError(id));
      return;
    }
    session.pump.wake();
    const { headers } = draft;
    const stream = new ServerHttp2Stream(session, id, headers, false);
    stream[core].takeEnd();
    if (endStream) stream.end();
    nextTick(() => {
      if (start.hasSubscribers) start.publish({ stream, headers });
      callback(null, stream, headers);
    });
  }
}
