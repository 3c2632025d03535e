// `require` while hooks are registered. They speak in URLs, and CommonJS in file names.
import { isBuiltin } from 'gyre:internal/builtins';
import {
  loadFile,
  Module,
  type Parent,
  type ResolveOptions,
  requireBuiltin,
  suppliedSources,
} from 'gyre:internal/modules/commonjs';
import { readSource, shown, toURL } from 'gyre:internal/modules/files';
import { runHooks } from 'gyre:internal/modules/hooks';
import { type LoadContext, type Loaded, toText } from 'gyre:internal/modules/load';
import { requireConditions } from 'gyre:internal/modules/package-maps';
import { declaredFormat } from 'gyre:internal/modules/packages';
import type { ResolveContext, Resolved } from 'gyre:internal/modules/resolve';

function urlOf(filename: string): string {
  if (filename[0] === '/') return toURL(filename);
  return isBuiltin(filename) && !filename.includes(':') ? `node:${filename}` : filename;
}

function resolveURL(
  request: string,
  parent: Parent,
  isMain: boolean,
  options?: ResolveOptions,
): Resolved {
  const context: ResolveContext = {
    parentURL: parent?.filename ? urlOf(parent.filename) : undefined,
    importAttributes: undefined,
    conditions: requireConditions(),
  };
  return runHooks('resolve', request, context, (specifier, { conditions }) => {
    const filename = Module._resolveFilename(shown(specifier), parent, isMain, {
      ...options,
      conditions,
    });
    return { url: urlOf(filename), format: undefined };
  });
}

export function resolve(request: string, parent: Parent, options?: ResolveOptions): string {
  const { url } = resolveURL(request, parent, false, options);
  return url === `node:${request}` ? request : shown(url);
}

function read(url: string, { format }: LoadContext): Loaded {
  if (isBuiltin(url)) return { source: null, format: 'builtin' };
  return { source: readSource(shown(url)), format };
}

export function load(request: string, parent: Parent, isMain: boolean): unknown {
  const resolved = resolveURL(request, parent, isMain);
  const { url } = resolved;
  const filename = shown(url);
  if (filename in Module._cache || filename.endsWith('.node'))
    return loadFile(filename, parent, isMain);
  const declared = isBuiltin(url)
    ? 'builtin'
    : filename[0] === '/'
      ? declaredFormat(filename)
      : undefined;
  const context = {
    format: resolved.format ?? declared,
    importAttributes: undefined,
    conditions: requireConditions(),
  };
  const { format, source } = runHooks('load', url, context, read);
  if (format === 'builtin') return requireBuiltin(url);
  const text = source === null || source === undefined ? undefined : toText(source);
  suppliedSources.set(filename, { format: format ?? undefined, text });
  try {
    return loadFile(filename, parent, isMain);
  } finally {
    suppliedSources.delete(filename);
  }
}
