// Driving a native coder through one piece of input, and reading what each step has to say.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { defineErrors, errors } from 'gyre:internal/errors';
import { Request } from 'gyre:internal/request';
import { viewAsBuffer } from 'gyre:internal/stream/side';
import { isAnyArrayBuffer } from 'gyre:internal/util/types';
import { BINARY_TYPES, type Setup } from 'gyre:internal/zlib/options';
import * as native from 'gyre:native/zlib';

const { ERR_TRAILING_JUNK_AFTER_STREAM_END } = defineErrors({
  ERR_TRAILING_JUNK_AFTER_STREAM_END: [
    TypeError,
    'Trailing junk found after the end of the compressed stream',
  ],
});

/** How much one step of a stream may write: the most that a native step may and still run inline. */
export const STEP_SIZE = 128 * 1024;

export function inputBytes(input: unknown): Uint8Array {
  if (input instanceof Uint8Array) return input;
  if (typeof input === 'string') return Buffer.from(input);
  if (ArrayBuffer.isView(input)) return viewAsBuffer(input);
  if (isAnyArrayBuffer(input)) return new Uint8Array(input);
  throw errors.ERR_INVALID_ARG_TYPE('buffer', ['string', ...BINARY_TYPES], input);
}

/** What went wrong in the last step, which left `unread` bytes of its input. */
export function faultOf(setup: Setup, unread: number): Error | undefined {
  const fault = native.fault(setup.coder);
  if (fault !== undefined) {
    const { errno, code, message } = fault;
    return Object.assign(new Error(message), {
      errno,
      code: code || setup.family.errorNames[errno],
    });
  }
  const garbage = setup.rejectsGarbage && unread > 0 && !native.needsRoom(setup.coder);
  return garbage ? ERR_TRAILING_JUNK_AFTER_STREAM_END() : undefined;
}

export interface Converted {
  output: Buffer;
  consumed: number;
}

function bufferOf(output: ArrayBuffer | undefined): Buffer {
  return new BufferView(output ?? new ArrayBuffer(0));
}

function tooLarge(setup: Setup, size: number): Error | undefined {
  return size > setup.maxOutputLength
    ? errors.ERR_BUFFER_TOO_LARGE(setup.maxOutputLength)
    : undefined;
}

/** One byte past the limit is enough to know that it has been passed. */
function allowance(setup: Setup, written: number): number {
  return setup.maxOutputLength - written + 1;
}

export function convertSync(setup: Setup, input: Uint8Array, flush: number): Converted {
  const output = bufferOf(native.stepSync(setup.coder, input, flush, allowance(setup, 0)));
  const consumed = native.consumed(setup.coder);
  const error = tooLarge(setup, output.length) ?? faultOf(setup, input.length - consumed);
  if (error) throw error;
  return { output, consumed };
}

export function convert(
  setup: Setup,
  input: Uint8Array,
  flush: number,
  done: (error: Error | null, result?: Converted) => void,
): void {
  const { coder } = setup;
  let head: Buffer | undefined;
  let consumed = 0;

  function stepped(failure: Error | null, bytes: ArrayBuffer | undefined): void {
    const output = bufferOf(bytes);
    const size = output.length + (head?.length ?? 0);
    consumed += native.consumed(coder);
    const error = failure ?? tooLarge(setup, size) ?? faultOf(setup, input.length - consumed);
    if (error) {
      done(error);
    } else if (native.needsRoom(coder)) {
      head = output;
      step(allowance(setup, size));
    } else {
      done(null, { output: head ? Buffer.concat([head, output]) : output, consumed });
    }
  }

  function step(limit: number): void {
    native.step(coder, input.subarray(consumed), flush, limit, false, new Request('ZLIB', stepped));
  }

  // A small input is tried inline, with little room. The lane takes over if that is not enough.
  const quick = native.isQuick(coder, input.length, flush);
  step(Math.min(allowance(setup, 0), quick ? STEP_SIZE : Infinity));
}
