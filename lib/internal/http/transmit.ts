// Moves a message's bytes to its socket, or queues them until it has its turn on one.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { OutgoingMessage } from 'gyre:internal/http/outgoing';
import type { Chunk, Sending } from 'gyre:internal/http/sending';
import type { Wire } from 'gyre:internal/http/wire';
import { Socket } from 'gyre:internal/net/socket';
import { StreamHandle } from 'gyre:internal/net/stream-handle';
import { DESTROYED, type Done, ERRORED, getDefaultHighWaterMark } from 'gyre:internal/stream/side';
import { ENDING, WRITING } from 'gyre:internal/stream/writable-state';
import * as native from 'gyre:native/http';

/** Past this a body seldom leaves in one system call, and a text would be encoded twice. */
const LONGEST_SENT_DIRECTLY = 64 * 1024;

const {
  write: plainWrite,
  _write: plainInnerWrite,
  _writeGeneric: plainGenericWrite,
} = Socket.prototype;

export function highWaterMarkOf(state: Sending): number {
  const own = state.settings.highWaterMark;
  return state.socket?.writableHighWaterMark ?? own ?? getDefaultHighWaterMark();
}

/** The socket, if this message may write to it now. */
function openSocket(message: OutgoingMessage, state: Sending): Wire | null {
  const { socket } = state;
  return socket?._httpMessage === message && socket.writable ? socket : null;
}

/** Returns whether there is room for more. */
export function transmit(
  message: OutgoingMessage,
  state: Sending,
  data: Chunk,
  encoding?: string,
  callback?: Done,
): boolean {
  if (state.socket?.destroyed) return false;
  const socket = openSocket(message, state);
  if (socket !== null) {
    if (state.queue !== null) flushQueue(state, socket);
    return socket.write(data, encoding, callback);
  }
  state.queue ??= [];
  state.queue.push({ data, encoding, callback });
  state.queuedSize += data.length;
  state.carrier?.countQueued(data.length);
  return state.queuedSize < highWaterMarkOf(state);
}

/** The head, if it is still to be sent. */
export function takeHead(state: Sending): string {
  if (state.headSent || state.head === null) return '';
  state.headSent = true;
  return state.head;
}

export function flushQueue(state: Sending, socket: Wire): void {
  const { queue, queuedSize } = state;
  if (queue === null) return;
  state.queue = null;
  state.queuedSize = 0;
  socket.cork();
  for (const { data, encoding, callback } of queue) socket.write(data, encoding, callback);
  socket.uncork();
  state.carrier?.countQueued(-queuedSize);
}

/** The native stream, if a write to it would be just what the socket's own write() comes to. */
export function bareStream(socket: Wire): StreamHandle['native'] | null {
  const { _handle: handle, _writableState: side } = socket;
  if (!(handle instanceof StreamHandle) || socket.connecting) return null;
  if (socket.write !== plainWrite || socket._write !== plainInnerWrite) return null;
  if (socket._writeGeneric !== plainGenericWrite) return null;
  const busy = side.length > 0 || side.corked > 0;
  return busy || side.flags & (WRITING | ENDING | ERRORED | DESTROYED) ? null : handle.native;
}

/**
 * Tries to send the last of a message in one native call, which passes the socket's stream by.
 * Returns undefined if it has sent nothing, and otherwise what the kernel did not take, or null.
 */
export function sendDirectly(
  message: OutgoingMessage,
  state: Sending,
  before: string,
  body: Chunk,
  after: string,
): Buffer | null | undefined {
  const { socket } = state;
  if (socket?._httpMessage !== message || state.queue !== null) return undefined;
  const stream = body.length <= LONGEST_SENT_DIRECTLY ? bareStream(socket) : null;
  if (stream === null) return undefined;
  const left = native.trySend(stream, before, body, after);
  if (left === 0) return null;
  const parts = [Buffer.from(before, 'latin1'), Buffer.from(body), Buffer.from(after, 'latin1')];
  return Buffer.concat(parts).subarray(-left);
}
