// Sockets and servers on their way to another process: a descriptor, and a label that says what to
// make of it.
import { childErrors } from 'gyre:internal/child-process/errors';
import { lazy } from 'gyre:internal/lazy';
import { ListenerHandle } from 'gyre:internal/net/listener-handle';
import { Server } from 'gyre:internal/net/server';
import { Socket } from 'gyre:internal/net/socket';
import {
  descriptorKind,
  PipeHandle,
  SocketHandle,
  TcpHandle,
} from 'gyre:internal/net/socket-handle';
import { closeSync } from 'gyre:native/fs';

const dgram = lazy(() => import('gyre:node/dgram'));
const udpHandles = lazy(() => import('gyre:internal/dgram/handle'));

/** The types are Node's, so that either end may be Node. */
export interface Label {
  type?: unknown;
  dgramType?: unknown;
  listening?: unknown;
}

export interface Parcel {
  readonly label: Label;
  readonly handle: { readonly fd: number };
  /** For a connection that is given away: call it once the parcel has gone, to close our copy. */
  handOver?(): () => void;
  /** The server that counts that connection. */
  readonly server?: Server | null;
}

function packSocket(socket: Socket, keepOpen: boolean): Parcel | undefined {
  const handle = socket._handle;
  if (!handle) return undefined;
  if (!(handle instanceof SocketHandle)) throw childErrors.ERR_INVALID_HANDLE_TYPE();
  const label = { type: 'net.Socket' };
  if (keepOpen) return { label, handle };
  function handOver(): () => void {
    socket.setTimeout(0);
    socket._handle = socket._server = null;
    const taken = handle as SocketHandle;
    taken.readStop();
    taken.owner = null;
    return () => taken.close();
  }
  return { label, handle, handOver, server: socket._server };
}

/** Undefined for one that is closed, whose message travels alone. */
export function pack(item: unknown, keepOpen: boolean): Parcel | undefined {
  if (item instanceof Socket) return packSocket(item, keepOpen);
  if (item instanceof Server) {
    const handle = item._handle;
    if (handle && !(handle instanceof ListenerHandle)) throw childErrors.ERR_INVALID_HANDLE_TYPE();
    return handle ? { label: { type: 'net.Server' }, handle } : undefined;
  }
  if (item instanceof SocketHandle || item instanceof ListenerHandle) {
    return {
      label: { type: 'net.Native', listening: item instanceof ListenerHandle },
      handle: item,
    };
  }
  if (typeof item === 'object' && item instanceof udpHandles().UdpHandle) {
    return { label: { type: 'dgram.Native' }, handle: item };
  }
  if (typeof item === 'object' && item instanceof dgram().default.Socket) {
    const handle = item._handle;
    return handle ? { label: { type: 'dgram.Socket', dgramType: item.type }, handle } : undefined;
  }
  throw childErrors.ERR_INVALID_HANDLE_TYPE();
}

function unpackDatagrams({ type, dgramType }: Label, fd: number): object | undefined {
  const addressType = dgramType === 'udp6' ? 'udp6' : 'udp4';
  if (type === 'dgram.Socket')
    return dgram().default.createSocket(addressType).bind({ fd, exclusive: true });
  const handle = udpHandles().openUdp({ address: null, port: null, addressType, fd });
  return typeof handle === 'number' ? undefined : handle;
}

function unpackStream({ type, listening }: Label, fd: number, isTcp: boolean): object | undefined {
  const listens = type === 'net.Server' || listening === true;
  const handle = listens ? new ListenerHandle(!isTcp) : new (isTcp ? TcpHandle : PipeHandle)();
  if (handle.open(fd) || (type === 'net.Server' && (handle as ListenerHandle).listen(511))) {
    handle.close();
    return undefined;
  }
  if (type === 'net.Server') return new Server().listen(handle);
  return type === 'net.Socket' && handle instanceof SocketHandle ? new Socket({ handle }) : handle;
}

/** Trusts the descriptor over the label. Undefined if nothing can be made of the two. */
export function unpack(label: Label, fd: number): object | undefined {
  const kind = descriptorKind(fd);
  if (kind === 'udp') return unpackDatagrams(label, fd);
  if (kind === 'tcp' || kind === 'local' || kind === 'pipe')
    return unpackStream(label, fd, kind === 'tcp');
  closeSync(fd);
  return undefined;
}

export function isConnection(item: unknown): item is Socket {
  return item instanceof Socket;
}
