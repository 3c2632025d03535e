// node:_http_server, an old way to part of node:http.
import http from 'gyre:node/http';

const { STATUS_CODES, Server, ServerResponse, _connectionListener } = http;

export default { STATUS_CODES, Server, ServerResponse, _connectionListener };
