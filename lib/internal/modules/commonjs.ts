// `Module` and `require`. Each step goes through a property of Module, because tools replace them.
import { isBuiltin, loadBuiltin } from 'gyre:internal/builtins';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { tracingChannel } from 'gyre:internal/diagnostics/tracing';
import { errors } from 'gyre:internal/errors';
import { defineLazy, lazy, once } from 'gyre:internal/lazy';
import {
  compileCommonJS,
  isModuleAfterAll,
  isModuleSyntaxError,
  type Wrapped,
} from 'gyre:internal/modules/compile';
import { describeRequireStack, failures, moduleNotFound } from 'gyre:internal/modules/errors';
import {
  DIRECTORY,
  FILE,
  isPathLike,
  kindOf,
  parentOf,
  readSource,
  resolvePath,
  watchForPatches,
  withoutBOM,
} from 'gyre:internal/modules/files';
import { extensions } from 'gyre:internal/modules/host';
import { parseJSON } from 'gyre:internal/modules/json';
import { requireConditions } from 'gyre:internal/modules/package-maps';
import { declaredFormat, moduleFolders, scopeOf } from 'gyre:internal/modules/packages';
import { searchFolders, searchOwnPackage } from 'gyre:internal/modules/search';
import { hasFlag } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';

const entry = lazy(() => import('gyre:internal/modules/entry'));
const hooked = lazy(() => import('gyre:internal/modules/require-hooks'));
const requireESM = lazy(() => import('gyre:internal/modules/require-esm'));
const scripts = lazy(() => import('gyre:internal/modules/script'));
const typescript = lazy(() => import('gyre:internal/modules/typescript'));

export type Parent = CommonJSModule | null | undefined;
export interface ResolveOptions {
  paths?: unknown;
  conditions?: readonly string[];
}
export interface Source {
  format: string | undefined;
  /** Undefined if it is still to be read. */
  text: string | undefined;
}

export const loading = { main: undefined as CommonJSModule | undefined, preloading: false };

/** Sources that a hook or the ES module loader has fetched already, until each is compiled. */
export const suppliedSources = new Map<string, Source>();

/** Those that turned out to be ES modules, which have no exports until they have run. */
export const requiredModules = new WeakSet<CommonJSModule>();

const parents = new WeakMap<object, Parent>();
const tracing = tracingChannel('module.require');
/** File names by folder and request, good for as long as the module stays in the cache. */
const answered = new Map<string, Map<string, string>>();
const newMap = (): Map<string, string> => new Map();
const ABSOLUTE = [''];

export function requireBuiltin(name: string): unknown {
  const exports = loadBuiltin(name);
  if (exports === undefined) throw failures.ERR_UNKNOWN_BUILTIN_MODULE(name);
  if (name === 'fs' || name === 'node:fs') watchForPatches(exports);
  return exports;
}

export function requireStack(from: Parent): string[] {
  const seen = new Set<CommonJSModule>();
  for (let at = from; at && !seen.has(at); at = parents.get(at)) seen.add(at);
  return Array.from(seen, (module) => module.filename ?? module.id);
}

export function requireCycle(filename: string, parent: Parent): Error {
  return failures.ERR_REQUIRE_CYCLE_MODULE(
    `require() ES Module ${filename}`,
    parent?.filename ?? undefined,
  );
}

function adopt(parent: Parent, child: CommonJSModule): void {
  const children = parent?.children;
  if (Array.isArray(children) && !children.includes(child)) children.push(child);
}

/** Runs a file once, and gives its exports from then on. */
export function loadFile(filename: string, parent: Parent, isMain: boolean): unknown {
  const cached = Module._cache[filename];
  if (cached !== undefined) {
    if (!cached.loaded && requiredModules.has(cached)) throw requireCycle(filename, parent);
    adopt(parent, cached);
    return cached.exports;
  }
  const module = new Module(filename, parent);
  if (isMain) {
    module.id = '.';
    loading.main = module;
    Reflect.set(process, 'mainModule', module);
  }
  Module._cache[filename] = module;
  // Not a catch, which would make this the place that an uncaught error is said to come from.
  let loaded = false;
  try {
    module.load(filename);
    loaded = true;
  } finally {
    if (!loaded) {
      delete Module._cache[filename];
      const index = parent?.children?.indexOf(module) ?? -1;
      if (index >= 0) parent?.children.splice(index, 1);
    }
  }
  return module.exports;
}

