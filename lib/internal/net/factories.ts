// net.connect() and net.createServer().
import type { Listener } from 'gyre:internal/events/emitter';
import { normalizeArgs } from 'gyre:internal/net/arguments';
import { Server, type ServerOptions } from 'gyre:internal/net/server';
import { Socket } from 'gyre:internal/net/socket';
import type { SocketOptions } from 'gyre:internal/net/socket-options';

export function connect(...args: unknown[]): Socket {
  const normalized = normalizeArgs<SocketOptions & { timeout?: number }>(args);
  const [options] = normalized;
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(normalized);
}

export function createServer(options?: ServerOptions | Listener, listener?: Listener): Server {
  return new Server(options, listener);
}
