// package.json files, each read once, and the package that a file belongs to.
import { failures } from 'gyre:internal/modules/errors';
import { childOf, extensionOf, parentOf } from 'gyre:internal/modules/files';
import { describeFault } from 'gyre:internal/modules/json';
import * as native from 'gyre:native/modules';

export interface Package {
  readonly directory: string;
  /** The path of its package.json. */
  readonly file: string;
  readonly name: string | undefined;
  readonly main: string | undefined;
  readonly type: 'commonjs' | 'module' | undefined;
  /** Undefined if absent or null. */
  readonly exports: unknown;
  readonly imports: unknown;
}

const packages = new Map<string, Package>();
const scopes = new Map<string, Package | null>();

function parse(directory: string, file: string, text: string): Package {
  let fields: Record<string, unknown>;
  try {
    fields = JSON.parse(text);
  } catch (error) {
    throw failures.ERR_INVALID_PACKAGE_CONFIG(file, describeFault(error, text));
  }
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) {
    throw failures.ERR_INVALID_PACKAGE_CONFIG(file, 'It must hold an object.');
  }
  const own = (key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);
  const name = own('name');
  const main = own('main');
  const type = own('type');
  return {
    directory,
    file,
    name: typeof name === 'string' ? name : undefined,
    main: typeof main === 'string' && main !== '' ? main : undefined,
    type: type === 'module' || type === 'commonjs' ? type : undefined,
    exports: own('exports') ?? undefined,
    imports: own('imports') ?? undefined,
  };
}

export function packageAt(directory: string): Package | undefined {
  let found = packages.get(directory);
  if (found !== undefined) return found;
  const file = childOf(directory, 'package.json');
  const text = native.tryReadText(file);
  if (text === undefined) return undefined;
  found = parse(directory, file, text);
  packages.set(directory, found);
  return found;
}

/** The nearest package at or above a folder. The search does not leave a node_modules. */
export function scopeOf(directory: string): Package | undefined {
  let scope = scopes.get(directory);
  if (scope === undefined) {
    if (directory.endsWith('/node_modules')) return undefined;
    const parent = parentOf(directory);
    scope = packageAt(directory) ?? (parent === directory ? null : (scopeOf(parent) ?? null));
    scopes.set(directory, scope);
  }
  return scope ?? undefined;
}

const FORMATS = new Map([
  ['.cjs', 'commonjs'],
  ['.mjs', 'module'],
  ['.cts', 'commonjs-typescript'],
  ['.mts', 'module-typescript'],
  ['.json', 'json'],
  ['.wasm', 'wasm'],
]);

/**
 * What a file's name and package say that it is. "typescript", like undefined for JavaScript, leaves
 * the choice between CommonJS and an ES module to the syntax.
 */
export function declaredFormat(path: string): string | undefined {
  const extension = extensionOf(path);
  if (extension !== '.js' && extension !== '.ts' && extension !== '') return FORMATS.get(extension);
  const type = scopeOf(parentOf(path))?.type;
  if (extension !== '.ts') return type;
  return type === undefined ? 'typescript' : `${type}-typescript`;
}

/** Every node_modules that a bare name is looked for in, nearest first. */
export function moduleFolders(directory: string): string[] {
  const folders: string[] = [];
  for (let at = directory; at !== '/'; at = parentOf(at)) {
    if (!at.endsWith('/node_modules')) folders.push(`${at}/node_modules`);
  }
  folders.push('/node_modules');
  return folders;
}

/** The length of the package's name at the start of a bare specifier, or 0 if it is not valid. */
export function nameLength(specifier: string): number {
  let end = specifier.indexOf('/');
  if (specifier[0] === '@') {
    if (end < 0) return 0;
    end = specifier.indexOf('/', end + 1);
  }
  const name = end < 0 ? specifier : specifier.slice(0, end);
  return name[0] === '.' || name.includes('%') || name.includes('\\') ? 0 : name.length;
}