/** The longest extension that has a handler, so that ".test.js" may have its own. */
function handlerFor(filename: string): string {
  let dot = filename.indexOf('.', filename.lastIndexOf('/') + 2);
  for (; dot >= 0; dot = filename.indexOf('.', dot + 1)) {
    if (Module._extensions[filename.slice(dot)]) return filename.slice(dot);
  }
  return '.js';
}

function sourceOf(filename: string): Source | undefined {
  const source = suppliedSources.get(filename);
  if (source !== undefined) suppliedSources.delete(filename);
  return source;
}

function globalFolders(): string[] {
  const { HOME, NODE_PATH = '' } = process.env;
  const home = HOME
    ? [resolvePath(HOME, '.node_modules'), resolvePath(HOME, '.node_libraries')]
    : [];
  const installed = resolvePath(process.execPath, '../../lib/node');
  return NODE_PATH.split(':').filter(Boolean).concat(home, installed);
}

let searchedGlobally = once(globalFolders);

function searchPaths(request: string, parent: Parent, given: unknown): string[] | null {
  if (given === undefined) return Module._resolveLookupPaths(request, parent);
  if (!Array.isArray(given)) throw errors.ERR_INVALID_ARG_VALUE('options.paths', given);
  const starts = check.strings('paths', given);
  if (isPathLike(request)) return starts;
  const lookUp = (start: string): string[] => {
    const standIn = { paths: Module._nodeModulePaths(start) } as CommonJSModule;
    return Module._resolveLookupPaths(request, standIn) ?? [];
  };
  return Array.from(new Set(starts.flatMap(lookUp)));
}

const WRAPPER = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];
const wrap = (text: string): string => Module.wrapper[0] + text + Module.wrapper[1];

