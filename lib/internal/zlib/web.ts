// A coder between a WritableStream and a ReadableStream.
import { errors } from 'gyre:internal/errors';
import { promised } from 'gyre:internal/request';
import { streamErrors } from 'gyre:internal/stream/errors';
import { isSharedArrayBuffer } from 'gyre:internal/util/types';
import { FORMATS } from 'gyre:internal/zlib/constants';
import { setUp } from 'gyre:internal/zlib/options';
import { faultOf, inputBytes, STEP_SIZE } from 'gyre:internal/zlib/steps';
import * as native from 'gyre:native/zlib';
import {
  ReadableStream,
  type ReadableStreamDefaultController,
  WritableStream,
  type WritableStreamDefaultController,
} from 'gyre:web/streams/standard';

const DIRECTIONS = new Map([
  ['deflate', { CompressionStream: FORMATS.DEFLATE, DecompressionStream: FORMATS.INFLATE }],
  [
    'deflate-raw',
    { CompressionStream: FORMATS.DEFLATERAW, DecompressionStream: FORMATS.INFLATERAW },
  ],
  ['gzip', { CompressionStream: FORMATS.GZIP, DecompressionStream: FORMATS.GUNZIP }],
  [
    'brotli',
    { CompressionStream: FORMATS.BROTLI_ENCODE, DecompressionStream: FORMATS.BROTLI_DECODE },
  ],
]);

function chunkBytes(chunk: unknown): Uint8Array {
  if (chunk === null) throw streamErrors.ERR_STREAM_NULL_VALUES();
  if (isSharedArrayBuffer(ArrayBuffer.isView(chunk) ? chunk.buffer : chunk)) {
    throw errors.ERR_INVALID_ARG_TYPE('chunk', ['ArrayBuffer', 'TypedArray', 'DataView'], chunk);
  }
  return inputBytes(chunk);
}

/** The standard wants every fault in the data to be a TypeError. */
function asTypeError(fault: Error & { code?: string }): Error {
  if (fault instanceof TypeError) return fault;
  return Object.assign(new TypeError(fault.message, { cause: fault }), { code: fault.code });
}

/** Not a TransformStream, which could not pause within a chunk that expands a thousandfold. */
export function connect(kind: 'CompressionStream' | 'DecompressionStream', name: unknown) {
  const format = DIRECTIONS.get(`${name}`)?.[kind];
  if (format === undefined) {
    throw errors.ERR_INVALID_ARG_VALUE('format', name, `must be one of: ${[...DIRECTIONS.keys()]}`);
  }
  const setup = setUp(format, { rejectGarbageAfterEnd: true });
  const { coder } = setup;
  let output: ReadableStreamDefaultController<Uint8Array>;
  let input: WritableStreamDefaultController;
  let failure: { reason: unknown } | undefined;
  let onDemand: (() => void) | undefined;

  function fail(reason: unknown): void {
    failure ??= { reason };
    native.close(coder);
    output.error(reason);
    input.error(reason);
    onDemand?.();
  }

  async function feed(bytes: Uint8Array, flush: number): Promise<void> {
    let rest = bytes;
    do {
      if ((output.desiredSize ?? 0) <= 0 && !failure) {
        await new Promise<void>((resolve) => {
          onDemand = resolve;
        });
      }
      if (failure) throw failure.reason;
      const made = await promised<ArrayBuffer | undefined>('ZLIB', (request) =>
        native.step(coder, rest, flush, STEP_SIZE, false, request),
      );
      if (failure) throw (failure as { reason: unknown }).reason;
      rest = rest.subarray(native.consumed(coder));
      if (made) output.enqueue(new Uint8Array(made));
      const fault = faultOf(setup, rest.length);
      if (fault) throw asTypeError(fault);
    } while (native.needsRoom(coder));
  }

  async function guarded(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      fail(error);
      throw error;
    }
  }

  const readable = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        output = controller;
      },
      pull: () => onDemand?.(),
      cancel: fail,
    },
    { highWaterMark: STEP_SIZE, size: (chunk) => chunk.length },
  );
  const writable = new WritableStream<unknown>({
    start(controller) {
      input = controller;
      // abort() is held back until the write in progress is over, which may wait for the reader.
      controller.signal.addEventListener('abort', () => fail(controller.signal.reason));
    },
    write: (chunk) => guarded(() => feed(chunkBytes(chunk), 0)),
    close: () =>
      guarded(async () => {
        await feed(new Uint8Array(0), setup.finishFlush);
        native.close(coder);
        output.close();
      }),
  });
  return { readable, writable };
}
