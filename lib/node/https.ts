// node:https
import type { Listener } from 'gyre:internal/events/emitter';
import type { ClientRequest } from 'gyre:internal/http/client-request';
import type { Agent } from 'gyre:internal/https/agent';
import { Server, type ServerOptions } from 'gyre:internal/https/server';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const agents = lazy(() => import('gyre:internal/https/agent'));
const client = lazy(() => import('gyre:internal/http/client-request'));
const clientOptions = lazy(() => import('gyre:internal/http/client-options'));

function request(...args: unknown[]): ClientRequest {
  const [options, callback] = clientOptions().gatherArguments(args);
  options._defaultAgent = https.globalAgent;
  return new (client().ClientRequest)(options, callback);
}

const https = {
  get globalAgent(): Agent {
    return agents().global.agent;
  },
  set globalAgent(agent: Agent) {
    agents().global.agent = agent;
  },
  Server,
  createServer(options?: ServerOptions | Listener, onRequest?: Listener): Server {
    return new Server(options, onRequest);
  },
  get(...args: unknown[]): ClientRequest {
    return request(...args).end();
  },
  request,
};
defineLazy(https, 'Agent', () => agents().Agent);

export default https;
