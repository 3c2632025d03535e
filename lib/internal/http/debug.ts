// NODE_DEBUG=http: a line on stderr for each step of every exchange.
import { channel } from 'gyre:internal/diagnostics/channel';
import type { ClientRequest } from 'gyre:internal/http/client-request';
import type { IncomingMessage } from 'gyre:internal/http/incoming';
import type { ServerResponse } from 'gyre:internal/http/response';
import { emitWarning } from 'gyre:internal/process/warning';

type Served = { request: IncomingMessage; response: ServerResponse };
type Asked = { request: ClientRequest; response: IncomingMessage; error: Error };

export function logExchanges(log: (...parts: unknown[]) => void): void {
  emitWarning(
    "Setting the NODE_DEBUG environment variable to 'http' can expose sensitive data (such as " +
      'passwords, tokens and authentication headers) in the resulting log.',
  );
  function follow<T>(name: string, describe: (message: T) => unknown[]): void {
    channel(`http.${name}`).subscribe((message) => log(name, ...describe(message as T)));
  }
  const target = ({ method, host, path }: ClientRequest): unknown[] => [method, host, path];
  follow<Served>('server.request.start', ({ request: r }) => [r.method, r.url, r.headers]);
  follow<Served>('server.response.finish', ({ request, response }) => [
    request.url,
    response._header,
  ]);
  follow<Asked>('client.request.start', ({ request }) => [request._header]);
  follow<Asked>('client.request.error', ({ request, error }) => [...target(request), error]);
  follow<Asked>('client.response.finish', ({ request, response }) => [
    ...target(request),
    response.statusCode,
    response.headers,
  ]);
}
