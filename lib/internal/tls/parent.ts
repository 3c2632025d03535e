// TLS over a stream that the program had first, as after STARTTLS. That one becomes the parent: it
// keeps its handle but hears no more from it, and the two sockets close together.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { lazy } from 'gyre:internal/lazy';
import { Socket } from 'gyre:internal/net/socket';
import { applyOptions } from 'gyre:internal/net/socket-state';
import { StreamHandle } from 'gyre:internal/net/stream-handle';
import type { Duplex } from 'gyre:internal/stream/duplex';
import { nextTick } from 'gyre:internal/ticks';
import type { TlsHandle } from 'gyre:internal/tls/handle';
import * as native from 'gyre:native/tls';

const relaying = lazy(() => import('gyre:internal/net/duplex-socket'));

export function parentOf(stream: Duplex): Socket {
  const isNative = stream instanceof Socket && stream._handle instanceof StreamHandle;
  return isNative ? stream : relaying().nativeSocket(stream);
}

/** `opening` is the parent's event to wait for. */
export function takeOver(
  socket: Socket,
  handle: TlsHandle,
  parent: Socket,
  opening = parent.pending ? 'connect' : undefined,
): void {
  socket._parent = parent;
  parent.on('error', (error: unknown) => socket.destroy(error));
  parent.on('close', () => socket.destroy());
  if (parent.destroyed) {
    nextTick(() => socket.destroy());
  } else if (opening) {
    socket.connecting = true;
    parent.once(opening, () => {
      if (socket.destroyed) return;
      useHandleOf(parent, socket, handle);
      socket.connecting = false;
      socket.emit('connect');
    });
  } else {
    useHandleOf(parent, socket, handle);
  }
}

function useHandleOf(parent: Socket, socket: Socket, handle: TlsHandle): void {
  if (parent._handle) handle.layOver(parent._handle);
  applyOptions(socket);
  // The program has until then to unshift() what it has read too far.
  nextTick(proceed, parent, socket, handle);
}

function proceed(parent: Socket, socket: Socket, handle: TlsHandle): void {
  if (socket.destroyed) return;
  while (parent.readableLength > 0) {
    const chunk = parent.read();
    if (!ArrayBuffer.isView(chunk)) break;
    native.prepend(handle.native, chunk as Buffer);
  }
  socket.read(0);
  // Plain text that is still waiting goes out before the handshake.
  if (parent.writableLength > 0) parent.write('', () => handle.transportIsReady());
  else handle.transportIsReady();
}
