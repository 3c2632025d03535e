// The state of a message that is being sent. It is apart from the message, whose prototype
// frameworks replace, so that its shape never changes.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import type { Header } from 'gyre:internal/http/header-list';
import type { Wire } from 'gyre:internal/http/wire';
import type { Done } from 'gyre:internal/stream/side';

export type Chunk = string | Uint8Array | Buffer;

export interface Piece {
  data: Chunk;
  encoding: string | undefined;
  callback: Done | undefined;
}

/** A server's options, or a request's own. */
export interface SendingSettings {
  highWaterMark?: number;
  /** In lower case. The values of each go on one line. */
  uniqueHeaders?: ReadonlySet<string>;
  rejectNonStandardBodyWrites?: boolean;
  /** A header's value may have control characters that cannot end its line. */
  relaxed?: boolean;
}

/** The server's connection that a response belongs to. */
export interface Carrier {
  /** Bytes have been queued for a turn on the socket, or have left that queue. */
  countQueued(change: number): void;
  /** Before the 'finish' event. */
  onSent(): void;
}

export const NO_SETTINGS: SendingSettings = {};

export class Sending {
  settings: SendingSettings = NO_SETTINGS;
  carrier: Carrier | null = null;
  socket: Wire | null = null;

  headers: Header[] | null = null;
  /** The roles of headers that the program has removed, and that must not be supplied for it. */
  removed = 0;
  /** Once it is composed, the headers can change no more. */
  head: string | null = null;
  headSent = false;
  trailer = '';

  sendDate = false;
  hasBody = true;
  chunked = false;
  chunkedByDefault = true;
  contentLength: number | null = null;
  strictLength = false;
  /** Counted only under strictLength. */
  bodyLength = 0;
  keepAlive = true;
  /** The Keep-Alive line, if there is to be one. */
  keepAliveTerms = '';
  /** The connection has had its share of requests. */
  exhausted = false;
  /** The connection closes after it. */
  last = false;

  /** What waits for a socket. */
  queue: Piece[] | null = null;
  queuedSize = 0;
  corked = 0;
  needDrain = false;
  /** end() has been called. */
  finished = false;
  destroyed = false;
  closed = false;
  errored: unknown = null;
}

export const sending = Symbol('sending');
