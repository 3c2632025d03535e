// A request's time on a socket: reading the response, and then giving the socket back or up.
import { Buffer } from 'gyre:internal/buffer/buffer';
import {
  created,
  currentContext,
  destroyed,
  type Resource,
  runInScope,
} from 'gyre:internal/context';
import { channel } from 'gyre:internal/diagnostics/channel';
import type { Listener } from 'gyre:internal/events/emitter';
import type { ClientRequest } from 'gyre:internal/http/client-request';
import { connectionReset } from 'gyre:internal/http/errors';
import { type Facts, KEEPS_ALIVE, statusOf } from 'gyre:internal/http/head';
import * as incoming from 'gyre:internal/http/incoming';
import { announceClose, announceDrain, stateOf } from 'gyre:internal/http/outgoing';
import { type ParseError, Reader } from 'gyre:internal/http/reader';
import { closeSoon, type Wire } from 'gyre:internal/http/wire';
import { StreamHandle } from 'gyre:internal/net/stream-handle';
import { recordEntry } from 'gyre:internal/perf/feed';
import { nextTick } from 'gyre:internal/ticks';

const onError = channel('http.client.request.error');
const onResponse = channel('http.client.response.finish');

type Response = incoming.IncomingMessage;

export function failRequest(request: ClientRequest, error: unknown): void {
  if (onError.hasSubscribers) onError.publish({ request, error });
  request.emit('error', error);
}

function close(request: ClientRequest): void {
  announceClose(request, stateOf(request));
}

/** It got no socket, or was destroyed while it waited for one. */
export function abandonBeforeStart(
  request: ClientRequest,
  exchange: ClientExchange | undefined,
  socket: Wire | undefined,
  failure: unknown,
): void {
  const state = stateOf(request);
  const cause = failure ?? state.errored ?? socket?.errored;
  const error = cause ?? (request.aborted ? null : connectionReset('socket hang up'));
  state.destroyed = true;
  exchange?.leave();
  if (exchange && request.agent && !socket?.destroyed) {
    socket?.emit('free');
  } else {
    socket?.on('error', () => {}).destroy();
  }
  if (error && !exchange?.failed) failRequest(request, error);
  close(request);
}

export class ClientExchange extends Reader implements incoming.Source, Resource {
  asyncContext = currentContext();
  /** The response that is arriving, which may be an interim one. */
  incoming: Response | null = null;
  /** The request has had its 'error' event. */
  failed = false;
  readonly settings: ClientRequest;
  private readonly socket: Wire;
  private arriving: incoming.Received | null = null;
  private answered = false;
  private sent = false;
  private readonly listeners: Record<string, Listener> = {
    error: (error: Error) => this.onError(error),
    data: (chunk: Buffer | string) => this.onData(chunk),
    end: () => this.onInputEnd(),
    close: () => this.onClose(),
    drain: () => announceDrain(this.settings, stateOf(this.settings)),
  };
  private readonly relayTimeout = (): unknown => this.settings.res?.emit('timeout');

  constructor(request: ClientRequest, socket: Wire) {
    super();
    this.settings = request;
    this.socket = socket;
    // The socket may fail before begin().
    socket._httpMessage = request;
    socket.on('error', this.listeners.error);
  }

  protected get readsRequests(): boolean {
    return false;
  }

  begin(): void {
    const { settings: request, socket } = this;
    created(this, 'HTTPCLIENTREQUEST');
    // A socket from the pool would otherwise call back in the context of its first request.
    if (socket._handle instanceof StreamHandle) socket._handle.asyncContext = this.asyncContext;
    socket.parser = request.parser = this;
    request.socket = socket;
    for (const event of ['data', 'end', 'close', 'drain']) socket.on(event, this.listeners[event]);
    if (request.timeoutCb) socket.once('timeout', request.timeoutCb);
    request.emit('socket', socket);
    request._flush();
  }

  /** Stops listening to the socket, or to those of its events. */
  leave(events = Object.keys(this.listeners)): void {
    for (const event of events) this.socket.removeListener(event, this.listeners[event]);
    if (this.socket.parser !== this) return;
    this.socket.parser = this.settings.parser = null;
    destroyed(this);
  }

  // The response

  private onData(chunk: Buffer | string): void {
    runInScope(this, this.feed, this, typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
    // What follows the response must not be taken for the next request's.
    if (this.answered && this.withinMessage) this.settings.shouldKeepAlive = false;
  }

  wantBody(): void {
    if (this.incoming !== null && this.socket.isPaused?.()) this.socket.resume();
  }

  protected onHead(text: string, facts: Facts, reason: string): void {
    const { settings: request, socket } = this;
    if (this.answered) {
      socket.destroy();
      this.halt();
      return;
    }
    const response = new incoming.IncomingMessage(socket);
    const status = statusOf(facts);
    this.arriving = incoming.takeHead(response, this, text, facts);
    this.incoming = response;
    response.statusCode = status;
    response.statusMessage = reason;
    if (request.method === 'CONNECT') response.upgrade = true;
    if (request.method === 'HEAD' || response.upgrade) this.skipBody();

    if (response.upgrade) request.res = response;
    else if (isInterim(response)) this.announceInterim(response);
    else this.announceResponse(response, facts);
  }

  private announceInterim(response: Response): void {
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor } = response;
    const { headers, rawHeaders } = response;
    const version = { httpVersion, httpVersionMajor, httpVersionMinor };
    if (statusCode === 100) this.settings.emit('continue');
    this.settings.emit('information', {
      statusCode,
      statusMessage,
      ...version,
      headers,
      rawHeaders,
    });
  }

