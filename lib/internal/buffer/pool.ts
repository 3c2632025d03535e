// The memory of Buffers. Small ones are cut from a shared slab, since making an ArrayBuffer costs
// many times what making a view does.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as native from 'gyre:native/buffer';

interface ViewConstructor {
  new (length?: number): Buffer;
  new (memory: ArrayBufferLike, offset?: number, length?: number): Buffer;
  prototype: Buffer;
}

/** Makes Buffers without the checks and the warning of `new Buffer`, whose prototype it shares. */
export const BufferView = class Buffer extends Uint8Array {
  // The implicit constructor spreads its arguments, which is slower.
  constructor(memory: ArrayBuffer, offset?: number, length?: number) {
    super(memory, offset, length);
  }
} as unknown as ViewConstructor;

const untransferable = new WeakSet<object>();

export function markUntransferable(value: object): void {
  untransferable.add(value);
  if (value instanceof ArrayBuffer) native.forbidDetaching(value);
}

/** For memory that its owner may still detach. */
export function keepFromOtherThreads(memory: ArrayBuffer): void {
  untransferable.add(memory);
}

export function isUntransferable(value: unknown): boolean {
  return untransferable.has(value as object);
}

const DEFAULT_POOL_SIZE = 64 * 1024;

/** Empty until first used, so that the snapshot holds no memory. */
export const pool = {
  /** `Buffer.poolSize`, as of the next slab. */
  wantedSize: DEFAULT_POOL_SIZE,
  memory: new ArrayBuffer(0),
  bytes: new Uint8Array(0),
  size: 0,
  used: 0,
};

export function isPoolable(size: number): boolean {
  return size < pool.wantedSize >>> 1;
}

/** Makes room for a poolable size at `pool.used`. */
export function reserve(size: number): void {
  if (size <= pool.size - pool.used) return;
  const slabSize = pool.wantedSize >>> 0;
  pool.memory = native.allocate(slabSize);
  markUntransferable(pool.memory);
  pool.bytes = new Uint8Array(pool.memory);
  pool.size = slabSize;
  pool.used = 0;
}

/** Takes reserved bytes. The next Buffer starts where a Float64Array could. */
export function claim(size: number): Buffer {
  const start = pool.used;
  pool.used = start + ((size + 7) & ~7);
  return new BufferView(pool.memory, start, size);
}

/** V8 keeps arrays up to this size on its own heap, which is cheaper still. */
const HEAP_ARRAY_LIMIT = 64;

export function allocateUnpooled(size: number): Buffer {
  return size <= HEAP_ARRAY_LIMIT ? new BufferView(size) : new BufferView(native.allocate(size));
}

/** Uninitialised. */
export function allocate(size: number): Buffer {
  if (size === 0 || !isPoolable(size)) return allocateUnpooled(size);
  reserve(size);
  return claim(size);
}

export function allocateAligned(size: number, alignment: number): Buffer {
  const memory = native.allocate(size + alignment);
  return new BufferView(memory, native.paddingToAlign(memory, alignment), size);
}
