// Signatures: sign() and verify() over a whole message, and Sign and Verify over a stream.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import {
  type Bytes,
  copyOf,
  isBytes,
  type KeyHandle,
  nowOrLater,
  type Options,
  present,
  type Settings,
  toBuffer,
  toBytes,
  updateEncodingId,
  VIEW_TYPES,
} from 'gyre:internal/crypto/bytes';
import { constants } from 'gyre:internal/crypto/constants';
import { scalarSize } from 'gyre:internal/crypto/curves';
import {
  type Accumulator,
  borrowAccumulator,
  type Digest,
  digestNamed,
  findDigest,
  finishBytes,
} from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { type Half, readKey } from 'gyre:internal/crypto/key-formats';
import { type KeyKind, kindOf, numberIn } from 'gyre:internal/crypto/key-kinds';
import { errors } from 'gyre:internal/errors';
import { type Done, Writable, type WritableOptions } from 'gyre:internal/stream/writable';
import * as native from 'gyre:native/crypto';

function integerOption(name: string, value: unknown): number | undefined {
  if (value === undefined || (typeof value === 'number' && value === (value | 0))) return value;
  throw errors.ERR_INVALID_ARG_VALUE(`options.${name}`, value);
}

export function contextSettings(kind: KeyKind | undefined, context: Bytes | undefined): Settings {
  if (context === undefined || context.byteLength === 0) return {};
  if (kind?.family !== 'OKP' && kind?.family !== 'AKP') {
    throw cryptoErrors.ERR_CRYPTO_OPERATION_FAILED('Context parameter is unsupported');
  }
  return {
    instance: kind.type === 'ed25519' ? 'Ed25519ctx' : undefined,
    'context-string': context,
  };
}

/** In the DER that OpenSSL takes. One of the wrong size becomes one that cannot verify. */
export function fromP1363(signature: Bytes, width: number): Bytes {
  if (signature.byteLength === 2 * width) return native.signatureToDer(signature);
  return new Uint8Array();
}

/** A key, and the options that came with it. */
class Signer {
  readonly key: KeyHandle;
  readonly kind: KeyKind | undefined;
  readonly settings: Settings;
  /** The size of each number in an IEEE P1363 signature, or 0 if signatures stay as they are. */
  readonly width: number = 0;

  constructor(given: unknown, half: Half) {
    if (half === 'private' && !given) throw cryptoErrors.ERR_CRYPTO_SIGN_KEY_REQUIRED();
    this.key = readKey(given, half);
    this.kind = kindOf(this.key);
    const options = given as Options;
    const padding = integerOption('padding', options.padding);
    let saltlen = integerOption('saltLength', options.saltLength);
    const { dsaEncoding = 'der', context } = options;
    if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363') {
      throw errors.ERR_INVALID_ARG_VALUE('options.dsaEncoding', dsaEncoding);
    }
    if (context !== undefined) check.view('options.context', context);
    this.settings = contextSettings(this.kind, context as Bytes | undefined);
    const type = this.kind?.type;
    const isPss = padding === constants.RSA_PKCS1_PSS_PADDING;
    if (type === 'rsa' || type === 'rsa-pss') {
      if (isPss && half === 'private') saltlen ??= constants.RSA_PSS_SALTLEN_MAX_SIGN;
      this.settings = { 'pad-mode': padding, ...((isPss || type === 'rsa-pss') && { saltlen }) };
    }
    if (dsaEncoding === 'der') return;
    if (type === 'ec') this.width = scalarSize(this.key);
    if (type === 'dsa') this.width = numberIn(this.key, 'q').byteLength;
  }

  write(signature: ArrayBuffer): Buffer {
    return toBuffer(this.width === 0 ? signature : native.signatureToP1363(signature, this.width));
  }

  read(signature: Bytes): Bytes {
    return this.width === 0 ? signature : fromP1363(signature, this.width);
  }
}

function optionalDigest(algorithm: unknown): string | undefined {
  if (algorithm === undefined || algorithm === null) return undefined;
  return digestNamed(check.string('algorithm', algorithm)).name;
}

function readMessage(data: unknown, callback: unknown): Bytes {
  if (callback === undefined) return toBytes('data', data);
  check.func('callback', callback);
  return copyOf(toBytes('data', data));
}

