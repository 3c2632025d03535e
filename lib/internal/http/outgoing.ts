// http.OutgoingMessage, the base of ServerResponse and ClientRequest.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { captureRejectionSymbol, defaults, type Listener } from 'gyre:internal/events/emitter';
import * as body from 'gyre:internal/http/body';
import { compose, type GivenHeaders } from 'gyre:internal/http/compose';
import { httpErrors } from 'gyre:internal/http/errors';
import * as field from 'gyre:internal/http/field-names';
import { find, Header, type HeaderValue, indexOf } from 'gyre:internal/http/header-list';
import {
  type Chunk,
  type Piece,
  Sending,
  type SendingSettings,
  sending,
} from 'gyre:internal/http/sending';
import { flushQueue, highWaterMarkOf, takeHead, transmit } from 'gyre:internal/http/transmit';
import type { Wire } from 'gyre:internal/http/wire';
import { streamErrors } from 'gyre:internal/stream/errors';
import type { Done } from 'gyre:internal/stream/side';
import { Stream } from 'gyre:internal/stream/stream';

type Encoding = string | Done | null | undefined;

class Shape extends Stream {
  declare [sending]: Sending;
  declare writable: boolean;
  // Views of the state, defined below.
  declare finished: boolean;
  declare destroyed: boolean;
  declare sendDate: boolean;
  declare shouldKeepAlive: boolean;
  declare _header: string | null;

  // Headers

  setHeader(name: string, value: HeaderValue): this {
    const state = stateOf(this);
    if (state.head) throw httpErrors.ERR_HTTP_HEADERS_SENT('set');
    const checked = field.checkedName(name);
    field.checkValue(name, value, state.settings.relaxed);
    const index = indexOf(state.headers, checked.key);
    const header = new Header(checked, value);
    if (state.headers === null) state.headers = [header];
    else if (index < 0) state.headers.push(header);
    else state.headers[index] = header;
    return this;
  }

  setHeaders(headers: Map<string, HeaderValue>): this {
    if (stateOf(this).head) throw httpErrors.ERR_HTTP_HEADERS_SENT('set');
    if (typeof headers?.keys !== 'function' || typeof headers.get !== 'function') {
      throw errors.ERR_INVALID_ARG_TYPE('headers', ['Headers', 'Map'], headers);
    }
    // A Headers object gives each cookie as an entry of its own.
    const cookies: string[] = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(...([value].flat() as string[]));
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader('set-cookie', cookies) : this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    const state = stateOf(this);
    if (state.head) throw httpErrors.ERR_HTTP_HEADERS_SENT('append');
    const header = find(state.headers, field.checkedName(name).key);
    if (header === undefined) return this.setHeader(name, value);
    field.checkValue(name, value, state.settings.relaxed);
    header.value = [header.value, value].flat() as string[];
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    return find(stateOf(this).headers, field.keyOf(check.string('name', name)))?.value;
  }

  hasHeader(name: string): boolean {
    return indexOf(stateOf(this).headers, field.keyOf(check.string('name', name))) >= 0;
  }

  getHeaderNames(): string[] {
    return stateOf(this).headers?.map(({ name }) => name.key) ?? [];
  }

  getRawHeaderNames(): string[] {
    return stateOf(this).headers?.map(({ name }) => name.spelling) ?? [];
  }

  getHeaders(): Record<string, HeaderValue> {
    const all: Record<string, HeaderValue> = Object.create(null);
    for (const { name, value } of stateOf(this).headers ?? []) all[name.key] = value;
    return all;
  }

  removeHeader(name: string): void {
    const state = stateOf(this);
    const key = field.keyOf(check.string('name', name));
    if (state.head) throw httpErrors.ERR_HTTP_HEADERS_SENT('remove');
    if (key === '') return;
    state.removed |= field.receivedName(key).role;
    if (key === 'date') state.sendDate = false;
    const index = indexOf(state.headers, key);
    if (index >= 0) state.headers?.splice(index, 1);
  }

