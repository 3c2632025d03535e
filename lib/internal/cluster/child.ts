// node:cluster in a worker, whose servers and UDP sockets get their handles from the primary.
import { Line, type Reply, type Request, type Respond } from 'gyre:internal/cluster/line';
import { Worker } from 'gyre:internal/cluster/worker';
import type { UdpHandle } from 'gyre:internal/dgram/handle';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { resolvePath } from 'gyre:internal/modules/files';
import type { AddressInfo } from 'gyre:internal/net/address';
import type { ListenerHandle, ServerHandle } from 'gyre:internal/net/listener-handle';
import { type Endpoint, sharing, type UdpEndpoint } from 'gyre:internal/net/sharing';
import type { SocketHandle } from 'gyre:internal/net/socket-handle';
import { EADDRINUSE, type Status } from 'gyre:internal/net/status';
import { process } from 'gyre:internal/process/process';
import { clearInterval, setInterval } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/process';

/** A net.Server or a dgram.Socket. */
interface Owner extends EventEmitter {
  close?(done: () => void): void;
  address?(): Partial<AddressInfo> | string | null;
  _getServerData?(): unknown;
  _setServerData?(data: unknown): void;
  _connections?: number;
  maxConnections?: number | null;
  dropMaxConnection?: boolean;
}

interface Membership {
  owner: Owner;
  /** Undefined until the primary has answered. */
  handle?: Feed | ListenerHandle | UdpHandle;
}

const memberships = new Map<string, Membership>();
const line = new Line(process, hear);
const worker = new Worker({
  id: Number(native.getVariable('NODE_UNIQUE_ID')),
  state: 'online',
  process,
});

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: true,
  isMaster: false,
  isPrimary: false,
  worker,
  Worker,
});

/** Stands for a listener that the primary keeps, and whose connections come over the channel. */
class Feed implements ServerHandle {
  onconnection: ServerHandle['onconnection'] = null;
  readonly #address: Partial<AddressInfo> | undefined;
  /** A listening server keeps its process alive. */
  readonly #anchor = setInterval(() => {}, 2 ** 31 - 1);

  constructor(address: Partial<AddressInfo> | undefined) {
    this.#address = address;
  }

  listen(): Status {
    return 0;
  }

  getsockname(out: Partial<AddressInfo>): Status {
    Object.assign(out, this.#address);
    return 0;
  }

  close(): void {
    clearInterval(this.#anchor);
  }

  ref(): void {
    this.#anchor.ref();
  }

  unref(): void {
    this.#anchor.unref();
  }
}

/** Each worker's first server on port 0 shares a port with the others' first, and so on. */
function keyOf({ address, port, addressType, fd }: Endpoint | UdpEndpoint): string {
  const key = `${addressType} ${address} ${port} ${fd}`;
  if (port !== 0) return key;
  let index = 0;
  while (memberships.has(`${key} ${index}`)) index++;
  return `${key} ${index}`;
}

function reportListening(
  owner: Owner,
  { address, port, addressType, fd }: Endpoint | UdpEndpoint,
): void {
  const bound = owner.address?.();
  const actualPort = (typeof bound === 'object' && bound?.port) || port;
  worker.state = 'listening';
  line.tell({ act: 'listening', address: { addressType, address, port: actualPort, fd } });
}

function join<Handle>(
  owner: Owner,
  asked: Endpoint | UdpEndpoint,
  done: (status: Status, handle?: Handle) => void,
): void {
  // The primary may work in another folder.
  const path = asked.addressType === -1 && !asked.address?.startsWith('\0') ? asked.address : null;
  const where = path ? { ...asked, address: resolvePath(process.cwd(), path) } : asked;
  const key = keyOf(where);
  if (memberships.has(key)) {
    process.nextTick(done, EADDRINUSE);
    return;
  }
  const membership: Membership = { owner };
  memberships.set(key, membership);

  function joined({ status, address, data }: Reply, shared: unknown): void {
    if (status) {
      memberships.delete(key);
      done(status);
      return;
    }
    const handle = (shared as ListenerHandle | UdpHandle | undefined) ?? new Feed(address);
    const close = handle.close.bind(handle);
    const report = (): void => reportListening(owner, asked);
    handle.close = (closed?: () => void): void => {
      if (memberships.get(key) === membership) line.tell({ act: 'leave', key });
      if (memberships.get(key) === membership) memberships.delete(key);
      owner.off('listening', report);
      close(closed);
    };
    // A worker that accepted all that waits would leave none for the others.
    if ('setBatch' in handle) handle.setBatch(1);
    membership.handle = handle;
    if (data) owner._setServerData?.(data);
    owner.prependOnceListener('listening', report);
    done(0, handle as Handle);
  }
  line.tell({ act: 'join', key, where, data: owner._getServerData?.() }, joined);
}

function takeConnection(key: string, client: SocketHandle | undefined, respond: Respond): void {
  const { owner, handle } = memberships.get(key) ?? {};
  const isFull = (owner?._connections ?? 0) >= (owner?.maxConnections ?? Infinity);
  const accepted = handle instanceof Feed && (!isFull || owner?.dropMaxConnection === true);
  respond({ accepted });
  if (accepted && client !== undefined) handle.onconnection?.(0, client);
  else client?.close();
}

/** Closes the shared servers, waits for their connections to end, and only then leaves. */
function retire(primaryKnows: boolean): void {
  worker.exitedAfterDisconnect = true;
  const open = [...memberships.values()].filter(({ handle }) => handle !== undefined);
  let awaited = open.length + 1;
  function hangUp(): void {
    if (process.connected) process.disconnect?.();
  }
  function closed(): void {
    if (--awaited > 0) return;
    if (primaryKnows) hangUp();
    else line.tell({ act: 'retire' }, hangUp);
  }
  for (const { owner } of open) owner.close?.(closed);
  closed();
}

function hear(request: Request, handle: unknown, respond: Respond): void {
  if (request.act === 'connection') takeConnection(request.key, handle as SocketHandle, respond);
  else if (request.act === 'disconnect') retire(true);
}

Worker.prototype.disconnect = function disconnect() {
  if (this.state === 'disconnecting' || this.state === 'destroying') return this;
  this.state = 'disconnecting';
  retire(false);
  return this;
};

Worker.prototype.destroy = function destroy() {
  if (this.state === 'destroying') return;
  this.exitedAfterDisconnect = true;
  if (!this.isConnected()) process.exit(0);
  this.state = 'destroying';
  process.once('disconnect', () => process.exit(0));
  line.tell({ act: 'retire' }, () => process.connected && process.disconnect?.());
};

/** Before the program runs, whether or not it loads node:cluster. */
export function joinCluster(): void {
  // Or this worker's own children would take themselves for workers.
  native.removeVariable('NODE_UNIQUE_ID');
  sharing.broker = { listen: join, bind: join };
  process.once('disconnect', () => {
    worker.emit('disconnect');
    // The primary has died, or cut the channel.
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  line.tell({ act: 'online' });
}