function compile(text: string, filename: string): Wrapped {
  const { wrapper } = Module;
  if (Module.wrap === wrap && wrapper[0] === WRAPPER[0] && wrapper[1] === WRAPPER[1]) {
    return compileCommonJS(text, filename);
  }
  return scripts().compileScript(Module.wrap(text.replace(/^#!/, '//')), filename)() as Wrapped;
}

export class CommonJSModule {
  declare id: string;
  declare path: string;
  declare exports: unknown;
  declare filename: string | null;
  declare loaded: boolean;
  declare children: CommonJSModule[];
  declare paths: string[];

  static _cache: Record<string, CommonJSModule | undefined> = Object.create(null);
  static _pathCache: Record<string, string | undefined> = Object.create(null);
  static _extensions: Record<string, (module: CommonJSModule, filename: string) => void> =
    Object.create(null);
  static wrapper = [...WRAPPER];
  static wrap = wrap;

  get parent(): Parent {
    return parents.get(this);
  }

  set parent(parent: Parent) {
    parents.set(this, parent);
  }

  get isPreloading(): boolean {
    return loading.preloading;
  }

  load(filename: string): void {
    this.filename ??= filename;
    this.paths ??= Module._nodeModulePaths(parentOf(filename));
    Module._extensions[handlerFor(filename)](this, filename);
    this.loaded = true;
  }

  require(id: string): unknown {
    if (check.string('id', id) === '') {
      throw errors.ERR_INVALID_ARG_VALUE('id', id, 'must be a non-empty string');
    }
    if (!tracing.hasSubscribers) return Module._load(id, this, false);
    const trace: object = { parentFilename: this.filename, id };
    return tracing.traceSync(() => Module._load(id, this, false), trace);
  }

  _compile(content: string, filename: string, declared?: string): unknown {
    let text = withoutBOM(content);
    let format = declared;
    if (format?.endsWith('typescript')) {
      text = typescript().stripFile(text, filename);
      format = typescript().formatOnceStripped(format);
    }
    if (format === 'module') return requireESM().loadInto(this, filename, text);
    let code: Wrapped;
    try {
      code = compile(text, filename);
    } catch (error) {
      if (format !== 'commonjs' && isModuleAfterAll(error, text, filename)) {
        return requireESM().loadInto(this, filename, text);
      }
      if (isModuleSyntaxError(error)) {
        const advice = 'Make sure to set "type": "module" in the nearest package.json file';
        const message = `Failed to load the ES module: ${filename}. ${advice} or use the .mjs extension.`;
        // At once, since the error will probably end the process before another tick.
        process.emit('warning', Object.assign(new Error(message), { name: 'Warning' }));
      }
      throw error;
    }
    const { exports } = this;
    return code.call(exports, exports, makeRequire(this), this, filename, parentOf(filename));
  }

  static _load(request: string, parent?: Parent, isMain = false): unknown {
    if (extensions.hookCount > 0) return hooked().load(request, parent, isMain);
    if (request.startsWith('node:')) return requireBuiltin(request);
    const answers =
      parent?.path?.[0] === '/' ? answered.getOrInsertComputed(parent.path, newMap) : undefined;
    const known = answers?.get(request);
    if (known !== undefined && known in Module._cache) return loadFile(known, parent, isMain);
    const filename = Module._resolveFilename(request, parent, isMain);
    // The cache can stand in for a built-in module, unless that is asked for by its scheme.
    if (isBuiltin(filename) && !(filename in Module._cache)) return requireBuiltin(filename);
    answers?.set(request, filename);
    return loadFile(filename, parent, isMain);
  }

  static _resolveFilename(
    request: string,
    parent?: Parent,
    isMain = false,
    options?: ResolveOptions,
  ): string {
    if (isBuiltin(request)) return request;
    const conditions = options?.conditions ?? requireConditions();
    const paths = searchPaths(request, parent, options?.paths);
    const base = isPathLike(request) ? undefined : parent?.filename;
    const found =
      (base && searchOwnPackage(request, base, conditions)) ||
      Module._findPath(request, paths, isMain, conditions);
    if (found) return found;
    const stack = requireStack(parent);
    const message = `Cannot find module '${request}'${describeRequireStack(stack)}`;
    throw moduleNotFound(message, { requireStack: stack });
  }

  static _findPath(
    request: string,
    paths?: string[] | null,
    isMain = false,
    conditions = requireConditions(),
  ): string | false {
    const folders = request[0] === '/' ? ABSOLUTE : (paths ?? []);
    const key = `${request}\0${folders.join('\0')}`;
    const usual = conditions === requireConditions();
    const known = Module._pathCache[key];
    if (known !== undefined && usual) return known;
    const endings = Object.keys(Module._extensions);
    const found = searchFolders(request, folders, endings, conditions, isMain);
    if (found !== undefined && usual) Module._pathCache[key] = found;
    return found ?? false;
  }

  static _resolveLookupPaths(request: string, parent?: Parent): string[] | null {
    if (isBuiltin(request)) return null;
    if (request[0] === '/' || !isPathLike(request)) {
      return (parent?.paths ?? []).concat(searchedGlobally());
    }
    return [parent?.id && parent.filename ? parentOf(parent.filename) : '.'];
  }

  static _nodeModulePaths(from: string): string[] {
    return moduleFolders(resolvePath('.', from));
  }

  static _initPaths(): void {
    searchedGlobally = once(globalFolders);
    Reflect.set(Module, 'globalPaths', searchedGlobally().slice());
  }

  static _preloadModules(requests?: string[]): void {
    const parent = new Module('internal/preload', null);
    parent.paths = Module._nodeModulePaths(process.cwd());
    loading.preloading = true;
    try {
      for (const request of requests ?? []) parent.require(request);
    } finally {
      loading.preloading = false;
    }
  }

  /** 0 for a file, 1 for a folder, and otherwise negative. */
  static _stat(path: string): number {
    const kind = kindOf(path);
    return kind === FILE ? 0 : kind === DIRECTORY ? 1 : -2;
  }

  static runMain(main: string = process.argv[1]): void {
    const path = resolvePath('.', main);
    const filename = Module._findPath(path, null, true);
    const format = filename
      ? (declaredFormat(filename) ?? scopeOf(parentOf(filename))?.type)
      : undefined;
    const isModule = format === 'wasm' || format?.startsWith('module');
    if (isModule || extensions.asyncHooks || hasFlag('--import'))
      entry().importMain(filename || path);
    else Module._load(path, null, true);
  }
}

export const Module = callable(CommonJSModule, function Module(id: string = '', parent?: Parent) {
  // Defined all at once, and not assigned, so that no setter on a prototype runs.
  const fields = {
    id,
    path: parentOf(id),
    exports: {},
    filename: null,
    loaded: false,
    children: [],
  };
  if ('exports' in this) Object.defineProperties(this, Object.getOwnPropertyDescriptors(fields));
  else Object.assign(this, fields);
  parents.set(this, parent);
  if (Array.isArray(parent?.children)) parent.children.push(this);
});

export function makeRequire(module: CommonJSModule): (id: string) => unknown {
  function require(id: string): unknown {
    return module.require(id);
  }
  function resolve(request: string, options?: ResolveOptions): string {
    check.string('request', request);
    if (extensions.hookCount > 0) return hooked().resolve(request, module, options);
    return Module._resolveFilename(request, module, false, options);
  }
  resolve.paths = (request: string) =>
    Module._resolveLookupPaths(check.string('request', request), module);
  require.resolve = resolve;
  if ('main' in require) Object.defineProperty(require, 'main', PLAIN_PROPERTY);
  require.main = loading.main;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

const PLAIN_PROPERTY = { writable: true, enumerable: true, configurable: true };

/** A module that is no file, for code that needs a `require` of its own. */
export function standInModule(id: string, filename: string): CommonJSModule {
  const module = new Module(id);
  module.filename = filename;
  module.paths = Module._nodeModulePaths(parentOf(filename));
  return module;
}

Module._extensions['.js'] = (module, filename) => {
  const source = sourceOf(filename);
  const format = source?.format ?? declaredFormat(filename);
  const text = source?.text ?? readSource(filename);
  if (format === 'json') module.exports = parseJSON(text, filename);
  else module._compile(text, filename, format);
};

Module._extensions['.json'] = (module, filename) => {
  const source = sourceOf(filename);
  const text = source?.text ?? readSource(filename);
  if ((source?.format ?? 'json') === 'json') module.exports = parseJSON(text, filename);
  else module._compile(text, filename, source?.format);
};

Module._extensions['.node'] = (module, filename) => {
  Reflect.apply(Reflect.get(process, 'dlopen'), process, [module, filename]);
};

Object.assign(Module, { Module, isBuiltin });
defineLazy(Module, 'globalPaths', () => searchedGlobally().slice());

/** The rest of node:module, which programs also reach as `module.constructor`. */
function expose<Part>(part: () => Part, ...names: (keyof Part)[]): void {
  for (const name of names) defineLazy(Module, name, () => part()[name]);
}

expose(
  lazy(() => import('gyre:internal/modules/api')),
  'builtinModules',
  'createRequire',
  'findPackageJSON',
);
expose(
  lazy(() => import('gyre:internal/modules/async-hooks')),
  'register',
);
expose(
  lazy(() => import('gyre:internal/modules/builtin-records')),
  'syncBuiltinESMExports',
);
expose(
  lazy(() => import('gyre:internal/modules/compile-cache')),
  'constants',
  'enableCompileCache',
  'flushCompileCache',
  'getCompileCacheDir',
);
expose(
  lazy(() => import('gyre:internal/modules/hooks')),
  'registerHooks',
);
expose(
  lazy(() => import('gyre:internal/modules/source-map')),
  'SourceMap',
);
expose(
  lazy(() => import('gyre:internal/modules/source-maps')),
  'findSourceMap',
  'getSourceMapsSupport',
  'setSourceMapsSupport',
);
expose(typescript, 'stripTypeScriptTypes');