  get headersSent(): boolean {
    return Boolean(stateOf(this).head);
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send('');
  }

  addTrailers(trailers: Record<string, HeaderValue> | [string, HeaderValue][]): void {
    const state = stateOf(this);
    let text = '';
    for (const [name, given] of Array.isArray(trailers) ? trailers : Object.entries(trailers)) {
      const { key, prefix } = field.checkedName(name, 'Trailer name');
      const values = [given].flat();
      for (const value of state.settings.uniqueHeaders?.has(key) ? [values.join('; ')] : values) {
        const line = `${prefix}${value}`;
        if (field.breaksLine(line, state.settings.relaxed))
          throw httpErrors.ERR_INVALID_CHAR('trailer content', name);
        text += `${line}\r\n`;
      }
    }
    state.trailer = text;
  }

  _implicitHeader(): void {
    throw errors.ERR_METHOD_NOT_IMPLEMENTED('_implicitHeader()');
  }

  _storeHeader(firstLine: string, headers?: GivenHeaders | null): void {
    compose(stateOf(this), firstLine, headers, {});
  }

  _renderHeaders(): Record<string, HeaderValue> {
    const { head, headers } = stateOf(this);
    if (head) throw httpErrors.ERR_HTTP_HEADERS_SENT('render');
    return Object.fromEntries((headers ?? []).map(({ name, value }) => [name.spelling, value]));
  }

  // The body

  write(chunk: unknown, encoding?: Encoding, callback?: Done): boolean {
    const state = stateOf(this);
    const roomy =
      typeof encoding === 'function'
        ? body.write(this, state, chunk, undefined, encoding)
        : body.write(this, state, chunk, encoding || undefined, functionOrNone(callback));
    if (!roomy) state.needDrain = true;
    return roomy;
  }

  end(chunk?: unknown, encoding?: Encoding, callback?: Done): this {
    const state = stateOf(this);
    if (typeof chunk === 'function') body.end(this, state, undefined, undefined, chunk as Done);
    else if (typeof encoding === 'function') body.end(this, state, chunk, undefined, encoding);
    else body.end(this, state, chunk, encoding || undefined, functionOrNone(callback));
    return this;
  }

  cork(): void {
    const state = stateOf(this);
    state.corked++;
    state.socket?.cork();
  }

  uncork(): void {
    const state = stateOf(this);
    if (state.corked === 0) return;
    state.corked--;
    state.socket?.uncork();
  }

  /** Sends bytes as they are, after the head. */
  _send(data: Chunk, encoding?: string, callback?: Done): boolean {
    const state = stateOf(this);
    const head = takeHead(state);
    if (data.length === 0) return transmit(this, state, head, 'latin1', callback);
    if (head !== '') transmit(this, state, head, 'latin1');
    return transmit(this, state, data, encoding, callback);
  }

  _writeRaw(data: Chunk, encoding?: Encoding, callback?: Done): boolean {
    if (typeof encoding === 'function') return this._writeRaw(data, undefined, encoding);
    return transmit(this, stateOf(this), data, encoding || undefined, callback);
  }

  /** The message has been given its socket. */
  _flush(): void {
    const state = stateOf(this);
    const { socket } = state;
    if (!socket?.writable) return;
    flushQueue(state, socket);
    if (state.finished) this._finish();
    else if (!socket.writableNeedDrain) announceDrain(this, state);
  }

  /** All of it has been handed to the socket. */
  _finish(): void {
    this.emit('prefinish');
  }

  override pipe<T>(): T {
    this.emit('error', streamErrors.ERR_STREAM_CANNOT_PIPE());
    return undefined as T;
  }

  // The socket

  get socket(): Wire | null {
    return stateOf(this).socket;
  }

  set socket(socket: Wire | null) {
    const state = stateOf(this);
    for (let corks = 0; corks < state.corked; corks++) {
      socket?.cork();
      state.socket?.uncork();
    }
    state.socket = socket;
  }

