// v8.Serializer, v8.Deserializer and their default forms, which read and write what Node's do.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { typedArrayName } from 'gyre:internal/util/kind';
import { isAnyArrayBuffer, isArrayBuffer } from 'gyre:internal/util/types';
import * as native from 'gyre:native/v8';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

const serdesErrors = defineErrors({
  ERR_INVALID_ARG_TYPE: [TypeError, (name: string, kind: string) => `${name} must be ${kind}`],
});

function checkView(name: string, value: unknown): ArrayBufferView {
  if (ArrayBuffer.isView(value)) return value;
  throw serdesErrors.ERR_INVALID_ARG_TYPE(name, 'a TypedArray or a DataView');
}

function found<T>(method: string, value: T | undefined): T {
  if (value === undefined) throw new Error(`${method}() failed`);
  return value;
}

export class Serializer {
  readonly #native = native.makeSerializer(this);

  writeHeader(): void {
    native.writeHeader(this.#native);
  }

  writeValue(value: unknown): true {
    native.writeValue(this.#native, value);
    return true;
  }

  releaseBuffer(): Buffer {
    return new BufferView(native.release(this.#native));
  }

  transferArrayBuffer(id: number, arrayBuffer: ArrayBuffer): void {
    const number = id >>> 0;
    if (!isArrayBuffer(arrayBuffer)) {
      throw serdesErrors.ERR_INVALID_ARG_TYPE('arrayBuffer', 'an ArrayBuffer');
    }
    native.transferOut(this.#native, number, arrayBuffer);
  }

  writeUint32(value: number): void {
    native.writeUint32(this.#native, value >>> 0);
  }

  writeUint64(high: number, low: number): void {
    native.writeUint64(this.#native, high >>> 0, low >>> 0);
  }

  writeDouble(value: number): void {
    native.writeDouble(this.#native, +value);
  }

  writeRawBytes(source: ArrayBufferView): void {
    native.writeBytes(this.#native, checkView('source', source));
  }

  _setTreatArrayBufferViewsAsHostObjects(flag: boolean): void {
    native.leaveViews(this.#native, Boolean(flag));
  }

  _getDataCloneError(message: string): Error {
    return new Error(message);
  }

  _writeHostObject(object: object): void {
    throw this._getDataCloneError(`Unserializable host object: ${inspection().inspect(object)}`);
  }

  _getSharedArrayBufferId(_buffer: SharedArrayBuffer): number {
    throw this._getDataCloneError('#<SharedArrayBuffer> could not be cloned.');
  }
}

export class Deserializer {
  readonly #native: ReturnType<typeof native.makeDeserializer>;
  readonly buffer: ArrayBufferView;

  constructor(buffer: ArrayBufferView) {
    this.buffer = checkView('buffer', buffer);
    this.#native = native.makeDeserializer(this, buffer);
  }

  readHeader(): true {
    native.readHeader(this.#native);
    return true;
  }

  readValue(): unknown {
    return native.readValue(this.#native);
  }

  getWireFormatVersion(): number {
    return native.wireFormatVersion(this.#native);
  }

  transferArrayBuffer(id: number, arrayBuffer: ArrayBufferLike): void {
    const number = id >>> 0;
    if (!isAnyArrayBuffer(arrayBuffer)) {
      throw serdesErrors.ERR_INVALID_ARG_TYPE('arrayBuffer', 'an ArrayBuffer or SharedArrayBuffer');
    }
    native.transferIn(this.#native, number, arrayBuffer);
  }

  readUint32(): number {
    return found('ReadUint32', native.readUint32(this.#native));
  }

  readUint64(): [number, number] {
    return found('ReadUint64', native.readUint64(this.#native));
  }

  readDouble(): number {
    return found('ReadDouble', native.readDouble(this.#native));
  }

  /** Where in `buffer` they begin. */
  _readRawBytes(length: number): number {
    return found(
      'ReadRawBytes',
      native.skipBytes(this.#native, check.integer('length', length, check.NON_NEGATIVE)),
    );
  }

  readRawBytes(length: number): Buffer {
    const { buffer, byteOffset } = this.buffer;
    return new BufferView(buffer, byteOffset + this._readRawBytes(length), length);
  }

  _readHostObject(): unknown {
    throw new Error('Unable to deserialize cloned data.');
  }
}

interface ViewType {
  new (memory: ArrayBufferLike, offset: number, length: number): ArrayBufferView;
  name: string;
  BYTES_PER_ELEMENT?: number;
}

/** A view's position here is its number in the format. */
const viewTypes = once((): ViewType[] => [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  DataView,
  BufferView,
  BigInt64Array,
  BigUint64Array,
  Float16Array,
]);

/** Writes only the bytes that a view shows, and keeps a Buffer a Buffer. */
export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  override _writeHostObject(object: object): void {
    if (!ArrayBuffer.isView(object)) {
      super._writeHostObject(object);
      return;
    }
    const name = object.constructor === Buffer ? 'Buffer' : (typedArrayName(object) ?? 'DataView');
    this.writeUint32(viewTypes().findIndex((type) => type.name === name));
    this.writeUint32(object.byteLength);
    this.writeRawBytes(object);
  }
}

export class DefaultDeserializer extends Deserializer {
  override _readHostObject(): unknown {
    const View: ViewType | undefined = viewTypes()[this.readUint32()];
    if (View === undefined) return super._readHostObject();
    const bytes = this.readRawBytes(this.readUint32());
    const size = View.BYTES_PER_ELEMENT ?? 1;
    const aligned = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
    return new View(aligned.buffer, aligned.byteOffset, bytes.length / size);
  }
}

export function serialize(value: unknown): Buffer {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

export function deserialize(buffer: ArrayBufferView): unknown {
  const deserializer = new DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
}
