// net.BoundSocket: an address reserved at once, for a server or a client to take over later.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import {
  type AddressInfo,
  checkPort,
  IPV6_ONLY,
  isIP,
  REUSE_PORT,
} from 'gyre:internal/net/address';
import { netErrors } from 'gyre:internal/net/errors';
import { ListenerHandle } from 'gyre:internal/net/listener-handle';
import { PipeHandle, TcpHandle } from 'gyre:internal/net/socket-handle';
import { addressError, insist } from 'gyre:internal/net/status';

interface BoundSocketOptions {
  host?: string;
  port?: number;
  ipv6Only?: boolean;
  reusePort?: boolean;
  path?: string;
}

interface Reservation {
  readonly handle: TcpHandle | ListenerHandle;
  address(): AddressInfo | string;
  asClient(): TcpHandle | PipeHandle;
}

export const adopt = Symbol('adopt');

function reservePort(options: BoundSocketOptions): Reservation {
  const ipv6Only = check.boolean('options.ipv6Only', options.ipv6Only ?? false);
  const reusePort = check.boolean('options.reusePort', options.reusePort ?? false);
  const port = checkPort(options.port ?? 0, 'options.port');
  const host = check.string('options.host', options.host ?? (ipv6Only ? '::' : '0.0.0.0'));
  if (!isIP(host)) {
    const reason = 'must be a numeric IP address; net.BoundSocket does not perform DNS resolution';
    throw errors.ERR_INVALID_ARG_VALUE('options.host', host, reason);
  }
  const handle = new TcpHandle();
  const status = handle.bind(host, port, (ipv6Only ? IPV6_ONLY : 0) | (reusePort ? REUSE_PORT : 0));
  if (status) {
    handle.close();
    throw addressError(status, 'bind', host, port);
  }
  function address(): AddressInfo {
    const found = {};
    insist(handle.getsockname(found), 'getsockname');
    return found as AddressInfo;
  }
  return { handle, address, asClient: () => handle };
}

/** A listener holds the path, since that removes the file when it closes. */
function reservePath(options: BoundSocketOptions): Reservation {
  const path = check.string('options.path', options.path);
  if ((options.host ?? options.port ?? options.ipv6Only ?? options.reusePort) !== undefined) {
    const reason = 'path is mutually exclusive with host, port, ipv6Only, and reusePort';
    throw errors.ERR_INVALID_ARG_VALUE('options', options, reason);
  }
  function bound<Handle extends ListenerHandle | PipeHandle>(handle: Handle): Handle {
    const status = handle.bind(path);
    if (status) handle.close();
    insist(status, 'bind');
    return handle;
  }
  const handle = bound(new ListenerHandle(true));
  function asClient(): PipeHandle {
    handle.close();
    return bound(new PipeHandle());
  }
  return { handle, address: () => path, asClient };
}

export class BoundSocket {
  #reservation: Reservation | undefined;
  readonly #isPipe: boolean;

  constructor(options: BoundSocketOptions = {}) {
    this.#isPipe = check.object('options', options).path !== undefined;
    this.#reservation = this.#isPipe ? reservePath(options) : reservePort(options);
  }

  get isPipe(): boolean {
    return this.#isPipe;
  }

  address(): AddressInfo | string {
    return this.#held().address();
  }

  fd(): number {
    return this.#held().handle.fd;
  }

  close(): void {
    this[adopt]().handle.close();
  }

  [Symbol.dispose](): void {
    if (this.#reservation) this.close();
  }

  [adopt](): Reservation {
    const reservation = this.#held();
    this.#reservation = undefined;
    return reservation;
  }

  #held(): Reservation {
    if (this.#reservation) return this.#reservation;
    throw netErrors.ERR_SOCKET_HANDLE_ADOPTED();
  }
}
