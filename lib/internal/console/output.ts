// Where a console's lines go, and in what style.
import { wantsColor } from 'gyre:internal/util/color-support';
import type { InspectOptions } from 'gyre:internal/util/inspect/options';

export interface Sink {
  write(text: string, done?: (error?: unknown) => void): unknown;
  isTTY?: boolean;
  once?(event: 'error', listener: () => void): unknown;
  removeListener?(event: 'error', listener: () => void): unknown;
  listenerCount?(event: 'error'): number;
  _writableState?: { errorEmitted?: boolean };
}

export interface Output {
  /** Programs may put another in its place. */
  stream: Sink;
  style(): InspectOptions | undefined;
  write(text: string): void;
}

const ignore = (): void => {};
const COLORED = { colors: true };

export class StreamOutput implements Output {
  stream: Sink;
  readonly #ignoreErrors: boolean;
  readonly #colorMode: boolean | 'auto';
  readonly #options: InspectOptions | undefined;

  constructor(
    stream: Sink,
    ignoreErrors = true,
    colorMode: boolean | 'auto' = 'auto',
    options?: InspectOptions,
  ) {
    this.stream = stream;
    this.#ignoreErrors = ignoreErrors;
    this.#colorMode = colorMode;
    this.#options = options;
  }

  style(): InspectOptions | undefined {
    const colored = this.#colorMode === 'auto' ? wantsColor(this.stream) : this.#colorMode;
    if (!colored || this.#options?.colors !== undefined) return this.#options;
    return this.#options === undefined ? COLORED : { ...this.#options, colors: true };
  }

  write(text: string): void {
    const { stream } = this;
    if (!this.#ignoreErrors) {
      stream.write(text);
      return;
    }
    try {
      stream.write(text, this.#afterWrite);
    } catch (error) {
      // Runaway recursion is the program's fault, and not the stream's.
      if (error instanceof RangeError && error.message.includes('call stack size')) throw error;
    }
  }

  /** A failed write calls back before its stream emits the error, which is the time to listen. */
  readonly #afterWrite = (error?: unknown): void => {
    const { stream } = this;
    if (error && !stream._writableState?.errorEmitted && stream.listenerCount?.('error') === 0) {
      stream.once?.('error', ignore);
    }
  };
}
