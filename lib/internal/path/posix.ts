// POSIX paths.
import * as check from 'gyre:internal/check';
import * as syntax from 'gyre:internal/path/syntax';

export const sep = '/';
export const delimiter = ':';

const SLASH = 0x2f;
const isSlash = (code: number): boolean => code === SLASH;
const isRooted = (path: string): boolean => path.length > 0 && path.charCodeAt(0) === SLASH;

/** Most paths have no empty, "." or ".." name, and are then returned as they came. */
const UNTIDY = /\/\/|(?:^|\/)\.\.?(?:\/|$)/;

function tidy(path: string, keepTrailingSlash: boolean): string {
  if (path === '') return '.';
  const trailing = path.charCodeAt(path.length - 1) === SLASH;
  if ((keepTrailingSlash || !trailing) && !UNTIDY.test(path)) return path;
  const rooted = isRooted(path);
  const body = syntax.collapse(path, sep, rooted);
  if (rooted && body === '') return sep;
  return `${rooted ? sep : ''}${body || '.'}${trailing && keepTrailingSlash ? sep : ''}`;
}

export function resolve(...paths: string[]): string {
  let tail = '';
  for (let index = paths.length - 1; index >= 0; index--) {
    const path = paths[index];
    if (typeof path !== 'string') check.string(`paths[${index}]`, path);
    if (path === '') continue;
    tail = tail === '' ? path : `${path}/${tail}`;
    if (isRooted(path)) return tidy(tail, false);
  }
  const directory = syntax.workingDirectory();
  return tidy(tail === '' ? directory : `${directory}/${tail}`, false);
}

export function normalize(path: string): string {
  return tidy(check.string('path', path), true);
}

export function isAbsolute(path: string): boolean {
  return isRooted(check.string('path', path));
}

export function join(...paths: string[]): string {
  let joined = '';
  for (let index = 0; index < paths.length; index++) {
    const path = check.string('path', paths[index]);
    if (path !== '') joined = joined === '' ? path : `${joined}/${path}`;
  }
  return tidy(joined, true);
}

export function relative(from: string, to: string): string {
  if (check.string('from', from) === check.string('to', to)) return '';
  const source = resolve(from);
  const target = resolve(to);
  if (source === sep) return target.slice(1);
  const shared = sharedLength(source, target);
  let climbs = 0;
  for (let at = shared; at < source.length; at++) if (source.charCodeAt(at) === SLASH) climbs++;
  return syntax.climbing(climbs, target.slice(shared + 1), sep);
}

/** How far two resolved paths go together, in whole names. */
function sharedLength(one: string, other: string): number {
  let shared = 0;
  for (let at = 0; at <= one.length && at <= other.length; at++) {
    const code = at < one.length ? one.charCodeAt(at) : SLASH;
    if (code !== (at < other.length ? other.charCodeAt(at) : SLASH)) break;
    if (code === SLASH) shared = at;
  }
  return shared;
}

export function toNamespacedPath(path: string): string {
  return path;
}

export function dirname(path: string): string {
  const rooted = isRooted(check.string('path', path));
  const start = syntax.nameStart(path, 0, syntax.lastNameEnd(path, 0, isSlash), isSlash);
  if (start <= 1) return rooted ? sep : '.';
  // POSIX lets exactly two leading slashes mean something other than one.
  return rooted && start === 2 ? '//' : path.slice(0, start - 1);
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) check.string('suffix', suffix);
  const name = syntax.lastName(check.string('path', path), 0, isSlash);
  return suffix ? syntax.withoutSuffix(name, path, suffix) : name;
}

export function extname(path: string): string {
  return syntax.extensionOf(syntax.lastName(check.string('path', path), 0, isSlash));
}

export function format(parts: Partial<syntax.ParsedPath>): string {
  return syntax.formatWith(sep, parts);
}

export function parse(path: string): syntax.ParsedPath {
  return syntax.parseAfterRoot(path, isAbsolute(path) ? 1 : 0, isSlash);
}

export function matchesGlob(path: string, pattern: string): boolean {
  return syntax.matches(path, pattern, false);
}
