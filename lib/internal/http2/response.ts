// Http2ServerResponse: a stream's outgoing half in the shape of http.ServerResponse.
import * as check from 'gyre:internal/check';
import type { Listener } from 'gyre:internal/events/emitter';
import type { GivenHeaders } from 'gyre:internal/http/compose';
import { checkedName } from 'gyre:internal/http/field-names';
import { linksOf, pairsOf } from 'gyre:internal/http/given-headers';
import type { Wire } from 'gyre:internal/http/wire';
import { h2Errors } from 'gyre:internal/http2/errors';
import { type Headers, sensitiveHeaders } from 'gyre:internal/http2/headers';
import {
  type Http2ServerRequest,
  request,
  type Served,
  socketOf,
} from 'gyre:internal/http2/request';
import type { ServerHttp2Stream } from 'gyre:internal/http2/server-stream';
import { core } from 'gyre:internal/http2/stream';
import { lazy, once } from 'gyre:internal/lazy';
import type { Done } from 'gyre:internal/stream/side';
import { Stream } from 'gyre:internal/stream/stream';
import { nextTick } from 'gyre:internal/ticks';

const warnings = lazy(() => import('gyre:internal/process/warning'));

const inner = Symbol('inner');
const response = Symbol('response');

type Answering = Served & { [response]?: Http2ServerResponse };

interface State {
  readonly stream: Answering;
  readonly headers: Headers;
  trailers: Headers | undefined;
  statusCode: number;
  sendDate: boolean;
  ended: boolean;
  destroyed: boolean;
  closed: boolean;
}

const unsupported = (message: string): (() => void) =>
  once(() => warnings().emitWarning(message, 'UnsupportedWarning'));
const warnOfStatusMessage = unsupported(
  'Status message is not supported by HTTP/2 (RFC7540 8.1.2.4)',
);
const warnOfConnection = unsupported(
  'The provided connection header is not valid, the value will be dropped from the header and will never be in use.',
);

const keyOf = (name: unknown): string => check.string('name', name).trim().toLowerCase();

function checkedKey(name: unknown, value: unknown): string {
  const key = keyOf(name);
  if (key[0] === ':') throw h2Errors.ERR_HTTP2_PSEUDOHEADER_NOT_ALLOWED();
  checkedName(key);
  if (value === undefined || value === null)
    throw h2Errors.ERR_HTTP2_INVALID_HEADER_VALUE(value, key);
  return key;
}

function store({ headers }: State, name: unknown, value: unknown, append: boolean): void {
  const key = checkedKey(name, value);
  // Code written for HTTP/1 sets it freely.
  if (key === 'connection') warnOfConnection();
  else headers[key] = append && key in headers ? [headers[key], value].flat() : value;
}

function unsent(message: Http2ServerResponse): State {
  if (message.headersSent) throw h2Errors.ERR_HTTP2_HEADERS_SENT();
  return message[inner];
}

/** Those given to writeHead() replace those set earlier. A list may repeat a name. */
function overrideHeaders(state: State, given: GivenHeaders): void {
  const pairs = pairsOf(given);
  const isList = Array.isArray(given);
  if (isList) for (const [name] of pairs) delete state.headers[keyOf(name)];
  for (const [name, value] of pairs) store(state, name, value, isList);
  const sensitive = (given as Headers)[sensitiveHeaders];
  if (sensitive) state.headers[sensitiveHeaders] = sensitive;
}

function announceEnd(message: Http2ServerResponse): void {
  const state = message[inner];
  // The stream of a HEAD request closes with the head, which may be long before end().
  if (state.closed || (state.stream.headRequest && !state.ended && state.stream.headersSent))
    return;
  state.closed = true;
  message.emit('finish');
  message.emit('close');
}

const responseOf = (stream: Answering): Http2ServerResponse =>
  stream[response] as Http2ServerResponse;

function onDrain(this: Answering): void {
  responseOf(this).emit('drain');
}

function onTimeout(this: Answering): void {
  responseOf(this).emit('timeout');
}

function onWantTrailers(this: Answering): void {
  this.sendTrailers(responseOf(this)[inner].trailers);
}

function onClose(this: Answering): void {
  announceEnd(responseOf(this));
}

export class Http2ServerResponse extends Stream {
  declare [inner]: State;
  declare req: Http2ServerRequest | undefined;
  declare writable: boolean;

  constructor(stream: Answering, options?: object) {
    super(options);
    this[inner] = {
      stream,
      headers: Object.create(null),
      trailers: undefined,
      statusCode: 200,
      sendDate: true,
      ended: false,
      destroyed: false,
      closed: false,
    };
    this.req = stream[request];
    this.writable = true;
    stream[response] = this;
    stream.on('drain', onDrain).on('timeout', onTimeout).on('close', onClose);
  }

  get stream(): ServerHttp2Stream {
    return this[inner].stream;
  }

  get socket(): Wire | undefined {
    return this[inner].closed ? undefined : socketOf(this.stream);
  }

  get connection(): Wire | undefined {
    return this.socket;
  }

  // The head

  get headersSent(): boolean {
    return this.stream.headersSent;
  }

  get _header(): boolean {
    return this.headersSent;
  }

  get sendDate(): boolean {
    return this[inner].sendDate;
  }

  set sendDate(wanted: boolean) {
    this[inner].sendDate = Boolean(wanted);
  }

  get statusCode(): number {
    return this[inner].statusCode;
  }

  set statusCode(given: number) {
    const status = given | 0;
    if (status >= 100 && status < 200) throw h2Errors.ERR_HTTP2_INFO_STATUS_NOT_ALLOWED();
    if (status < 100 || status > 599) throw h2Errors.ERR_HTTP2_STATUS_INVALID(status);
    this[inner].statusCode = status;
  }

