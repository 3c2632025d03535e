// node:_http_client, an old way to part of node:http.
import http from 'gyre:node/http';

const { ClientRequest } = http;

export default { ClientRequest };
