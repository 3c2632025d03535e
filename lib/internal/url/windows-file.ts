// Between Windows paths and file: URLs, in which a share's server is the host.
import { errors } from 'gyre:internal/errors';
import { resolve } from 'gyre:internal/path/win32';
import { toUnicode } from 'gyre:internal/url/convert';
import { fileErrors } from 'gyre:internal/url/file';
import * as native from 'gyre:native/url';
import type { URL } from 'gyre:web/url';

export function toEncodedPath(url: URL): string {
  const path = url.pathname.replaceAll('/', '\\');
  if (url.hostname !== '') return `\\\\${toUnicode(url.hostname)}${path}`;
  if (/^\\[a-z]:/i.test(native.percentDecode(path, false))) return path.slice(1);
  throw fileErrors.ERR_INVALID_FILE_URL_PATH('must be absolute', url);
}

export function toPath(url: URL): string {
  if (!/%2f|%5c/i.test(url.pathname)) return decodeURIComponent(toEncodedPath(url));
  throw fileErrors.ERR_INVALID_FILE_URL_PATH('must not include encoded \\ or / characters', url);
}

const encoded = (path: string): string => native.filePathEncode(path.replaceAll('\\', '/'));

export function toHref(given: string): string {
  const path = given.startsWith('\\\\') ? given : resolve(given);
  const slash = /[\\/]$/.test(given) && !/[\\/]$/.test(path) ? '/' : '';
  if (!path.startsWith('\\\\')) return `file:///${encoded(path).replace(/^\//, '')}${slash}`;
  const share = path.slice(path.startsWith('\\\\?\\UNC\\') ? '\\\\?\\UNC\\'.length : 2);
  const end = share.indexOf('\\');
  if (end < 0) throw errors.ERR_INVALID_ARG_VALUE('path', path, 'Missing UNC resource path');
  if (end === 0) throw errors.ERR_INVALID_ARG_VALUE('path', path, 'Empty UNC servername');
  const server = share.slice(0, end).replace(/[?#/].*/s, '');
  return `file://${server}${encoded(share.slice(end))}${slash}`;
}
