// Lets the writer of a long stream run ahead of its compressor. Without this the lane's thread would
// stand idle after every write, until the loop had heard of that and brought the next.
import { Buffer } from 'gyre:internal/buffer/buffer';

/** How far ahead. A stream has two buffers of this size, once it has taken as much. */
export const INTAKE_SIZE = 256 * 1024;

/** With `moreFollows`, the coder may keep output back until its next input. */
type Convert = (input: Uint8Array, done: () => void, moreFollows: boolean) => void;

export class Intake {
  readonly #convert: Convert;
  #filling = Buffer.allocUnsafeSlow(INTAKE_SIZE);
  #emptying = Buffer.allocUnsafeSlow(INTAKE_SIZE);
  #filled = 0;
  #busy = false;
  #morePromised = false;
  #waiting: (() => void) | undefined;

  constructor(convert: Convert) {
    this.#convert = convert;
  }

  /** The coder has yet to finish with something that was taken. */
  get busy(): boolean {
    return this.#busy;
  }

  /** Copies the input, if there is room for it. */
  take(input: Uint8Array): boolean {
    if (input.length > INTAKE_SIZE - this.#filled) return false;
    this.#filling.set(input, this.#filled);
    this.#filled += input.length;
    if (!this.#busy) this.#handOver();
    return true;
  }

  /** While it is busy: calls back when the coder has finished a batch. */
  wait(retry: () => void): void {
    this.#waiting = retry;
  }

  #handOver(): void {
    const batch = this.#filling.subarray(0, this.#filled);
    [this.#filling, this.#emptying] = [this.#emptying, this.#filling];
    this.#filled = 0;
    this.#busy = true;
    this.#morePromised = batch.length > 0;
    this.#convert(batch, this.#converted, this.#morePromised);
  }

  readonly #converted = (): void => {
    this.#busy = false;
    const retry = this.#waiting;
    this.#waiting = undefined;
    // If the writer has paused, an empty batch fetches what was kept back.
    if (this.#filled > 0 || (this.#morePromised && retry === undefined)) this.#handOver();
    retry?.();
  };
}
