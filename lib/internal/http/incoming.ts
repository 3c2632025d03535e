// http.IncomingMessage. Most requests are never read and few of their headers are looked at, so the
// stream's state and the header objects are made when they are first needed.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import type { Listener } from 'gyre:internal/events/emitter';
import { receivedName } from 'gyre:internal/http/field-names';
import {
  type Facts,
  groupFields,
  type Headers,
  majorOf,
  mergeField,
  mergeFields,
  minorOf,
  splitFields,
  UPGRADES,
} from 'gyre:internal/http/head';
import type { Wire } from 'gyre:internal/http/wire';
import { lazy } from 'gyre:internal/lazy';
import { deferReadable, deferredState } from 'gyre:internal/stream/deferred';
import { Readable } from 'gyre:internal/stream/readable';
import type { ReadableState } from 'gyre:internal/stream/readable-state';
import type { Done } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortController, AbortSignal } from 'gyre:web/abort';

const aborting = lazy(() => import('gyre:web/abort'));
const finishing = lazy(() => import('gyre:internal/stream/finished'));

const received = Symbol('received');
const DEFAULT_MOST_FIELDS = 1000;

/** The connection that a message is arriving on. */
export interface Source {
  readonly settings: { joinDuplicateHeaders?: boolean; maxHeadersCount?: number | null };
  /** The message's reader is ready for more. */
  wantBody(): void;
}

/** What programs seldom ask for. */
interface Rarities {
  headersDistinct?: Record<string, string[]>;
  rawTrailers?: string[];
  trailers?: Headers;
  trailersDistinct?: Record<string, string[]>;
  aborter?: AbortController;
  abandoned?: boolean;
}

/** Apart from the message, whose prototype frameworks replace, so that its shape never changes. */
export class Received {
  source: Source | null = null;
  /** The head, and after it any body that came in the same read, a byte to a character. */
  text = '';
  /** Of a body in the text that no stream has taken yet. */
  bodyStart = 0;
  rawHeaders: string[] | null = null;
  headers: Headers | null = null;
  rarities: Rarities | null = null;
  ended = false;
  consuming = false;
  /** Whatever else arrives is dropped. */
  dumped = false;
}

class Shape extends Readable {
  declare [deferredState]: ReadableState | null;
  declare [received]: Received;
  declare socket: Wire | null | undefined;
  declare httpVersionMajor: number | null;
  declare httpVersionMinor: number | null;
  declare httpVersion: string | null;
  declare complete: boolean;
  declare aborted: boolean;
  declare upgrade: boolean | null;
  declare url: string;
  declare method: string | null;
  declare statusCode: number | null;
  declare statusMessage: string | null;
  /** Of a response. */
  declare req?: object;

  get connection(): Wire | null | undefined {
    return this.socket;
  }

  set connection(socket: Wire | null | undefined) {
    this.socket = socket;
  }

  get client(): Wire | null | undefined {
    return this.socket;
  }

