// Http2ServerRequest: a stream's incoming half in the shape of http.IncomingMessage.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import type { Listener } from 'gyre:internal/events/emitter';
import type { Wire } from 'gyre:internal/http/wire';
import type { Headers } from 'gyre:internal/http2/headers';
import type { ServerHttp2Stream } from 'gyre:internal/http2/server-stream';
import { socketView } from 'gyre:internal/http2/socket-view';
import { core } from 'gyre:internal/http2/stream';
import { Readable, type ReadableOptions } from 'gyre:internal/stream/readable';

export const request = Symbol('request');
const view = Symbol('view');
const inner = Symbol('inner');

export type Served = ServerHttp2Stream & { [request]?: Http2ServerRequest; [view]?: Wire };

interface State {
  readonly stream: Served;
  readonly headers: Headers;
  readonly rawHeaders: string[];
  trailers: Headers;
  rawTrailers: string[];
  isReading: boolean;
  closed: boolean;
}

const OF_STREAM: PropertyKey[] = [
  'on',
  'once',
  'end',
  'emit',
  'destroy',
  'writable',
  'readable',
  'destroyed',
];
const REFUSED: PropertyKey[] = ['read', 'write', 'pause', 'resume'];

/** To the program, a request's socket lives and dies with its stream. */
export function socketOf(stream: Served): Wire {
  stream[view] ??= socketView(stream, (name) => {
    if (REFUSED.includes(name)) return undefined;
    if (OF_STREAM.includes(name) || stream.destroyed) return stream;
    return name === 'setTimeout' ? stream.session : stream[core].session.wire;
  });
  return stream[view];
}

const requestOf = (stream: Served): Http2ServerRequest => stream[request] as Http2ServerRequest;

function onData(this: Served, chunk: unknown): void {
  if (!requestOf(this).push(chunk)) this.pause();
}

function onEnd(this: Served): void {
  requestOf(this).push(null);
}

function onTrailers(this: Served, trailers: Headers, _: number, rawTrailers: string[]): void {
  const state = requestOf(this)[inner];
  Object.assign(state.trailers, trailers);
  state.rawTrailers = rawTrailers;
}

function onAborted(this: Served): void {
  requestOf(this).emit('aborted');
}

function onTimeout(this: Served): void {
  requestOf(this).emit('timeout');
}

/** The request's 'aborted' and 'close' tell of it. */
function onError(): void {}

function onClose(this: Served): void {
  const message = requestOf(this);
  message[inner].closed = true;
  message.push(null);
  if (!message[inner].isReading) message.resume();
  message.emit('close');
}

export class Http2ServerRequest extends Readable {
  declare [inner]: State;

  constructor(
    stream: Served,
    headers: Headers,
    options?: ReadableOptions,
    rawHeaders: string[] = [],
  ) {
    super({ autoDestroy: false, ...options });
    this[inner] = {
      stream,
      headers,
      rawHeaders,
      trailers: {},
      rawTrailers: [],
      isReading: false,
      closed: false,
    };
    stream[request] = this;
    stream.on('trailers', onTrailers).on('end', onEnd).on('aborted', onAborted);
    stream.on('timeout', onTimeout).on('error', onError).on('close', onClose);
  }

  override _read(): void {
    const state = this[inner];
    if (!state.isReading) state.stream.on('data', onData);
    state.isReading = true;
    state.stream.resume();
  }

  get stream(): ServerHttp2Stream {
    return this[inner].stream;
  }

  get aborted(): boolean {
    return this.stream.aborted;
  }

  get complete(): boolean {
    return this.aborted || this.readableEnded || this[inner].closed || this.stream.destroyed;
  }

  get headers(): Headers {
    return this[inner].headers;
  }

  get rawHeaders(): string[] {
    return this[inner].rawHeaders;
  }

  get trailers(): Headers {
    return this[inner].trailers;
  }

  get rawTrailers(): string[] {
    return this[inner].rawTrailers;
  }

  get httpVersion(): string {
    return '2.0';
  }

  get httpVersionMajor(): number {
    return 2;
  }

  get httpVersionMinor(): number {
    return 0;
  }

  get socket(): Wire {
    return socketOf(this.stream);
  }

  get connection(): Wire {
    return this.socket;
  }

  get method(): unknown {
    return this.headers[':method'];
  }

  set method(method: string) {
    if (check.string('method', method).trim() === '')
      throw errors.ERR_INVALID_ARG_VALUE('method', method);
    this.headers[':method'] = method;
  }

  get authority(): unknown {
    return this.headers[':authority'] ?? this.headers.host;
  }

  get scheme(): unknown {
    return this.headers[':scheme'];
  }

  get url(): unknown {
    return this.headers[':path'];
  }

  set url(url: unknown) {
    this.headers[':path'] = url;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    this.stream.setTimeout(milliseconds, callback);
    return this;
  }
}
