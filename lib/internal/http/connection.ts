// One connection of a server: its requests in order, whose responses take turns on the socket.

import { Buffer } from 'gyre:internal/buffer/buffer';
import { endRequest, resumeRequest } from 'gyre:internal/doctor/requests';
import { admit, type Exchange, measureExchange } from 'gyre:internal/http/admission';
import { connectionReset, httpErrors } from 'gyre:internal/http/errors';
import { type Facts, KEEPS_ALIVE, methodOf, UPGRADES } from 'gyre:internal/http/head';
import * as incoming from 'gyre:internal/http/incoming';
import { announceClose, announceDrain } from 'gyre:internal/http/outgoing';
import { type ParseError, Reader } from 'gyre:internal/http/reader';
import { type Carrier, sending } from 'gyre:internal/http/sending';
import type { Server } from 'gyre:internal/http/server';
import { inner, keepAliveTerms, refuseClient } from 'gyre:internal/http/server-state';
import type { Upgrade } from 'gyre:internal/http/upgrade';
import { closeSoon, headLimit, isLenient, type Wire } from 'gyre:internal/http/wire';
import { lazy, onStart } from 'gyre:internal/lazy';
import { onInput, StreamHandle } from 'gyre:internal/net/stream-handle';
import { now } from 'gyre:internal/perf/feed';
import { FLOWING } from 'gyre:internal/stream/readable-state';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/http';

const upgrading = lazy(() => import('gyre:internal/http/upgrade'));

type Request = incoming.IncomingMessage;
type Served = Wire & { parser: Connection; server?: Server };

// A pipelining client must wait once this much stands behind the response that has the socket.
const MOST_UNANSWERED = 1024;
const MOST_QUEUED_BYTES = 256 * 1024;

export class Connection extends Reader implements Carrier, incoming.Source {
  readonly server: Server;
  readonly socket: Wire;
  /** The request that is arriving. Packages look for it at `socket.parser.incoming`. */
  incoming: Request | null = null;
  /** When that one began, for its time-outs, or 0. A new connection counts as having begun. */
  startedAt = now();
  requestCount = 0;
  /** Unanswered, as a list. The first has the socket. */
  first: Exchange | null = null;
  private last: Exchange | null = null;
  private unanswered = 0;
  private arriving: incoming.Received | null = null;
  private queuedBytes = 0;
  /** Reading has stopped until responses have left. */
  private stalled = false;
  private awaitingNext = false;
  private upgrade: Upgrade | null = null;

  constructor(server: Server, socket: Wire) {
    super();
    this.server = server;
    this.socket = socket;
  }

  get settings(): Server {
    return this.server;
  }

  protected get readsRequests(): boolean {
    return true;
  }

  // Input

  /** A read that is one whole request, if the connection is indeed at the start of one. */
  takeWhole(text: string, facts: Facts, target: string, bodyStart: number): boolean {
    const { socket } = this;
    const side = socket._readableState;
    const undisturbed =
      side.flags & FLOWING && side.length === 0 && socket._events?.data === onData;
    if (!undisturbed || !this.atRest || this.stalled) return false;
    this.beginElsewhere();
    try {
      this.onHead(text, facts, target);
    } finally {
      const { incoming: request, arriving } = this;
      if (request && arriving && bodyStart < text.length) {
        incoming.takeTrailingBody(request, arriving, bodyStart);
      }
      this.onMessageEnd(undefined);
      this.endElsewhere();
    }
    return true;
  }

  take(chunk: Buffer): void {
    if (this.stalled) {
      this.onHalted(chunk);
      return;
    }
    if (this.last?.request === this.incoming) resumeRequest(this.last.ticket);
    this.feed(chunk);
    if (!this.withinMessage) return;
    this.startedAt ||= now();
    this.stopAwaitingNext();
  }

