// X509Certificate, and parsePKCS12.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { cloneable } from 'gyre:internal/clone/traits';
import {
  checkBytes,
  type Options,
  present,
  toBuffer,
  toBytes,
  VIEW_TYPES,
} from 'gyre:internal/crypto/bytes';
import { checkKeyObject, type KeyObject, keyObjectFrom } from 'gyre:internal/crypto/keys';
import {
  type CertificateFacts,
  type CertificateHandle,
  fingerprintOf,
  type LegacyCertificate,
  legacyCertificate,
  spellAccess,
  spellAltNames,
} from 'gyre:internal/crypto/legacy-certificate';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/crypto';
import { inspectAs, isObject } from 'gyre:web/idl';

/** OpenSSL's X509_CHECK_FLAG_ values: by `subject`, and for each option that is not as usual. */
const SUBJECT_FLAGS = { default: 0, always: 0x1, never: 0x20 };
const OPTION_FLAGS: [name: string, usual: boolean, flag: number][] = [
  ['wildcards', true, 0x2],
  ['partialWildcards', true, 0x4],
  ['multiLabelWildcards', false, 0x8],
  ['singleLabelSubdomains', false, 0x10],
];

function matchFlags(options: Options = {}): number {
  const { subject = 'default' } = check.object('options', options);
  check.string('options.subject', subject);
  let flags =
    SUBJECT_FLAGS[check.oneOf('options.subject', subject, ['default', 'always', 'never'])];
  for (const [name, usual, flag] of OPTION_FLAGS) {
    const { [name]: value = usual } = options;
    if (check.boolean(`options.${name}`, value) !== usual) flags |= flag;
  }
  return flags;
}

/** From OpenSSL's "Sep  3 21:40:37 2022 GMT". Date would take the year 49 for 2049. */
function dateOf(text: string): Date {
  const [month, day, time, year] = text.split(/ +/);
  const date = new Date(`${month} ${day} 2000 ${time} GMT`);
  date.setUTCFullYear(Number(year));
  return date;
}

function signatureName({ signatureName, signatureNumber }: CertificateFacts): string | undefined {
  return signatureName === signatureNumber ? undefined : signatureName;
}

/** What the constructor takes in place of bytes, from this module alone. */
class Parsed {
  readonly handle: CertificateHandle;
  readonly issuer: X509Certificate | undefined;

  constructor(handle: CertificateHandle, issuer?: X509Certificate) {
    this.handle = handle;
    this.issuer = issuer;
  }
}

function parse(buffer: unknown): Parsed {
  if (typeof buffer !== 'string' && !ArrayBuffer.isView(buffer)) {
    throw errors.ERR_INVALID_ARG_TYPE('buffer', ['string', ...VIEW_TYPES], buffer);
  }
  return new Parsed(native.readCertificate(toBytes('buffer', buffer)));
}

