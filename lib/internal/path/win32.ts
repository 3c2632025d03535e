// Windows paths, which may start with a drive, a network share or a device.
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import * as syntax from 'gyre:internal/path/syntax';

const processModule = lazy(() => import('gyre:internal/process/process'));

export const sep = '\\';
export const delimiter = ';';

const isSlash = (code: number): boolean => code === 0x5c || code === 0x2f;
const backslashed = (path: string): string => path.replaceAll('/', sep);
const driveLength = (path: string): number => (/^[a-z]:/i.test(path) ? 2 : 0);

const SHARE = /^[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)/;
/** Names that open a device wherever they stand. */
const RESERVED = /^(?:con|prn|aux|nul|(?:com|lpt)[1-9\xb9\xb2\xb3]):/i;

interface Anchored {
  /** "C:", "\\server\share", "\\?", "\\." or nothing. */
  volume: string;
  rooted: boolean;
  rest: string;
}

function anchor(given: string): Anchored {
  const path = backslashed(given);
  const [whole, server, share] = SHARE.exec(path) ?? [];
  if (whole === undefined) {
    const rest = path.slice(driveLength(path));
    return { volume: path.slice(0, driveLength(path)), rooted: rest[0] === sep, rest };
  }
  if (server === '?' || server === '.') {
    return { volume: path.slice(0, 3), rooted: true, rest: path.slice(3) };
  }
  return { volume: `\\\\${server}\\${share}`, rooted: true, rest: path.slice(whole.length) };
}

/** The length of the root as it is written, with the separator after it. */
function rootLength(path: string): number {
  const volume = SHARE.exec(path)?.[0].length ?? driveLength(path);
  return volume + (isSlash(path.charCodeAt(volume)) ? 1 : 0);
}

/** Windows keeps a working directory for each drive, in a hidden variable. */
function directoryOn(volume: string): Anchored {
  if (volume === '') return anchor(syntax.workingDirectory());
  const known = anchor(processModule().process.env[`=${volume}`] || syntax.workingDirectory());
  const elsewhere = known.volume !== '' && known.volume.toLowerCase() !== volume.toLowerCase();
  return elsewhere ? { volume, rooted: true, rest: '' } : known;
}

export function resolve(...paths: string[]): string {
  const result: Anchored = { volume: '', rooted: false, rest: '' };
  function prepend({ volume, rooted, rest }: Anchored): void {
    result.volume ||= volume;
    if (result.rooted || (volume && volume.toLowerCase() !== result.volume.toLowerCase())) return;
    result.rest = `${rest}\\${result.rest}`;
    result.rooted = rooted;
  }
  const settled = (): boolean => result.rooted && result.volume !== '';
  for (let index = paths.length - 1; index >= 0 && !settled(); index--) {
    prepend(anchor(check.string(`paths[${index}]`, paths[index])));
  }
  if (!settled()) prepend(directoryOn(result.volume));
  const body = syntax.collapse(result.rest, sep, result.rooted);
  return `${result.volume}${result.rooted ? sep : ''}${body}` || '.';
}

export function normalize(path: string): string {
  let { volume, rooted, rest } = anchor(check.string('path', path));
  const device = RESERVED.exec(volume.length === 3 ? rest.slice(1) : path)?.[0];
  if (device !== undefined) {
    rest = rest.slice(device.length + (rooted ? 1 : 0));
    volume = `${rooted ? volume : '.'}\\${device}`;
  }
  let body = syntax.collapse(rest, sep, rooted) || (rooted ? '' : '.');
  if (body !== '' && rest.endsWith(sep)) body += sep;
  // A relative path must not come out looking like one that starts on a drive.
  const disguised = !rooted && volume === '' && (driveLength(body) > 0 || /:(?:\\|$)/.test(rest));
  return `${disguised ? '.\\' : volume}${rooted ? sep : ''}${body}`;
}

export function isAbsolute(path: string): boolean {
  return isSlash(check.string('path', path).charCodeAt(driveLength(path)));
}

export function join(...paths: string[]): string {
  const parts = paths.filter((path) => check.string('path', path) !== '').map(backslashed);
  if (parts.length === 0) return '.';
  let joined = parts.join(sep);
  // Only the first part can make the result a share.
  if (!/^\\\\[^\\]/.test(parts[0])) joined = joined.replace(/^\\+/, sep);
  // What follows a device's name is the device's to interpret.
  return joined.split(sep).some((name) => RESERVED.test(name)) ? joined : normalize(joined);
}

export function relative(from: string, to: string): string {
  if (check.string('from', from) === check.string('to', to)) return '';
  const target = resolve(to);
  const here = resolve(from).split(sep).filter(Boolean);
  const there = target.split(sep).filter(Boolean);
  let shared = 0;
  while (shared < here.length && here[shared].toLowerCase() === there[shared]?.toLowerCase()) {
    shared++;
  }
  return shared === 0 && here.length > 0 && there.length > 0
    ? target
    : syntax.climbing(here.length - shared, there.slice(shared).join(sep), sep);
}

export function toNamespacedPath(path: string): string {
  if (typeof path !== 'string' || path === '') return path;
  const resolved = resolve(path);
  if (resolved.length <= 2) return path;
  if (/^\\\\[^?.]/.test(resolved)) return `\\\\?\\UNC${resolved.slice(1)}`;
  return /^[a-z]:\\/i.test(resolved) ? `\\\\?\\${resolved}` : resolved;
}

export function dirname(path: string): string {
  return parse(path).dir || '.';
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) check.string('suffix', suffix);
  const name = syntax.lastName(check.string('path', path), driveLength(path), isSlash);
  return suffix ? syntax.withoutSuffix(name, path, suffix) : name;
}

export function extname(path: string): string {
  return syntax.extensionOf(basename(path));
}

export function format(parts: Partial<syntax.ParsedPath>): string {
  return syntax.formatWith(sep, parts);
}

export function parse(path: string): syntax.ParsedPath {
  return syntax.parseAfterRoot(check.string('path', path), rootLength(path), isSlash);
}

export function matchesGlob(path: string, pattern: string): boolean {
  return syntax.matches(path, pattern, true);
}