  protected onHead(text: string, facts: Facts, target: string): void {
    const { server, socket } = this;
    const { Request, Response, settings } = server[inner];
    this.stopAwaitingNext();
    const request = new Request(socket);
    const received = incoming.takeHead(request, this, text, facts);
    request.method = methodOf(facts);
    request.url = target;
    this.incoming = request;
    this.arriving = received;
    if (facts & UPGRADES) {
      request.upgrade =
        request.method === 'CONNECT' || Boolean(server.shouldUpgradeCallback(request));
      if (request.upgrade) {
        this.upgrade = new (upgrading().Upgrade)(server, socket, request);
        return;
      }
    }

    const response = new Response(request, settings);
    const state = response[sending];
    state.carrier = this;
    state.keepAlive = (facts & KEEPS_ALIVE) !== 0;
    state.keepAliveTerms = keepAliveTerms(server);
    const exchange: Exchange = { request, received, response, state, next: null, ticket: 0 };
    if (this.last === null) {
      this.first = exchange;
      socket._httpMessage = response;
      state.socket = socket;
    } else {
      this.last.next = exchange;
    }
    this.last = exchange;
    this.unanswered++;
    admit(server, socket, exchange, facts, ++this.requestCount);
  }

  protected onBody(piece: Buffer): void {
    if (this.incoming && !incoming.takeBody(this.incoming, piece)) this.socket.pause();
  }

  protected onMessageEnd(trailers: string | undefined): void {
    const { incoming: request, arriving } = this;
    this.incoming = this.arriving = null;
    this.startedAt = 0;
    if (request && arriving) incoming.takeEnd(request, arriving, trailers);
    if (this.upgrade !== null || this.socket.parser !== this) {
      this.halt();
    } else if (this.isCongested()) {
      this.stalled = true;
      this.socket.pause();
      this.halt();
    } else {
      this.wantBody();
    }
  }

  protected onHalted(rest: Buffer): void {
    const { upgrade, socket } = this;
    if (upgrade !== null) {
      this.release();
      upgrade.complete(rest);
    } else if (rest.length > 0) {
      socket.pause();
      socket.unshift(rest);
      if (!this.stalled) socket.resume();
    }
  }

  protected onFault(error: ParseError): void {
    refuseClient(this.server, this.socket, error);
  }

  afterChunk(): void {
    if (this.incoming !== null) this.upgrade?.beginEarly();
  }

  wantBody(): void {
    const { socket } = this;
    const flowing = socket._readableState.flags & FLOWING;
    if (!flowing && !this.stalled && socket.parser === this) socket.resume();
  }

  onInputEnd(): void {
    if (!this.finish()) this.onFault(this.parseError());
    else if (this.server.httpAllowHalfOpen && this.last) this.last.state.last = true;
    else this.socket.end();
  }

  // Output

  private isCongested(): boolean {
    const { length, highWaterMark } = this.socket._writableState;
    if (length > highWaterMark) return true;
    return this.queuedBytes > MOST_QUEUED_BYTES || this.unanswered >= MOST_UNANSWERED;
  }

  private reconsiderStall(): void {
    if (!this.stalled || this.isCongested()) return;
    this.stalled = false;
    this.wantBody();
  }

  countQueued(change: number): void {
    this.queuedBytes += change;
    this.reconsiderStall();
  }

  onDrain(): void {
    this.reconsiderStall();
    if (this.first) announceDrain(this.first.response, this.first.state);
  }

  onSent(): void {
    const { first: done, socket, server } = this;
    if (done === null) return;
    const { next, state } = done;
    measureExchange(server, socket, done);
    this.first = next;
    if (next === null) this.last = null;
    this.unanswered--;
    socket._httpMessage = state.socket = state.carrier = null;
    if (!incoming.isUnnoticed(done.request, done.received)) dumpUnread(done);
    nextTick(conclude, done);

    if (state.last) closeSoon(socket);
    else if (next !== null) giveTurn(next, socket);
    else if (server.keepAliveTimeout && socket.parser === this) this.awaitNext();
    this.reconsiderStall();
  }

  private awaitNext(): void {
    const { keepAliveTimeout, keepAliveTimeoutBuffer } = this.server;
    // Longer than the client was told, so that the client is the one to give up first.
    this.socket.setTimeout?.(keepAliveTimeout + keepAliveTimeoutBuffer);
    this.awaitingNext = true;
  }

