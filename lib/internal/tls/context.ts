// tls.createSecureContext(): options, checked and turned into a native context.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { constants } from 'gyre:internal/crypto/constants';
import { errors, notBuilt } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { emitWarning } from 'gyre:internal/process/warning';
import { defaults } from 'gyre:internal/tls/defaults';
import { extraCertificates, trusted } from 'gyre:internal/tls/roots';
import { TLS_1_3, type VersionOptions, versionRange } from 'gyre:internal/tls/versions';
import * as native from 'gyre:native/tls';

type Text = string | ArrayBufferView;
type OneOrMany<T> = T | T[] | null;

export interface ContextOptions extends VersionOptions {
  allowPartialTrustChain?: boolean;
  ca?: OneOrMany<Text>;
  cert?: OneOrMany<Text>;
  certificateCompression?: string[] | null;
  ciphers?: string | null;
  clientCertEngine?: string | null;
  crl?: OneOrMany<Text>;
  dhparam?: Text | null;
  ecdhCurve?: string;
  honorCipherOrder?: boolean;
  key?: OneOrMany<Text | { pem: Text; passphrase?: string }>;
  passphrase?: string | null;
  pfx?: OneOrMany<Text | { buf: Text; passphrase?: string }>;
  privateKeyEngine?: string | null;
  privateKeyIdentifier?: string | null;
  secureOptions?: number;
  sessionIdContext?: string | null;
  sessionTimeout?: number | null;
  sigalgs?: string | null;
  ticketKeys?: ArrayBufferView | null;
}

export const CONTEXT_OPTIONS = `allowPartialTrustChain ca cert certificateCompression ciphers
  clientCertEngine crl dhparam ecdhCurve honorCipherOrder key maxVersion minVersion passphrase pfx
  privateKeyEngine privateKeyIdentifier secureOptions secureProtocol sessionIdContext sessionTimeout
  sigalgs ticketKeys`.split(/\s+/) as (keyof ContextOptions)[];

export const TICKET_KEYS_SIZE = 48;

const isGiven = <T>(value: T): value is NonNullable<T> => value !== undefined && value !== null;
const listOf = <T>(value: OneOrMany<T> | undefined): T[] =>
  Array.isArray(value) ? value : value ? [value] : [];

function bytesOf(name: string, value: unknown): ArrayBufferView {
  if (typeof value === 'string') return Buffer.from(value);
  if (ArrayBuffer.isView(value)) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'Buffer', 'TypedArray', 'DataView'], value);
}

/** Editors on Windows begin a file with a byte-order mark, which OpenSSL skips only once. */
function pemOf(name: string, value: unknown): Buffer {
  const { buffer, byteOffset, byteLength } = bytesOf(name, value);
  const text = Buffer.from(buffer, byteOffset, byteLength).toString('latin1');
  return Buffer.from(text.replaceAll('\xef\xbb\xbf', ''), 'latin1');
}

/** What `secureContext.context` is. Packages add authorities through it. */
export class Credentials {
  readonly native: native.TlsContext;
  /** A server resumes only the sessions that were made under the same text. */
  sessionScope = '';
  ticketKeys: Buffer | undefined;
  /** The default authorities are to be added, before a chain is first verified. */
  lacksRoots = false;

  constructor(context: native.TlsContext) {
    this.native = context;
  }

  prepareToVerify(): void {
    if (this.lacksRoots) native.trustRoots(this.native, trusted.current.roots());
    this.lacksRoots = false;
  }

  addRootCerts(): void {
    this.lacksRoots = true;
  }

  addCACert(pem: unknown): void {
    native.trust(this.native, native.parseCertificates(pemOf('options.ca', pem), false));
  }

  addCRL(pem: unknown): void {
    native.addRevocations(this.native, pemOf('options.crl', pem));
  }

  setCert(pem: unknown): void {
    native.useCertificate(this.native, pemOf('options.cert', pem));
  }

  setKey(pem: unknown, passphrase?: unknown): void {
    const text = pemOf('options.key', pem);
    const secret = isGiven(passphrase) ? check.string('options.passphrase', passphrase) : undefined;
    native.useKey(this.native, text, secret === undefined ? undefined : Buffer.from(secret));
  }

  loadPKCS12(archive: unknown, passphrase?: unknown): void {
    const bytes = bytesOf('options.pfx', archive);
    native.trust(this.native, native.usePkcs12(this.native, bytes, `${passphrase ?? ''}`));
  }

  setTicketKeys(keys: unknown, name = 'keys'): void {
    const { buffer, byteOffset, byteLength } = check.view(name, keys);
    if (byteLength !== TICKET_KEYS_SIZE) {
      throw errors.ERR_INVALID_ARG_VALUE(name, byteLength, 'must be exactly 48 bytes');
    }
    this.ticketKeys = Buffer.copyBytesFrom(new Uint8Array(buffer, byteOffset, byteLength));
    native.setTicketKeys(this.native, this.ticketKeys);
  }
}

/** OpenSSL wants the suites of TLS 1.3 apart from the older ciphers. */
function splitCiphers(given: unknown): [older: string, suites: string] {
  const text = isGiven(given) ? check.string('options.ciphers', given) : '';
  const names = (text || defaults.DEFAULT_CIPHERS).split(':');
  const { true: suites = [], false: older = [] } = Object.groupBy(
    names.filter(Boolean),
    (name) => `${/^!?TLS_/.test(name)}`,
  );
  if (suites.length + older.length > 0) return [older.join(':'), suites.join(':')];
  throw errors.ERR_INVALID_ARG_VALUE('options.ciphers', names);
}

