// A certificate's fields as text, and as the plain object that tls.getPeerCertificate() returns.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import {
  type Bytes,
  type KeyHandle,
  present,
  toBigInt,
  toBuffer,
} from 'gyre:internal/crypto/bytes';
import { curveOf } from 'gyre:internal/crypto/curves';
import { hash } from 'gyre:internal/crypto/hash-once';
import { kindOf, numberIn } from 'gyre:internal/crypto/key-kinds';
import * as native from 'gyre:native/crypto';

export type CertificateHandle = ReturnType<typeof native.readCertificate>;
export type CertificateFacts = ReturnType<typeof native.describeCertificate>;
type AltName = NonNullable<CertificateFacts['altNames']>[number];

/** A name that could pass for several, or for another, is written as a JSON string with no comma. */
function spellName({ kind, text, isUtf8 }: AltName): string {
  const unusual = isUtf8 ? /[^ -~\u0080-\uffff]|,/g : /[^ -~]|,/g;
  if (!/["'\\]/.test(text) && text.search(unusual) < 0) return `${kind}:${text}`;
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(unusual, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `${kind}:"${escaped}"`;
}

export function spellAltNames({ altNames }: CertificateFacts): string | undefined {
  return altNames?.map(spellName).join(', ');
}

export function spellAccess({ access }: CertificateFacts): string | undefined {
  return access?.map(([method, location]) => `${method} - ${spellName(location)}`).join('\n');
}

export function fingerprintOf(der: Bytes, digest: string): string {
  return (hash(digest, der) as string).toUpperCase().replace(/..(?!$)/g, '$&:');
}

export type NameObject = Record<string, string | string[]>;

function nameObject(entries: [string, string][]): NameObject {
  const name: NameObject = Object.create(null);
  for (const [type, value] of entries)
    name[type] = type in name ? [name[type], value].flat() : value;
  return name;
}

function accessObject(access: [string, AltName][]): Record<string, string[]> {
  const byMethod: Record<string, string[]> = Object.create(null);
  for (const [method, { kind, text }] of access) {
    const label = `${method} - ${kind}`;
    byMethod[label] = [...(byMethod[label] ?? []), text];
  }
  return byMethod;
}

interface KeyFields {
  modulus?: string;
  exponent?: string;
  pubkey?: Buffer;
  bits?: number;
  asn1Curve?: string;
  nistCurve?: string;
}

function keyFields(certificate: CertificateHandle): KeyFields {
  let key: KeyHandle;
  try {
    key = native.certifiedKey(certificate);
  } catch {
    // A peer may show a certificate whose kind of key OpenSSL does not know.
    return {};
  }
  const bits = native.keyInteger(key, 'bits');
  const type = kindOf(key)?.type;
  if (type === 'ec') {
    const curve = curveOf(key);
    const point = native.keyBytes(key, 'pub');
    return {
      pubkey: point && toBuffer(point),
      bits,
      asn1Curve: curve?.name,
      nistCurve: curve?.nistName,
    };
  }
  if (type !== 'rsa' && type !== 'rsa-pss') return {};
  return {
    modulus: (present(numberIn(key, 'n'), 'hex') as string).toUpperCase(),
    exponent: `0x${toBigInt(numberIn(key, 'e')).toString(16).toUpperCase()}`,
    pubkey: toBuffer(native.writePublic(key, 'spki', false)),
    bits,
  };
}

export interface LegacyCertificate extends KeyFields {
  subject: NameObject;
  issuer: NameObject;
  subjectaltname?: string;
  infoAccess?: Record<string, string[]>;
  ca: boolean;
  valid_from: string;
  valid_to: string;
  fingerprint: string;
  fingerprint256: string;
  fingerprint512: string;
  ext_key_usage?: string[];
  serialNumber: string;
  raw: Buffer;
  issuerCertificate?: LegacyCertificate;
}

export function legacyCertificate(certificate: CertificateHandle): LegacyCertificate {
  const facts = native.describeCertificate(certificate);
  const raw = toBuffer(native.writeCertificate(certificate, false));
  const { modulus, exponent, pubkey, bits, asn1Curve, nistCurve } = keyFields(certificate);
  return {
    subject: nameObject(facts.subjectEntries),
    issuer: nameObject(facts.issuerEntries),
    subjectaltname: spellAltNames(facts),
    infoAccess: facts.access && accessObject(facts.access),
    ca: facts.isAuthority,
    modulus,
    exponent,
    pubkey,
    bits,
    valid_from: facts.validFrom,
    valid_to: facts.validTo,
    fingerprint: fingerprintOf(raw, 'sha1'),
    fingerprint256: fingerprintOf(raw, 'sha256'),
    fingerprint512: fingerprintOf(raw, 'sha512'),
    ext_key_usage: facts.usages,
    serialNumber: facts.serialNumber,
    raw,
    asn1Curve,
    nistCurve,
  };
}
