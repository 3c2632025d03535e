// Writes the head of a message, and settles on the way how its body is framed and whether the
// connection outlasts it.
import { errors } from 'gyre:internal/errors';
import { currentDate } from 'gyre:internal/http/date';
import { httpErrors } from 'gyre:internal/http/errors';
import * as field from 'gyre:internal/http/field-names';
import type { HeaderValue } from 'gyre:internal/http/header-list';
import type { Sending } from 'gyre:internal/http/sending';

/** An object, a list of names and values in turn, or a list of pairs. */
export type GivenHeaders = Record<string, HeaderValue | undefined> | readonly unknown[];

const CLOSE = /\bclose\b/i;
export const CHUNKED = /\bchunked\b/i;

const date = { text: '', line: '' };

function dateLine(): string {
  const text = currentDate();
  if (text !== date.text) {
    date.text = text;
    date.line = flat(`Date: ${text}\r\n`);
  }
  return date.line;
}

/** For a piece of many heads: V8 would otherwise walk its parts again for each. */
export function flat(text: string): string {
  return text.split('').join('');
}

class Composer {
  readonly state: Sending;
  text: string;
  /** The roles of the headers so far. */
  given = 0;

  constructor(state: Sending, firstLine: string) {
    this.state = state;
    this.text = firstLine;
  }

  add(name: field.FieldName, value: unknown): void {
    if (!Array.isArray(value)) {
      this.addLine(name, value);
    } else if (
      this.state.settings.uniqueHeaders?.has(name.key) ||
      (name.key === 'cookie' && value.length > 1)
    ) {
      this.addLine(name, value.join('; '));
    } else {
      for (const each of value) this.addLine(name, each);
    }
  }

  addGiven(headers: GivenHeaders): void {
    if (!Array.isArray(headers)) {
      for (const name in headers) {
        if (Object.hasOwn(headers, name)) this.add(field.checkedName(name), headers[name as never]);
      }
    } else if (Array.isArray(headers[0])) {
      for (const [name, value] of headers) this.add(field.checkedName(name), value);
    } else {
      if (headers.length % 2 !== 0) throw errors.ERR_INVALID_ARG_VALUE('headers', headers);
      for (let i = 0; i < headers.length; i += 2) {
        this.add(field.checkedName(headers[i]), headers[i + 1]);
      }
    }
  }

  // Checked here, whatever setHeader() saw: an array or an object may have changed since.
  private addLine(name: field.FieldName, value: unknown): void {
    const text = `${value}`;
    if (typeof value !== 'number') {
      field.checkValue(name.spelling, value && text, this.state.settings.relaxed);
    }
    this.text += `${name.prefix}${text}\r\n`;
    if (name.role !== 0) this.heed(name.role, text);
  }

  private heed(role: number, value: string): void {
    const { state } = this;
    this.given |= role;
    state.removed &= ~role;
    if (role === field.CONTENT_LENGTH) state.contentLength = Number(value);
    else if (role === field.TRANSFER_ENCODING) state.chunked ||= CHUNKED.test(value);
    else if (role === field.CONNECTION && CLOSE.test(value)) state.last = true;
    else if (role === field.CONNECTION) state.keepAlive = true;
  }

  addConnection(pooled: boolean): void {
    const { state, given } = this;
    if (state.removed & field.CONNECTION) state.last = !state.keepAlive;
    if ((state.removed | given) & field.CONNECTION) return;
    const framed = state.chunkedByDefault || (given & field.CONTENT_LENGTH) !== 0 || pooled;
    if (!state.keepAlive || !framed) state.last = true;
    if (!state.keepAlive || !framed || state.exhausted) {
      this.text += 'Connection: close\r\n';
    } else {
      const terms = given & field.KEEP_ALIVE ? '' : state.keepAliveTerms;
      this.text += `Connection: keep-alive\r\n${terms}`;
    }
  }

  addFraming(): void {
    const { state, given } = this;
    if (given & (field.CONTENT_LENGTH | field.TRANSFER_ENCODING)) return;
    const mayGiveLength = !(given & field.TRAILER) && !(state.removed & field.CONTENT_LENGTH);
    if (!state.hasBody) {
      state.chunked = false;
    } else if (state.chunkedByDefault && mayGiveLength && state.contentLength !== null) {
      this.text += `Content-Length: ${state.contentLength}\r\n`;
    } else if (state.chunkedByDefault && !(state.removed & field.TRANSFER_ENCODING)) {
      this.text += 'Transfer-Encoding: chunked\r\n';
      state.chunked = true;
    } else {
      state.last = true;
    }
  }
}

export interface Occasion {
  /** A 204 or a 304. */
  forbidsBody?: boolean;
  /** A request through an agent. */
  pooled?: boolean;
}

/** With no `headers`, those that were set are used. Returns the roles of those given. */
export function compose(
  state: Sending,
  firstLine: string,
  headers: GivenHeaders | undefined | null,
  occasion: Occasion,
): number {
  const composer = new Composer(state, firstLine);
  if (headers) composer.addGiven(headers);
  else if (state.headers) for (const { name, value } of state.headers) composer.add(name, value);

  if (state.sendDate && !(composer.given & field.DATE)) composer.text += dateLine();
  // The peer may or may not expect a last chunk, so the connection is of no further use.
  if (state.chunked && occasion.forbidsBody) state.chunked = state.keepAlive = false;
  composer.addConnection(occasion.pooled === true);
  composer.addFraming();
  if (composer.given & field.TRAILER && !state.chunked) throw httpErrors.ERR_HTTP_TRAILER_INVALID();
  state.head = `${composer.text}\r\n`;
  state.headSent = false;
  return composer.given;
}
