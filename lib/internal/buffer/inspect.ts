// How a Buffer is printed: "<Buffer 01 02 ... 3 more bytes>".
import { decode } from 'gyre:internal/buffer/codec';
import { HEX } from 'gyre:internal/buffer/encodings';
import { lazy } from 'gyre:internal/lazy';
import * as util from 'gyre:native/util';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

export const limits = { maxBytes: 50 };

function describeProperties(bytes: Uint8Array, options: { showHidden?: boolean }): string[] {
  const keys = util.namedKeys(bytes, options.showHidden === true) as PropertyKey[];
  if (keys.length === 0) return [];
  const properties = Object.fromEntries(keys.map((key) => [key, Reflect.get(bytes, key)]));
  const oneLine = { ...options, breakLength: Infinity, compact: true };
  return [inspection().inspect(properties, oneLine).slice('{ '.length, -' }'.length)];
}

export function describe(bytes: Uint8Array, options: object | undefined): string {
  const shown = Math.min(bytes.length, Math.trunc(limits.maxBytes));
  const hidden = bytes.length - shown;
  let content = decode(bytes, HEX, 0, shown).replace(/..(?!$)/g, '$& ');
  if (hidden > 0) content += ` ... ${hidden} more byte${hidden > 1 ? 's' : ''}`;
  const parts = [content, ...(options ? describeProperties(bytes, options) : [])];
  return `<${bytes.constructor?.name ?? 'Buffer'} ${parts.filter(Boolean).join(', ')}>`;
}
