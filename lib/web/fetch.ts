// fetch and its kin, from npm's undici. It connects through node:net and node:tls.
export {
  CloseEvent,
  EventSource,
  FormData,
  fetch,
  Headers,
  MessageEvent,
  Request,
  Response,
  WebSocket,
} from 'undici';
