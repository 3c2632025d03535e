// Keys as bare bytes: the formats "raw-public", "raw-private" and "raw-seed".
import type { Bytes, KeyHandle } from 'gyre:internal/crypto/bytes';
import {
  curveNamed,
  curveOf,
  keyFromPoint,
  keyFromScalar,
  pointForm,
  scalarSize,
} from 'gyre:internal/crypto/curves';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import { type KeyKind, kindOf } from 'gyre:internal/crypto/key-kinds';
import * as native from 'gyre:native/crypto';

export type RawFormat = 'raw-public' | 'raw-private' | 'raw-seed';

export function isRawFormat(format: unknown): format is RawFormat {
  return format === 'raw-public' || format === 'raw-private' || format === 'raw-seed';
}

const incompatible = (): Error =>
  cryptoErrors.ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS('is incompatible with the key type');

/** OpenSSL's name for what the format holds. */
export function rawPart(format: RawFormat, kind: KeyKind | undefined): string {
  const secretPart = kind?.family === 'EC' ? 'priv' : kind?.secretPart;
  if (secretPart === undefined) throw incompatible();
  if (format === 'raw-public') return 'pub';
  if ((format === 'raw-seed') !== (secretPart === 'seed')) throw incompatible();
  return secretPart;
}

export function readRaw(
  format: RawFormat,
  kind: KeyKind,
  bytes: Bytes,
  curve?: unknown,
): KeyHandle {
  const part = rawPart(format, kind);
  if (kind.family !== 'EC') return native.assembleKey(kind.name, { [part]: bytes });
  return (part === 'pub' ? keyFromPoint : keyFromScalar)(curveNamed(curve), bytes);
}

export function writeRaw(format: RawFormat, key: KeyHandle, form?: unknown): ArrayBuffer {
  const kind = kindOf(key);
  const part = rawPart(format, kind);
  const onCurve = kind?.family === 'EC';
  const bytes =
    onCurve && part === 'priv'
      ? native.keyNumber(key, part, scalarSize(key))
      : native.keyBytes(key, part);
  if (bytes === undefined) {
    const lack = part === 'seed' ? 'key does not have an available seed' : 'Failed to get raw key';
    throw cryptoErrors.ERR_CRYPTO_OPERATION_FAILED(lack);
  }
  if (!onCurve || part === 'priv') return bytes;
  return native.convertPoint(curveOf(key)?.name ?? '', bytes, pointForm(form));
}
