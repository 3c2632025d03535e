// fetch and its kin, from npm's undici. It connects through node:net and node:tls.
import { MessageEvent } from 'gyre:web/message-event';
// @ts-expect-error: this entry, which leaves out undici's other APIs, has no typings.
import bundle from 'undici/index-fetch.js';

const undici: typeof import('undici') = bundle;

// So that what a WebSocket or an EventSource emits is an instance of the global class.
Object.setPrototypeOf(undici.MessageEvent.prototype, MessageEvent.prototype);

export const CloseEvent = undici.CloseEvent;
export const ErrorEvent = undici.ErrorEvent;
export const EventSource = undici.EventSource;
export const FormData = undici.FormData;
export const fetch = undici.fetch;
export const Headers = undici.Headers;
export const Request = undici.Request;
export const Response = undici.Response;
export const WebSocket = undici.WebSocket;
