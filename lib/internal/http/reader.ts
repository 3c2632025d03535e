// Feeds the chunks of a connection to the native parser, and calls back with what it finds. It
// borrows a parser only while a message is under way.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { Facts } from 'gyre:internal/http/head';
import { headLimit, isLenient, type ParserSettings } from 'gyre:internal/http/wire';
import { once } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/http';

// Event::Kind and HttpParser::Slot, in src/native/http.
const [STARVED, HEAD, BODY, END, FAULT] = [0, 1, 2, 3, 4];
const [KIND, POSITION, START, STOP, FACTS, AT_REST, WITHIN_MESSAGE] = [0, 1, 2, 3, 4, 5, 6];

const sharedReport = once(() => new Int32Array(WITHIN_MESSAGE + 1));
const spare = { parsers: [] as native.HttpParser[], most: 1000 };

export function setSpareParserLimit(most: number): void {
  spare.most = most;
}

export interface ParseError extends Error {
  code: string;
  reason: string;
  bytesParsed?: number;
  rawPacket?: Buffer;
}

export abstract class Reader {
  /** Part of a message has arrived, and not its end. */
  withinMessage = false;
  private parser: native.HttpParser | null = null;
  private reading = false;
  private halted = false;
  /** Input that came in during a callback, or that an exception has left unread. */
  private backlog: Buffer | null = null;

  protected abstract get settings(): ParserSettings;
  protected abstract get readsRequests(): boolean;
  /** `subject` is the target of a request, or the reason of a response. */
  protected abstract onHead(text: string, facts: Facts, subject: string): void;
  protected abstract onBody(piece: Buffer): void;
  protected abstract onMessageEnd(trailers: string | undefined): void;
  protected abstract onFault(error: ParseError): void;
  /** After halt(), with what was left of the chunk. */
  protected abstract onHalted(rest: Buffer): void;

  /** The next byte would begin a message. */
  protected get atRest(): boolean {
    return this.parser === null && this.backlog === null && !this.reading;
  }

  /** From a callback: reads no further in this chunk. */
  protected halt(): void {
    this.halted = this.reading;
  }

  /** From onHead(): the response has no body, whatever its headers say. */
  protected skipBody(): void {
    if (this.parser) native.skipBody(this.parser);
  }

  feed(given: Buffer): void {
    this.backlog = this.backlog === null ? given : Buffer.concat([this.backlog, given]);
    while (this.backlog !== null && !this.reading) {
      const chunk = this.backlog;
      this.backlog = null;
      this.read(chunk);
    }
  }

  /** Runs callbacks for a message that did not come through feed(), as if it had. */
  protected beginElsewhere(): void {
    this.reading = true;
  }

  protected endElsewhere(): void {
    this.reading = this.halted = false;
    if (this.backlog !== null) nextTick(() => this.feed(Buffer.alloc(0)));
  }

  /** The input has ended, which may end a body too. False if it cuts a message short. */
  protected finish(): boolean {
    if (this.parser === null || this.reading) return true;
    const outcome = native.finish(this.parser);
    if (outcome === END) this.onMessageEnd(undefined);
    return outcome !== FAULT;
  }

  protected parseError(): ParseError {
    const [code, reason] = native.fault(this.parser as native.HttpParser);
    const message = code === 'HPE_INVALID_EOF_STATE' ? 'Parse Error' : `Parse Error: ${reason}`;
    return Object.assign(new Error(message), { code, reason });
  }

  private read(chunk: Buffer): void {
    const report = sharedReport();
    const parser = this.parser ?? this.borrowParser(report);
    let position = 0;
    let kind = HEAD;
    let rests = false;
    let threw = true;
    this.reading = true;
    try {
      while (kind !== STARVED && kind !== FAULT && !this.halted) {
        const text = native.next(parser, chunk, position);
        kind = report[KIND];
        position = report[POSITION];
        rests = report[AT_REST] !== 0;
        this.withinMessage = report[WITHIN_MESSAGE] !== 0;
        if (kind === BODY) this.onBody(chunk.subarray(report[START], report[STOP]));
        else if (kind === END) this.onMessageEnd(text);
        else if (kind === HEAD && text !== undefined) {
          this.onHead(text, report[FACTS], text.slice(report[START], report[STOP]));
        }
      }
      threw = false;
    } finally {
      this.reading = false;
      if (rests) this.returnParser(parser);
      if (threw) this.resumeLater(chunk.subarray(position));
    }
    if (kind === FAULT) {
      this.onFault(Object.assign(this.parseError(), { bytesParsed: position, rawPacket: chunk }));
    } else if (this.halted) {
      this.halted = false;
      this.onHalted(this.withBacklog(chunk.subarray(position)));
    }
  }

  private withBacklog(rest: Buffer): Buffer {
    const { backlog } = this;
    this.backlog = null;
    return backlog === null ? rest : Buffer.concat([rest, backlog]);
  }

  /** A program may survive the exception, and the connection then goes on. */
  private resumeLater(rest: Buffer): void {
    this.backlog = this.withBacklog(rest);
    nextTick(() => this.feed(Buffer.alloc(0)));
  }

  private borrowParser(report: Int32Array): native.HttpParser {
    const parser = spare.parsers.pop() ?? native.makeParser(report);
    const { settings } = this;
    const relaxed = settings.httpValidation === 'relaxed';
    native.reset(parser, this.readsRequests, isLenient(settings), relaxed, headLimit(settings));
    this.parser = parser;
    return parser;
  }

  private returnParser(parser: native.HttpParser): void {
    this.parser = null;
    if (spare.parsers.length < spare.most) spare.parsers.push(parser);
  }
}