function refuseWhatIsNotBuilt(options: ContextOptions): void {
  const engines = (
    ['privateKeyIdentifier', 'privateKeyEngine', 'clientCertEngine'] as const
  ).filter((name) => isGiven(options[name]));
  for (const name of engines) check.string(`options.${name}`, options[name]);
  if (engines.length > 0) notBuilt(`OpenSSL engines (options.${engines[0]})`)();
  if (options.certificateCompression?.length) notBuilt('options.certificateCompression')();
}

function chooseAlgorithms(context: native.TlsContext, options: ContextOptions): void {
  const { sigalgs, ecdhCurve = defaults.DEFAULT_ECDH_CURVE, dhparam } = options;
  if (isGiven(sigalgs)) {
    if (check.string('options.sigalgs', sigalgs) === '') {
      throw errors.ERR_INVALID_ARG_VALUE('options.sigalgs', sigalgs);
    }
    native.setSignatureAlgorithms(context, sigalgs);
  }
  if (check.string('options.ecdhCurve', ecdhCurve) !== 'auto') native.setGroups(context, ecdhCurve);
  if (dhparam === 'auto') {
    native.chooseDhParameters(context);
  } else if (isGiven(dhparam)) {
    const bits = native.setDhParameters(context, pemOf('options.dhparam', dhparam)) ?? Infinity;
    if (bits < 2048) emitWarning('DH parameter is less than 2048 bits', 'SecurityWarning');
  }
}

function loadCredentials(credentials: Credentials, options: ContextOptions): void {
  const { ca, cert, key, pfx, crl, passphrase } = options;
  if (ca) for (const pem of listOf(ca)) credentials.addCACert(pem);
  else credentials.addRootCerts();
  if (options.allowPartialTrustChain) native.allowPartialChain(credentials.native);
  for (const pem of listOf(cert)) credentials.setCert(pem);
  for (const each of listOf(key)) {
    const own = Array.isArray(key) ? (each as { pem?: Text; passphrase?: string }) : undefined;
    credentials.setKey(own?.pem ?? each, own?.passphrase ?? passphrase);
  }
  for (const each of listOf(pfx)) {
    const own = each as { buf?: Text; passphrase?: string };
    credentials.loadPKCS12(own?.buf ?? each, own?.passphrase ?? passphrase);
  }
  for (const pem of listOf(crl)) credentials.addCRL(pem);
}

function arrangeSessions(credentials: Credentials, options: ContextOptions): void {
  const { sessionIdContext, sessionTimeout, ticketKeys } = options;
  credentials.sessionScope = check.string('options.sessionIdContext', sessionIdContext ?? '');
  if (isGiven(ticketKeys)) credentials.setTicketKeys(ticketKeys, 'options.ticketKeys');
  if (isGiven(sessionTimeout)) {
    const seconds = check.integer('options.sessionTimeout', sessionTimeout, check.DESCRIPTORS);
    native.setSessionTimeout(credentials.native, seconds);
  }
}

function makeCredentials(options: ContextOptions): Credentials {
  const [oldest, newest] = versionRange(options);
  const flags = BigInt(check.integer('secureOptions', options.secureOptions || 0));
  const order = BigInt(options.honorCipherOrder ? constants.SSL_OP_CIPHER_SERVER_PREFERENCE : 0);
  const [older, suites] = splitCiphers(options.ciphers);
  const onlyNewest = older === '' && (newest === 0 || newest === TLS_1_3);
  // Flags that were combined with `|` are a signed 32-bit number.
  const bits = BigInt.asUintN(flags < 0n ? 32 : 64, flags) | order;
  const context = native.makeContext(onlyNewest ? TLS_1_3 : oldest, newest, bits);
  // First, since the list may set the security level that keys are held to.
  native.setCiphers(context, older, suites);
  return new Credentials(context);
}

class Shape {
  declare context: Credentials;
}

export type SecureContext = Shape;
export const SecureContext = callable(
  Shape,
  function SecureContext(
    secureProtocol?: string,
    secureOptions?: number,
    minVersion?: string,
    maxVersion?: string,
  ): unknown {
    const context = makeCredentials({ secureProtocol, secureOptions, minVersion, maxVersion });
    return Object.assign(this instanceof SecureContext ? this : blank(), { context });
  },
);

const blank = (): SecureContext => Object.create(SecureContext.prototype);

export function createSecureContext(given?: ContextOptions | null): SecureContext {
  const options = check.object('options', given || {});
  // A mistake in the variable is reported now, and not at the first handshake that needs it.
  extraCertificates();
  refuseWhatIsNotBuilt(options);
  const context = makeCredentials(options);
  loadCredentials(context, options);
  chooseAlgorithms(context.native, options);
  arrangeSessions(context, options);
  return Object.assign(blank(), { context });
}

/** From a SecureContext, or from its `context`. */
export function credentialsOf(value: unknown): Credentials | undefined {
  const inner = (value as Partial<SecureContext> | null)?.context ?? value;
  return inner instanceof Credentials ? inner : undefined;
}

const cipherNames = once(() => {
  const rare = 'TLS_AES_128_CCM_SHA256:TLS_AES_128_CCM_8_SHA256';
  const context = makeCredentials({ ciphers: `${constants.defaultCoreCipherList}:${rare}` }).native;
  return native
    .cipherNames(context)
    .map((name) => name.toLowerCase())
    .sort();
});

export const getCiphers = (): string[] => [...cipherNames()];
