// What a handshake has settled, in the shapes that TLSSocket's getters give.
import { type Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { lazy } from 'gyre:internal/lazy';
import type { Certificate } from 'gyre:internal/tls/roots';
import * as native from 'gyre:native/tls';

const x509 = lazy(() => import('gyre:internal/crypto/x509'));
const legacy = lazy(() => import('gyre:internal/crypto/legacy-certificate'));

type Described = { issuerCertificate?: Described };

export const nonEmpty = (bytes: ArrayBuffer): Buffer | undefined =>
  bytes.byteLength > 0 ? new BufferView(bytes) : undefined;

/** A native chain ends with its root twice, if it reaches one. */
function splitRoot(chain: Certificate[]): [links: Certificate[], rooted: boolean] {
  const [last, beforeLast] = chain.slice(-2).map((each) => x509().certificateFrom(each).raw);
  const rooted = beforeLast !== undefined && last.equals(beforeLast);
  return [rooted ? chain.slice(0, -1) : chain, rooted];
}

export function describeLeaf([leaf]: Certificate[]): object {
  return leaf === undefined ? {} : legacy().legacyCertificate(leaf);
}

/** Each is linked to its issuer, and a root to itself. */
export function describeChain(chain: Certificate[]): object {
  const [links, rooted] = splitRoot(chain);
  const described = links.map((each) => legacy().legacyCertificate(each) as Described);
  for (const [index, link] of described.entries()) {
    const issuer = described[index + 1] ?? (rooted ? link : undefined);
    if (issuer) link.issuerCertificate = issuer;
  }
  return described[0] ?? {};
}

export function x509Chain(chain: Certificate[]): object | undefined {
  const { certificateFrom } = x509();
  return splitRoot(chain)[0].reduceRight<ReturnType<typeof certificateFrom> | undefined>(
    (issuer, each) => certificateFrom(each, issuer),
    undefined,
  );
}

export function describeKeyExchange(stream: native.TlsStream): object {
  const exchange = native.keyExchange(stream);
  if (exchange === undefined) return {};
  const { algorithm, group, bits: size } = exchange;
  if (algorithm === 'DH') return { type: 'DH', size };
  if (algorithm === 'EC') return { type: 'ECDH', name: group, size };
  return /^X\d+$/.test(algorithm) ? { type: 'ECDH', name: algorithm, size } : {};
}

/** From OpenSSL's names for objects to those of its `sigalgs` lists. */
const SIGNATURES: Record<string, string | undefined> = {
  rsaEncryption: 'RSA',
  'RSASSA-PSS': 'RSA-PSS',
  'id-ecPublicKey': 'ECDSA',
  ED25519: 'Ed25519',
  ED448: 'Ed448',
};

export function sharedSignatures(stream: native.TlsStream): string[] {
  return native
    .sharedSignatures(stream)
    .map(([signature, hash]) => `${SIGNATURES[signature] ?? signature}+${hash}`);
}
