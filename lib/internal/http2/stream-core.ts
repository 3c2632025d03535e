// What an Http2Stream keeps to itself: its two directions, and the steps by which it closes.
import { encodingId, UTF8 } from 'gyre:internal/buffer/encodings';
import { type AsyncContext, created, currentContext, destroyed } from 'gyre:internal/context';
import { errorMonitor } from 'gyre:internal/events/emitter';
import { CANCEL, INTERNAL_ERROR, NO_ERROR } from 'gyre:internal/http2/constants';
import { h2Errors } from 'gyre:internal/http2/errors';
import { clientChannels, serverChannels } from 'gyre:internal/http2/figures';
import type { Block, Draft, Headers } from 'gyre:internal/http2/headers';
import { stopIdleTimer, type Watched } from 'gyre:internal/http2/idle';
import type { SessionCore } from 'gyre:internal/http2/session-core';
import type { Http2Stream } from 'gyre:internal/http2/stream';
import type { Chunk } from 'gyre:internal/net/stream-handle';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';
import type { Done } from 'gyre:internal/stream/side';
import { setImmediate } from 'gyre:internal/timers/immediate';
import type { Timeout } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/http2';

export interface Entry {
  chunk: unknown;
  encoding?: string;
}

/** Milliseconds from the stream's start, kept only while a PerformanceObserver watches. */
interface Times {
  readonly start: number;
  firstByte?: number;
  firstByteSent?: number;
  firstHeader?: number;
}

export class StreamCore implements Watched {
  asyncContext: AsyncContext = currentContext();
  readonly stream: Http2Stream;
  readonly session: SessionCore;
  /** 0 while a request waits for its session to connect. */
  id = 0;
  idle: Timeout | undefined;

  sent: Draft | undefined;
  sentInfo: Headers[] | undefined;
  sentTrailers: Headers | undefined;
  headRequest = false;
  waitsForTrailers = false;
  trailersReady = false;
  /** The end of the body has been queued. */
  sealed = false;
  /** The body comes from a file, and not through write(). */
  sendsFile = false;

  endAfterHeaders = false;
  remoteEnded = false;
  hasResponse = false;

  /** A reset has been asked for, or the stream is gone. */
  closed = false;
  /** The connection has no more to do with it. What was received may still be unread. */
  gone = false;
  aborted = false;
  rstCode = NO_ERROR;

  #whenOpen: (() => void)[] | undefined;
  #afterWrite: Done | undefined;
  /** Received, but not yet given back to the peer's window. */
  #unconsumed = 0;
  #bytesRead = 0;
  #bytesQueued = 0;
  readonly #times: Times | undefined = isObserved('http2') ? { start: now() } : undefined;

  constructor(stream: Http2Stream, session: SessionCore) {
    this.stream = stream;
    this.session = session;
    created(this, 'HTTP2STREAM');
  }

  get channels(): typeof serverChannels {
    return this.session.isClient ? clientChannels : serverChannels;
  }

  open(id: number): void {
    this.id = id;
    this.session.enrol(this);
    const actions = this.#whenOpen;
    this.#whenOpen = undefined;
    if (actions) for (const action of actions) action();
  }

