// Random bytes, integers and UUIDs. Small requests are served from a reserve, since a call into
// OpenSSL's generator costs about as much as a kilobyte of its output.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { allocateUnpooled } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import {
  answering,
  type Bytes,
  type Callback,
  isBytes,
  SIZES,
  toBuffer,
} from 'gyre:internal/crypto/bytes';
import { errors } from 'gyre:internal/errors';
import { nextTick } from 'gyre:internal/ticks';
import * as native from 'gyre:native/crypto';
import { noteSecureRandom } from 'gyre:native/sim';

const RESERVE_SIZE = 4096;
const SMALL = 256;

/** Bytes are zeroed as they are handed out, so it never holds one that a program has seen. */
let reserve = new Uint8Array(0);
let used = 0;

function generate(target: Uint8Array): void {
  noteSecureRandom();
  native.fillRandomSync(target);
}

/** Where that many fresh bytes begin in the reserve. */
function draw(size: number): number {
  if (used + size > reserve.length) {
    if (reserve.length === 0) reserve = new Uint8Array(RESERVE_SIZE);
    used = RESERVE_SIZE;
    generate(reserve);
    used = 0;
  }
  used += size;
  return used - size;
}

export function fillRandom(target: Uint8Array): void {
  const size = target.length;
  if (size > SMALL) {
    generate(target);
    return;
  }
  const start = draw(size);
  const source = reserve;
  for (let index = 0; index < size; index++) {
    target[index] = source[start + index];
    source[start + index] = 0;
  }
}

function fillLater<T>(target: Uint8Array, result: T, callback: Callback<NoInfer<T>>): void {
  const request = (convert: () => T) => answering<void, T>('RANDOMBYTESREQUEST', callback, convert);
  const { buffer } = target;
  noteSecureRandom();
  if (!(buffer as ArrayBuffer).resizable) {
    native.fillRandom(
      target,
      request(() => result),
    );
    return;
  }
  // Another thread may not write to memory that can shrink.
  const fresh = new Uint8Array(target.length);
  const deliver = (): T => {
    if (target.length > 0) target.set(fresh.subarray(0, target.length));
    return result;
  };
  native.fillRandom(fresh, request(deliver));
}

function count(name: string, value: unknown, unit: number, max: number): number {
  const bytes = check.number(name, value) * unit;
  if (bytes >= 0 && bytes <= max) return Math.floor(bytes);
  throw errors.ERR_OUT_OF_RANGE(name, `>= 0 && <= ${max}`, bytes);
}

export function randomBytes(size: number, callback?: Callback<Buffer>): Buffer | undefined {
  const buffer = allocateUnpooled(count('size', size, 1, SIZES.max));
  if (callback !== undefined)
    return void fillLater(buffer, buffer, check.func('callback', callback));
  fillRandom(buffer);
  return buffer;
}

/** The offset and the size count elements. */
function region(target: unknown, offset: unknown = 0, size?: unknown): Uint8Array {
  if (!isBytes(target)) {
    throw errors.ERR_INVALID_ARG_TYPE('buf', ['ArrayBuffer', 'ArrayBufferView'], target);
  }
  const unit = (target as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const total = target.byteLength;
  const start = count('offset', offset, unit, Math.min(total, SIZES.max));
  const length = size === undefined ? total - start : count('size', size, unit, SIZES.max);
  if (start + length > total) {
    throw errors.ERR_OUT_OF_RANGE('size + offset', `<= ${total}`, start + length);
  }
  if (length === total && target instanceof Uint8Array) return target;
  return toBuffer(target).subarray(start, start + length);
}

export function randomFillSync<T extends Bytes>(buf: T, offset?: number, size?: number): T {
  fillRandom(region(buf, offset, size));
  return buf;
}

export function randomFill(buf: Bytes, offset: unknown, size?: unknown, callback?: unknown): void {
  if (typeof offset === 'function') [offset, size, callback] = [0, undefined, offset];
  else if (typeof size === 'function') [size, callback] = [undefined, size];
  const target = region(buf, offset, size);
  fillLater(target, buf, check.func('callback', callback as Callback<Bytes>));
}

const INTEGER_BYTES = 6;
const INTEGERS = 2 ** (8 * INTEGER_BYTES);

function below(range: number): number {
  // Each answer has an equal share of the values. Those past the last share are drawn again.
  const share = Math.floor(INTEGERS / range);
  const limit = share * range;
  for (;;) {
    const start = draw(INTEGER_BYTES);
    let value = 0;
    for (let index = start; index < start + INTEGER_BYTES; index++) {
      value = value * 256 + reserve[index];
      reserve[index] = 0;
    }
    if (value < limit) return Math.floor(value / share);
  }
}

function safeInteger(name: string, value: unknown): number {
  if (Number.isSafeInteger(value)) return value as number;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'a safe integer', value);
}

type IntegerCallback = (error: undefined, value: number) => void;

export function randomInt(first: unknown, second?: unknown, third?: unknown): number | undefined {
  const fromZero = second === undefined || typeof second === 'function';
  const callback = (fromZero ? second : third) as IntegerCallback | undefined;
  if (callback !== undefined) check.func('callback', callback);
  const min = fromZero ? 0 : safeInteger('min', first);
  const max = safeInteger('max', fromZero ? first : second);
  if (max <= min) {
    throw errors.ERR_OUT_OF_RANGE('max', `greater than the value of "min" (${min})`, max);
  }
  if (max - min >= INTEGERS) {
    throw errors.ERR_OUT_OF_RANGE(fromZero ? 'max' : 'max - min', `<= ${INTEGERS - 1}`, max - min);
  }
  const value = min + below(max - min);
  if (callback === undefined) return value;
  nextTick(callback, undefined, value);
  return undefined;
}

interface UuidOptions {
  disableEntropyCache?: boolean;
}

const UUID_BYTES = 16;

function uuid(version: 4 | 7, options: UuidOptions | undefined): string {
  const { disableEntropyCache = false } =
    options === undefined ? {} : check.object('options', options);
  const fresh = check.boolean('options.disableEntropyCache', disableEntropyCache);
  const start = fresh ? 0 : draw(UUID_BYTES);
  const bytes = fresh ? new Uint8Array(UUID_BYTES) : reserve;
  if (fresh) generate(bytes);
  if (version === 7) {
    let time = Date.now();
    for (let index = 5; index >= 0; index--, time = Math.floor(time / 256)) {
      bytes[start + index] = time % 256;
    }
  }
  return native.takeUuid(bytes, start, version);
}

export function randomUUID(options?: UuidOptions): string {
  return uuid(4, options);
}

export function randomUUIDv7(options?: UuidOptions): string {
  return uuid(7, options);
}
