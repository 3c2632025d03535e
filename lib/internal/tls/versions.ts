// Which versions of the protocol a context allows.
import { defaults } from 'gyre:internal/tls/defaults';
import { tlsErrors } from 'gyre:internal/tls/errors';

export interface VersionOptions {
  minVersion?: string | null;
  maxVersion?: string | null;
  /** The name of a method of OpenSSL 1.0, which implies both. */
  secureProtocol?: string | null;
}

export const TLS_1_3 = 0x304;
const NUMBERS = new Map([
  ['TLSv1', 0x301],
  ['TLSv1.1', 0x302],
  ['TLSv1.2', 0x303],
  ['TLSv1.3', TLS_1_3],
]);
const METHOD = /^(SSLv2|SSLv3|SSLv23|TLS|TLSv1|TLSv1_1|TLSv1_2)(?:_client|_server)?_method$/;

function numberOf(version: string, limit: string): number {
  const number = NUMBERS.get(version);
  if (number === undefined) throw tlsErrors.ERR_TLS_INVALID_PROTOCOL_VERSION(version, limit);
  return number;
}

/** As the protocol numbers them. 0 is no limit. */
export function versionRange(options: VersionOptions): [oldest: number, newest: number] {
  const { minVersion, maxVersion, secureProtocol } = options;
  const named = minVersion ?? maxVersion ?? undefined;
  if (secureProtocol && named !== undefined) {
    throw tlsErrors.ERR_TLS_PROTOCOL_VERSION_CONFLICT(named, secureProtocol);
  }
  const oldest = numberOf(minVersion ?? defaults.DEFAULT_MIN_VERSION, 'minimum');
  const newest = numberOf(maxVersion ?? defaults.DEFAULT_MAX_VERSION, 'maximum');
  if (!secureProtocol) return [oldest, newest];

  const family = METHOD.exec(secureProtocol)?.[1];
  if (family === undefined) {
    throw tlsErrors.ERR_TLS_INVALID_PROTOCOL_METHOD(`Unknown method: ${secureProtocol}`);
  }
  if (family === 'SSLv2' || family === 'SSLv3') {
    throw tlsErrors.ERR_TLS_INVALID_PROTOCOL_METHOD(`${family} methods disabled`);
  }
  if (family === 'TLS') return [0, 0];
  if (family === 'SSLv23') return [oldest, numberOf('TLSv1.2', 'maximum')];
  const only = numberOf(family.replace('_', '.'), 'minimum');
  return [only, only];
}
