// What POSIX and Windows paths have in common once the root is set aside: a list of names.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';

const processModule = lazy(() => import('gyre:internal/process/process'));

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

export type IsSeparator = (code: number) => boolean;

/** Through `process`, since test tools replace `process.cwd`. */
export const workingDirectory = (): string => processModule().process.cwd();

const DOT = 0x2e;

/** The path without empty names, a leading or a trailing separator, and with "." and ".." applied. */
export function collapse(path: string, separator: string, rooted: boolean): string {
  const separatorCode = separator.charCodeAt(0);
  let kept = '';
  let climbs = 0;
  // From the end, so that no name has to be taken back.
  for (let end = path.length, start = end; end > 0; end = --start) {
    while (start > 0 && path.charCodeAt(start - 1) !== separatorCode) start--;
    const length = end - start;
    if (length === 0) continue;
    if (length <= 2 && path.charCodeAt(start) === DOT && path.charCodeAt(end - 1) === DOT) {
      climbs += length - 1;
    } else if (climbs > 0) {
      climbs--;
    } else {
      kept = kept === '' ? path.slice(start, end) : path.slice(start, end) + separator + kept;
    }
  }
  return rooted ? kept : climbing(climbs, kept, separator);
}

/** The way up that many times, and then along `path`. */
export function climbing(climbs: number, path: string, separator: string): string {
  let way = path;
  for (let left = climbs; left > 0; left--) way = way === '' ? '..' : `..${separator}${way}`;
  return way;
}

/** Where the last name ends, which is before any trailing separators. */
export function lastNameEnd(path: string, floor: number, isSeparator: IsSeparator): number {
  let end = path.length;
  while (end > floor && isSeparator(path.charCodeAt(end - 1))) end--;
  return end;
}

export function nameStart(
  path: string,
  floor: number,
  end: number,
  isSeparator: IsSeparator,
): number {
  let start = end;
  while (start > floor && !isSeparator(path.charCodeAt(start - 1))) start--;
  return start;
}

export function lastName(path: string, floor: number, isSeparator: IsSeparator): string {
  const end = lastNameEnd(path, floor, isSeparator);
  return path.slice(nameStart(path, floor, end, isSeparator), end);
}

/** A name keeps a suffix that is all of it, unless that is the whole path too. */
export function withoutSuffix(name: string, path: string, suffix: string): string {
  if (suffix === path) return '';
  return name !== suffix && name.endsWith(suffix)
    ? name.slice(0, name.length - suffix.length)
    : name;
}

export function extensionOf(name: string): string {
  let dot = name.length - 1;
  while (dot > 0 && name.charCodeAt(dot) !== DOT) dot--;
  return dot <= 0 || name === '..' ? '' : name.slice(dot);
}

export function parseAfterRoot(
  path: string,
  rootEnd: number,
  isSeparator: IsSeparator,
): ParsedPath {
  const end = lastNameEnd(path, rootEnd, isSeparator);
  const start = nameStart(path, rootEnd, end, isSeparator);
  const root = path.slice(0, rootEnd);
  const base = path.slice(start, end);
  const ext = extensionOf(base);
  const dir = start > rootEnd ? path.slice(0, start - 1) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

export function formatWith(separator: string, parts: Partial<ParsedPath>): string {
  if (Array.isArray(parts) || typeof parts !== 'object' || parts === null) {
    throw errors.ERR_INVALID_ARG_TYPE('pathObject', 'Object', parts);
  }
  const { root, ext } = parts;
  const dir = parts.dir || root;
  const dot = ext && ext[0] !== '.' ? '.' : '';
  const base = parts.base || `${parts.name || ''}${dot}${ext || ''}`;
  if (!dir) return base;
  return `${dir}${dir === root ? '' : separator}${base}`;
}

const globs = lazy(() => import('gyre:internal/fs/glob-pattern'));

export function matches(path: string, pattern: string, windows: boolean): boolean {
  return globs().matchesGlob(check.string('path', path), check.string('pattern', pattern), windows);
}
