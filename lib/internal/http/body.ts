// write() and end() of an outgoing message: checking a chunk, and framing it.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { httpErrors } from 'gyre:internal/http/errors';
import { CONTENT_LENGTH } from 'gyre:internal/http/field-names';
import { find } from 'gyre:internal/http/header-list';
import type { OutgoingMessage } from 'gyre:internal/http/outgoing';
import type { Chunk, Sending } from 'gyre:internal/http/sending';
import { sendDirectly, takeHead, transmit } from 'gyre:internal/http/transmit';
import type { Wire } from 'gyre:internal/http/wire';
import { streamErrors } from 'gyre:internal/stream/errors';
import type { Done } from 'gyre:internal/stream/side';
import { nextTick } from 'gyre:internal/ticks';
import { isUint8Array } from 'gyre:internal/util/types';

function checkChunk(chunk: unknown): Chunk {
  if (typeof chunk === 'string' || isUint8Array(chunk)) return chunk;
  if (chunk === null) throw streamErrors.ERR_STREAM_NULL_VALUES();
  throw errors.ERR_INVALID_ARG_TYPE('chunk', ['string', 'Buffer', 'Uint8Array'], chunk);
}

function sizeOf(chunk: Chunk, encoding: string | undefined): number {
  return typeof chunk === 'string' ? Buffer.byteLength(chunk, encoding) : chunk.byteLength;
}

/** The callback always hears of it, and the listeners unless the message is destroyed. */
function refuse(message: OutgoingMessage, state: Sending, error: Error, callback?: Done): void {
  const quiet = state.destroyed;
  nextTick(() => {
    callback?.(error);
    if (!quiet && !state.destroyed) message.emit('error', error);
  });
}

function countStrictly(state: Sending, size: number, isLast: boolean): void {
  const declared = state.contentLength ?? Number(find(state.headers, 'content-length')?.value);
  const total = state.bodyLength + size;
  const exempt = !state.hasBody || state.chunked || state.removed & CONTENT_LENGTH;
  const applies = !exempt && !Number.isNaN(declared) && !find(state.headers, 'transfer-encoding');
  if (applies && (isLast ? total !== declared : total > declared)) {
    throw httpErrors.ERR_HTTP_CONTENT_LENGTH_MISMATCH(total, declared);
  }
  state.bodyLength = total;
}

function mayHaveBody(state: Sending): boolean {
  if (state.hasBody || !state.settings.rejectNonStandardBodyWrites) return state.hasBody;
  throw httpErrors.ERR_HTTP_BODY_NOT_ALLOWED();
}

function uncork(socket: Wire): void {
  socket.uncork();
}

/** The callback goes with the last piece. */
function transmitFramed(
  message: OutgoingMessage,
  state: Sending,
  [before, body, after]: [string, Chunk, string],
  encoding: string | undefined,
  callback: Done | undefined,
): boolean {
  if (body.length === 0) return transmit(message, state, before + after, 'latin1', callback);
  if (before !== '') transmit(message, state, before, 'latin1');
  if (after === '') return transmit(message, state, body, encoding, callback);
  transmit(message, state, body, encoding);
  return transmit(message, state, after, 'latin1', callback);
}

export function write(
  message: OutgoingMessage,
  state: Sending,
  given: unknown,
  encoding: string | undefined,
  callback: Done | undefined,
): boolean {
  const chunk = checkChunk(given);
  if (state.finished || state.destroyed) {
    const error = state.finished
      ? streamErrors.ERR_STREAM_WRITE_AFTER_END()
      : streamErrors.ERR_STREAM_DESTROYED('write');
    refuse(message, state, error, callback);
    return false;
  }
  if (state.strictLength) countStrictly(state, sizeOf(chunk, encoding), false);
  if (!state.head) message._implicitHeader();
  if (!mayHaveBody(state)) {
    if (callback) nextTick(callback);
    return true;
  }
  // The writes of one tick leave together.
  const { socket } = state;
  if (socket && !socket.writableCorked) {
    socket.cork();
    nextTick(uncork, socket);
  }
  const size = state.chunked ? sizeOf(chunk, encoding) : 0;
  const before = takeHead(state) + (size > 0 ? `${size.toString(16)}\r\n` : '');
  return transmitFramed(
    message,
    state,
    [before, chunk, size > 0 ? '\r\n' : ''],
    encoding,
    callback,
  );
}

function endAgain(message: OutgoingMessage, state: Sending, chunk: unknown, callback?: Done): void {
  if (chunk) refuse(message, state, streamErrors.ERR_STREAM_WRITE_AFTER_END(), callback);
  else if (message.writableFinished) callback?.(streamErrors.ERR_STREAM_ALREADY_FINISHED('end'));
  else if (callback) message.on('finish', callback);
}

function announceFinish(message: OutgoingMessage, state: Sending): void {
  if (state.socket?._hadError) return;
  state.carrier?.onSent();
  message.emit('finish');
}

function sendLast(
  message: OutgoingMessage,
  state: Sending,
  body: Chunk,
  size: number,
  encoding: string | undefined,
): void {
  let before = takeHead(state);
  let after = '';
  if (state.chunked && state.hasBody) {
    if (size > 0) before += `${size.toString(16)}\r\n`;
    after =
      size > 0 && state.trailer === ''
        ? '\r\n0\r\n\r\n'
        : `${size > 0 ? '\r\n' : ''}0\r\n${state.trailer}\r\n`;
  }
  const isUtf8 = !encoding || encoding === 'utf8' || typeof body !== 'string';
  const left = isUtf8 ? sendDirectly(message, state, before, body, after) : undefined;
  if (left === null) nextTick(announceFinish, message, state);
  else sendThroughStream(message, state, left ? ['', left, ''] : [before, body, after], encoding);
}

function sendThroughStream(
  message: OutgoingMessage,
  state: Sending,
  pieces: [string, Chunk, string],
  encoding: string | undefined,
): void {
  const { socket } = state;
  socket?.cork();
  transmitFramed(message, state, pieces, encoding, () => announceFinish(message, state));
  for (let corks = socket?.writableCorked ?? 0; corks > 0; corks--) socket?.uncork();
}

export function end(
  message: OutgoingMessage,
  state: Sending,
  given: unknown,
  encoding: string | undefined,
  callback: Done | undefined,
): void {
  if (state.finished) {
    endAgain(message, state, given, callback);
    return;
  }
  let body = given ? checkChunk(given) : '';
  let size = body === '' ? 0 : sizeOf(body, encoding);
  if (!state.head) {
    state.contentLength = size;
    message._implicitHeader();
  }
  if (state.strictLength) countStrictly(state, size, true);
  if (body !== '' && !mayHaveBody(state)) [body, size] = ['', 0];
  if (callback) message.once('finish', callback);
  if (!state.destroyed || !given) sendLast(message, state, body, size, encoding);
  state.corked = 0;
  state.finished = true;
  if (state.queue === null && state.socket?._httpMessage === message) message._finish();
}