  get statusMessage(): string {
    warnOfStatusMessage();
    return '';
  }

  set statusMessage(_: string) {
    warnOfStatusMessage();
  }

  getHeader(name: string): unknown {
    return this[inner].headers[keyOf(name)];
  }

  getHeaderNames(): string[] {
    return Object.keys(this[inner].headers);
  }

  getHeaders(): Headers {
    return { __proto__: null, ...this[inner].headers };
  }

  hasHeader(name: string): boolean {
    return keyOf(name) in this[inner].headers;
  }

  removeHeader(name: string): void {
    const key = keyOf(name);
    delete unsent(this).headers[key];
    if (key === 'date') this.sendDate = false;
  }

  setHeader(name: string, value: unknown): this {
    store(unsent(this), name, value, false);
    return this;
  }

  appendHeader(name: string, value: unknown): this {
    store(unsent(this), name, value, true);
    return this;
  }

  flushHeaders(): void {
    if (!this.headersSent) this.writeHead(this.statusCode);
  }

  writeHead(status: number, reason?: string | GivenHeaders, headers?: GivenHeaders): this {
    const { stream } = this;
    if (stream.destroyed || stream.closed) return this;
    const state = unsent(this);
    if (typeof reason === 'string') warnOfStatusMessage();
    const given = headers ?? reason;
    if (typeof given === 'object' && given !== null) overrideHeaders(state, given);
    this.statusCode = status;
    state.headers[':status'] = state.statusCode;
    const waitForTrailers = state.trailers !== undefined;
    const endStream = state.ended && !waitForTrailers;
    stream.respond(state.headers, { endStream, waitForTrailers, sendDate: state.sendDate });
    return this;
  }

  writeInformation(status: number, headers?: GivenHeaders | null): boolean {
    const { stream } = this;
    if (!(status >= 100 && status < 200) || status === 101)
      throw h2Errors.ERR_HTTP2_STATUS_INVALID(status);
    if (stream.headersSent || stream.closed) return false;
    stream.additionalHeaders([':status', status, ...pairsOf(headers ?? {}).flat()]);
    return true;
  }

  writeContinue(): boolean {
    return this.writeInformation(100);
  }

  writeEarlyHints(hints: Record<string, string | string[]>): boolean {
    const { link: given, ...others } = check.object('hints', hints);
    const link = linksOf(given);
    return link !== '' && this.writeInformation(103, { ...others, link });
  }

  /** Without any, the last piece of the body carries the end of the stream. */
  setTrailer(name: string, value: unknown): void {
    const state = this[inner];
    const key = checkedKey(name, value);
    if (state.trailers === undefined && !state.stream[core].sealed) {
      state.stream[core].waitsForTrailers = true;
      state.stream.on('wantTrailers', onWantTrailers);
    }
    state.trailers = { ...state.trailers, [key]: value };
  }

  addTrailers(trailers: Headers): void {
    for (const [name, value] of Object.entries(trailers)) this.setTrailer(name, value);
  }

  // The body

  get finished(): boolean {
    return this[inner].ended;
  }

  get writableEnded(): boolean {
    return this[inner].ended;
  }

  cork(): void {
    this.stream.cork();
  }

  uncork(): void {
    this.stream.uncork();
  }

  write(chunk: unknown, encoding?: string | Done | null, callback?: Done): boolean {
    const { stream, closed, destroyed, ended } = this[inner];
    const done = typeof encoding === 'function' ? encoding : callback;
    if (closed) {
      if (typeof done === 'function') nextTick(done, h2Errors.ERR_HTTP2_INVALID_STREAM());
      return false;
    }
    if (destroyed) return false;
    this.flushHeaders();
    if (ended || !stream.writableEnded || stream.aborted)
      return stream.write(chunk, encoding, callback);
    // The method or the status allows no body.
    if (typeof done === 'function') nextTick(done);
    return true;
  }

  end(...args: unknown[]): this {
    const state = this[inner];
    const { stream } = state;
    const callback = args.find((argument) => typeof argument === 'function') as Done | undefined;
    const [chunk, encoding] = args[0] === callback ? [] : args;
    if (state.ended || state.closed) {
      state.ended = true;
      if (callback) nextTick(callback);
      return this;
    }
    if (chunk !== undefined && chunk !== null)
      this.write(chunk, typeof encoding === 'string' ? encoding : null);
    state.ended = true;
    this.flushHeaders();
    if (stream.writableEnded) {
      if (callback) this.once('finish', callback);
      if (stream.destroyed) nextTick(announceEnd, this);
    } else {
      stream.end(callback && (() => callback()));
    }
    return this;
  }

  destroy(error?: unknown): void {
    this[inner].destroyed = true;
    this.stream.destroy(error);
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    this.stream.setTimeout(milliseconds, callback);
    return this;
  }

  createPushResponse(
    headers: Headers,
    callback: (error: Error | null, pushed?: Http2ServerResponse) => void,
  ): void {
    check.func('callback', callback);
    if (this.stream.closed) {
      nextTick(callback, h2Errors.ERR_HTTP2_INVALID_STREAM());
      return;
    }
    this.stream.pushStream(headers, (error, stream) => {
      if (stream) callback(null, new Http2ServerResponse(stream));
      else callback(error);
    });
  }
}

for (const name of [
  'Corked',
  'Finished',
  'HighWaterMark',
  'Length',
  'NeedDrain',
  'ObjectMode',
] as const) {
  Object.defineProperty(Http2ServerResponse.prototype, `writable${name}`, {
    configurable: true,
    get(this: Http2ServerResponse) {
      return this.stream[`writable${name}`];
    },
  });
}