export class X509Certificate {
  readonly #handle: CertificateHandle;
  readonly #issuer: X509Certificate | undefined;
  readonly #facts = once(() => native.describeCertificate(this.#handle));
  readonly #publicKey = once(() =>
    keyObjectFrom({ type: 'public', handle: native.certifiedKey(this.#handle) }),
  );

  constructor(buffer: unknown) {
    const { handle, issuer } = buffer instanceof Parsed ? buffer : parse(buffer);
    this.#handle = handle;
    this.#issuer = issuer;
  }

  get subject(): string | undefined {
    return this.#facts().subject || undefined;
  }

  get subjectAltName(): string | undefined {
    return spellAltNames(this.#facts());
  }

  get issuer(): string | undefined {
    return this.#facts().issuer || undefined;
  }

  get issuerCertificate(): X509Certificate | undefined {
    return this.#issuer;
  }

  get infoAccess(): string | undefined {
    return spellAccess(this.#facts());
  }

  get validFrom(): string {
    return this.#facts().validFrom;
  }

  get validTo(): string {
    return this.#facts().validTo;
  }

  get validFromDate(): Date {
    return dateOf(this.validFrom);
  }

  get validToDate(): Date {
    return dateOf(this.validTo);
  }

  get fingerprint(): string {
    return fingerprintOf(this.raw, 'sha1');
  }

  get fingerprint256(): string {
    return fingerprintOf(this.raw, 'sha256');
  }

  get fingerprint512(): string {
    return fingerprintOf(this.raw, 'sha512');
  }

  get keyUsage(): string[] | undefined {
    return this.#facts().usages;
  }

  get serialNumber(): string {
    return this.#facts().serialNumber;
  }

  get signatureAlgorithm(): string | undefined {
    return signatureName(this.#facts());
  }

  get signatureAlgorithmOid(): string {
    return this.#facts().signatureNumber;
  }

  get ca(): boolean {
    return this.#facts().isAuthority;
  }

  get raw(): Buffer {
    return toBuffer(native.writeCertificate(this.#handle, false));
  }

  get publicKey(): KeyObject {
    return this.#publicKey();
  }

  toString(): string {
    return present(native.writeCertificate(this.#handle, true), 'latin1') as string;
  }

  toJSON(): string {
    return this.toString();
  }

  toLegacyObject(): LegacyCertificate {
    return legacyCertificate(this.#handle);
  }

  checkHost(name: string, options?: Options): string | undefined {
    return native.matchName(this.#handle, 'host', check.string('name', name), matchFlags(options));
  }

  checkEmail(email: string, options?: Options): string | undefined {
    return native.matchName(
      this.#handle,
      'email',
      check.string('email', email),
      matchFlags(options),
    );
  }

  checkIP(ip: string, options?: Options): string | undefined {
    return native.matchName(this.#handle, 'ip', check.string('ip', ip), matchFlags(options));
  }

  checkIssued(otherCert: unknown): boolean {
    if (isObject(otherCert) && #handle in otherCert) {
      return native.isIssuedBy(this.#handle, otherCert.#handle);
    }
    throw errors.ERR_INVALID_ARG_TYPE('otherCert', 'X509Certificate', otherCert);
  }

  checkPrivateKey(pkey: unknown): boolean {
    const { type, handle } = checkKeyObject('pkey', pkey);
    if (type !== 'private') throw errors.ERR_INVALID_ARG_VALUE('pkey', pkey);
    return native.keysEqual(native.certifiedKey(this.#handle), handle);
  }

  verify(pkey: unknown): boolean {
    const { type, handle } = checkKeyObject('pkey', pkey);
    if (type !== 'public') throw errors.ERR_INVALID_ARG_VALUE('pkey', pkey);
    return native.isSignedBy(this.#handle, handle);
  }
}

inspectAs(X509Certificate, [
  'subject',
  'subjectAltName',
  'issuer',
  'infoAccess',
  'validFrom',
  'validTo',
  'validFromDate',
  'validToDate',
  'fingerprint',
  'fingerprint256',
  'fingerprint512',
  'keyUsage',
  'serialNumber',
  'signatureAlgorithm',
  'signatureAlgorithmOid',
]);

cloneable(X509Certificate, 'gyre:internal/crypto/x509', {
  pack: (certificate) => certificate.toString(),
  unpack: (pem) => new X509Certificate(pem),
});

export function certificateFrom(
  handle: CertificateHandle,
  issuer?: X509Certificate,
): X509Certificate {
  return new X509Certificate(new Parsed(handle, issuer));
}

export function parsePKCS12(bundle: unknown, options: Options = {}): object {
  const der = checkBytes('bundle', bundle);
  const { passphrase = '' } = check.object('options', options);
  const { key, certificate, others } = native.readPkcs12(
    der,
    toBytes('options.passphrase', passphrase),
  );
  return {
    privateKey: key === undefined ? null : keyObjectFrom({ type: 'private', handle: key }),
    certificate: certificate === undefined ? null : certificateFrom(certificate),
    additionalCertificates: others.map((other) => certificateFrom(other)),
  };
}
