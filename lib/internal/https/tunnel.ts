// TLS to an origin through a proxy's CONNECT. The secure socket exists from the start, so that the
// agent counts it and a request can abort it, and begins its handshake once the tunnel is open.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { hostHeader, type RequestOptions } from 'gyre:internal/http/client-options';
import { httpErrors } from 'gyre:internal/http/errors';
import type { HttpProxy } from 'gyre:internal/http/proxy';
import { defaultHeadLimit } from 'gyre:internal/http/wire';
import type { ClientOptions } from 'gyre:internal/tls/connect';
import type { TLSSocket } from 'gyre:internal/tls/socket';
import tls from 'gyre:node/tls';

const OPENED = 'tunnel';

export function tunnel(
  proxy: HttpProxy,
  options: RequestOptions & Pick<ClientOptions, 'keepAlive'>,
): TLSSocket {
  const { host, port, timeout, keepAlive } = options;
  const target = hostHeader(host || 'localhost', port || 443, undefined);
  if (/[^!-~]/.test(target)) throw httpErrors.ERR_INVALID_CHAR('options.host');
  const carrier = proxy.connect({ ...options, timeout: undefined });
  let secure: TLSSocket;
  try {
    secure = tls.connect({ ...options, socket: carrier, socketOpensWith: OPENED });
  } catch (error) {
    carrier.destroy();
    throw error;
  }

  const fail = (message: string, details?: object): unknown =>
    secure.destroy(Object.assign(httpErrors.ERR_PROXY_TUNNEL(message), details));
  const onEnd = (): unknown => fail('Connection to establish proxy tunnel ended unexpectedly');
  const onTimeout = (): unknown =>
    fail(`Connection to establish proxy tunnel timed out after ${secure.timeout}ms`, {
      proxyTunnelTimeout: secure.timeout,
    });
  let answer = '';
  function onData(chunk: Buffer): void {
    answer += chunk.toString('latin1');
    const end = answer.indexOf('\r\n\r\n');
    if (end < 0 && answer.length <= defaultHeadLimit()) return;
    const [line] = answer.split('\r\n', 1);
    const statusCode = Number(/^HTTP\/1\.\d (\d{3})\b/.exec(line)?.[1]);
    if (end < 0 || Math.floor(statusCode / 100) !== 2) {
      fail(`Failed to establish tunnel to ${target} via ${proxy.url}: ${line}`, { statusCode });
      return;
    }
    // The client speaks first in TLS, so nothing of the origin's can have come yet.
    carrier.removeListener('data', onData).removeListener('end', onEnd);
    secure.removeListener('timeout', onTimeout);
    carrier.emit(OPENED);
  }

  const headers = Object.entries({ ...proxy.headers(Boolean(keepAlive)), host: target });
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`);
  carrier.on('data', onData).on('end', onEnd);
  carrier.write(`CONNECT ${target} HTTP/1.1\r\n${lines.join('')}\r\n`);
  if (timeout) secure.setTimeout(timeout);
  return secure.on('timeout', onTimeout);
}
