// http2.connect(), and a client's sessions and streams.
import * as check from 'gyre:internal/check';
import { abortError, onAbort } from 'gyre:internal/events/abort-listener';
import type { Listener } from 'gyre:internal/events/emitter';
import type { Wire } from 'gyre:internal/http/wire';
import { h2Errors, openingError } from 'gyre:internal/http2/errors';
import { clientChannels } from 'gyre:internal/http2/figures';
import { Draft, type GivenHeaders, OF_REQUEST } from 'gyre:internal/http2/headers';
import { checkSessionOptions, type SessionOptions } from 'gyre:internal/http2/options';
import { Http2Session } from 'gyre:internal/http2/session';
import type { Role } from 'gyre:internal/http2/session-core';
import { core, Http2Stream } from 'gyre:internal/http2/stream';
import { lazy } from 'gyre:internal/lazy';
import { isIP } from 'gyre:internal/net/address';
import type { Done } from 'gyre:internal/stream/side';
import type { Batch } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import { customPromisify } from 'gyre:internal/util/promisify';
import * as native from 'gyre:native/http2';
import type { AbortSignal } from 'gyre:web/abort';
import { URL } from 'gyre:web/url';

// The public modules, whose `connect` packages replace.
const net = lazy(() => import('gyre:node/net'));
const tls = lazy(() => import('gyre:node/tls'));

interface Authority {
  protocol?: string | null;
  host?: string | null;
  hostname?: string | null;
  port?: string | number | null;
}

interface ConnectOptions extends SessionOptions {
  allowHTTP1?: boolean;
  createConnection?(authority: Authority, options: ConnectOptions): Wire;
  protocol?: string;
  servername?: string;
}

interface RequestOptions {
  endStream?: boolean;
  exclusive?: boolean;
  parent?: number;
  signal?: AbortSignal;
  silent?: boolean;
  waitForTrailers?: boolean;
}

const WITHOUT_BODY: unknown[] = ['GET', 'HEAD', 'DELETE'];
const { created, start, bodyChunkSent, bodySent } = clientChannels;

class ClientHttp2Stream extends Http2Stream {
  override _write(data: unknown, encoding: string, done: Done): void {
    if (bodyChunkSent.hasSubscribers)
      bodyChunkSent.publish({ stream: this, writev: false, data, encoding });
    this[core].write([{ chunk: data, encoding }], done);
  }

  override _writev(batch: Batch, done: Done): void {
    if (bodyChunkSent.hasSubscribers) {
      const onlyBuffers = batch.every(({ chunk }) => typeof chunk !== 'string');
      const data = onlyBuffers ? batch.map(({ chunk }) => chunk) : batch;
      bodyChunkSent.publish({ stream: this, writev: true, data, encoding: '' });
    }
    this[core].write(batch, done);
  }

  override _final(done: Done): void {
    if (bodySent.hasSubscribers) bodySent.publish({ stream: this });
    super._final(done);
  }
}

const CLIENT: Role = {
  isClient: true,
  accept(session, id, { headers, flags, raw }) {
    const stream = new ClientHttp2Stream(session);
    stream[core].sealed = true;
    stream[core].open(id);
    stream.end();
    if (created.hasSubscribers) created.publish({ stream, headers });
    if (start.hasSubscribers) start.publish({ stream, headers });
    session.session.emit('stream', stream, headers, flags, raw);
  },
};

function checkRequestOptions(options: RequestOptions): void {
  check.object('options', options);
  for (const name of ['endStream', 'exclusive', 'silent'] as const) {
    if (options[name] !== undefined) check.boolean(`options.${name}`, options[name]);
  }
  if (options.parent !== undefined) check.number('options.parent', options.parent, { min: 0 });
  if (options.signal) check.signal('options.signal', options.signal);
}

function checkTunnel(draft: Draft): void {
  if (draft.get(':authority') === undefined) throw h2Errors.ERR_HTTP2_CONNECT_AUTHORITY();
  if (draft.get(':scheme') !== undefined) throw h2Errors.ERR_HTTP2_CONNECT_SCHEME();
  if (draft.get(':path') !== undefined) throw h2Errors.ERR_HTTP2_CONNECT_PATH();
}

