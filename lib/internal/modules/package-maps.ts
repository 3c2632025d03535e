// The "exports" and "imports" of a package.json, and bare specifiers as ES modules resolve them.
// It follows the resolution algorithm in Node's documentation of ES modules. Results are URLs.
import { isBuiltin } from 'gyre:internal/builtins';
import { once } from 'gyre:internal/lazy';
import { codeOf, failures } from 'gyre:internal/modules/errors';
import {
  asURL,
  childOf,
  FILE,
  isKnownDirectory,
  joinURL,
  kindOf,
  parentOf,
  resolvePath,
  toURL,
} from 'gyre:internal/modules/files';
import {
  moduleFolders,
  nameLength,
  type Package,
  packageAt,
  scopeOf,
} from 'gyre:internal/modules/packages';
import { flagValue, flagValues, hasFlag } from 'gyre:internal/options';

function conditionsFor(syntax: string): readonly string[] {
  const inNode = hasFlag('--no-addons') ? ['node'] : ['node', 'node-addons'];
  const host = flagValue('--host') === 'browser' ? ['browser'] : inNode;
  return Object.freeze([...host, syntax, 'module-sync', ...flagValues('--conditions')]);
}

export const importConditions = once(() => conditionsFor('import'));
export const requireConditions = once(() => conditionsFor('require'));

/** One entry of a map, as matched. */
interface Match {
  readonly owner: Package;
  readonly field: 'exports' | 'imports';
  readonly key: string;
  /** What the key's "*" stood for. */
  readonly star: string | undefined;
  readonly conditions: readonly string[];
  /** The importing file, for messages. */
  readonly base: string | undefined;
}

function hasForbiddenSegment(path: string): boolean {
  const decoded = path.includes('%')
    ? path.replace(/%([467][\da-f]|5[\daf]|2e)/gi, (_, hex) =>
        String.fromCharCode(Number.parseInt(hex, 16)),
      )
    : path;
  return /(?:^|[/\\])(?:\.\.?|node_modules)(?:[/\\]|$)/i.test(decoded);
}

function invalidTarget({ owner, field, key, base }: Match, target: unknown): Error {
  return failures.ERR_INVALID_PACKAGE_TARGET(owner.file, field, key, target, base);
}

function resolveString(match: Match, target: string): string {
  const { owner, field, key, star } = match;
  const filled = star === undefined ? target : target.split('*').join(star);
  if (!target.startsWith('./')) {
    const outside = target.startsWith('../') || target.startsWith('/') || asURL(target);
    if (field === 'exports' || outside) throw invalidTarget(match, target);
    return resolvePackage(filled, owner.file, match.conditions);
  }
  if (hasForbiddenSegment(target.slice(2))) throw invalidTarget(match, target);
  if (star !== undefined && hasForbiddenSegment(star)) {
    const reason = `request is not a valid match in pattern "${key}" for the "${field}" resolution of ${owner.file}`;
    throw failures.ERR_INVALID_MODULE_SPECIFIER(key.split('*').join(star), reason, match.base);
  }
  return joinURL(filled, toURL(owner.file));
}

function resolveFallbacks(match: Match, targets: unknown[]): string | null | undefined {
  let last: unknown = targets.length === 0 ? null : undefined;
  for (const target of targets) {
    try {
      const url = resolveTarget(match, target);
      if (typeof url === 'string') return url;
      if (url === null) last = null;
    } catch (error) {
      if (codeOf(error) !== 'ERR_INVALID_PACKAGE_TARGET') throw error;
      last = error;
    }
  }
  if (last === null || last === undefined) return last;
  throw last;
}

/** Null where the package shuts the path off, and undefined where no condition applies. */
function resolveTarget(match: Match, target: unknown): string | null | undefined {
  if (typeof target === 'string') return resolveString(match, target);
  if (target === null) return null;
  if (typeof target !== 'object') throw invalidTarget(match, target);
  if (Array.isArray(target)) return resolveFallbacks(match, target);
  const keys = Object.keys(target);
  // The language lists an object's indices first.
  if (keys[0] === `${Number(keys[0]) >>> 0}`) {
    const reason = '"exports" cannot contain numeric property keys.';
    throw failures.ERR_INVALID_PACKAGE_CONFIG(match.owner.file, reason, match.base);
  }
  for (let i = 0; i < keys.length; i++) {
    if (keys[i] !== 'default' && !match.conditions.includes(keys[i])) continue;
    const url = resolveTarget(match, (target as Record<string, unknown>)[keys[i]]);
    if (url !== undefined) return url;
  }
  return undefined;
}

/** The exact key, or else the pattern with the longest start and then the longest end. */
function bestKey(map: object, request: string): string | undefined {
  if (Object.hasOwn(map, request) && !request.includes('*') && !request.endsWith('/')) {
    return request;
  }
  let best: string | undefined;
  let bestStar = -1;
  for (const key of Object.keys(map)) {
    const star = key.indexOf('*');
    if (star < 0 || star !== key.lastIndexOf('*') || request.length < key.length) continue;
    if (!request.startsWith(key.slice(0, star)) || !request.endsWith(key.slice(star + 1))) continue;
    if (star > bestStar || (star === bestStar && key.length > (best as string).length)) {
      best = key;
      bestStar = star;
    }
  }
  return best;
}

