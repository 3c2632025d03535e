// Where cluster steps in. In a worker, servers and UDP sockets that are not exclusive get their
// handles from the primary process.
import type { UdpHandle } from 'gyre:internal/dgram/handle';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import type { ServerHandle } from 'gyre:internal/net/listener-handle';
import type { Status } from 'gyre:internal/net/status';

/** What a server is to listen on. openListener() of internal/net/listening makes a handle of it. */
export interface Endpoint {
  /** An IP address or a path. Null for every interface, and with `fd`. */
  address: string | null;
  /** -1 for a path. */
  port: number | null;
  /** -1 for a path. */
  addressType: 4 | 6 | -1 | null;
  fd?: number;
  flags?: number;
  backlog?: number;
  readableAll?: boolean;
  writableAll?: boolean;
}

/** openUdp() of internal/dgram/handle makes a handle of it. */
export interface UdpEndpoint {
  address: string | null;
  port: number | null;
  addressType: 'udp4' | 'udp6';
  fd?: number;
  flags?: number;
}

/** A handle that comes after its server or socket has closed is closed too. */
export interface Broker {
  listen(
    server: EventEmitter,
    where: Endpoint,
    done: (status: Status, handle?: ServerHandle) => void,
  ): void;
  bind(
    socket: EventEmitter,
    where: UdpEndpoint,
    done: (status: Status, handle?: UdpHandle) => void,
  ): void;
}

export const sharing: { broker: Broker | undefined } = { broker: undefined };
