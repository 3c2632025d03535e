// Between paths and file: URLs. Every ES module passes through here, so plain names take a short
// cut and Windows' rules load only when asked for.
import type { Buffer } from 'gyre:internal/buffer/buffer';
import { BufferView } from 'gyre:internal/buffer/pool';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { resolve } from 'gyre:internal/path/posix';
import * as native from 'gyre:native/url';
import { URL } from 'gyre:web/url';

const windows = lazy(() => import('gyre:internal/url/windows-file'));
const processModule = lazy(() => import('gyre:internal/process/process'));

export const fileErrors = defineErrors({
  ERR_INVALID_FILE_URL_HOST: [
    TypeError,
    (platform: string) => `File URL host must be "localhost" or empty on ${platform}`,
  ],
  ERR_INVALID_FILE_URL_PATH: [
    TypeError,
    function (reason: string, url: URL) {
      this.input = url;
      return `File URL path ${reason}`;
    },
  ],
  ERR_INVALID_URL_SCHEME: [TypeError, 'The URL must be of scheme file'],
});

interface Options {
  windows?: boolean;
}

/** By shape, so that another implementation's URL passes and a legacy `Url` does not. */
export function isURL(value: unknown): value is URL {
  if (typeof value !== 'object' || value === null) return false;
  const url = value as Record<string, unknown>;
  return Boolean(url.href && url.protocol) && url.auth === undefined && url.path === undefined;
}

/** Has nothing that parsing or decoding would change. */
const isPlainFileHref = (href: string): boolean =>
  /^file:\/\/\/[\w@+./-]*$/.test(href) && !href.includes('/.');

function checkedFileURL(given: unknown): URL {
  const url = typeof given === 'string' ? new URL(given) : given;
  if (!isURL(url)) throw errors.ERR_INVALID_ARG_TYPE('path', ['string', 'URL'], given);
  if (url.protocol !== 'file:') throw fileErrors.ERR_INVALID_URL_SCHEME();
  return url;
}

function localPathname(url: URL): string {
  if (url.hostname === '') return url.pathname;
  throw fileErrors.ERR_INVALID_FILE_URL_HOST(processModule().process.platform);
}

export function fileURLToPath(given: string | URL, options?: Options): string {
  if (options?.windows) return windows().toPath(checkedFileURL(given));
  if (typeof given === 'string' && isPlainFileHref(given)) return given.slice('file://'.length);
  const url = checkedFileURL(given);
  const pathname = localPathname(url);
  if (!pathname.includes('%')) return pathname;
  if (!/%2f/i.test(pathname)) return decodeURIComponent(pathname);
  throw fileErrors.ERR_INVALID_FILE_URL_PATH('must not include encoded / characters', url);
}

/** For names that are not UTF-8. */
export function fileURLToPathBuffer(given: string | URL, options?: Options): Buffer {
  const url = checkedFileURL(given);
  const encoded = options?.windows ? windows().toEncodedPath(url) : localPathname(url);
  return new BufferView(native.percentDecodeBytes(encoded));
}

/** `pathToFileURL(path).href`, without the URL. */
export function pathToFileHref(path: string): string {
  const resolved = resolve(path);
  const slash = path.endsWith('/') && resolved !== '/' ? '/' : '';
  return `file://${native.filePathEncode(resolved)}${slash}`;
}

export function pathToFileURL(path: string, options?: Options): URL {
  check.string('path', path);
  return new URL(options?.windows ? windows().toHref(path) : pathToFileHref(path));
}
