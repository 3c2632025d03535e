// What an Http2Session keeps to itself: its streams, where each event goes, and how it ends.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  runInScope,
} from 'gyre:internal/context';
import type { Wire } from 'gyre:internal/http/wire';
import { CANCEL, INTERNAL_ERROR, NO_ERROR, REFUSED_STREAM } from 'gyre:internal/http2/constants';
import { bytesOf, Pings, SettingsExchange } from 'gyre:internal/http2/control';
import { h2Errors } from 'gyre:internal/http2/errors';
import { sessionFigures } from 'gyre:internal/http2/figures';
import { type Block, type Draft, decodeBlock } from 'gyre:internal/http2/headers';
import { stopIdleTimer, type Watched } from 'gyre:internal/http2/idle';
import { limitsOf, type SessionOptions } from 'gyre:internal/http2/options';
import { type Event, type Handle, Kind, Pump, type Recipient } from 'gyre:internal/http2/pump';
import type { Http2Session } from 'gyre:internal/http2/session';
import { getPackedSettings } from 'gyre:internal/http2/settings';
import type { StreamCore } from 'gyre:internal/http2/stream-core';
import { netErrors } from 'gyre:internal/net/errors';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';
import { nextTick } from 'gyre:internal/ticks';
import { setImmediate } from 'gyre:internal/timers/immediate';
import type { Timeout } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/http2';
import { URL } from 'gyre:web/url';

/** What a TLSSocket adds. */
export type SecureWire = Wire & {
  alpnProtocol?: string | false | null;
  encrypted?: boolean;
  remoteAddress?: string;
  remotePort?: number;
  secureConnecting?: boolean;
  servername?: string | false | null;
  disableRenegotiation?(): void;
};

/** What differs between the two ends. */
export interface Role {
  readonly isClient: boolean;
  /** Makes and announces a stream that the peer has opened. */
  accept(session: SessionCore, id: number, block: Block): void;
}

const NO_BYTES = new Uint8Array(0);
const boundWires = new WeakSet<Wire>();

export class SessionCore implements Recipient, Watched {
  asyncContext: AsyncContext = currentContext();
  readonly session: Http2Session;
  readonly wire: SecureWire;
  readonly options: SessionOptions;
  readonly isClient: boolean;
  readonly strictFields: boolean;
  readonly handle: Handle;
  readonly pump: Pump;
  readonly pings = new Pings(this);
  readonly settings: SettingsExchange;
  readonly streams = new Map<number, StreamCore>();
  /** Requests that have no id yet, each with what will send it. */
  readonly waiting = new Map<StreamCore, () => void>();
  idle: Timeout | undefined;

  connecting = true;
  closed = false;
  destroyed = false;
  goaway: { code: number; lastId: number } | undefined;
  /** The code that the session ended with, which its streams inherit. */
  endCode = NO_ERROR;
  /** The sum of its streams' lives, while a PerformanceObserver watches. */
  streamTime = 0;

  readonly #role: Role;
  readonly #start = now();
  #origins: Set<string> | undefined;
  /** The peer's newest stream that the program has seen. A GOAWAY promises that no later one was. */
  #lastAccepted = 0;
  #acceptsUpTo = Infinity;
  #streamCount = 0;
  #mostStreams = 0;

  constructor(session: Http2Session, role: Role, options: SessionOptions, wire: SecureWire) {
    if (boundWires.has(wire)) throw h2Errors.ERR_HTTP2_SOCKET_BOUND();
    boundWires.add(wire);
    const limits = limitsOf(options, role.isClient);
    this.session = session;
    this.wire = wire;
    this.options = options;
    this.#role = role;
    this.isClient = role.isClient;
    this.strictFields = options.strictSingleValueFields !== false;
    this.handle = native.makeSession(limits);
    this.pump = new Pump(this.handle, wire, this);
    this.settings = new SettingsExchange(this, limits.peerMaxConcurrentStreams);
    created(this, 'HTTP2SESSION');
    this.settings.send(getPackedSettings(options.settings));
    if (!wire.connecting && !wire.secureConnecting) this.#connect();
    else wire.once(wire.encrypted ? 'secureConnect' : 'connect', () => this.#connect());
  }

  #connect(): void {
    if (this.destroyed) return;
    this.connecting = false;
    this.wire.setNoDelay?.();
    // RFC 9113, section 9.2.1.
    this.wire.disableRenegotiation?.();
    this.pump.start();
    nextTick(() => {
      this.sendWaiting();
      this.session.emit('connect', this.session, this.wire);
    });
  }

