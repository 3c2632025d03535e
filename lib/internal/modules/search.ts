// Finding the file that `require` means, by the algorithm in Node's documentation of CommonJS.
import { once } from 'gyre:internal/lazy';
import { codeOf, moduleNotFound } from 'gyre:internal/modules/errors';
import {
  childOf,
  DIRECTORY,
  FILE,
  isKnownDirectory,
  isPathLike,
  kindOf,
  parentOf,
  realPath,
  resolvePath,
  toPath,
} from 'gyre:internal/modules/files';
import { warn } from 'gyre:internal/modules/host';
import {
  refuseEncodedSeparators,
  resolveExport,
  resolveImport,
} from 'gyre:internal/modules/package-maps';
import { nameLength, type Package, packageAt, scopeOf } from 'gyre:internal/modules/packages';
import { hasFlag } from 'gyre:internal/options';

const preserving = once(() => ({
  main: hasFlag('--preserve-symlinks-main'),
  others: hasFlag('--preserve-symlinks'),
}));

/** The name that a file is cached and run under. */
export function identityOf(path: string, isMain = false): string {
  return (isMain ? preserving().main : preserving().others) ? path : realPath(path);
}

function withExtension(stem: string, extensions: string[]): string | undefined {
  for (let i = 0; i < extensions.length; i++) {
    if (kindOf(stem + extensions[i]) === FILE) return stem + extensions[i];
  }
  return undefined;
}

function inDirectory(directory: string, extensions: string[], request: string): string | undefined {
  const owner = packageAt(directory);
  if (owner?.main === undefined) return withExtension(childOf(directory, 'index'), extensions);
  const main = resolvePath(directory, owner.main);
  if (kindOf(main) === FILE) return main;
  const found = withExtension(main, extensions) ?? withExtension(`${main}/index`, extensions);
  if (found !== undefined) return found;
  const index = withExtension(childOf(directory, 'index'), extensions);
  if (index === undefined) {
    const message = `Cannot find module '${main}'. Please verify that the package.json has a valid "main" entry`;
    throw moduleNotFound(message, { path: owner.file, requestPath: request });
  }
  const message = `Invalid 'main' field in '${owner.file}' of '${owner.main}'. Please either fix that or report it to the module author`;
  warn(message, 'DeprecationWarning', 'DEP0128');
  return index;
}

/** What a package's map pointed at must be a file, under exactly that name. */
function mappedFile(url: string, owner: Package, base?: string): string {
  if (!url.startsWith('file:')) return url;
  refuseEncodedSeparators(url, base);
  const path = resolvePath('/', toPath(url));
  if (kindOf(path) === FILE) return identityOf(path);
  throw moduleNotFound(`Cannot find module '${path}'`, { path: owner.file });
}

function exportedFile(
  folder: string,
  request: string,
  conditions: readonly string[],
): string | undefined {
  const length = nameLength(request);
  const owner = length === 0 ? undefined : packageAt(resolvePath(folder, request.slice(0, length)));
  if (owner?.exports === undefined) return undefined;
  return mappedFile(resolveExport(owner, `.${request.slice(length)}`, conditions), owner);
}

function namesDirectory(request: string): boolean {
  const last = request.slice(request.lastIndexOf('/') + 1);
  return last === '' || last === '.' || last === '..';
}

export function searchFolders(
  request: string,
  folders: readonly string[],
  extensions: string[],
  conditions: readonly string[],
  isMain: boolean,
): string | undefined {
  const bare = !isPathLike(request);
  const onlyDirectory = namesDirectory(request);
  for (let i = 0; i < folders.length; i++) {
    if (bare) {
      if (!isKnownDirectory(folders[i] || '.')) continue;
      const exported = exportedFile(folders[i], request, conditions);
      if (exported !== undefined) return exported;
    }
    const path = resolvePath(folders[i], request);
    const kind = kindOf(path);
    let found = onlyDirectory ? undefined : kind === FILE ? path : withExtension(path, extensions);
    if (found === undefined && kind === DIRECTORY) found = inDirectory(path, extensions, request);
    if (found !== undefined) return identityOf(found, isMain);
  }
  return undefined;
}

/** What the requiring file's own package maps: its "imports", and its "exports" under its name. */
export function searchOwnPackage(
  request: string,
  base: string,
  conditions: readonly string[],
): string | undefined {
  const owner = scopeOf(parentOf(base));
  if (owner === undefined) return undefined;
  if (request[0] === '#' && owner.imports !== undefined) {
    try {
      return mappedFile(resolveImport(request, base, conditions), owner, base);
    } catch (error) {
      if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
      throw moduleNotFound(`Cannot find module '${request}'`, {});
    }
  }
  const { name } = owner;
  if (name === undefined || owner.exports === undefined) return undefined;
  if (request !== name && !request.startsWith(`${name}/`)) return undefined;
  const url = resolveExport(owner, `.${request.slice(name.length)}`, conditions, base);
  return mappedFile(url, owner, base);
}
