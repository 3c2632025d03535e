// read, write, readv and writev: the calls that move bytes and hand their buffer back.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { encodingId, HEX } from 'gyre:internal/buffer/encodings';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import * as given from 'gyre:internal/fs/given';
import {
  type Callback,
  named,
  ready,
  type Step,
  system,
  takeCallback,
} from 'gyre:internal/fs/work';
import { resultNames } from 'gyre:internal/util/promisify';

export interface Transfer {
  counting: Step<number>;
  /** What the callback or promise gives back beside the count. */
  subject: unknown;
}

export interface TransferCall {
  describe: (...args: unknown[]) => Transfer;
  /** What the count and the subject are called in a promise's result. */
  names: readonly [string, string];
}

const CURRENT_POSITION = -1;
const DEFAULT_BUFFER_SIZE = 16384;
const LARGEST_POSITION = 2n ** 63n - 1n;

function readPosition(value: unknown, length: number): number | bigint {
  if (value === undefined || value === null) return CURRENT_POSITION;
  if (typeof value === 'number') return check.integer('position', value, { min: -1 });
  if (typeof value !== 'bigint') {
    throw errors.ERR_INVALID_ARG_TYPE('position', ['integer', 'bigint'], value);
  }
  const last = LARGEST_POSITION - BigInt(length);
  if (value >= -1n && value <= last) return value;
  throw errors.ERR_OUT_OF_RANGE('position', `>= -1 && <= ${last}`, value);
}

/** Outside read(), whatever is no position means the current one. */
function loosePosition(value: unknown): number | bigint {
  if (typeof value === 'bigint') return value >= 0n ? readPosition(value, 0) : CURRENT_POSITION;
  return Number.isSafeInteger(value) ? (value as number) : CURRENT_POSITION;
}

function checkLength(length: number, room: number): void {
  if (length < 0) throw errors.ERR_OUT_OF_RANGE('length', '>= 0', length);
  if (length > room) throw errors.ERR_OUT_OF_RANGE('length', `<= ${room}`, length);
}

function readInto(
  fd: unknown,
  buffer: unknown,
  offset: unknown,
  length: unknown,
  position: unknown,
): Transfer {
  const file = given.descriptor(fd);
  const view = check.view('buffer', buffer);
  const start = check.integer('offset', offset ?? 0, check.NON_NEGATIVE);
  const count = Number(length ?? view.byteLength - start) | 0;
  const from = readPosition(position, count);
  if (count === 0) return { counting: ready(0), subject: view };
  if (view.byteLength === 0) {
    throw errors.ERR_INVALID_ARG_VALUE('buffer', view, 'is empty and cannot be written');
  }
  checkLength(count, view.byteLength - start);
  return { counting: system('read', file, view, start, count, from), subject: view };
}

function readWithOptions(fd: unknown, buffer: unknown, options: unknown): Transfer {
  const { offset, length, position } = given.settings(options ?? undefined);
  return readInto(fd, buffer, offset, length, position);
}

/** (fd, buffer, offset, length, position) or (fd, buffer, options). */
function readIntoGiven(fd: unknown, buffer: unknown, ...range: unknown[]): Transfer {
  if (range.length <= 1 || (typeof range[0] === 'object' && range[0] !== null)) {
    check.view('buffer', buffer);
    return readWithOptions(fd, buffer, range[0]);
  }
  return readInto(fd, buffer, range[0], range[1], range[2]);
}

/** The asynchronous forms can also bring their own buffer: (fd, options) and (fd). */
function readIntoAny(fd: unknown, target: unknown, ...range: unknown[]): Transfer {
  if (ArrayBuffer.isView(target)) {
    const [offset, length, position] = range;
    if (typeof offset === 'object' && offset !== null) return readWithOptions(fd, target, offset);
    return readInto(fd, target, offset, length, position);
  }
  if (range.length > 0 && target !== null && target !== undefined) check.view('buffer', target);
  const { buffer = Buffer.alloc(DEFAULT_BUFFER_SIZE) } = given.settings(target ?? undefined);
  return readWithOptions(fd, buffer, target);
}

function writeView(file: number, view: ArrayBufferView, ...range: unknown[]): Step<number> {
  let [offset, length, position] = range;
  if (typeof offset === 'object' && offset !== null) {
    ({ offset, length, position } = offset as given.Options);
  }
  const start = check.integer('offset', offset ?? 0, check.NON_NEGATIVE);
  const size = view.byteLength;
  if (start > size) throw errors.ERR_OUT_OF_RANGE('offset', `<= ${size}`, start);
  const count = typeof length === 'number' ? length : size - start;
  checkLength(count, size - start);
  check.integer('length', count, check.DESCRIPTORS);
  return system('write', file, view, start, count, loosePosition(position));
}

function writeText(file: number, text: string, position: unknown, encoding: unknown): Step<number> {
  const id = encodingId(encoding);
  if (id === undefined || given.isUtf8(encoding)) {
    return system('writeText', file, text, loosePosition(position));
  }
  if (id === HEX && text.length % 2 !== 0) {
    const reason = `is invalid for data of length ${text.length}`;
    throw errors.ERR_INVALID_ARG_VALUE('encoding', encoding, reason);
  }
  return writeView(file, Buffer.from(text, encoding as string), 0, null, position);
}

export function writable(name: string, value: unknown): string | ArrayBufferView {
  if (typeof value === 'string' || ArrayBuffer.isView(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'Buffer', 'TypedArray', 'DataView'], value);
}

function writeAny(fd: unknown, buffer: unknown, a: unknown, b: unknown, c: unknown): Transfer {
  const file = given.descriptor(fd);
  const data = writable('buffer', buffer);
  const counting =
    typeof data === 'string' ? writeText(file, data, a, b) : writeView(file, data, a, b, c);
  return { counting, subject: data };
}

function vectored(call: 'readv' | 'writev'): TransferCall['describe'] {
  return (fd, buffers, position) => {
    const file = given.descriptor(fd);
    if (!Array.isArray(buffers) || buffers.findIndex((part) => !ArrayBuffer.isView(part)) >= 0) {
      throw errors.ERR_INVALID_ARG_TYPE('buffers', 'ArrayBufferView[]', buffers);
    }
    return { counting: system(call, file, buffers, loosePosition(position)), subject: buffers };
  };
}

export const read: TransferCall = { describe: readIntoAny, names: ['bytesRead', 'buffer'] };
export const write: TransferCall = { describe: writeAny, names: ['bytesWritten', 'buffer'] };
export const readv: TransferCall = { describe: vectored('readv'), names: ['bytesRead', 'buffers'] };
export const writev: TransferCall = {
  describe: vectored('writev'),
  names: ['bytesWritten', 'buffers'],
};

export function readSync(fd: unknown, buffer: unknown, ...range: unknown[]): number {
  return readIntoGiven(fd, buffer, ...range).counting.now();
}

export function syncTransfer(name: string, call: TransferCall): (...args: unknown[]) => number {
  const { describe } = call;
  return named(name, describe.length, function (...args: unknown[]): number {
    return describe(...args).counting.now();
  });
}

export function callbackTransfer(name: string, call: TransferCall): (...args: unknown[]) => void {
  const { describe, names } = call;
  const form = named(name, describe.length + 1, function (...args: unknown[]): void {
    const last = takeCallback(args);
    const { counting, subject } = describe(...args);
    const callback = check.func('cb', last) as Callback;
    counting.later('FSREQCALLBACK', (error, count) => callback(error, count ?? 0, subject));
  });
  return Object.defineProperty(form, resultNames, { value: names });
}