  sendWaiting(): void {
    for (const [core, send] of this.waiting) {
      if (this.closed) core.stream.destroy(h2Errors.ERR_HTTP2_GOAWAY_SESSION());
      else runInScope(core, send, undefined);
    }
  }

  touch(): void {
    this.idle?.refresh();
  }

  progress(): number | undefined {
    return native.unsent(this.handle, 0) > 0 ? this.pump.bytesWritten : undefined;
  }

  enrol(core: StreamCore): void {
    this.waiting.delete(core);
    this.streams.set(core.id, core);
    this.#streamCount++;
    this.#mostStreams = Math.max(this.#mostStreams, this.streams.size);
  }

  release(core: StreamCore): void {
    if (core.id === 0) this.waiting.delete(core);
    else this.streams.delete(core.id);
    this.#destroyIfDrained();
  }

  // Origins (RFC 8336)

  get origins(): Set<string> {
    if (this.#origins === undefined) {
      const { servername, remoteAddress = '', remotePort } = this.wire;
      const host =
        servername || (remoteAddress.includes(':') ? `[${remoteAddress}]` : remoteAddress);
      const first = URL.parse(`https://${host}${remotePort ? `:${remotePort}` : ''}`)?.origin;
      this.#origins = new Set(first ? [first] : []);
    }
    return this.#origins;
  }

  forgetOrigin(request: Draft | undefined): void {
    if (!request || !this.wire.encrypted) return;
    const url = `${request.get(':scheme')}://${request.get(':authority') ?? request.get('host')}`;
    this.origins.delete(`${URL.parse(url)?.origin}`);
  }

