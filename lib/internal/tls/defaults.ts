// The settings that programs change by assigning to node:tls, which is this very object.
import { constants } from 'gyre:internal/crypto/constants';
import { onStart } from 'gyre:internal/lazy';
import { flagValue, hasFlag } from 'gyre:internal/options';

export const defaults = {
  CLIENT_RENEG_LIMIT: 3,
  /** In seconds. */
  CLIENT_RENEG_WINDOW: 600,
  DEFAULT_CIPHERS: constants.defaultCoreCipherList,
  DEFAULT_ECDH_CURVE: 'auto',
  DEFAULT_MIN_VERSION: 'TLSv1.2',
  DEFAULT_MAX_VERSION: 'TLSv1.3',
};

/** Of several flags the most permissive wins. */
function flagged(limit: 'min' | 'max', versions: string[]): string | undefined {
  const found = versions.find((version) => hasFlag(`--tls-${limit}-v${version}`));
  return found && `TLSv${found.replace('.0', '')}`;
}

onStart(() => {
  defaults.DEFAULT_CIPHERS = flagValue('--tls-cipher-list') ?? defaults.DEFAULT_CIPHERS;
  defaults.DEFAULT_MIN_VERSION = flagged('min', ['1.0', '1.1', '1.2', '1.3']) ?? 'TLSv1.2';
  defaults.DEFAULT_MAX_VERSION = flagged('max', ['1.3', '1.2']) ?? 'TLSv1.3';
});