  private announceResponse(response: Response, facts: Facts): void {
    const { settings: request, socket } = this;
    const state = stateOf(request);
    state.keepAlive &&= (facts & KEEPS_ALIVE) !== 0;
    request.res = response;
    response.req = request;
    measure(request, response);
    this.sent = request.writableFinished;
    response.on('end', () => this.onResponseRead());
    request.on('finish', () => this.onRequestSent());
    socket.on('timeout', this.relayTimeout);
    if (request.aborted || !request.emit('response', response)) response._dump();
  }

  protected onBody(piece: Buffer): void {
    if (this.incoming && !incoming.takeBody(this.incoming, piece)) this.socket.pause();
  }

  protected onMessageEnd(trailers: string | undefined): void {
    const { incoming: response, arriving } = this;
    if (response === null || arriving === null) return;
    this.wantBody();
    this.incoming = this.arriving = null;
    incoming.takeEnd(response, arriving, trailers);
    if (isInterim(response)) return;
    this.answered = true;
    if (response.upgrade) this.halt();
    this.leave(['data', 'end', 'drain']);
  }

  protected onHalted(rest: Buffer): void {
    const { res: response } = this.settings;
    if (response?.upgrade) this.handOver(response, rest);
  }

  private handOver(response: Response, rest: Buffer): void {
    const { settings: request, socket } = this;
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    if (request.timeoutCb) socket.removeListener('timeout', request.timeoutCb);
    if (request.listenerCount(event) === 0) {
      socket.destroy();
      return;
    }
    request.upgradeOrConnect = true;
    socket.emit('agentRemove');
    this.leave();
    socket._httpMessage = null;
    socket.readableFlowing = null;
    request.emit(event, response, socket, rest);
    close(request);
  }

  // Success

  private onResponseRead(): void {
    const { settings: request, socket } = this;
    if (request.timeoutCb) socket.removeListener('timeout', request.timeoutCb);
    socket.removeListener('timeout', this.relayTimeout);
    request._ended = true;
    if (!request.shouldKeepAlive) {
      if (socket.writable) closeSoon(socket);
    } else if (this.sent && !request.res?.aborted) {
      this.free();
    }
  }

  private onRequestSent(): void {
    const { settings: request } = this;
    if (this.sent) return;
    this.sent = true;
    if (request._ended && request.shouldKeepAlive && !request.destroyed) this.free();
  }

  private free(): void {
    const { settings: request, socket } = this;
    if (request.timeoutCb) socket.setTimeout?.(0);
    request.timeoutCb = null;
    request.destroyed = true;
    if (request.res) request.res.socket = null;
    this.leave(['close']);
    nextTick(() => {
      this.leave();
      close(request);
      socket.emit('free');
    });
  }

  // Failure

  private fail(error: unknown): void {
    this.failed = this.socket._hadError = true;
    failRequest(this.settings, error);
  }

  protected onFault(error: ParseError): void {
    this.leave(['data', 'end']);
    this.socket.destroy();
    this.fail(error);
  }

  private onError(error: Error): void {
    this.fail(error);
    this.finish();
    this.leave(['data', 'end']);
  }

  private onInputEnd(): void {
    if (!this.settings.res && !this.failed) this.fail(connectionReset('socket hang up'));
    this.finish();
    this.socket.destroy();
  }

  private onClose(): void {
    const { settings: request } = this;
    const { res: response } = request;
    request.destroyed = true;
    if (response && !response.complete) response.destroy(connectionReset('aborted'));
    if (!response && !this.failed) this.fail(connectionReset('socket hang up'));
    close(request);
    this.leave(['data', 'end']);
  }
}

function isInterim({ statusCode, upgrade }: Response): boolean {
  return Number(statusCode) >= 100 && Number(statusCode) < 200 && statusCode !== 101 && !upgrade;
}

function measure(request: ClientRequest, response: Response): void {
  if (onResponse.hasSubscribers) onResponse.publish({ request, response });
  const { startTime, method, protocol, host, path } = request;
  if (startTime === undefined) return;
  const { statusCode, statusMessage, headers } = response;
  recordEntry('http', 'HttpClient', startTime, {
    req: { method, url: `${protocol}//${host}${path}`, headers: request.getHeaders() },
    res: { statusCode, statusMessage, headers },
  });
}