  set client(value: unknown) {
    Object.defineProperty(this, 'client', {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }

  get rawHeaders(): string[] {
    return rawHeadersOf(receivedBy(this));
  }

  set rawHeaders(raw: string[]) {
    receivedBy(this).rawHeaders = raw;
  }

  get headers(): Headers {
    const state = receivedBy(this);
    state.headers ??= mergeFields(state.text ? rawHeadersOf(state) : [], joinsAll(state));
    return state.headers;
  }

  set headers(headers: Headers) {
    receivedBy(this).headers = headers;
  }

  get headersDistinct(): Record<string, string[]> {
    const rare = raritiesOf(this);
    rare.headersDistinct ??= groupFields(this.rawHeaders);
    return rare.headersDistinct;
  }

  set headersDistinct(groups: Record<string, string[]>) {
    raritiesOf(this).headersDistinct = groups;
  }

  get rawTrailers(): string[] {
    const rare = raritiesOf(this);
    rare.rawTrailers ??= [];
    return rare.rawTrailers;
  }

  set rawTrailers(raw: string[]) {
    raritiesOf(this).rawTrailers = raw;
  }

  get trailers(): Headers {
    const rare = raritiesOf(this);
    rare.trailers ??= mergeFields(this.rawTrailers, joinsAll(receivedBy(this)));
    return rare.trailers;
  }

  set trailers(trailers: Headers) {
    raritiesOf(this).trailers = trailers;
  }

  get trailersDistinct(): Record<string, string[]> {
    const rare = raritiesOf(this);
    rare.trailersDistinct ??= groupFields(this.rawTrailers);
    return rare.trailersDistinct;
  }

  set trailersDistinct(groups: Record<string, string[]>) {
    raritiesOf(this).trailersDistinct = groups;
  }

  /** Aborts when the message is cut short, or its connection closes before it is answered. */
  get signal(): AbortSignal {
    const rare = raritiesOf(this);
    rare.aborter ??= new (aborting().AbortController)();
    if (rare.abandoned) rare.aborter.abort();
    return rare.aborter.signal;
  }

  set signal(value: unknown) {
    Object.defineProperty(this, 'signal', {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }

  get _consuming(): boolean {
    return receivedBy(this).consuming;
  }

  set _consuming(consuming: boolean) {
    receivedBy(this).consuming = consuming;
  }

  get _dumped(): boolean {
    return receivedBy(this).dumped;
  }

  set _dumped(dumped: boolean) {
    receivedBy(this).dumped = dumped;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on('timeout', callback);
    this.socket?.setTimeout?.(milliseconds);
    return this;
  }

  override _read(): void {
    const state = receivedBy(this);
    if (!state.consuming) this._readableState.readingMore = false;
    state.consuming = true;
    state.source?.wantBody();
  }

  override _destroy(error: unknown, done: Done): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      abandon(this);
    }
    // An error that nobody listens for is dropped: older programs expect only 'aborted'.
    const conclude = (cause: unknown): void =>
      nextTick(() => done(this.listenerCount('error') > 0 ? cause : undefined));
    const { socket } = this;
    if (!this.aborted || !socket || socket.destroyed) {
      conclude(error);
      return;
    }
    socket.destroy(error);
    const stopWaiting = finishing().finished(socket, (failure) => {
      stopWaiting();
      const premature =
        (failure as { code?: string } | null)?.code === 'ERR_STREAM_PREMATURE_CLOSE';
      conclude((!premature && failure) || error);
    });
  }

  _addHeaderLine(name: string, value: string, into: Headers): void {
    mergeField(into, receivedName(name), value, joinsAll(receivedBy(this)));
  }

  _addHeaderLines(raw: string[] | undefined, count: number): void {
    if (!raw?.length) return;
    const merged = this.complete ? this.trailers : this.headers;
    this[this.complete ? 'rawTrailers' : 'rawHeaders'] = raw;
    for (let i = 0; i < count; i += 2) this._addHeaderLine(raw[i], raw[i + 1], merged);
  }

  /** Reads the rest of the body, and drops it. */
  _dump(): void {
    const state = receivedBy(this);
    if (state.dumped) return;
    this.removeAllListeners('data');
    this.resume();
    state.dumped = true;
  }
}

export type IncomingMessage = Shape;
export const IncomingMessage = callable(Shape, function IncomingMessage(socket?: Wire | null) {
  this._events = undefined;
  this._eventsCount = 0;
  this[deferredState] = null;
  this[received] = new Received();
  this.socket = socket;
  this.httpVersionMajor = null;
  this.httpVersionMinor = null;
  this.httpVersion = null;
  this.complete = false;
  this.aborted = false;
  this.upgrade = null;
  this.url = '';
  this.method = null;
  this.statusCode = null;
  this.statusMessage = null;
});

// An object may be made from the prototype alone.
Object.assign(Shape.prototype, { [deferredState]: null });

deferReadable(Shape.prototype, (message) => {
  const state = receivedBy(message);
  Readable.call(message, { highWaterMark: message.socket?.readableHighWaterMark });
  const stream = message._readableState;
  if (state.dumped && state.ended) {
    const over = {
      ended: true,
      endEmitted: true,
      destroyed: true,
      closed: true,
      closeEmitted: true,
    };
    Object.assign(stream, over);
    return;
  }
  // No reading ahead, so that _read() means that the program has begun to read.
  stream.readingMore = true;
  if (state.bodyStart > 0) message.push(Buffer.from(state.text.slice(state.bodyStart), 'latin1'));
  if (state.ended) message.push(null);
});

function receivedBy(message: Shape): Received {
  message[received] ??= new Received();
  return message[received];
}

function raritiesOf(message: Shape): Rarities {
  const state = receivedBy(message);
  state.rarities ??= {};
  return state.rarities;
}

function joinsAll(state: Received): boolean {
  return state.source?.settings.joinDuplicateHeaders === true;
}

function mostFields(state: Received): number {
  return state.source?.settings.maxHeadersCount ?? DEFAULT_MOST_FIELDS;
}

function rawHeadersOf(state: Received): string[] {
  state.rawHeaders ??= splitFields(state.text, state.text.indexOf('\n') + 1, mostFields(state));
  return state.rawHeaders;
}

export function abandon(message: Shape): void {
  const rare = raritiesOf(message);
  rare.abandoned = true;
  rare.aborter?.abort();
}

export function takeHead(message: Shape, source: Source, text: string, facts: Facts): Received {
  const state = message[received];
  const [major, minor] = [majorOf(facts), minorOf(facts)];
  message.httpVersionMajor = major;
  message.httpVersionMinor = minor;
  message.httpVersion = major === 1 && minor === 1 ? '1.1' : `${major}.${minor}`;
  message.upgrade = (facts & UPGRADES) !== 0;
  state.source = source;
  state.text = text;
  // A subclass's constructor may have looked before there was anything to see.
  state.rawHeaders = null;
  if (state.headers !== null && Object.keys(state.headers).length === 0) state.headers = null;
  return state;
}

/** Returns whether there is room for more. */
export function takeBody(message: Shape, piece: Buffer): boolean {
  return message[received].dumped || message.push(piece);
}

/** The whole body is the end of the head's text. */
export function takeTrailingBody(message: Shape, state: Received, start: number): void {
  if (message[deferredState] === null) state.bodyStart = start;
  else takeBody(message, Buffer.from(state.text.slice(start), 'latin1'));
}

export function takeEnd(message: Shape, state: Received, trailers: string | undefined): void {
  message.complete = true;
  if (trailers !== undefined && trailers.length > 2) {
    const rare = raritiesOf(message);
    rare.rawTrailers = splitFields(trailers, 0, mostFields(state));
    rare.trailers = rare.trailersDistinct = undefined;
  }
  state.ended = true;
  if (message[deferredState] !== null) message.push(null);
}

/** True while ending it as a stream would be work that nothing could observe. */
export function isUnnoticed(message: Shape, state: Received): boolean {
  return state.ended && message[deferredState] === null && message._eventsCount === 0;
}