function lookUp(
  map: object,
  request: string,
  rest: Omit<Match, 'key' | 'star'>,
): string | null | undefined {
  const key = bestKey(map, request);
  if (key === undefined) return undefined;
  const at = key.indexOf('*');
  const star = at < 0 ? undefined : request.slice(at, request.length - (key.length - at - 1));
  return resolveTarget({ ...rest, key, star }, (map as Record<string, unknown>)[key]);
}

const subpathMaps = new Map<Package, object>();

/** "exports" in its long form, where each key is a subpath. */
function subpathsOf(owner: Package, base: string | undefined): object {
  const { exports } = owner;
  if (typeof exports === 'string' || Array.isArray(exports)) return { '.': exports };
  if (typeof exports !== 'object' || exports === null) return {};
  const keys = Object.keys(exports);
  const dotted = keys.filter((key) => key[0] === '.').length;
  if (dotted === keys.length) return exports;
  if (dotted === 0) return { '.': exports };
  const reason =
    '"exports" cannot contain some keys starting with \'.\' and some not. The exports object must either be an object of package subpath keys or an object of main entry condition name keys only.';
  throw failures.ERR_INVALID_PACKAGE_CONFIG(owner.file, reason, base);
}

/** `subpath` is "." or starts with "./". */
export function resolveExport(
  owner: Package,
  subpath: string,
  conditions: readonly string[],
  base?: string,
): string {
  const map = subpathMaps.getOrInsertComputed(owner, () => subpathsOf(owner, base));
  const url = lookUp(map, subpath, { owner, field: 'exports', conditions, base });
  if (typeof url !== 'string')
    throw failures.ERR_PACKAGE_PATH_NOT_EXPORTED(owner.file, subpath, base);
  return url;
}

/** For a specifier that starts with "#", in the file at `base`. */
export function resolveImport(
  specifier: string,
  base: string,
  conditions: readonly string[],
): string {
  if (specifier === '#' || specifier.endsWith('/')) {
    const reason = 'is not a valid internal imports specifier name';
    throw failures.ERR_INVALID_MODULE_SPECIFIER(specifier, reason, base);
  }
  const owner = scopeOf(parentOf(base));
  if (typeof owner?.imports === 'object' && owner.imports !== null) {
    const url = lookUp(owner.imports, specifier, { owner, field: 'imports', conditions, base });
    if (typeof url === 'string') return url;
  }
  throw failures.ERR_PACKAGE_IMPORT_NOT_DEFINED(specifier, owner?.file, base);
}

const ENDINGS = ['.js', '.json', '.node'];
const INDEXES = ENDINGS.map((ending) => `/index${ending}`);
const MAIN_ENDINGS = ['', ...ENDINGS, ...INDEXES];

function legacyMain(directory: string, main: string | undefined, base: string): string {
  const stem = main === undefined ? undefined : resolvePath(directory, main);
  const candidates = stem === undefined ? [] : MAIN_ENDINGS.map((ending) => stem + ending);
  const found = candidates
    .concat(INDEXES.map((index) => directory + index))
    .find((path) => kindOf(path) === FILE);
  if (found !== undefined) return toURL(found);
  throw failures.ERR_MODULE_NOT_FOUND('package', stem ?? `${directory}/index.js`, base);
}

/** The folder of the package that the file at `base` knows by this name. */
export function findPackage(name: string, base: string): string {
  const found = moduleFolders(parentOf(base)).find(
    (folder) => isKnownDirectory(folder) && isKnownDirectory(childOf(folder, name)),
  );
  if (found === undefined) throw failures.ERR_MODULE_NOT_FOUND('package', name, base);
  return childOf(found, name);
}

export function packageName(specifier: string, base: string): string {
  const length = nameLength(specifier);
  if (length > 0) return specifier.slice(0, length);
  throw failures.ERR_INVALID_MODULE_SPECIFIER(specifier, 'is not a valid package name', base);
}

export function resolvePackage(
  specifier: string,
  base: string,
  conditions: readonly string[],
): string {
  if (isBuiltin(specifier)) return `node:${specifier}`;
  const name = packageName(specifier, base);
  const subpath = `.${specifier.slice(name.length)}`;
  const self = scopeOf(parentOf(base));
  if (self?.name === name && self.exports !== undefined) {
    return resolveExport(self, subpath, conditions, base);
  }
  const directory = findPackage(name, base);
  const owner = packageAt(directory);
  if (owner?.exports !== undefined) return resolveExport(owner, subpath, conditions, base);
  if (subpath === '.') return legacyMain(directory, owner?.main, base);
  return joinURL(subpath, toURL(`${directory}/package.json`));
}

/** An escaped separator would let a URL name a path that its segments do not. */
export function refuseEncodedSeparators(url: string, base: string | undefined): void {
  if (url.includes('%') && /^[^?#]*%(?:2f|5c)/i.test(url)) {
    const reason = 'must not include encoded "/" or "\\" characters';
    throw failures.ERR_INVALID_MODULE_SPECIFIER(url.slice('file://'.length), reason, base);
  }
}
