// Paths, file URLs and files, as the loaders need them. The common spellings take short cuts, since
// this runs thousands of times before V8 has optimised any of it.
import { lazy } from 'gyre:internal/lazy';
import * as native from 'gyre:native/modules';

const posix = lazy(() => import('gyre:internal/path/posix'));
const fileURLs = lazy(() => import('gyre:internal/url/file'));
const web = lazy(() => import('gyre:web/url'));

// src/native/modules/files.cpp has the same numbers.
export const MISSING = 0;
export const FILE = 1;
export const DIRECTORY = 2;
const THROUGH_LINK = 4;

export function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash > 0 ? path.slice(0, slash) : slash === 0 ? '/' : '.';
}

export function childOf(directory: string, name: string): string {
  return directory === '/' ? `/${name}` : `${directory}/${name}`;
}

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot) : '';
}

/** "/", ".", ".." and whatever starts with one of them as a whole segment. */
export function isPathLike(specifier: string): boolean {
  if (specifier[0] !== '.') return specifier[0] === '/';
  const next = specifier[1] === '.' ? specifier[2] : specifier[1];
  return next === undefined || next === '/';
}

function isTidy(path: string): boolean {
  if (path[0] !== '/' || path[path.length - 1] === '/' || path.includes('//')) return false;
  return !path.includes('/./') && !path.includes('/../') && !path.endsWith('.');
}

/** The same as `path.resolve(directory, request)`. */
export function resolvePath(directory: string, request: string): string {
  let path = request;
  if (request[0] !== '/') {
    if (!isTidy(directory)) return posix().resolve(directory, request);
    let base = directory;
    if (path.startsWith('./')) path = path.slice(2);
    for (; path.startsWith('../'); path = path.slice(3)) base = parentOf(base);
    path = childOf(base, path);
  }
  return isTidy(path) ? path : posix().resolve(directory, request);
}

const kinds = new Map<string, number>();
const realPaths = new Map<string, string>([['/', '/']]);

// Nothing is remembered of a missing path, since a program may write a module and then load it.
function probe(path: string): number {
  const kind = native.probe(path);
  if (kind === MISSING) kinds.delete(path);
  else kinds.set(path, kind);
  return kind;
}

/** FILE, DIRECTORY or MISSING. */
export function kindOf(path: string): number {
  return probe(path) & ~THROUGH_LINK;
}

/** For the folders that every search passes through, which are looked at once. */
export function isKnownDirectory(path: string): boolean {
  return ((kinds.get(path) ?? probe(path)) & DIRECTORY) !== 0;
}

/** Built from the parent's, so that each folder costs one system call however much is in it. */
export function realPath(path: string): string {
  let real = realPaths.get(path);
  if (real !== undefined) return real;
  if (!isTidy(path) || ((kinds.get(path) ?? probe(path)) & THROUGH_LINK) !== 0) {
    real = native.realPath(path) ?? path;
  } else {
    const parent = parentOf(path);
    const realParent = realPath(parent);
    real =
      realParent === parent ? path : childOf(realParent, path.slice(path.lastIndexOf('/') + 1));
  }
  realPaths.set(path, real);
  return real;
}

type Reader = (path: string, encoding: 'utf8') => string;
let watched: { fs: { readFileSync: Reader }; original: Reader } | undefined;

/** Once a program holds `fs`, it may replace readFileSync to serve sources of its own. */
export function watchForPatches(fs: unknown): void {
  const held = fs as { readFileSync: Reader };
  watched ??= { fs: held, original: held.readFileSync };
}

export function withoutBOM(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

export function readSource(path: string): string {
  if (watched === undefined || watched.fs.readFileSync === watched.original) {
    return native.readText(path);
  }
  return withoutBOM(`${watched.fs.readFileSync(path, 'utf8')}`);
}

/** Characters that stand for themselves in both a path and a URL. */
const LITERAL = /^[\w@+=,$!./-]*$/;
const FILE_SCHEME = 'file://';

export function toURL(path: string): string {
  if (LITERAL.test(path) && isTidy(path)) return FILE_SCHEME + path;
  return fileURLs().pathToFileHref(path);
}

/** The path of a file URL that has no escapes, query or fragment. */
export function literalPath(url: string): string | undefined {
  if (!url.startsWith('file:///')) return undefined;
  const path = url.slice(FILE_SCHEME.length);
  return LITERAL.test(path) ? path : undefined;
}

export function toPath(url: string): string {
  return literalPath(url) ?? fileURLs().fileURLToPath(url);
}

/** A file's path, and any other URL as it is, for messages. */
export function shown(url: string): string {
  return url.startsWith('file:') ? toPath(url) : url;
}

/** The same as `new URL(reference, base).href`. */
export function joinURL(reference: string, base: string): string {
  const path = literalPath(base);
  if (path !== undefined && reference[0] === '.' && LITERAL.test(reference)) {
    const joinsAsPath = !reference.endsWith('/') && !reference.endsWith('.');
    if (joinsAsPath && !reference.includes('//') && !path.includes('//')) {
      return FILE_SCHEME + resolvePath(parentOf(path), reference);
    }
  }
  return new (web().URL)(reference, base).href;
}

/** The specifier as a URL, if it is a whole one. */
export function asURL(specifier: string): string | undefined {
  if (!specifier.includes(':')) return undefined;
  if (specifier.startsWith('node:')) return specifier;
  if (literalPath(specifier) !== undefined && isTidy(toPath(specifier))) return specifier;
  return web().URL.parse(specifier)?.href;
}