export function sign(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  callback?: unknown,
): Buffer | undefined {
  const digest = optionalDigest(algorithm);
  const message = readMessage(data, callback);
  const signer = new Signer(key, 'private');
  return nowOrLater(
    'SIGNREQUEST',
    [native.signMessageSync, native.signMessage],
    [signer.key, digest, signer.settings, message],
    (signature) => signer.write(signature),
    callback,
  );
}

export function verify(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: unknown,
): boolean | undefined {
  const digest = optionalDigest(algorithm);
  const message = readMessage(data, callback);
  if (typeof signature !== 'string' && !isBytes(signature)) {
    throw errors.ERR_INVALID_ARG_TYPE('signature', VIEW_TYPES, signature);
  }
  const signer = new Signer(key, 'public');
  return nowOrLater(
    'SIGNREQUEST',
    [native.verifyMessageSync, native.verifyMessage],
    [signer.key, digest, signer.settings, message, signer.read(readMessage(signature, callback))],
    Boolean,
    callback,
  );
}

const progress = Symbol('progress');

class Digesting extends Writable {
  /** Undefined once the signature is made or checked. */
  declare [progress]: { digest: Digest; accumulator: Accumulator } | undefined;

  update(data: unknown, encoding?: unknown): this {
    const id = updateEncodingId(data, encoding);
    native.absorb(progressOf(this).accumulator, data as string, id);
    return this;
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    this.update(chunk, encoding);
    done();
  }
}

function progressOf(stream: Digesting): { digest: Digest; accumulator: Accumulator } {
  const state = stream[progress];
  if (state === undefined) throw cryptoErrors.ERR_CRYPTO_INVALID_STATE('Not initialised');
  return state;
}

function beginDigesting(stream: Digesting, algorithm: unknown, options?: WritableOptions): void {
  const name = check.string('algorithm', algorithm);
  const digest = findDigest(name.toLowerCase() === 'dss1' ? 'SHA1' : name);
  if (digest === undefined) throw cryptoErrors.ERR_CRYPTO_INVALID_DIGEST('Invalid digest');
  Writable.call(stream, options);
  stream[progress] = { digest, accumulator: borrowAccumulator() };
  native.beginHash(progressOf(stream).accumulator, digest.handle);
}

function finishDigesting(stream: Digesting, signer: Signer): [KeyHandle, Settings, hash: Bytes] {
  const { digest, accumulator } = progressOf(stream);
  stream[progress] = undefined;
  const hash = finishBytes(accumulator, digest.size);
  // These kinds sign the message itself.
  if (signer.kind?.secretPart !== undefined) {
    throw cryptoErrors.ERR_CRYPTO_UNSUPPORTED_OPERATION('Unsupported crypto operation');
  }
  return [signer.key, { digest: digest.name, ...signer.settings }, hash];
}

class SignShape extends Digesting {
  sign(key: unknown, encoding?: unknown): Buffer | string {
    const signer = new Signer(key, 'private');
    return present(signer.write(native.signHash(...finishDigesting(this, signer))), encoding);
  }
}

class VerifyShape extends Digesting {
  verify(key: unknown, given: unknown, encoding?: unknown): boolean {
    const signer = new Signer(key, 'public');
    const signature = toBytes('signature', given, encoding);
    if (signer.width !== 0 && signature.byteLength !== 2 * signer.width) {
      throw cryptoErrors.ERR_CRYPTO_OPERATION_FAILED('Malformed signature');
    }
    return native.verifyHash(...finishDigesting(this, signer), signer.read(signature));
  }
}

export const Sign = callable(
  SignShape,
  function Sign(algorithm: string, options?: WritableOptions): unknown {
    if (!(this instanceof Sign)) return Reflect.construct(Sign, [algorithm, options]);
    return beginDigesting(this as SignShape, algorithm, options);
  },
);

export const Verify = callable(
  VerifyShape,
  function Verify(algorithm: string, options?: WritableOptions): unknown {
    if (!(this instanceof Verify)) return Reflect.construct(Verify, [algorithm, options]);
    return beginDigesting(this as VerifyShape, algorithm, options);
  },
);
