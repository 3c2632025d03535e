// node:_http_client, an old way to part of node:http.
import { ClientRequest } from 'gyre:internal/http/client-request';

export default { ClientRequest };
