// globalThis.crypto. Most programs want only random values of it, so SubtleCrypto loads later.
import { toBuffer } from 'gyre:internal/crypto/bytes';
import { fillRandom, randomUUID } from 'gyre:internal/crypto/random';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { defineInterface } from 'gyre:web/idl';

const operations = lazy(() => import('gyre:web/crypto/subtle'));
const exceptions = lazy(() => import('gyre:web/dom-exception'));

const QUOTA = 65536;
const TypedArrayPrototype: object = Object.getPrototypeOf(Uint8Array.prototype);

function isIntegerArray(value: unknown): value is ArrayBufferView {
  const type: string | undefined = Reflect.get(TypedArrayPrototype, Symbol.toStringTag, value);
  return type !== undefined && !type.startsWith('Float');
}

function checkReceiver(receiver: unknown): void {
  if (receiver !== crypto) throw errors.ERR_INVALID_THIS('Crypto');
}

export class Crypto {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  get subtle(): object {
    checkReceiver(this);
    return operations().subtle;
  }

  getRandomValues<T>(array: T): T {
    checkReceiver(this);
    if (!isIntegerArray(array)) {
      const message = 'The data argument must be an integer-type TypedArray';
      throw new (exceptions().DOMException)(message, 'TypeMismatchError');
    }
    if (array.byteLength > QUOTA) {
      throw new (exceptions().QuotaExceededError)('The requested length exceeds 65,536 bytes');
    }
    fillRandom(array instanceof Uint8Array ? array : toBuffer(array));
    return array;
  }

  randomUUID(): string {
    checkReceiver(this);
    return randomUUID();
  }
}

defineInterface(Crypto);

export const crypto: Crypto = Object.create(Crypto.prototype);
