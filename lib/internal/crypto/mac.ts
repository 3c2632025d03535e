// createMac: any message authentication code that OpenSSL provides.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { checkBytes, type Options, type Settings } from 'gyre:internal/crypto/bytes';
import { borrowAccumulator, distinctNames } from 'gyre:internal/crypto/digests';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { resultEncodingId, Sum, Summing, sum } from 'gyre:internal/crypto/hash';
import { materialOf, secretFrom } from 'gyre:internal/crypto/key-store';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';

const macNames = once(() => distinctNames([], native.macNames()));

export function getMacs(): string[] {
  return [...macNames()];
}

type Reader = (name: string, value: unknown) => Settings[string];

const readSize: Reader = (name, value) => check.integer(name, value, check.UINT32);

/** OpenSSL's name for each option, the MACs that take it, and whether they need it. */
const OPTIONS: Record<string, [setting: string, read: Reader, takers: RegExp, needed?: true]> = {
  digest: ['digest', check.string, /^hmac/, true],
  cipher: ['cipher', check.string, /^[cg]mac/, true],
  iv: ['iv', checkBytes, /^gmac/, true],
  customization: ['custom', checkBytes, /^(kmac|blake2)/],
  salt: ['salt', checkBytes, /^blake2/],
  outputLength: ['size', readSize, /^(kmac|blake2|siphash)/],
};

function readSettings(name: string, options: Options): Settings {
  const settings: Settings = {};
  for (const [option, [setting, read, takers, needed]] of Object.entries(OPTIONS)) {
    const value = options[option];
    const given = value !== undefined;
    if (given) settings[setting] = read(`options.${option}`, value);
    if (given === takers.test(name) || !(given || needed)) continue;
    const reason = `is ${given ? 'not supported by' : 'required for'} ${name.toUpperCase()}`;
    throw errors.ERR_INVALID_ARG_VALUE(`options.${option}`, value, reason);
  }
  return settings;
}

class Mac extends Summing {
  override update(data: unknown, encoding?: unknown): this {
    if (this[sum].claimed) throw cryptoErrors.ERR_CRYPTO_MAC_FINALIZED();
    return super.update(data, encoding);
  }

  final(encoding?: unknown): Buffer | string {
    if (this[sum].claimed) throw cryptoErrors.ERR_CRYPTO_MAC_FINALIZED();
    return this[sum].claim(resultEncodingId(encoding));
  }
}

export function createMac(algorithm: string, given: unknown, options: Options = {}): Mac {
  const name = check.string('algorithm', algorithm).toLowerCase();
  const key = secretFrom('key', materialOf(given) ? given : checkBytes('key', given));
  if (!macNames().includes(name)) throw cryptoErrors.ERR_CRYPTO_INVALID_MAC(algorithm);
  const settings = readSettings(name, check.object('options', options));
  const accumulator = borrowAccumulator();
  const mac: Mac = Object.create(Mac.prototype);
  mac._options = options;
  mac[sum] = new Sum(accumulator, native.beginMac(accumulator, name, { ...settings, key }));
  return mac;
}