function sendRequest(stream: ClientHttp2Stream, fields: string, hasBody: boolean): void {
  const { handle, pump } = stream[core].session;
  const id = native.request(handle, fields, hasBody);
  if (id < 0) {
    stream.destroy(openingError(id));
    return;
  }
  pump.wake();
  stream[core].open(id);
  if (start.hasSubscribers) start.publish({ stream, headers: stream.sentHeaders });
  stream.emit('ready');
}

function obey(stream: Http2Stream, signal: AbortSignal): void {
  const abort = (): void => void stream.destroy(abortError(signal));
  if (signal.aborted) abort();
  else stream.once('close', onAbort(signal, abort));
}

class ClientHttp2Session extends Http2Session {
  readonly #scheme: string;
  readonly #authority: string;

  constructor(options: SessionOptions, wire: Wire, scheme: string, authority: string) {
    super(CLIENT, options, wire);
    this.#scheme = scheme;
    this.#authority = authority;
  }

  request(headers?: GivenHeaders, options: RequestOptions = {}): ClientHttp2Stream {
    const session = this[core];
    const draft = new Draft(headers);
    const method = draft.supply(':method', 'GET');
    if (method === 'CONNECT' && draft.get(':protocol') === undefined) {
      checkTunnel(draft);
    } else {
      if (draft.get('host') === undefined) draft.supply(':authority', this.#authority);
      draft.supply(':scheme', this.#scheme);
      draft.supply(':path', '/');
    }
    const fields = draft.encode(OF_REQUEST, session.strictFields);
    checkRequestOptions(options);
    const { endStream = WITHOUT_BODY.includes(method), waitForTrailers, signal } = options;

    const stream = new ClientHttp2Stream(session);
    const state = stream[core];
    state.sent = draft;
    state.headRequest = method === 'HEAD';
    state.sealed = endStream;
    state.waitsForTrailers = Boolean(waitForTrailers);
    if (endStream) stream.end();
    if (created.hasSubscribers) created.publish({ stream, headers: draft.headers });

    if (session.destroyed) {
      nextTick(() => stream.destroy(h2Errors.ERR_HTTP2_INVALID_SESSION()));
    } else if (session.connecting || session.closed || session.waiting.size > 0) {
      // What is written meanwhile then leaves in one piece.
      stream.cork();
      session.waiting.set(state, () => {
        sendRequest(stream, fields, !endStream);
        stream.uncork();
      });
      if (!session.connecting) nextTick(() => session.sendWaiting());
    } else {
      sendRequest(stream, fields, !endStream);
    }
    if (signal) obey(stream, signal);
    return stream;
  }
}

function dial(protocol: string, host: string, port: string, options: ConnectOptions): Wire {
  if (protocol === 'http:') return net().default.connect({ port, host, ...options });
  if (protocol !== 'https:') throw h2Errors.ERR_HTTP2_UNSUPPORTED_PROTOCOL(protocol);
  const ALPNProtocols = options.allowHTTP1 === true ? ['h2', 'http/1.1'] : ['h2'];
  const servername = options.servername ?? (isIP(host) ? undefined : host);
  return tls().default.connect({ port, host, ...options, ALPNProtocols, servername });
}

export function connect(
  given: string | Authority,
  second?: ConnectOptions | Listener,
  third?: Listener,
): ClientHttp2Session {
  const [givenOptions = {}, listener] =
    typeof second === 'function' ? [{}, second] : [second, third];
  const options: ConnectOptions = { ...check.object('options', givenOptions) };
  checkSessionOptions(options);
  const authority: Authority =
    typeof given === 'string' ? new URL(given) : check.object('authority', given);
  const protocol = authority.protocol || options.protocol || 'https:';
  const port = `${authority.port || (protocol === 'http:' ? 80 : 443)}`;
  const host = (authority.hostname || authority.host || 'localhost').replace(/^\[(.*)\]$/, '$1');
  const wire =
    typeof options.createConnection === 'function'
      ? options.createConnection(authority, options)
      : dial(protocol, host, port, options);

  const name = options.servername || (host.includes(':') ? `[${host}]` : host);
  const session = new ClientHttp2Session(options, wire, protocol.slice(0, -1), `${name}:${port}`);
  if (typeof listener === 'function') session.once('connect', listener);
  return session;
}

Object.defineProperty(connect, customPromisify, {
  value: (authority: string | Authority, options?: ConnectOptions) =>
    new Promise((resolve, reject) => {
      const session = connect(authority, options, () =>
        resolve(session.removeListener('error', reject)),
      );
      session.once('error', reject);
    }),
});
