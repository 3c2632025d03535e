// fetch and its kin, from npm's undici. It connects through node:net and node:tls.
import * as undici from 'undici';

export const { CloseEvent, EventSource, FormData, Headers, Request, Response, WebSocket } = undici;
export const { fetch, MessageEvent } = undici;
