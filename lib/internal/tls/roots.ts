// The authorities that are trusted unless a context names its own. Parsing the system's takes tens
// of milliseconds, so it waits until a chain has to be verified against them.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { tlsErrors } from 'gyre:internal/tls/errors';
import * as native from 'gyre:native/tls';

const fs = lazy(() => import('gyre:node/fs'));
const x509 = lazy(() => import('gyre:internal/crypto/x509'));

export type Certificate = native.CertificateHandle;

// OpenSSL's own default lies under the prefix that it was built for, which users do not have.
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt', // Debian, Ubuntu, Alpine, Arch
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem', // Fedora, RHEL
  '/etc/ssl/ca-bundle.pem', // openSUSE
  '/etc/ssl/cert.pem', // The BSDs and macOS
];

function readBundle(path: string, what: string): Certificate[] {
  try {
    return native.parseCertificates(fs().default.readFileSync(path) as Buffer, true);
  } catch (error) {
    const cause = (error as Error).message.replace(/^E\w+: (.)/, (_, first) => first.toUpperCase());
    process.emitWarning(`Ignoring ${what} certs from \`${path}\`, load failed: ${cause}`);
    return [];
  }
}

const systemCertificates = once(() => {
  const path = process.env.SSL_CERT_FILE || BUNDLES.find((each) => fs().default.existsSync(each));
  return path ? readBundle(path, 'system') : [];
});

export const extraCertificates = once(() => {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  return path ? readBundle(path, 'extra') : [];
});

function texts(certificates: Certificate[]): string[] {
  return [...new Set(certificates.map((each) => x509().certificateFrom(each).toString()))];
}

export const rootCertificates = once(() =>
  Object.freeze(texts(systemCertificates()).map((text) => text.trimEnd())),
);
const extraTexts = once(() => Object.freeze(texts(extraCertificates())));

interface Trust {
  readonly roots: () => native.TlsRoots;
  readonly texts: () => readonly string[];
}

export const trusted: { current: Trust } = {
  current: {
    roots: once(() =>
      native.makeRoots(
        [...systemCertificates(), ...extraCertificates()],
        process.env.SSL_CERT_DIR ?? '',
      ),
    ),
    texts: once(() => Object.freeze([...rootCertificates(), ...extraTexts()])),
  },
};

export function getCACertificates(type: unknown = 'default'): readonly string[] {
  if (check.string('type', type) === 'default') return trusted.current.texts();
  if (type === 'extra') return extraTexts();
  if (type === 'system' || type === 'bundled') return rootCertificates();
  throw errors.ERR_INVALID_ARG_VALUE('type', type);
}

export function setDefaultCACertificates(certs: unknown): void {
  const given = Array.from(check.array('certs', certs), (item, index) => {
    if (typeof item === 'string') return Buffer.from(item);
    if (ArrayBuffer.isView(item)) return item;
    throw errors.ERR_INVALID_ARG_TYPE(`certs[${index}]`, ['string', 'ArrayBufferView'], item);
  });
  const certificates = given.flatMap((text) => native.parseCertificates(text, true));
  if (given.length > 0 && certificates.length === 0) {
    throw tlsErrors.ERR_CRYPTO_OPERATION_FAILED(
      'No valid certificates found in the provided array',
    );
  }
  trusted.current = {
    roots: once(() => native.makeRoots(certificates, '')),
    texts: once(() => Object.freeze(texts(certificates))),
  };
}