  private stopAwaitingNext(): void {
    if (!this.awaitingNext) return;
    this.awaitingNext = false;
    this.socket.setTimeout?.(this.server.timeout || 0);
  }

  // The end

  onTimeout(): void {
    const { incoming: request, first, server, socket } = this;
    const heard = [
      request?.emit('timeout', socket),
      first?.response.emit('timeout', socket),
      server.emit('timeout', socket),
    ];
    if (!heard.includes(true)) socket.destroy();
  }

  onClose(): void {
    const { first, incoming: arriving } = this;
    this.server[inner].connections.delete(this);
    this.socket.parser = null;
    this.first = this.last = this.incoming = this.arriving = null;
    this.halt();
    for (let exchange = first; exchange !== null; exchange = exchange.next) {
      endRequest(exchange.ticket);
      exchange.request.destroy(connectionReset('aborted'));
      incoming.abandon(exchange.request);
    }
    arriving?.destroy(connectionReset('aborted'));
    for (let exchange = first; exchange !== null; exchange = exchange.next) {
      announceClose(exchange.response, exchange.state);
    }
  }

  /** Leaves the socket to another protocol. */
  private release(): void {
    const { socket } = this;
    this.server[inner].connections.delete(this);
    for (const [name, listener] of LISTENERS) socket.removeListener(name, listener);
    if (socket._handle instanceof StreamHandle) native.stopSpotting(socket._handle.native);
    Reflect.deleteProperty(socket, 'setEncoding');
    socket.parser = null;
    socket.readableFlowing = null;
  }
}

function giveTurn({ response }: Exchange, socket: Wire): void {
  socket._httpMessage = response;
  response.socket = socket;
  response.emit('socket', socket);
  response._flush();
}

function dumpUnread({ request, received }: Exchange): void {
  if (!received.consuming) request._dump();
}

function conclude(exchange: Exchange): void {
  endRequest(exchange.ticket);
  announceClose(exchange.response, exchange.state);
  if (incoming.isUnnoticed(exchange.request, exchange.received)) exchange.received.dumped = true;
  else dumpUnread(exchange);
}

function onData(this: Served, chunk: Buffer | string): void {
  const connection = this.parser;
  connection?.take(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
  connection?.afterChunk();
}

function onError(this: Served, error: Error): void {
  // Once is enough, and a later error must not go uncaught.
  this.removeListener('error', onError).on('error', () => {});
  if (this.server) refuseClient(this.server, this, error);
}

const LISTENERS: [string, (this: Served, value: never) => void][] = [
  ['data', onData],
  ['error', onError],
  [
    'end',
    function () {
      this.parser?.onInputEnd();
    },
  ],
  [
    'drain',
    function () {
      this.parser?.onDrain();
    },
  ],
  [
    'timeout',
    function () {
      this.parser?.onTimeout();
    },
  ],
  [
    'close',
    function () {
      this.parser?.onClose();
    },
  ],
];

function refuseEncoding(): never {
  throw httpErrors.ERR_HTTP_SOCKET_ENCODING();
}

/** The server's 'connection' listener. */
export function serve(this: Server, socket: Wire): void {
  const connection = new Connection(this, socket);
  Object.assign(socket, {
    server: this,
    parser: connection,
    _httpMessage: null,
    setEncoding: refuseEncoding,
  });
  this[inner].connections.add(connection);
  if (this.timeout) socket.setTimeout?.(this.timeout);
  for (const [name, listener] of LISTENERS) socket.on(name, listener);
  if (socket._handle instanceof StreamHandle && !isLenient(this)) {
    native.spotRequests(socket._handle.native, headLimit(this));
  }
}

onStart(() =>
  native.onWholeRequest(function (
    this: StreamHandle,
    text,
    facts,
    targetStart,
    targetEnd,
    bodyStart,
  ) {
    const { owner } = this;
    const connection = (owner as unknown as Wire | null)?.parser;
    const target = text.slice(targetStart, targetEnd);
    if (connection instanceof Connection && connection.takeWhole(text, facts, target, bodyStart))
      return;
    owner?.[onInput](Uint8Array.from(Buffer.from(text, 'latin1')).buffer);
  }),
);
