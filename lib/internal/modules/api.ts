// The functions of node:module that the loaders themselves do not need.
import { builtinNames } from 'gyre:internal/builtins';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { makeRequire, standInModule } from 'gyre:internal/modules/commonjs';
import { asURL, isPathLike, parentOf, toPath, toURL } from 'gyre:internal/modules/files';
import { findPackage, packageName } from 'gyre:internal/modules/package-maps';
import { packageAt, scopeOf } from 'gyre:internal/modules/packages';

const graph = lazy(() => import('gyre:internal/modules/graph'));

export const builtinModules = Object.freeze(builtinNames());

function isURLObject(value: unknown): value is { href: string } {
  return typeof value === 'object' && value !== null && 'href' in value;
}

export function createRequire(filename: unknown): (id: string) => unknown {
  const given = isURLObject(filename) ? filename.href : filename;
  const url = typeof given === 'string' && given[0] !== '/' ? asURL(given) : undefined;
  const path = url?.startsWith('file:') ? toPath(url) : given;
  if (typeof path !== 'string' || path[0] !== '/') {
    const reason = 'must be a file URL object, file URL string, or absolute path string';
    throw errors.ERR_INVALID_ARG_VALUE('filename', filename, reason);
  }
  const file = path.endsWith('/') ? `${path}noop.js` : path;
  return makeRequire(standInModule(file, file));
}

export function findPackageJSON(specifier: unknown, base: unknown = 'data:'): string | undefined {
  if (specifier === undefined) throw errors.ERR_MISSING_ARGS('specifier');
  const request = isURLObject(specifier) ? specifier.href : check.string('specifier', specifier);
  const from = isURLObject(base) ? base.href : check.string('base', base);
  const parentURL = from[0] === '/' ? toURL(from) : from;
  const bare = !isPathLike(request) && request[0] !== '#' && asURL(request) === undefined;
  if (bare && parentURL.startsWith('file:')) {
    const file = toPath(parentURL);
    return packageAt(findPackage(packageName(request, file), file))?.file;
  }
  const url = graph().resolveOnly(request[0] === '/' ? toURL(request) : request, parentURL);
  return url.startsWith('file:') ? scopeOf(parentOf(toPath(url)))?.file : undefined;
}
