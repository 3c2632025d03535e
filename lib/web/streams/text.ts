// TextEncoderStream and TextDecoderStream, from the Encoding Standard.
import { errors } from 'gyre:internal/errors';
import { TextDecoder, TextEncoder } from 'gyre:web/encoding';
import { defineInterface, inspectAs } from 'gyre:web/idl';
import {
  type ReadableStream,
  TransformStream,
  type WritableStream,
} from 'gyre:web/streams/standard';

const ENDS_IN_LEAD_SURROGATE = /[\ud800-\udbff]$/;

export class TextEncoderStream {
  readonly #encoder = new TextEncoder();
  /** Half of a pair, whose other half may start the next chunk. */
  #held = '';
  readonly #transform = new TransformStream<unknown, Uint8Array>({
    transform: (chunk, controller) => {
      const text = `${this.#held}${chunk}`;
      this.#held = ENDS_IN_LEAD_SURROGATE.test(text.slice(-1)) ? text.slice(-1) : '';
      const whole = text.slice(0, text.length - this.#held.length);
      if (whole !== '') controller.enqueue(this.#encoder.encode(whole));
    },
    flush: (controller) => {
      if (this.#held !== '') controller.enqueue(this.#encoder.encode(this.#held));
    },
  });

  get encoding(): string {
    return this.#encoder.encoding;
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#transform.readable;
  }

  get writable(): WritableStream<unknown> {
    return this.#transform.writable;
  }
}

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #transform = new TransformStream<Uint8Array, string>({
    transform: (chunk, controller) => {
      // To decode(), no argument means no bytes.
      if (chunk === undefined) throw errors.ERR_INVALID_ARG_TYPE('chunk', 'BufferSource', chunk);
      const text = this.#decoder.decode(chunk, { stream: true });
      if (text !== '') controller.enqueue(text);
    },
    flush: (controller) => {
      const text = this.#decoder.decode();
      if (text !== '') controller.enqueue(text);
    },
  });

  constructor(encoding = 'utf-8', options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    this.#decoder = new TextDecoder(encoding, options);
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream<string> {
    return this.#transform.readable;
  }

  get writable(): WritableStream<Uint8Array> {
    return this.#transform.writable;
  }
}

defineInterface(TextEncoderStream);
defineInterface(TextDecoderStream);
inspectAs(TextEncoderStream, ['encoding', 'readable', 'writable']);
inspectAs(TextDecoderStream, ['encoding', 'fatal', 'ignoreBOM', 'readable', 'writable']);
