// What a server keeps for itself, and what its connections ask of it.
import { flat } from 'gyre:internal/http/compose';
import type { Connection } from 'gyre:internal/http/connection';
import type { IncomingMessage } from 'gyre:internal/http/incoming';
import type { ServerResponse } from 'gyre:internal/http/response';
import { type SendingSettings, sending } from 'gyre:internal/http/sending';
import type { Server } from 'gyre:internal/http/server';
import { STATUS_CODES } from 'gyre:internal/http/status-codes';
import type { Wire } from 'gyre:internal/http/wire';
import type { Timeout } from 'gyre:internal/timers/timeout';

export const inner = Symbol('http.Server');

export interface ServerState {
  readonly Request: typeof IncomingMessage;
  readonly Response: typeof ServerResponse;
  readonly settings: SendingSettings;
  readonly connections: Set<Connection>;
  /** Looks for requests that are too slow in coming. */
  patrol: Timeout | null;
  /** The Keep-Alive line, and the values that it was made from. */
  terms: { timeout: number; most: number | null; line: string };
}

export function keepAliveTerms(server: Server): string {
  const state = server[inner];
  const { keepAliveTimeout: timeout, maxRequestsPerSocket: most } = server;
  if (timeout !== state.terms.timeout || most !== state.terms.most) {
    const quota = Number(most) > 0 ? `, max=${Number(most)}` : '';
    const line = timeout ? `Keep-Alive: timeout=${Math.floor(timeout / 1000)}${quota}\r\n` : '';
    state.terms = { timeout, most, line: flat(line) };
  }
  return state.terms.line;
}

const STATUS_FOR_CODE = new Map([
  ['HPE_HEADER_OVERFLOW', 431],
  ['HPE_CHUNK_EXTENSIONS_OVERFLOW', 413],
  ['ERR_HTTP_REQUEST_TIMEOUT', 408],
]);

/** Ends a connection that has failed, unless the program listens for 'clientError'. */
export function refuseClient(server: Server, socket: Wire, error: Error & { code?: string }): void {
  if (server.emit('clientError', error, socket)) return;
  const midResponse = (socket._httpMessage as ServerResponse | null)?.[sending].headSent;
  if (socket.writable && !midResponse) {
    const status = STATUS_FOR_CODE.get(`${error.code}`) ?? 400;
    socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
  }
  socket.destroy(error);
}
