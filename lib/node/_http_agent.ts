// node:_http_agent, an old way to part of node:http.
import http from 'gyre:node/http';

const { Agent, globalAgent } = http;

export default { Agent, globalAgent };