  #takeOrigins(text: string): void {
    if (!this.wire.encrypted) return;
    const origins = text.split('\0').slice(0, -1);
    const most = this.options.maxOriginSetSize ?? 128;
    for (const origin of origins) this.origins.add(origin);
    if (this.origins.size > most) this.destroy(h2Errors.ERR_HTTP2_TOO_MANY_ORIGINS(most));
    else this.session.emit('origin', origins);
  }

  // Events

  take(event: Event, input: Buffer): void {
    const core = this.streams.get(event.id);
    if (core !== undefined) runInScope(core, this.#takeForStream, this, core, event, input);
    else runInScope(this, this.#takeForSession, this, event);
  }

  #takeForStream(core: StreamCore, event: Event, input: Buffer): void {
    const { kind, first, second } = event;
    if (kind === Kind.data) core.takeData(input.subarray(first, first + second));
    else if (kind === Kind.end) core.takeEnd();
    else if (kind === Kind.written) core.finishWrite();
    else if (kind === Kind.closed) core.takeClose(first);
    else if (kind === Kind.headers) core.takeHeaders(decodeBlock(event.text, first, second));
    else if (kind === Kind.wantsTrailers) core.askForTrailers();
    else this.#takeForSession(event);
  }

  #takeForSession(event: Event): unknown {
    const { id, first, second, text } = event;
    switch (event.kind) {
      case Kind.headers:
        return this.isClient || this.#accept(event);
      case Kind.promise:
        return this.#accept(event);
      case Kind.settings:
        return this.settings.take(text);
      case Kind.settingsAck:
        return this.settings.takeAcknowledgement();
      case Kind.ping:
        return this.session.emit('ping', bytesOf(text));
      case Kind.pingAck:
        return this.pings.takeAnswer(text);
      case Kind.goaway:
        return this.#takeGoaway(first, second, text);
      case Kind.altSvc:
        return this.session.emit('altsvc', text.slice(first), text.slice(0, first), id);
      case Kind.origin:
        return this.#takeOrigins(text);
      case Kind.frameError:
        return this.#takeFrameError(id, first, second);
      case Kind.failure:
        return this.destroy(h2Errors.ERR_HTTP2_ERROR(-first));
      case Kind.abuse:
        return this.destroy(h2Errors.ERR_HTTP2_TOO_MANY_INVALID_FRAMES());
      default:
        // It is about a stream that the program has destroyed.
        return undefined;
    }
  }

  #accept({ id, first, second, text }: Event): void {
    // Trailers, of a stream that the program has destroyed.
    if (id <= this.#lastAccepted || (!this.isClient && !text.startsWith(':'))) return;
    if (id > this.#acceptsUpTo || this.closed) {
      native.reset(this.handle, id, REFUSED_STREAM);
      return;
    }
    this.#lastAccepted = id;
    this.#role.accept(this, id, decodeBlock(text, first, second));
  }

  #takeGoaway(code: number, lastId: number, text: string): void {
    this.goaway = { code, lastId };
    this.session.emit('goaway', code, lastId, text === '' ? undefined : bytesOf(text));
    if (code === NO_ERROR) this.close();
    else this.destroy(h2Errors.ERR_HTTP2_SESSION_ERROR(code), NO_ERROR);
  }

  #takeFrameError(id: number, type: number, code: number): void {
    const stream = this.streams.get(id)?.stream;
    (stream ?? this.session).emit('frameError', type, code, id);
    setImmediate(() => {
      stream?.close(code);
      this.close();
    });
  }

  // Ending

  sendGoaway(code: number, lastId = 0, debugData: ArrayBufferView = NO_BYTES): void {
    this.#acceptsUpTo = Math.min(this.#acceptsUpTo, lastId > 0 ? lastId : this.#lastAccepted);
    native.goaway(this.handle, code, this.#acceptsUpTo, debugData);
    this.pump.wake();
  }

  close(): void {
    if (this.closed || this.destroyed) return;
    this.closed = true;
    this.sendGoaway(NO_ERROR);
    this.#destroyIfDrained();
  }

  #destroyIfDrained(): void {
    if (this.closed && this.streams.size === 0 && this.waiting.size === 0) this.destroy();
  }

  lose(error: (Error & { code?: string }) | undefined): void {
    if (this.destroyed) return;
    // A peer that has said goodbye may well close with our last frames unread.
    const isExpected = this.goaway && (error?.code === 'ECONNRESET' || error?.code === 'EPIPE');
    for (const [id, core] of this.streams) {
      // All of it has arrived, and someone is still reading it.
      if (core.gone && !core.isIgnored) this.streams.delete(id);
    }
    if (error && !isExpected) {
      this.destroy(error);
    } else if (this.connecting) {
      this.destroy(netErrors.ERR_SOCKET_CLOSED());
    } else {
      this.closed = true;
      for (const core of this.streams.values()) if (!core.gone) core.takeClose(CANCEL);
      this.destroy();
    }
  }

  destroy(error?: Error, code: number = error ? INTERNAL_ERROR : NO_ERROR): void {
    if (this.destroyed) return;
    const { session, wire } = this;
    this.destroyed = true;
    this.endCode = this.goaway?.code || code;
    stopIdleTimer(this);
    for (const { stream } of this.waiting.keys())
      stream.destroy(h2Errors.ERR_HTTP2_STREAM_CANCEL(error));
    for (const { stream } of this.streams.values()) stream.destroy(error);
    this.pings.cancel();
    this.settings.cancel();

    const announce = (): void => {
      destroyed(this);
      try {
        if (error) session.emit('error', error);
      } finally {
        session.emit('close');
      }
    };
    if (wire.destroyed) nextTick(announce);
    else wire.once('close', announce);
    if (!this.closed || code !== NO_ERROR) this.sendGoaway(code);
    this.pump.stop(error ? 'failed' : this.closed ? 'graceful' : 'prompt');
    if (isObserved('http2')) this.#record();
    native.release(this.handle);
  }

  #record(): void {
    const { framesReceived, framesSent } = sessionFigures(this.handle);
    recordEntry('http2', 'Http2Session', this.#start, {
      bytesRead: this.pump.bytesRead,
      bytesWritten: this.pump.bytesWritten,
      framesReceived,
      framesSent,
      maxConcurrentStreams: this.#mostStreams,
      pingRTT: this.pings.roundTrip,
      streamAverageDuration: this.streamTime / (this.#streamCount || 1),
      streamCount: this.#streamCount,
      type: this.isClient ? 'client' : 'server',
    });
  }
}
