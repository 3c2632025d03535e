// Decides which of a server's listeners gets a request, or answers it without them.

import { channel } from 'gyre:internal/diagnostics/channel';
import { beginRequest } from 'gyre:internal/doctor/requests';
import { type Facts, HAS_EXPECT, HAS_HOST, majorOf, minorOf } from 'gyre:internal/http/head';
import type { IncomingMessage, Received } from 'gyre:internal/http/incoming';
import type { ServerResponse } from 'gyre:internal/http/response';
import type { Sending } from 'gyre:internal/http/sending';
import type { Server } from 'gyre:internal/http/server';
import type { Wire } from 'gyre:internal/http/wire';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';

const onStart = channel('http.server.request.start');
const onFinish = channel('http.server.response.finish');

export interface Exchange {
  readonly request: IncomingMessage;
  readonly received: Received;
  readonly response: ServerResponse;
  readonly state: Sending;
  next: Exchange | null;
  /** By which the watchdog knows it. */
  ticket: number;
  /** Only while a PerformanceObserver watches. */
  startTime?: number;
}

const CONTINUE = /\b100-continue\b/i;

function meetExpectation(server: Server, { request, response }: Exchange): void {
  if (!CONTINUE.test(`${request.headers.expect}`)) {
    if (!server.emit('checkExpectation', request, response)) response.writeHead(417).end();
    return;
  }
  response._expect_continue = true;
  if (server.emit('checkContinue', request, response)) return;
  response.writeContinue();
  server.emit('request', request, response);
}

/** `ordinal` counts the connection's requests from 1. */
export function admit(
  server: Server,
  socket: Wire,
  exchange: Exchange,
  facts: Facts,
  ordinal: number,
): void {
  const { request, response } = exchange;
  exchange.ticket = beginRequest(request.method ?? '', request.url ?? '', server._events?.request);
  if (isObserved('http')) exchange.startTime = now();
  if (onStart.hasSubscribers) onStart.publish({ request, response, socket, server });

  const isCurrent = majorOf(facts) === 1 && minorOf(facts) === 1;
  const quota = (isCurrent && server.maxRequestsPerSocket) || Infinity;
  if (ordinal >= quota) exchange.state.exhausted = true;
  if (isCurrent && !(facts & HAS_HOST) && server.requireHostHeader) {
    response.writeHead(400, ['Connection', 'close']).end();
  } else if (ordinal > quota) {
    server.emit('dropRequest', request, socket);
    response.writeHead(503).end();
  } else if (isCurrent && facts & HAS_EXPECT) {
    meetExpectation(server, exchange);
  } else {
    server.emit('request', request, response);
  }
}

/** Tells those who watch that the response has been sent. */
export function measureExchange(server: Server, socket: Wire, exchange: Exchange): void {
  const { request, response, startTime } = exchange;
  if (onFinish.hasSubscribers) onFinish.publish({ request, response, socket, server });
  if (startTime === undefined) return;
  const { statusCode, statusMessage } = response;
  recordEntry('http', 'HttpRequest', startTime, {
    req: { method: request.method, url: request.url, headers: request.headers },
    res: { statusCode, statusMessage, headers: response.getHeaders() },
  });
}
