// server.listen(): from its arguments to an Endpoint, and from that to a bound handle.

import { coming } from 'gyre:internal/doctor/host';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { checkPort, IPV6_ONLY, isIP, NO_PORT, REUSE_PORT } from 'gyre:internal/net/address';
import { isPath } from 'gyre:internal/net/arguments';
import { ListenerHandle } from 'gyre:internal/net/listener-handle';
import type { Endpoint } from 'gyre:internal/net/sharing';
import { descriptorKind } from 'gyre:internal/net/socket-handle';
import { EADDRINUSE, EINVAL, type Status } from 'gyre:internal/net/status';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

const dns = lazy(() => import('gyre:node/dns'));
const fs = lazy(() => import('gyre:node/fs'));

export interface ListenOptions {
  port?: unknown;
  host?: string;
  path?: unknown;
  fd?: unknown;
  backlog?: number;
  exclusive?: boolean;
  ipv6Only?: boolean;
  reusePort?: boolean;
  readableAll?: boolean;
  writableAll?: boolean;
  signal?: AbortSignal;
  handle?: unknown;
  _handle?: unknown;
}

export const ALREADY_BOUND: Endpoint = { address: null, port: -1, addressType: -1 };

/** A host name in the options is still to be resolved. */
export function endpointOf(options: ListenOptions, backlog: number | undefined): Endpoint {
  const { fd, path, port } = options;
  if (typeof fd === 'number' && fd >= 0)
    return { address: null, port: null, addressType: null, fd, backlog };
  const anyPort = 'port' in options && (port === undefined || port === null);
  if (typeof port === 'number' || typeof port === 'string' || (anyPort && !path)) {
    const flags =
      (options.ipv6Only === true ? IPV6_ONLY : 0) | (options.reusePort === true ? REUSE_PORT : 0);
    return {
      address: null,
      port: checkPort(port ?? 0, 'options.port'),
      addressType: 4,
      flags,
      backlog,
    };
  }
  if (isPath(path)) {
    const readableAll = options.readableAll === true;
    const writableAll = options.writableAll === true;
    if (path.startsWith('\0') && (readableAll || writableAll)) {
      const reason =
        'can not set readableAll or writableAllt to true when path is abstract unix socket';
      throw errors.ERR_INVALID_ARG_VALUE('options', options, reason);
    }
    return { address: path, port: NO_PORT, addressType: -1, backlog, readableAll, writableAll };
  }
  if ('port' in options || 'path' in options)
    throw errors.ERR_INVALID_ARG_VALUE('options', options);
  throw errors.ERR_INVALID_ARG_VALUE('options', options, 'must have the property "port" or "path"');
}

const LINK_LOCAL = /^fe[89ab][\da-f]:/i;

/** A link-local address is the last choice, since it cannot be bound without its interface. */
export function resolveHost(host: string, done: (error: unknown, address: string) => void): void {
  if (typeof host === 'string' && isIP(host)) {
    coming.isHolder = true;
    nextTick(done, null, host);
    return;
  }
  dns().default.lookup(host, { all: true }, (error: unknown, found: { address: string }[]) => {
    done(
      error,
      error ? '' : (found.find(({ address }) => !LINK_LOCAL.test(address)) ?? found[0]).address,
    );
  });
}

function prepared(
  isPipe: boolean,
  prepare: (handle: ListenerHandle) => Status,
): ListenerHandle | Status {
  const handle = new ListenerHandle(isPipe);
  const status = prepare(handle);
  if (status) handle.close();
  return status || handle;
}

function openDescriptor(fd: number): ListenerHandle | Status {
  const kind = fd === (fd | 0) ? descriptorKind(fd) : 'unknown';
  if (kind !== 'tcp' && kind !== 'local' && kind !== 'pipe') return EINVAL;
  return prepared(kind !== 'tcp', (handle) => handle.open(fd));
}

function openPath(path: string, { readableAll, writableAll }: Endpoint): ListenerHandle | Status {
  const added = (readableAll ? 0o444 : 0) | (writableAll ? 0o222 : 0);
  return prepared(true, (handle) => {
    const status = handle.bind(path);
    if (status || !added) return status;
    try {
      fs().default.chmodSync(path, Number(fs().default.statSync(path)?.mode) | added);
      return 0;
    } catch (error) {
      return (error as { errno?: Status }).errno ?? EINVAL;
    }
  });
}

/** Bound, and not yet listening. With no address it fills in the one it tried last. */
export function openListener(where: Endpoint): ListenerHandle | Status {
  if (typeof where.fd === 'number' && where.fd >= 0) return openDescriptor(where.fd);
  if (where.addressType === -1) return openPath(where.address ?? '', where);
  const bindTo = (address: string): ListenerHandle | Status => {
    where.address = address;
    const flags = (where.flags ?? 0) & (address.includes(':') ? -1 : ~IPV6_ONLY);
    return prepared(false, (handle) => handle.bind(address, where.port ?? 0, flags));
  };
  if (where.address) return bindTo(where.address);
  // One IPv6 socket serves both families, where the machine has IPv6.
  const both = bindTo('::');
  return typeof both !== 'number' || both === EADDRINUSE ? both : bindTo('0.0.0.0');
}

export function createServerHandle(
  address: string | null,
  port: number | null,
  addressType: Endpoint['addressType'],
  fd?: number,
  flags?: number,
): ListenerHandle | Status {
  return openListener({ address, port, addressType, fd, flags });
}