  get connection(): Wire | null {
    return this.socket;
  }

  set connection(socket: Wire | null) {
    this.socket = socket;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on('timeout', callback);
    withSocket(this, (socket) => socket.setTimeout?.(milliseconds));
    return this;
  }

  destroy(error?: unknown): this {
    const state = stateOf(this);
    if (state.destroyed) return this;
    state.destroyed = true;
    state.errored = error;
    withSocket(this, (socket) => socket.destroy(error));
    return this;
  }

  [captureRejectionSymbol](error: unknown): void {
    this.destroy(error);
  }

  // What a Writable has

  get writableFinished(): boolean {
    const { finished, queuedSize, socket } = stateOf(this);
    return finished && queuedSize === 0 && !socket?.writableLength;
  }

  get writableLength(): number {
    const { queuedSize, socket } = stateOf(this);
    return queuedSize + (socket?.writableLength ?? 0);
  }

  get writableNeedDrain(): boolean {
    const { destroyed, finished, needDrain } = stateOf(this);
    return needDrain && !destroyed && !finished;
  }

  get writableHighWaterMark(): number {
    return highWaterMarkOf(stateOf(this));
  }

  get writableObjectMode(): boolean {
    return false;
  }

  get outputData(): Piece[] {
    return stateOf(this).queue ?? [];
  }
}

/** The names under which programs and packages know parts of the state. */
const VIEWS: Record<string, keyof Sending> = {
  chunkedEncoding: 'chunked',
  closed: 'closed',
  destroyed: 'destroyed',
  errored: 'errored',
  finished: 'finished',
  maxRequestsOnConnectionReached: 'exhausted',
  outputSize: 'queuedSize',
  sendDate: 'sendDate',
  shouldKeepAlive: 'keepAlive',
  strictContentLength: 'strictLength',
  useChunkedEncodingByDefault: 'chunkedByDefault',
  writableCorked: 'corked',
  writableEnded: 'finished',
  _closed: 'closed',
  _contentLength: 'contentLength',
  _hasBody: 'hasBody',
  _header: 'head',
  _headerSent: 'headSent',
  _last: 'last',
  _trailer: 'trailer',
};

for (const [name, key] of Object.entries(VIEWS)) {
  Object.defineProperty(Shape.prototype, name, {
    configurable: true,
    get(this: Shape) {
      return stateOf(this)[key];
    },
    set(this: Shape, value: never) {
      stateOf(this)[key] = value;
    },
  });
}
Shape.prototype.writable = true;

export type OutgoingMessage = Shape;
export const OutgoingMessage = callable(Shape, function OutgoingMessage(options?: SendingSettings) {
  this._events = undefined;
  this._eventsCount = 0;
  this[sending] = new Sending();
  if (options) this[sending].settings = options;
  // An emitter works without its constructor, unless that has something to add.
  if (defaults.captureRejections) Stream.call(this);
});

/** An object may be made from the prototype alone. */
export function stateOf(message: Shape): Sending {
  message[sending] ??= new Sending();
  return message[sending];
}

function functionOrNone(callback: unknown): Done | undefined {
  return typeof callback === 'function' ? (callback as Done) : undefined;
}

export function withSocket(message: Shape, action: (socket: Wire) => unknown): void {
  const { socket } = message;
  if (socket) action(socket);
  else message.once('socket', action);
}

export function announceDrain(message: Shape, state: Sending): void {
  if (!state.needDrain || state.finished) return;
  state.needDrain = false;
  message.emit('drain');
}

export function announceClose(message: Shape, state: Sending): void {
  if (state.closed) return;
  state.destroyed = state.closed = true;
  message.emit('close');
}

export function uniqueHeadersOf(names: unknown): ReadonlySet<string> | undefined {
  return Array.isArray(names) ? new Set(names.map((name) => `${name}`.toLowerCase())) : undefined;
}
