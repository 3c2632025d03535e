// Cluster's own conversation, on the IPC channel between the primary and one worker.
import type { Messaging } from 'gyre:internal/child-process/ipc';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import type { AddressInfo } from 'gyre:internal/net/address';
import type { Endpoint, UdpEndpoint } from 'gyre:internal/net/sharing';
import type { Status } from 'gyre:internal/net/status';

/** The channel keeps a message that has such a `cmd` from the program. */
const COMMAND = 'NODE_CLUSTER';

export type Peer = EventEmitter & Partial<Messaging>;

export interface Listening {
  addressType: Endpoint['addressType'] | UdpEndpoint['addressType'];
  address: string | null;
  port: number | null;
  fd: number | undefined;
}

/** A `key` names one socket of the primary's, which any number of workers use. */
export type Request =
  | { act: 'online' }
  | { act: 'join'; key: string; where: Endpoint | UdpEndpoint; data: unknown }
  | { act: 'listening'; address: Listening }
  | { act: 'leave'; key: string }
  | { act: 'retire' }
  | { act: 'connection'; key: string }
  | { act: 'disconnect' };

export interface Reply {
  status?: Status;
  /** Of a listener that stays with the primary. */
  address?: Partial<AddressInfo>;
  /** What the first server to join offered the rest: its TLS ticket keys. */
  data?: unknown;
  accepted?: boolean;
}

export type Respond = (reply: Reply, handle?: object) => void;
type Hear = (request: Request, handle: unknown, respond: Respond) => void;
type Replied = (reply: Reply, handle: unknown) => void;

interface Envelope {
  cmd: string;
  request?: Request;
  reply?: Reply;
  ticket?: number;
}

export class Line {
  readonly #peer: Peer;
  readonly #awaited = new Map<unknown, Replied>();
  #lastTicket = 0;

  constructor(peer: Peer, hear: Hear) {
    this.#peer = peer;
    peer.on('internalMessage', ({ cmd, request, reply, ticket }: Envelope, handle: unknown) => {
      if (cmd !== COMMAND) return;
      if (request) {
        hear(request, handle, (answer, item) => this.#send({ reply: answer, ticket }, item));
      } else if (reply) {
        const replied = this.#awaited.get(ticket);
        this.#awaited.delete(ticket);
        replied?.(reply, handle);
      }
    });
  }

  /** Once the peer has gone, nothing is sent and no reply comes. */
  tell(request: Request, replied?: Replied, handle?: object): void {
    const ticket = ++this.#lastTicket;
    if (replied !== undefined) this.#awaited.set(ticket, replied);
    this.#send({ request, ticket }, handle);
  }

  #send(contents: Omit<Envelope, 'cmd'>, handle: object | undefined): void {
    if (!this.#peer.connected) return;
    this.#peer.send?.({ cmd: COMMAND, ...contents }, handle, { swallowErrors: true });
  }
}
