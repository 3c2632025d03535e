// node:http2
import type { Listener } from 'gyre:internal/events/emitter';
import { constants } from 'gyre:internal/http2/constants';
import { sensitiveHeaders } from 'gyre:internal/http2/headers';
import type { Http2SecureServer, SecureServerOptions } from 'gyre:internal/http2/secure-server';
import {
  getDefaultSettings,
  getPackedSettings,
  getUnpackedSettings,
} from 'gyre:internal/http2/settings';
import { defineLazy, lazy } from 'gyre:internal/lazy';

// undici and others load this module for its constants alone.
const client = lazy(() => import('gyre:internal/http2/client'));
const server = lazy(() => import('gyre:internal/http2/server'));
const secure = lazy(() => import('gyre:internal/http2/secure-server'));
const sessions = lazy(() => import('gyre:internal/http2/server-session'));
const requests = lazy(() => import('gyre:internal/http2/request'));
const responses = lazy(() => import('gyre:internal/http2/response'));

const http2 = {
  constants,
  createSecureServer(options: SecureServerOptions = {}, onRequest?: Listener): Http2SecureServer {
    return new (secure().Http2SecureServer)(options, onRequest);
  },
  getDefaultSettings,
  getPackedSettings,
  getUnpackedSettings,
  sensitiveHeaders,
};
defineLazy(http2, 'connect', () => client().connect);
defineLazy(http2, 'createServer', () => server().createServer);
defineLazy(http2, 'performServerHandshake', () => sessions().performServerHandshake);
defineLazy(http2, 'Http2ServerRequest', () => requests().Http2ServerRequest);
defineLazy(http2, 'Http2ServerResponse', () => responses().Http2ServerResponse);

export default http2;
