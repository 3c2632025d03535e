// node:_http_outgoing, an old way to part of node:http.
import http from 'gyre:node/http';

const { OutgoingMessage, validateHeaderName, validateHeaderValue } = http;

export default { OutgoingMessage, validateHeaderName, validateHeaderValue };