  #postpone(action: () => void): void {
    this.#whenOpen ??= [];
    this.#whenOpen.push(action);
  }

  touch(): void {
    this.idle?.refresh();
  }

  progress(): number | undefined {
    if (this.#afterWrite === undefined || this.id === 0) return undefined;
    return this.#bytesQueued - native.unsent(this.session.handle, this.id);
  }

  #mark(moment: Exclude<keyof Times, 'start'>): void {
    if (this.#times) this.#times[moment] ??= now() - this.#times.start;
  }

  // Receiving

  takeHeaders({ headers, flags, raw }: Block): void {
    const { stream } = this;
    this.touch();
    this.#mark('firstHeader');
    if (this.hasResponse || !this.session.isClient) {
      stream.emit('trailers', headers, flags, raw);
    } else if ((headers[':status'] as number) < 200) {
      if (headers[':status'] === 100) stream.emit('continue');
      stream.emit('headers', headers, flags, raw);
    } else {
      this.hasResponse = true;
      if (headers[':status'] === 421) this.session.forgetOrigin(this.sent);
      const { finish } = clientChannels;
      if (finish.hasSubscribers) finish.publish({ stream, headers, flags });
      stream.emit(this.id % 2 === 0 ? 'push' : 'response', headers, flags, raw);
    }
  }

  takeData(bytes: Uint8Array): void {
    this.touch();
    this.#mark('firstByte');
    this.#bytesRead += bytes.length;
    this.#unconsumed += bytes.length;
    if (this.stream.push(bytes)) this.reopenWindow();
  }

  takeEnd(): void {
    this.remoteEnded = true;
    this.stream.push(null);
    // 'end' waits for a reader, who may come only after an await.
    if (!this.isIgnored) this.stream.read(0);
  }

  reopenWindow(): void {
    if (this.#unconsumed === 0 || this.remoteEnded) return;
    native.consume(this.session.handle, this.id, this.#unconsumed);
    this.#unconsumed = 0;
    this.session.pump.wake();
  }

  get isIgnored(): boolean {
    return !this.stream.readableDidRead && this.stream.readableFlowing === null;
  }

  // Sending

  /** `done` runs once all of it is in frames, so the peer's window holds the writer back. */
  write(entries: readonly Entry[], done: Done): void {
    this.#afterWrite = done;
    if (this.id === 0) {
      this.#postpone(() => this.write(entries, done));
      return;
    }
    const before = this.#bytesQueued;
    for (const { chunk, encoding } of entries) {
      const id = typeof chunk === 'string' ? (encodingId(encoding) ?? UTF8) : UTF8;
      this.#bytesQueued += native.write(this.session.handle, this.id, chunk as Chunk, id);
    }
    this.touch();
    this.sealIfComplete();
    if (this.#bytesQueued === before) this.finishWrite();
    else this.session.pump.wake();
  }

  finishWrite(): void {
    const done = this.#afterWrite;
    if (done === undefined) return;
    this.#afterWrite = undefined;
    this.touch();
    this.#mark('firstByteSent');
    done();
  }

  /** Looks ahead of _final(), so that the last piece of a body can carry its end. */
  sealIfComplete(): void {
    const { stream } = this;
    if (this.sealed || this.sendsFile || this.id === 0 || this.sent === undefined) return;
    if (!stream.writableEnded || stream._writableState.bufferedRequestCount > 0) return;
    // A body that was cut short must not look whole.
    if (stream.destroyed || this.rstCode !== NO_ERROR) return;
    this.sealed = true;
    native.end(this.session.handle, this.id, this.waitsForTrailers);
    this.session.pump.wake();
  }

  final(done: Done): void {
    if (this.id === 0) {
      this.#postpone(() => this.final(done));
      return;
    }
    this.sealIfComplete();
    done();
    this.dismissUpload();
  }

  askForTrailers(): void {
    if (this.closed && this.rstCode !== NO_ERROR) return;
    this.trailersReady = true;
    if (!this.stream.emit('wantTrailers')) this.stream.sendTrailers({});
  }

  /** A server that has answered, and shows no interest in the request's body, asks for no more. */
  dismissUpload(): void {
    if (this.session.isClient || this.remoteEnded || !this.sealed || this.waitsForTrailers) return;
    setImmediate(() => {
      if (this.isIgnored && !this.remoteEnded) this.stream.close();
    });
  }

  // Closing

  #markClosed(code: number): void {
    const { stream } = this;
    this.closed = true;
    this.rstCode = code;
    stopIdleTimer(this);
    if (!stream.writableEnded) {
      this.aborted = true;
      stream.emit('aborted');
      stream.end();
    }
  }

  #announceClose(): void {
    const { close } = this.channels;
    if (close.hasSubscribers) close.publish({ stream: this.stream });
  }

  #reset(): void {
    if (this.id === 0) {
      this.#postpone(() => this.#reset());
    } else if (!this.gone && !this.session.destroyed) {
      native.reset(this.session.handle, this.id, this.rstCode);
      this.session.pump.wake();
    }
  }

  /** Without an error, what has been written is sent first. */
  close(code: number): void {
    this.#markClosed(code);
    if (code !== NO_ERROR || this.stream.writableFinished) this.#reset();
    else this.stream.once('finish', () => this.#reset());
    this.#announceClose();
  }

  takeClose(code: number): void {
    const { stream } = this;
    this.gone = true;
    if (!this.closed) {
      this.#markClosed(code);
      this.#announceClose();
    }
    this.finishWrite();
    if (this.rstCode !== NO_ERROR || !stream.readable) {
      stream.destroy();
      return;
    }
    // A stream that has failed, as by a write after its end, emits no 'end'.
    const destroy = (): void => void stream.destroy();
    stream.on('end', destroy).on(errorMonitor, destroy);
    stream.push(null);
    if (!this.session.isClient && this.isIgnored) stream.resume();
    else stream.read(0);
  }

  /** Returns the error that the stream ends with. */
  destroy(given: unknown): unknown {
    const { stream, session } = this;
    if (!this.closed) {
      const failure = (given as Error | null)?.name === 'AbortError' ? CANCEL : INTERNAL_ERROR;
      this.#markClosed(given ? session.endCode || failure : NO_ERROR);
      this.#announceClose();
    }
    this.#reset();
    this.finishWrite();
    stream.push(null);
    const code = this.rstCode;
    const isQuiet = code === NO_ERROR || code === CANCEL;
    const error = given ?? (isQuiet ? null : h2Errors.ERR_HTTP2_STREAM_ERROR(code));
    if (error && this.channels.error.hasSubscribers) this.channels.error.publish({ stream, error });
    if (this.#times) this.#record(this.#times);
    destroyed(this);
    session.release(this);
    return error;
  }

  #record({ start, firstByte = 0, firstByteSent = 0, firstHeader = 0 }: Times): void {
    this.session.streamTime += now() - start;
    recordEntry('http2', 'Http2Stream', start, {
      id: this.id,
      bytesRead: this.#bytesRead,
      bytesWritten: this.#bytesQueued,
      timeToFirstByte: firstByte,
      timeToFirstByteSent: firstByteSent,
      timeToFirstHeader: firstHeader,
    });
  }
}
