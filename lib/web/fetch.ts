// fetch and its kin, from npm's undici. It connects through node:net and node:tls.
import { type ProxyEnv, proxyVariable, startingProxyEnv } from 'gyre:internal/http/proxy-env';
import { onStart } from 'gyre:internal/lazy';
import { MessageEvent } from 'gyre:web/message-event';
// @ts-expect-error: this entry, which leaves out undici's other APIs, has no typings.
import bundle from 'undici/index-fetch.js';

type Constructor<Made = object> = new (...args: unknown[]) => Made;
type Classes = 'CloseEvent' | 'ErrorEvent' | 'EventSource' | 'FormData' | 'Headers' | 'Request';

interface Reply {
  readonly headers: { get(name: string): string | null };
  readonly ok: boolean;
  readonly status: number;
  readonly bodyUsed: boolean;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/** undici's own typings would bring in all of Node's globals. */
interface Undici extends Record<Classes | 'MessageEvent' | 'WebSocket', Constructor> {
  Response: Constructor<Reply>;
  EnvHttpProxyAgent: Constructor;
  fetch(input: unknown, init?: object): Promise<Reply>;
  getGlobalDispatcher(): object;
  setGlobalDispatcher(dispatcher: object): void;
}

const undici: Undici = bundle;

// So that what a WebSocket or an EventSource emits is an instance of the global class.
Object.setPrototypeOf(undici.MessageEvent.prototype, MessageEvent.prototype);

/** Sends fetch through the proxies that the variables name. Returns a function that undoes it. */
export function useProxies(env: ProxyEnv): () => void {
  const before = undici.getGlobalDispatcher();
  const [httpProxy, httpsProxy, noProxy] = ['http_proxy', 'https_proxy', 'no_proxy'].map(
    (name) => proxyVariable(env, name) ?? '',
  );
  undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy }));
  return () => undici.setGlobalDispatcher(before);
}

// An undici that the program has loaded first may have installed its own choice.
onStart(() => {
  const env = startingProxyEnv();
  if (env && undici.getGlobalDispatcher().constructor.name === 'Agent') useProxies(env);
});

export const CloseEvent = undici.CloseEvent;
export const ErrorEvent = undici.ErrorEvent;
export const EventSource = undici.EventSource;
export const FormData = undici.FormData;
export const fetch = undici.fetch;
export const Headers = undici.Headers;
export const Request = undici.Request;
export const Response = undici.Response;
export const WebSocket = undici.WebSocket;
