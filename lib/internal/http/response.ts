// http.ServerResponse
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { channel } from 'gyre:internal/diagnostics/channel';
import { CHUNKED, compose, flat, type GivenHeaders } from 'gyre:internal/http/compose';
import { httpErrors } from 'gyre:internal/http/errors';
import { breaksLine, checkedName, checkValue } from 'gyre:internal/http/field-names';
import { linksOf, pairsOf } from 'gyre:internal/http/given-headers';
import type { HeaderValue } from 'gyre:internal/http/header-list';
import type { IncomingMessage } from 'gyre:internal/http/incoming';
import { announceClose, OutgoingMessage, stateOf } from 'gyre:internal/http/outgoing';
import { type SendingSettings, sending } from 'gyre:internal/http/sending';
import { STATUS_CODES } from 'gyre:internal/http/status-codes';
import type { Wire } from 'gyre:internal/http/wire';
import type { Done } from 'gyre:internal/stream/side';

const onCreated = channel('http.server.response.created');

const WITH_BODY = { forbidsBody: false };
const WITHOUT_BODY = { forbidsBody: true };

/** The last line made for each status, which is nearly always the one wanted next. */
const statusLines = new Map<number, { reason: unknown; line: string }>();

function statusLine(status: number, reason: string): string {
  const last = statusLines.get(status);
  if (last?.reason === reason) return last.line;
  const text = `${reason}`;
  if (breaksLine(text)) throw httpErrors.ERR_INVALID_CHAR('statusMessage');
  const line = `HTTP/1.1 ${status} ${text}\r\n`;
  if (text === STATUS_CODES[status]) statusLines.set(status, { reason: text, line: flat(line) });
  return line;
}

/** Those given to writeHead() replace those set earlier. A list may repeat a name. */
function overrideHeaders(response: Shape, headers: GivenHeaders): void {
  const pairs = pairsOf(headers).filter(([name]) => name);
  if (Array.isArray(headers)) for (const [name] of pairs) response.removeHeader(name);
  for (const [name, value] of pairs) {
    if (Array.isArray(headers)) response.appendHeader(name, value);
    else response.setHeader(name, value);
  }
}

function onSocketClose(this: Wire): void {
  const response = this._httpMessage as Shape | null | undefined;
  if (response) announceClose(response, stateOf(response));
}

class Shape extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _sent100: boolean;
  declare _expect_continue: boolean;
  declare writeHeader: this['writeHead'];

  writeHead(given: number, reason?: string | GivenHeaders, headers?: GivenHeaders): this {
    const state = stateOf(this);
    if (state.head) throw httpErrors.ERR_HTTP_HEADERS_SENT('write');
    const status = given | 0;
    if (status < 100 || status > 999) throw httpErrors.ERR_HTTP_INVALID_STATUS_CODE(given);
    const hasReason = typeof reason === 'string';
    const message = hasReason ? reason : this.statusMessage || (STATUS_CODES[status] ?? 'unknown');
    let fields = hasReason ? headers : (headers ?? reason);
    this.statusMessage = message;
    this.statusCode = status;
    if (fields && state.headers !== null) {
      overrideHeaders(this, fields);
      fields = undefined;
    }
    const forbidsBody = status === 204 || status === 304;
    if (forbidsBody || status < 200) state.hasBody = false;
    // The client may yet send the body that it was not asked for.
    if (this._expect_continue && !this._sent100) state.keepAlive = false;
    compose(state, statusLine(status, message), fields, forbidsBody ? WITHOUT_BODY : WITH_BODY);
    return this;
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeInformation(status: number, headers?: GivenHeaders | null, callback?: Done): boolean {
    if (this._header) throw httpErrors.ERR_HTTP_HEADERS_SENT('write');
    check.integer('statusCode', status, { min: 100, max: 199 });
    if (status === 101) throw httpErrors.ERR_HTTP_INVALID_STATUS_CODE(status);
    let head = statusLine(status, STATUS_CODES[status] ?? 'unknown');
    for (const [name, value] of pairsOf(headers ?? {})) {
      const text = `${value}`;
      checkValue(name, value && text, stateOf(this).settings.relaxed);
      head += `${checkedName(name).prefix}${text}\r\n`;
    }
    return this._writeRaw(`${head}\r\n`, 'latin1', callback);
  }

  writeContinue(callback?: Done): void {
    this.writeInformation(100, null, callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: Done): void {
    this.writeInformation(102, null, callback);
  }

  writeEarlyHints(hints: Record<string, HeaderValue>, callback?: Done): void {
    const { link, ...others } = check.object('hints', hints);
    const Link = link === undefined || link === null ? '' : linksOf(link);
    if (Link !== '') this.writeInformation(103, { Link, ...others }, callback);
  }

  /** For a socket of the program's own. A server's connections do the same by themselves. */
  assignSocket(socket: Wire): void {
    if (socket._httpMessage) throw httpErrors.ERR_HTTP_SOCKET_ASSIGNED();
    socket._httpMessage = this;
    socket.on('close', onSocketClose);
    this.socket = socket;
    this.emit('socket', socket);
    this._flush();
  }

  detachSocket(socket: Wire): void {
    socket.removeListener('close', onSocketClose);
    socket._httpMessage = null;
    this.socket = null;
  }
}

Object.assign(Shape.prototype, {
  statusCode: 200,
  statusMessage: undefined,
  _sent100: false,
  _expect_continue: false,
  writeHeader: Shape.prototype.writeHead,
});

export type ServerResponse = Shape;
export const ServerResponse = callable(
  Shape,
  function ServerResponse(request: IncomingMessage, options?: SendingSettings) {
    OutgoingMessage.call(this, options);
    const state = this[sending];
    this.req = request;
    // Own from the start, unless a subclass has other defaults, so that the shape never changes.
    if (this.statusCode === 200) this.statusCode = 200;
    if (this.statusMessage === undefined) this.statusMessage = undefined;
    state.sendDate = true;
    state.hasBody = request.method !== 'HEAD';
    // As in Node, a request that was never parsed has null there, and so counts as HTTP/1.0.
    if (Number(request.httpVersionMajor) < 1 || Number(request.httpVersionMinor) < 1) {
      state.chunkedByDefault = CHUNKED.test(`${request.headers.te}`);
      state.keepAlive = false;
    }
    if (onCreated.hasSubscribers) onCreated.publish({ request, response: this });
  },
);
