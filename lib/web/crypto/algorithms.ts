// Every algorithm of Web Crypto, by name.
import { CIPHERS } from 'gyre:web/crypto/ciphers';
import { DERIVATIONS } from 'gyre:web/crypto/derivations';
import { DIGESTS } from 'gyre:web/crypto/digests';
import type { Key } from 'gyre:web/crypto/key';
import { MACS } from 'gyre:web/crypto/macs';
import { PAIRS } from 'gyre:web/crypto/pairs';
import {
  type Choice,
  choose,
  indexed,
  type KeyRules,
  type Operation,
} from 'gyre:web/crypto/scheme';

const schemes = indexed([...DIGESTS, ...CIPHERS, ...MACS, ...DERIVATIONS, ...PAIRS]);

/** For deriveBits, `bits` is the length that is asked for. */
export function normalize(algorithm: unknown, operation: Operation, bits?: number | null): Choice {
  // Whatever encrypts can wrap a key too.
  const fallback: Operation = operation === 'wrapKey' ? 'encrypt' : operation;
  const choice = choose(schemes, algorithm, operation, fallback);
  choice.scheme.vet?.(choice.params, operation in choice.scheme.takes ? operation : fallback, bits);
  return choice;
}

export function findRules(name: string): KeyRules | undefined {
  return schemes.get(name.toLowerCase())?.keys;
}

export function rulesOf({ algorithm }: Key): KeyRules {
  return findRules(algorithm.name) as KeyRules;
}
