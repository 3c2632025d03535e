// node:http
import * as check from 'gyre:internal/check';
import type { Listener } from 'gyre:internal/events/emitter';
import type { Agent } from 'gyre:internal/http/agent';
import type { ClientRequest } from 'gyre:internal/http/client-request';
import { serve } from 'gyre:internal/http/connection';
import { validateHeaderName, validateHeaderValue } from 'gyre:internal/http/field-names';
import { METHODS } from 'gyre:internal/http/head';
import { IncomingMessage } from 'gyre:internal/http/incoming';
import { OutgoingMessage } from 'gyre:internal/http/outgoing';
import type { ProxyEnv } from 'gyre:internal/http/proxy-env';
import { setSpareParserLimit } from 'gyre:internal/http/reader';
import { ServerResponse } from 'gyre:internal/http/response';
import { Server, type ServerOptions } from 'gyre:internal/http/server';
import { STATUS_CODES } from 'gyre:internal/http/status-codes';
import { defaultHeadLimit } from 'gyre:internal/http/wire';
import { defineLazy, lazy, onStart } from 'gyre:internal/lazy';
import { debuglog } from 'gyre:internal/util/debuglog';

const agents = lazy(() => import('gyre:internal/http/agent'));
const debugging = lazy(() => import('gyre:internal/http/debug'));
const proxying = lazy(() => import('gyre:internal/http/global-proxy'));
const client = lazy(() => import('gyre:internal/http/client-request'));
const webSockets = lazy(() => import('gyre:web/websocket'));
const messages = lazy(() => import('gyre:web/message-event'));

function request(...args: unknown[]): ClientRequest {
  return new (client().ClientRequest)(...args);
}

const http = {
  _connectionListener: serve,
  METHODS,
  STATUS_CODES,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer(options?: ServerOptions | Listener, onRequest?: Listener): Server {
    return new Server(options, onRequest);
  },
  validateHeaderName,
  validateHeaderValue,
  get(...args: unknown[]): ClientRequest {
    return request(...args).end();
  },
  request,
  setMaxIdleHTTPParsers(max: number): void {
    setSpareParserLimit(check.integer('max', max, { min: 1 }));
  },
  setGlobalProxyFromEnv(proxyEnv?: ProxyEnv): () => void {
    return proxying().setGlobalProxyFromEnv(proxyEnv);
  },
  get maxHeaderSize(): number {
    return defaultHeadLimit();
  },
  get globalAgent(): Agent {
    return agents().global.agent;
  },
  set globalAgent(agent: Agent) {
    agents().global.agent = agent;
  },
};
defineLazy(http, 'Agent', () => agents().Agent);
defineLazy(http, 'ClientRequest', () => client().ClientRequest);
defineLazy(http, 'WebSocket', () => webSockets().WebSocket);
defineLazy(http, 'CloseEvent', () => webSockets().CloseEvent);
defineLazy(http, 'MessageEvent', () => messages().MessageEvent);

onStart(() => {
  const log = debuglog('http');
  if (log.enabled) debugging().logExchanges(log);
});

export default http;
