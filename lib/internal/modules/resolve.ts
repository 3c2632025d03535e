// From an import's specifier to a URL, where no hook decides otherwise.
import { isBuiltin } from 'gyre:internal/builtins';
import { failures, withProperties } from 'gyre:internal/modules/errors';
import {
  asURL,
  DIRECTORY,
  isPathLike,
  joinURL,
  kindOf,
  literalPath,
  MISSING,
  shown,
  toPath,
  toURL,
} from 'gyre:internal/modules/files';
import type { Attributes } from 'gyre:internal/modules/host';
import {
  importConditions,
  refuseEncodedSeparators,
  resolveImport,
  resolvePackage,
} from 'gyre:internal/modules/package-maps';
import { declaredFormat } from 'gyre:internal/modules/packages';
import { identityOf } from 'gyre:internal/modules/search';
import { process } from 'gyre:internal/process/process';

export interface ResolveContext {
  /** Undefined for the entry file. */
  parentURL: string | undefined;
  importAttributes: Attributes | undefined;
  conditions: readonly string[];
}

export interface Resolved {
  url: string;
  format: string | null | undefined;
  importAttributes?: Attributes | undefined;
}

/** What specifiers are relative to when no file asks. */
export function workingURL(): string {
  const url = toURL(process.cwd());
  return url.endsWith('/') ? url : `${url}/`;
}

function locate(specifier: string, base: string, conditions: readonly string[]): string {
  if (isPathLike(specifier)) {
    try {
      return joinURL(specifier, base);
    } catch (cause) {
      throw withProperties(failures.ERR_UNSUPPORTED_RESOLVE_REQUEST(specifier, base), { cause });
    }
  }
  const url = asURL(specifier);
  if (url !== undefined) return url;
  if (isBuiltin(specifier)) return `node:${specifier}`;
  if (!base.startsWith('file:')) throw failures.ERR_UNSUPPORTED_RESOLVE_REQUEST(specifier, base);
  const path = toPath(base);
  const from = path.endsWith('/') ? `${path}package.json` : path;
  if (specifier[0] === '#') return resolveImport(specifier, from, conditions);
  return resolvePackage(specifier, from, conditions);
}

/** Files that have been found, by the URL that was asked for. */
const foundFiles = new Map<string, Resolved>();

function resolveFile(url: string, parentURL: string | undefined): Resolved {
  const base = parentURL === undefined ? undefined : shown(parentURL);
  refuseEncodedSeparators(url, base);
  const path = toPath(url);
  const kind = path.endsWith('/') ? DIRECTORY : kindOf(path);
  if (kind === MISSING)
    throw withProperties(failures.ERR_MODULE_NOT_FOUND('module', path, base), { url });
  if (kind === DIRECTORY)
    throw withProperties(failures.ERR_UNSUPPORTED_DIR_IMPORT(path, base), { url });
  const real = identityOf(path, parentURL === undefined);
  const suffix = literalPath(url) === undefined ? (/[?#].+/s.exec(url)?.[0] ?? '') : '';
  const format = declaredFormat(real);
  // Hooks take null to mean that the syntax has yet to decide.
  return { url: toURL(real) + suffix, format: format === 'typescript' ? null : (format ?? null) };
}

export function defaultResolve(specifier: string, context: Partial<ResolveContext>): Resolved {
  const { parentURL, conditions = importConditions() } = context;
  const url = locate(specifier, parentURL ?? workingURL(), conditions);
  if (!url.startsWith('file:')) return { url, format: undefined };
  let found = foundFiles.get(url);
  if (found === undefined) {
    found = resolveFile(url, parentURL);
    foundFiles.set(url, found);
  }
  return { url: found.url, format: found.format };
}
