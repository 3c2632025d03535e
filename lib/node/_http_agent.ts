// node:_http_agent, an old way to part of node:http.
import { Agent, global } from 'gyre:internal/http/agent';

export default { Agent, globalAgent: global.agent };
