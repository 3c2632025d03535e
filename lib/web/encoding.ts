// TextEncoder and TextDecoder.
import { decode, toUtf8 } from 'gyre:internal/buffer/codec';
import { UTF8 } from 'gyre:internal/buffer/encodings';
import { joinBytes, unfinishedUtf8 } from 'gyre:internal/buffer/string-decoder';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { isAnyArrayBuffer, isUint8Array } from 'gyre:internal/util/types';
import * as native from 'gyre:native/buffer';
import { defineInterface, inspectAs, isObject, toDictionary } from 'gyre:web/idl';
import type { Decode } from 'gyre:web/legacy-decoders';

const labels = lazy(() => import('gyre:web/encoding-labels'));
const legacy = lazy(() => import('gyre:web/legacy-decoders'));

const encodingErrors = defineErrors({
  ERR_ENCODING_INVALID_ENCODED_DATA: [
    TypeError,
    (name: string) => `The encoded data was not valid for encoding ${name}`,
  ],
  ERR_ENCODING_NOT_SUPPORTED: [
    RangeError,
    (label: string) => `The "${label}" encoding is not supported`,
  ],
});

const NOTHING = new Uint8Array(0);
const unitsRead = new Uint32Array(1);

export class TextEncoder {
  readonly #encoding = 'utf-8';

  static #encodingOf(encoder: TextEncoder): string {
    if (isObject(encoder) && #encoding in encoder) return encoder.#encoding;
    throw errors.ERR_INVALID_THIS('TextEncoder');
  }

  get encoding(): string {
    return TextEncoder.#encodingOf(this);
  }

  encode(input: string = ''): Uint8Array<ArrayBuffer> {
    TextEncoder.#encodingOf(this);
    return toUtf8(`${input}`);
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    TextEncoder.#encodingOf(this);
    check.string('src', text);
    if (!isUint8Array(target)) throw errors.ERR_INVALID_ARG_TYPE('dest', 'Uint8Array', target);
    const written = native.encodeInto(text, target, unitsRead);
    return { read: unitsRead[0], written };
  }
}

defineInterface(TextEncoder);
inspectAs(TextEncoder, ['encoding']);

/** Like `unfinishedUtf8`, but the standard wants an error as soon as it is certain. */
function viableTail(bytes: Uint8Array): number {
  const count = unfinishedUtf8(bytes);
  if (count === 0) return 0;
  const lead = bytes[bytes.length - count];
  if (lead < 0xc2 || lead > 0xf4) return 0;
  if (count === 1) return 1;
  const second = bytes[bytes.length - count + 1];
  const lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  return second >= lowest && second <= highest ? count : 0;
}

function utf8Decoder(fatal: boolean): Decode {
  let held = NOTHING;
  return (chunk, last) => {
    const bytes = joinBytes(held, chunk);
    const whole = bytes.length - (last ? 0 : viableTail(bytes));
    held = whole === bytes.length ? NOTHING : new Uint8Array(bytes.subarray(whole));
    if (fatal && !native.isUtf8(held === NOTHING ? bytes : bytes.subarray(0, whole))) {
      return undefined;
    }
    return decode(bytes, UTF8, 0, whole);
  };
}

function bytesOf(input: unknown): Uint8Array {
  if (isUint8Array(input)) return input;
  const isView = ArrayBuffer.isView(input);
  if (!isView && !isAnyArrayBuffer(input)) {
    const wanted = ['SharedArrayBuffer', 'ArrayBuffer', 'ArrayBufferView'];
    throw errors.ERR_INVALID_ARG_TYPE('input', wanted, input);
  }
  if (input.byteLength === 0) return NOTHING;
  return isView
    ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
    : new Uint8Array(input);
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;
  /** Made on first use, and again after an error. */
  #decode: Decode | undefined;
  #atStart = true;

  constructor(
    label: string = 'utf-8',
    options: { fatal?: boolean; ignoreBOM?: boolean } | null | undefined = undefined,
  ) {
    const given = `${label}`;
    const { fatal, ignoreBOM } = toDictionary('options', options);
    const name = given === 'utf-8' || given === 'utf8' ? 'utf-8' : labels().encodingNamed(given);
    if (name === undefined) throw encodingErrors.ERR_ENCODING_NOT_SUPPORTED(given);
    this.#encoding = name;
    this.#fatal = Boolean(fatal);
    this.#ignoreBOM = Boolean(ignoreBOM);
  }

  static #checked(decoder: TextDecoder): TextDecoder {
    if (isObject(decoder) && #encoding in decoder) return decoder;
    throw errors.ERR_INVALID_THIS('TextDecoder');
  }

  get encoding(): string {
    return TextDecoder.#checked(this).#encoding;
  }

  get fatal(): boolean {
    return TextDecoder.#checked(this).#fatal;
  }

  get ignoreBOM(): boolean {
    return TextDecoder.#checked(this).#ignoreBOM;
  }

  decode(
    input: ArrayBufferView | ArrayBufferLike = NOTHING,
    options: { stream?: boolean } | null | undefined = undefined,
  ): string {
    const name = TextDecoder.#checked(this).#encoding;
    const last = !toDictionary('options', options).stream;
    this.#decode ??=
      name === 'utf-8' ? utf8Decoder(this.#fatal) : legacy().legacyDecoder(name, this.#fatal);
    const text = this.#decode(bytesOf(input), last);
    const atStart = this.#atStart;
    this.#atStart = last || (atStart && text === '');
    if (text === undefined) {
      this.#decode = undefined;
      throw encodingErrors.ERR_ENCODING_INVALID_ENCODED_DATA(name);
    }
    const hasMark = atStart && text !== '' && text.charCodeAt(0) === 0xfeff;
    return hasMark && !this.#ignoreBOM && name.startsWith('utf-') ? text.slice(1) : text;
  }
}

defineInterface(TextDecoder);
inspectAs(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);
