// One message through one cipher: the order that each mode demands of its key, tag and data.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { byteLengthOf } from 'gyre:internal/buffer/codec';
import { UTF8 } from 'gyre:internal/buffer/encodings';
import { BufferView } from 'gyre:internal/buffer/pool';
import {
  type Bytes,
  type KeyHandle,
  type Settings,
  SIZES,
  toBuffer,
} from 'gyre:internal/crypto/bytes';
import { cipherNamed, takesIv } from 'gyre:internal/crypto/ciphers';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import * as native from 'gyre:native/crypto';

const FULL_TAG = 16;
const GCM_TAGS = [4, 8, 12, 13, 14, 15, 16];
const AUTHENTICATED = ['gcm', 'ccm', 'ocb', 'siv', 'gcm-siv', 'poly1305'];
/** These check the tag as they take the message, and so take it in one piece. */
const IN_ONE_PIECE = ['ccm', 'siv', 'gcm-siv'];

const badTag = (size: number): Error =>
  cryptoErrors.ERR_CRYPTO_INVALID_AUTH_TAG(`Invalid authentication tag length: ${size}`);

const invalidState = (operation: string): Error =>
  cryptoErrors.ERR_CRYPTO_INVALID_STATE(`Invalid state for operation ${operation}`);

function tagSizeFor(name: string, mode: string, wanted: number | undefined): number {
  if (!AUTHENTICATED.includes(mode)) return 0;
  if (wanted === undefined && (mode === 'ccm' || mode === 'ocb')) {
    throw cryptoErrors.ERR_CRYPTO_INVALID_AUTH_TAG(`authTagLength required for ${name}`);
  }
  const size = wanted ?? FULL_TAG;
  const shortest = mode.endsWith('siv') ? FULL_TAG : 1;
  if (mode === 'gcm' ? GCM_TAGS.includes(size) : size >= shortest && size <= FULL_TAG) return size;
  throw badTag(size);
}

export interface PassagePlan {
  name: string;
  encrypting: boolean;
  key: KeyHandle;
  iv: Bytes;
  tagSize: number | undefined;
  settings: Settings;
}

export class Passage {
  readonly #state: ReturnType<typeof native.beginCipher>;
  readonly #mode: string;
  readonly #encrypting: boolean;
  /** Zero unless the mode authenticates. */
  readonly #tagSize: number;
  /** What CCM has no room for in its counter is the message's size. */
  readonly #longest: number;
  #tag: Buffer | undefined;
  #tagGiven = false;
  #started = false;
  #forged = false;
  #finished = false;

  constructor({ name, encrypting, key, iv, tagSize, settings }: PassagePlan) {
    const cipher = cipherNamed(name);
    if (!takesIv(cipher, iv.byteLength)) throw cryptoErrors.ERR_CRYPTO_INVALID_IV();
    const mode = cipher.name === 'ChaCha20-Poly1305' ? 'poly1305' : cipher.mode;
    this.#mode = mode;
    this.#encrypting = encrypting;
    this.#tagSize = tagSizeFor(name, mode, tagSize);
    this.#longest =
      mode === 'ccm' ? Math.min(256 ** (15 - iv.byteLength) - 1, SIZES.max) : Infinity;
    const early = mode === 'ccm' || mode === 'ocb' ? this.#tagSize : 0;
    this.#state = native.beginCipher(cipher.handle, encrypting, key, iv, early, settings);
  }

  #checkSize(size: number): void {
    if (size > this.#longest) throw cryptoErrors.ERR_CRYPTO_INVALID_MESSAGELEN();
  }

  associate(data: Bytes, messageSize: number | undefined): void {
    if (this.#finished || this.#started || this.#tagSize === 0) throw invalidState('setAAD');
    if (this.#mode === 'ccm') {
      if (messageSize === undefined) {
        throw cryptoErrors.ERR_MISSING_ARGS(
          'options.plaintextLength required for CCM mode with AAD',
        );
      }
      this.#checkSize(messageSize);
      native.announceSize(this.#state, messageSize);
    }
    native.associateData(this.#state, data);
  }

  update(data: string | ArrayBufferView, encoding: number): ArrayBuffer {
    const inOnePiece = IN_ONE_PIECE.includes(this.#mode);
    if (this.#finished || (inOnePiece && this.#started)) {
      throw new Error('Trying to add data in unsupported state');
    }
    if (inOnePiece) {
      this.#checkSize(typeof data === 'string' ? byteLengthOf(data, encoding) : data.byteLength);
    }
    this.#started ||= inOnePiece || (typeof data === 'string' ? data.length : data.byteLength) > 0;
    try {
      return native.updateCipher(this.#state, data, encoding);
    } catch (error) {
      if (!inOnePiece || this.#encrypting) throw error;
      // Programs expect to hear of a forgery from final(), as in the other modes.
      this.#forged = true;
      return new ArrayBuffer(0);
    }
  }

  finish(): ArrayBuffer {
    if (this.#finished) throw cryptoErrors.ERR_CRYPTO_INVALID_STATE('Invalid state');
    if (!this.#started && IN_ONE_PIECE.includes(this.#mode)) this.update('', UTF8);
    this.#finished = true;
    try {
      if (this.#tagSize === 0) return native.finishCipher(this.#state);
      return this.#encrypting ? this.#seal() : this.#open();
    } finally {
      native.wipeCipher(this.#state);
    }
  }

  #seal(): ArrayBuffer {
    const rest = native.finishCipher(this.#state);
    const tag = new BufferView(this.#tagSize);
    native.readTag(this.#state, tag);
    this.#tag = tag;
    return rest;
  }

  #open(): ArrayBuffer {
    const refusal = (): Error => new Error('Unsupported state or unable to authenticate data');
    if (!this.#tagGiven || this.#forged) throw refusal();
    try {
      return native.finishCipher(this.#state);
    } catch {
      throw refusal();
    }
  }

  setPadding(padded: boolean): void {
    if (this.#finished) throw invalidState('setAutoPadding');
    native.setPadding(this.#state, padded);
  }

  tag(): Buffer {
    if (this.#tag === undefined) throw invalidState('getAuthTag');
    return toBuffer(new Uint8Array(this.#tag));
  }

  expectTag(tag: Bytes): void {
    if (this.#finished || this.#tagGiven || this.#tagSize === 0) throw invalidState('setAuthTag');
    if (tag.byteLength !== this.#tagSize) throw badTag(tag.byteLength);
    native.expectTag(this.#state, tag);
    this.#tagGiven = true;
  }
}
