// Http2Stream: what the streams of clients and servers share.
import * as check from 'gyre:internal/check';
import type { Listener } from 'gyre:internal/events/emitter';
import { NO_ERROR } from 'gyre:internal/http2/constants';
import { h2Errors } from 'gyre:internal/http2/errors';
import { streamFigures } from 'gyre:internal/http2/figures';
import { Draft, type Headers, OF_TRAILERS } from 'gyre:internal/http2/headers';
import { setIdleTimer } from 'gyre:internal/http2/idle';
import type { Http2Session } from 'gyre:internal/http2/session';
import type { SessionCore } from 'gyre:internal/http2/session-core';
import { StreamCore } from 'gyre:internal/http2/stream-core';
import { lazy } from 'gyre:internal/lazy';
import { Duplex } from 'gyre:internal/stream/duplex';
import type { Done } from 'gyre:internal/stream/side';
import * as native from 'gyre:native/http2';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

export const core = Symbol('core');
export const customInspect = Symbol.for('nodejs.util.inspect.custom');

export function described(name: string, shown: object, options: object): string {
  return `${name} ${inspection().inspect(shown, { ...options, depth: 2 })}`;
}

const AS_DUPLEX = { allowHalfOpen: true, decodeStrings: false, autoDestroy: false };

export class Http2Stream extends Duplex {
  declare [core]: StreamCore;

  constructor(session: SessionCore) {
    super(AS_DUPLEX);
    this[core] = new StreamCore(this, session);
  }

  get id(): number | undefined {
    return this[core].id || undefined;
  }

  get pending(): boolean {
    return this[core].id === 0;
  }

  get session(): Http2Session | undefined {
    return this.destroyed ? undefined : this[core].session.session;
  }

  get aborted(): boolean {
    return this[core].aborted;
  }

  get bufferSize(): number {
    return this.writableLength;
  }

  override get closed(): boolean {
    return this[core].closed;
  }

  get endAfterHeaders(): boolean {
    return this[core].endAfterHeaders;
  }

  get headRequest(): boolean {
    return this[core].headRequest;
  }

  get headersSent(): boolean {
    return this[core].sent !== undefined;
  }

  get rstCode(): number {
    return this[core].rstCode;
  }

  get sentHeaders(): Headers | undefined {
    return this[core].sent?.headers;
  }

  get sentInfoHeaders(): Headers[] | undefined {
    return this[core].sentInfo;
  }

  get sentTrailers(): Headers | undefined {
    return this[core].sentTrailers;
  }

  get state(): Record<string, number> {
    const { session, id } = this[core];
    return id === 0 || this.destroyed || session.destroyed ? {} : streamFigures(session.handle, id);
  }

  override _read(): void {
    this[core].reopenWindow();
  }

  override end(chunk?: unknown, encoding?: string | Done | null, callback?: Done): this {
    super.end(chunk, encoding, callback);
    this[core].sealIfComplete();
    return this;
  }

  override _final(done: Done): void {
    this[core].final(done);
  }

  override _destroy(error: unknown, done: Done): void {
    done(this[core].destroy(error));
  }

  sendTrailers(headers: Headers = {}): void {
    const state = this[core];
    if (this.destroyed || state.gone) throw h2Errors.ERR_HTTP2_INVALID_STREAM();
    if (state.sentTrailers) throw h2Errors.ERR_HTTP2_TRAILERS_ALREADY_SENT();
    if (!state.trailersReady) throw h2Errors.ERR_HTTP2_TRAILERS_NOT_READY();
    const { session } = state;
    const draft = new Draft(check.object('headers', headers));
    native.sendTrailers(session.handle, state.id, draft.encode(OF_TRAILERS, session.strictFields));
    state.sentTrailers = draft.headers;
    state.waitsForTrailers = false;
    session.pump.wake();
    state.dismissUpload();
  }

  close(code: number = NO_ERROR, callback?: Listener): void {
    check.integer('code', code, check.UINT32);
    if (callback !== undefined) check.func('callback', callback);
    if (this.closed) return;
    if (callback) this.once('close', callback);
    this[core].close(code);
  }

  /** RFC 9113 withdrew priorities, and Node ignores them too. */
  priority(): void {
    if (this.destroyed) throw h2Errors.ERR_HTTP2_INVALID_STREAM();
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (!this.destroyed) setIdleTimer(this[core], this, milliseconds, callback);
    return this;
  }

  [customInspect](depth: number, options: object): string | this {
    if (depth < 0) return this;
    const { id = '<pending>', closed, destroyed, state, _readableState, _writableState } = this;
    const shown = {
      id,
      closed,
      destroyed,
      state,
      readableState: _readableState,
      writableState: _writableState,
    };
    return described('Http2Stream', shown, options);
  }
}
