// Http2Session: what the sessions of clients and servers share.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { captureRejectionSymbol, EventEmitter, type Listener } from 'gyre:internal/events/emitter';
import type { Wire } from 'gyre:internal/http/wire';
import { NO_ERROR } from 'gyre:internal/http2/constants';
import { PING_SIZE, type PingCallback, type SettingsCallback } from 'gyre:internal/http2/control';
import { h2Errors } from 'gyre:internal/http2/errors';
import { sessionFigures } from 'gyre:internal/http2/figures';
import { setIdleTimer } from 'gyre:internal/http2/idle';
import type { SessionOptions } from 'gyre:internal/http2/options';
import { type Role, SessionCore } from 'gyre:internal/http2/session-core';
import { getPackedSettings, type Settings } from 'gyre:internal/http2/settings';
import { socketView } from 'gyre:internal/http2/socket-view';
import { core, customInspect, described, type Http2Stream } from 'gyre:internal/http2/stream';
import * as native from 'gyre:native/http2';

const view = Symbol('view');

const OF_SESSION: PropertyKey[] = ['setTimeout', 'ref', 'unref'];
const REFUSED: PropertyKey[] =
  'destroy emit end pause read resume write setEncoding setKeepAlive setNoDelay'.split(' ');

export function living(session: Http2Session): SessionCore {
  if (session.destroyed) throw h2Errors.ERR_HTTP2_INVALID_SESSION();
  return session[core];
}

function isUp({ connecting, destroyed }: SessionCore): boolean {
  return !connecting && !destroyed;
}

export class Http2Session extends EventEmitter {
  declare [core]: SessionCore;
  declare [view]: Wire | undefined;

  constructor(role: Role, options: SessionOptions, wire: Wire) {
    super();
    this[core] = new SessionCore(this, role, options, wire);
  }

  get type(): number {
    return Number(this[core].isClient);
  }

  get connecting(): boolean {
    return this[core].connecting;
  }

  get closed(): boolean {
    return this[core].closed;
  }

  get destroyed(): boolean {
    return this[core].destroyed;
  }

  get encrypted(): boolean | undefined {
    return this.connecting ? undefined : Boolean(this[core].wire.encrypted);
  }

  get alpnProtocol(): unknown {
    if (this.connecting) return undefined;
    return this.encrypted ? this[core].wire.alpnProtocol : 'h2c';
  }

  get originSet(): string[] | undefined {
    return this.encrypted && !this.destroyed ? [...this[core].origins] : undefined;
  }

  get goawayCode(): number {
    return this[core].goaway?.code ?? NO_ERROR;
  }

  get goawayLastStreamID(): number {
    return this[core].goaway?.lastId ?? 0;
  }

  get pendingSettingsAck(): boolean {
    return this[core].settings.isWaiting;
  }

  get localSettings(): Settings {
    return isUp(this[core]) ? this[core].settings.local : {};
  }

  get remoteSettings(): Settings {
    return isUp(this[core]) ? this[core].settings.remote : {};
  }

  get state(): Record<string, number> {
    if (!isUp(this[core])) return {};
    const { framesReceived: _, framesSent: __, ...state } = sessionFigures(this[core].handle);
    return state;
  }

  get socket(): Wire | undefined {
    if (this.destroyed) return undefined;
    this[view] ??= socketView(this, (name) => {
      if (OF_SESSION.includes(name)) return this;
      if (REFUSED.includes(name)) return undefined;
      if (this.destroyed) throw h2Errors.ERR_HTTP2_SOCKET_UNBOUND();
      return this[core].wire;
    });
    return this[view];
  }

  setNextStreamID(id: number): void {
    const { handle } = living(this);
    if (!(check.number('id', id) > 0 && id <= check.UINT32.max)) {
      throw errors.ERR_OUT_OF_RANGE('id', `> 0 and <= ${check.UINT32.max}`, id);
    }
    native.setNextStream(handle, id | 0);
  }

  setLocalWindowSize(windowSize: number): void {
    const state = living(this);
    const size = check.integer('windowSize', windowSize, { min: 0, max: check.INT32.max });
    const errno = native.setWindow(state.handle, size);
    if (errno < 0) state.destroy(h2Errors.ERR_HTTP2_ERROR(errno));
    state.pump.wake();
  }

  ping(first?: ArrayBufferView | PingCallback, second?: PingCallback): boolean {
    const { pings } = living(this);
    const [given, callback] = typeof first === 'function' ? [undefined, first] : [first, second];
    const payload = given ? check.view('payload', given) : undefined;
    if (payload && payload.byteLength !== PING_SIZE) throw h2Errors.ERR_HTTP2_PING_LENGTH();
    return pings.send(payload, check.func('callback', callback));
  }

  settings(settings?: Settings, callback?: SettingsCallback): void {
    const state = living(this);
    const packed = getPackedSettings(settings);
    state.settings.send(packed, callback ? check.func('callback', callback) : undefined);
  }

  goaway(code: number = NO_ERROR, lastStreamID = 0, opaqueData?: ArrayBufferView): void {
    const state = living(this);
    if (opaqueData !== undefined) check.view('opaqueData', opaqueData);
    state.sendGoaway(
      check.number('code', code) >>> 0,
      check.number('lastStreamID', lastStreamID) | 0,
      opaqueData,
    );
  }

  close(callback?: Listener): void {
    if (this.closed || this.destroyed) return;
    if (typeof callback === 'function') this.once('close', callback);
    this[core].close();
  }

  destroy(reason: Error | number | null = NO_ERROR, code?: number): void {
    if (typeof reason !== 'number')
      this[core].destroy(reason ?? undefined, code === undefined ? code : code >>> 0);
    else if (reason === NO_ERROR) this[core].destroy();
    else this[core].destroy(h2Errors.ERR_HTTP2_SESSION_ERROR(reason), reason >>> 0);
  }

  ref(): void {
    if (!this.destroyed) this[core].wire.ref?.();
  }

  unref(): void {
    if (!this.destroyed) this[core].wire.unref?.();
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (!this.destroyed) setIdleTimer(this[core], this, milliseconds, callback);
    return this;
  }

  [captureRejectionSymbol](error: Error, event: string, stream: Http2Stream): void {
    (event === 'stream' ? stream : this).destroy(error);
  }

  [customInspect](depth: number, options: object): string | this {
    if (depth < 0) return this;
    const { type, closed, destroyed, state, localSettings, remoteSettings } = this;
    return described(
      'Http2Session',
      { type, closed, destroyed, state, localSettings, remoteSettings },
      options,
    );
  }
}
