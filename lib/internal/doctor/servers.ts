// The servers that are listening. While there is one, every stall is worth a warning.
import type { ServerHandle } from 'gyre:internal/net/listener-handle';
import * as native from 'gyre:native/doctor';

/** A warning names no more. */
const MOST_NAMED = 4;

const listening = new Map<object, string>();

function tellWatchdog(): void {
  native.setServers(listening.values().take(MOST_NAMED).toArray());
}

export function addressText(address: { address?: string; port?: number }): string {
  const { address: host = '', port } = address;
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function noteListening(server: object, handle: ServerHandle, path: string | null): void {
  const address: { address?: string; port?: number } = {};
  handle.getsockname?.(address);
  const name = address.port === undefined ? (path ?? 'an inherited socket') : addressText(address);
  listening.set(server, name);
  tellWatchdog();
}

export function noteClosed(server: object): void {
  if (listening.delete(server)) tellWatchdog();
}
