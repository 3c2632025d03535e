// The `_handle` of a compression stream: it takes one write at a time through the native coder, and
// pauses between steps while the stream's reader is behind.
import { BufferView } from 'gyre:internal/buffer/buffer';
import { Request } from 'gyre:internal/request';
import type { Done } from 'gyre:internal/stream/side';
import { unheeded } from 'gyre:internal/stream/writable-state';
import { nextTick } from 'gyre:internal/ticks';
import { INTAKE_SIZE, Intake } from 'gyre:internal/zlib/intake';
import type { Setup } from 'gyre:internal/zlib/options';
import { faultOf, STEP_SIZE } from 'gyre:internal/zlib/steps';
import type { ZlibBase } from 'gyre:internal/zlib/stream';
import * as native from 'gyre:native/zlib';

/** How many bytes of tiny writes one callback from the loop may work off before it yields. */
const BURST_SIZE = 64 * 1024;

/** To keep a coder through several _processChunk() calls, `tar` swaps its close(). */
export class Handle {
  readonly setup: Setup;
  intake: Intake | undefined;
  readonly #stream: ZlibBase;
  #input: Uint8Array | undefined;
  #flush = 0;
  #moreFollows = false;
  #done: Done = unheeded;
  #stalled = false;
  #burst = 0;

  constructor(stream: ZlibBase, setup: Setup) {
    this.#stream = stream;
    this.setup = setup;
  }

  close(): void {
    native.close(this.setup.coder);
    // A write that waits for the reader would otherwise never be answered.
    if (this.#stalled) nextTick(() => this.resume());
  }

  /** Takes a write that nobody waits on, and converts it later, unless the reader is behind. */
  takeAhead(input: Uint8Array): boolean {
    const { bytesWritten, _writableState: writing, _readableState: reading } = this.#stream;
    if (bytesWritten < INTAKE_SIZE || writing.writecb !== unheeded) return false;
    if (reading.length >= reading.highWaterMark) return false;
    // How writes fall into batches is a matter of timing, which must not show in the output.
    if (!this.intake?.busy && !native.isSeamless(this.setup.coder)) return false;
    this.intake ??= new Intake((batch, done, moreFollows) =>
      this.write(batch, 0, done, moreFollows),
    );
    return this.intake.take(input);
  }

  /** Tiny writes that have queued up are done on the spot, when nobody waits on any one of them. */
  write(input: Uint8Array, flush: number, done: Done, moreFollows = false): void {
    const { coder } = this.setup;
    const { writecb, bufferProcessing } = this.#stream._writableState;
    this.#input = input;
    this.#flush = flush;
    this.#moreFollows = moreFollows;
    this.#done = done;
    const unwatched = this.#burst > 0 && bufferProcessing && writecb === unheeded;
    if (unwatched && flush === 0 && native.isQuick(coder, input.length, flush)) {
      this.#burst -= input.length + 16;
      const output = native.stepSync(coder, input, flush, this.#stepSize);
      this.#burst -= output?.byteLength ?? 0;
      this.#stepped(output);
    } else {
      this.#step();
    }
  }

  /** The reader has made room. False if nothing was waiting for that. */
  resume(): boolean {
    if (!this.#stalled) return false;
    this.#stalled = false;
    this.#step();
    return true;
  }

  get #stepSize(): number {
    return Math.max(STEP_SIZE, Math.min(this.setup.chunkSize, 2 ** 30));
  }

  readonly #answer = (error: Error | null, output: ArrayBuffer | undefined): void => {
    if (error) this.#stream.destroy(error);
    this.#burst = this.#stream._writableState.writecb === unheeded ? BURST_SIZE : 0;
    this.#stepped(output);
    this.#burst = 0;
  };

  #step(): void {
    if (this.#stream.destroyed) {
      this.#conclude();
      return;
    }
    const request = new Request('ZLIB', this.#answer);
    native.step(
      this.setup.coder,
      this.#input as Uint8Array,
      this.#flush,
      this.#stepSize,
      this.#moreFollows,
      request,
    );
  }

  #stepped(output: ArrayBuffer | undefined): void {
    const stream = this.#stream;
    const { coder } = this.setup;
    const input = this.#input as Uint8Array;
    const consumed = native.consumed(coder);
    const unread = input.length - consumed;
    const needsRoom = native.needsRoom(coder);
    const fault = faultOf(this.setup, unread);
    stream.bytesWritten += consumed;
    const hasRoom = output === undefined || this.#deliver(output);
    if (fault) {
      // As in Node, the write is never called back. ws would take that for a second outcome.
      this.#done = unheeded;
      stream.destroy(fault);
    }
    if (stream.destroyed) {
      this.#conclude();
    } else if (needsRoom) {
      this.#input = input.subarray(consumed);
      if (hasRoom) this.#step();
      else this.#stalled = true;
    } else {
      // The compressed stream has ended, and what follows it is dropped.
      if (unread > 0) stream.push(null);
      this.#conclude();
    }
  }

  #deliver(output: ArrayBuffer): boolean {
    const { chunkSize } = this.setup;
    let hasRoom = true;
    for (let at = 0; at < output.byteLength && !this.#stream.destroyed; at += chunkSize) {
      const size = Math.min(chunkSize, output.byteLength - at);
      hasRoom = this.#stream.push(new BufferView(output, at, size));
    }
    return hasRoom;
  }

  #conclude(): void {
    const done = this.#done;
    this.#input = undefined;
    this.#done = unheeded;
    done();
  }
}
