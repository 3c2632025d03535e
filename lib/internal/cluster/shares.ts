// The sockets that the primary opens for its workers, and the two ways of sharing one.
import type { Line, Reply, Respond } from 'gyre:internal/cluster/line';
import { lazy } from 'gyre:internal/lazy';
import type { AddressInfo } from 'gyre:internal/net/address';
import type { ListenerHandle } from 'gyre:internal/net/listener-handle';
import { openListener } from 'gyre:internal/net/listening';
import type { Endpoint, UdpEndpoint } from 'gyre:internal/net/sharing';
import type { SocketHandle } from 'gyre:internal/net/socket-handle';
import type { Status } from 'gyre:internal/net/status';
import { setTimeout } from 'gyre:internal/timers/timeout';

const udp = lazy(() => import('gyre:internal/dgram/handle'));

const DEFAULT_BACKLOG = 511;
/** In milliseconds: how long a worker that has turned a connection down is left alone. */
const RESPITE = 5;

/** Each worker gets the socket itself, and the kernel picks among them. */
export class Share {
  readonly members = new Set<Line>();
  protected readonly handle: { close(): void };
  protected readonly reply: Reply;

  constructor(handle: { close(): void }, reply: Reply) {
    this.handle = handle;
    this.reply = reply;
  }

  join(line: Line, respond: Respond): void {
    this.members.add(line);
    respond(this.reply, this.handle);
  }

  /** The last to leave closes it. */
  leave(line: Line): void {
    if (this.members.delete(line) && this.members.size === 0) this.handle.close();
  }
}

/** The primary accepts, and offers each connection to the worker that has been free the longest. */
class RoundRobin extends Share {
  readonly #key: string;
  // A Set is a queue with a cheap front.
  readonly #free = new Set<Line>();
  readonly #waiting = new Set<SocketHandle>();
  readonly #offered = new Map<Line, SocketHandle>();

  constructor(key: string, listener: ListenerHandle, reply: Reply) {
    super(listener, reply);
    this.#key = key;
    listener.onconnection = (_status, client) => {
      if (client !== undefined) this.#waiting.add(client);
      this.#distribute();
    };
  }

  override join(line: Line, respond: Respond): void {
    this.members.add(line);
    respond(this.reply);
    this.#release(line);
  }

  override leave(line: Line): void {
    this.#free.delete(line);
    // A worker answers before it leaves, so one that has not answered has died without serving it.
    this.#takeBack(line);
    super.leave(line);
    if (this.members.size > 0) this.#distribute();
    else for (const client of this.#waiting) client.close();
  }

  #takeBack(line: Line): void {
    const client = this.#offered.get(line);
    this.#offered.delete(line);
    if (client !== undefined) this.#waiting.add(client);
  }

  #release(line: Line): void {
    if (this.members.has(line) && !this.#offered.has(line)) this.#free.add(line);
    this.#distribute();
  }

  #distribute(): void {
    for (const client of this.#waiting) {
      const [line] = this.#free;
      if (line === undefined) return;
      this.#free.delete(line);
      this.#waiting.delete(client);
      this.#offer(line, client);
    }
  }

  #offer(line: Line, client: SocketHandle): void {
    this.#offered.set(line, client);
    const replied = ({ accepted }: Reply): void => {
      if (this.#offered.get(line) !== client) return;
      if (accepted) {
        this.#offered.delete(line);
        client.close();
        this.#release(line);
      } else {
        this.#takeBack(line);
        this.#distribute();
        setTimeout(() => this.#release(line), RESPITE).unref();
      }
    };
    line.tell({ act: 'connection', key: this.#key }, replied, client);
  }
}

function isUdp(where: Endpoint | UdpEndpoint): where is UdpEndpoint {
  return typeof where.addressType === 'string';
}

export function openShare(
  key: string,
  where: Endpoint | UdpEndpoint,
  data: unknown,
  roundRobin: boolean,
): Share | Status {
  if (isUdp(where)) {
    const socket = udp().openUdp(where);
    return typeof socket === 'number' ? socket : new Share(socket, { data });
  }
  const listener = openListener(where);
  if (typeof listener === 'number') return listener;
  if (!roundRobin) return new Share(listener, { data });
  const status = listener.listen(where.backlog || DEFAULT_BACKLOG);
  if (status) {
    listener.close();
    return status;
  }
  const address: Partial<AddressInfo> = {};
  listener.getsockname(address);
  return new RoundRobin(key, listener, { data, address });
}
