// The frames of a session that want an acknowledgement: PING and SETTINGS.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { destroyed } from 'gyre:internal/context';
import { h2Errors } from 'gyre:internal/http2/errors';
import type { SessionCore } from 'gyre:internal/http2/session-core';
import { applied, initialSettings, type Settings } from 'gyre:internal/http2/settings';
import { settle } from 'gyre:internal/net/settle';
import { now } from 'gyre:internal/perf/feed';
import { Request } from 'gyre:internal/request';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/http2';

export type PingCallback = (error: Error | null, duration?: number, payload?: Buffer) => void;
export type SettingsCallback = (error: null, settings: Settings, duration: number) => void;

export const PING_SIZE = 8;
const PROTOCOL_ERROR = -505;

/** With memory of its own. */
export function bytesOf(text: string): Buffer {
  return Buffer.alloc(text.length, text, 'latin1');
}

export class Pings {
  roundTrip = 0;
  readonly #owner: SessionCore;
  /** Each is settled with the answer, or with nothing if it is cancelled. */
  readonly #waiting: Request<Buffer | undefined>[] = [];

  constructor(owner: SessionCore) {
    this.#owner = owner;
  }

  send(payload: ArrayBufferView | undefined, callback: PingCallback): boolean {
    const { handle, pump, options, connecting, closed } = this.#owner;
    const start = now();
    const request = new Request<Buffer | undefined>('HTTP2PING', (_, answer) => {
      if (answer === undefined) return callback(h2Errors.ERR_HTTP2_PING_CANCEL());
      this.roundTrip = now() - start;
      callback(null, this.roundTrip, answer);
    });
    if (connecting || closed || this.#waiting.length >= (options.maxOutstandingPings ?? 10)) {
      nextTick(() => settle(request, undefined));
      return false;
    }
    this.#waiting.push(request);
    native.ping(handle, payload ?? Float64Array.of(start));
    pump.wake();
    return true;
  }

  takeAnswer(text: string): void {
    const request = this.#waiting.shift();
    if (request) settle(request, bytesOf(text));
    else this.#owner.destroy(h2Errors.ERR_HTTP2_ERROR(PROTOCOL_ERROR));
  }

  cancel(): void {
    for (const request of this.#waiting.splice(0)) nextTick(() => settle(request, undefined));
  }
}

export class SettingsExchange {
  local = initialSettings();
  remote: Settings;
  readonly #owner: SessionCore;
  readonly #waiting: Request<undefined>[] = [];
  #heardFromPeer = false;

  constructor(owner: SessionCore, presumedStreams: number) {
    this.#owner = owner;
    this.remote = { ...this.local, maxConcurrentStreams: presumedStreams };
  }

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  send(packed: Buffer, callback?: SettingsCallback): void {
    const owner = this.#owner;
    if (this.#waiting.length >= (owner.options.maxOutstandingSettings ?? 10)) {
      owner.destroy(h2Errors.ERR_HTTP2_MAX_PENDING_SETTINGS_ACK());
      return;
    }
    const errno = native.sendSettings(owner.handle, packed);
    if (errno < 0) throw h2Errors.ERR_HTTP2_ERROR(errno);
    // Custom ones mean nothing to the protocol, so they need not wait for the peer.
    const { customSettings } = applied(this.local, packed, () => true);
    if (customSettings) this.local = { ...this.local, customSettings };
    const start = now();
    const acknowledge = (): void => {
      this.local = applied(this.local, packed, () => false);
      callback?.(null, this.local, now() - start);
      owner.session.emit('localSettings', this.local);
    };
    this.#waiting.push(new Request('HTTP2SETTINGS', acknowledge));
    owner.pump.wake();
  }

  /** nghttp2 ends the connection at one that was not asked for. */
  takeAcknowledgement(): void {
    const request = this.#waiting.shift();
    if (request) settle(request, undefined);
  }

  take(text: string): void {
    const { options, session } = this.#owner;
    const wanted = (id: number): boolean => options.remoteCustomSettings?.includes(id) ?? false;
    this.remote = applied(
      this.#heardFromPeer ? this.remote : initialSettings(),
      bytesOf(text),
      wanted,
    );
    this.#heardFromPeer = true;
    session.emit('remoteSettings', this.remote);
  }

  cancel(): void {
    for (const request of this.#waiting.splice(0)) destroyed(request);
  }
}
