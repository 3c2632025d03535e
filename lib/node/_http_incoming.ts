// node:_http_incoming, an old way to part of node:http.
import http from 'gyre:node/http';

const { IncomingMessage } = http;

export default { IncomingMessage };
