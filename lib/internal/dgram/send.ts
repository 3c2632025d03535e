// socket.send(): its many signatures, and a datagram's way out.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { dgramErrors } from 'gyre:internal/dgram/errors';
import type { Port } from 'gyre:internal/dgram/port';
import { errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { checkPort } from 'gyre:internal/net/address';
import { addressError, EINVAL } from 'gyre:internal/net/status';
import { nextTick } from 'gyre:internal/ticks';

type Callback = (error: unknown, size?: number) => void;

export interface Outgoing {
  parts: ArrayBufferView[];
  /** 0 on a connected socket. */
  port: number;
  host: string | undefined;
  callback: Callback | undefined;
}

const MESSAGE_TYPES = ['Buffer', 'TypedArray', 'DataView', 'string'];

function bytesOf(message: unknown, name = 'buffer', blamed = message): ArrayBufferView {
  if (typeof message === 'string') return Buffer.from(message);
  if (ArrayBuffer.isView(message)) return message;
  throw errors.ERR_INVALID_ARG_TYPE(name, MESSAGE_TYPES, blamed);
}

function partsOf(message: unknown): ArrayBufferView[] {
  if (!Array.isArray(message)) return [bytesOf(message)];
  return Array.from(message, (part) => bytesOf(part, 'buffer list arguments', message));
}

function sliceOf(message: unknown, from: unknown, count: unknown): ArrayBufferView[] {
  const { buffer, byteOffset, byteLength } = bytesOf(message);
  const [offset, length] = [Number(from) >>> 0, Number(count) >>> 0];
  if (offset > byteLength) throw errors.ERR_BUFFER_OUT_OF_BOUNDS('offset');
  if (offset + length > byteLength) throw errors.ERR_BUFFER_OUT_OF_BOUNDS('length');
  return [new Uint8Array(buffer, byteOffset + offset, length)];
}

/** `(message[, offset, length][, port][, address][, callback])` */
export function parseSend(connected: boolean, message: unknown, given: unknown[]): Outgoing {
  const sliced = connected
    ? typeof given[1] === 'number'
    : Boolean(given[3] || (given[2] && typeof given[2] !== 'function'));
  const parts = sliced ? sliceOf(message, given[0], given[1]) : partsOf(message);
  const rest = sliced ? given.slice(2) : given;
  const callback = rest.find((each) => typeof each === 'function') as Callback | undefined;
  if (connected) {
    const addressed = !(sliced && given[2] === callback && callback) && (given[2] || given[3]);
    if (addressed) throw dgramErrors.ERR_SOCKET_DGRAM_IS_CONNECTED();
    return { parts, port: 0, host: undefined, callback };
  }
  const port = checkPort(rest[0], 'Port', false);
  const host = typeof rest[1] === 'function' ? undefined : (rest[1] ?? undefined);
  return { parts, port, host: host === undefined ? host : check.string('address', host), callback };
}

function transmit(port: Port, outgoing: Outgoing, ip: string | undefined): void {
  const { parts, host, callback } = outgoing;
  const done =
    callback &&
    ((outcome: number): void => {
      if (outcome < 0) callback(addressError(outcome, 'send', host, outgoing.port));
      else callback(null, outcome);
    });
  if (outgoing.port === 0 || port.speaks(ip)) port.open.send(parts, ip, outgoing.port, done);
  else if (done) nextTick(done, EINVAL);
}

/** Without a callback, only a name that does not resolve is reported: UDP promises no delivery. */
export function send(socket: EventEmitter, port: Port, outgoing: Outgoing): void {
  const { host, callback } = outgoing;
  if (outgoing.port === 0) {
    transmit(port, outgoing, undefined);
    return;
  }
  port.resolve(host || port.loopback, (failure, ip) => {
    const error = failure || port.veto(ip);
    if (!error) transmit(port, outgoing, ip);
    else if (callback) nextTick(callback, error);
    else if (failure) nextTick(() => socket.emit('error', failure));
  });
}
