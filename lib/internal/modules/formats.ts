// Makes a module record of each format that can be imported.
import { isBuiltin } from 'gyre:internal/builtins';
import { lazy, once } from 'gyre:internal/lazy';
import { builtinRecord } from 'gyre:internal/modules/builtin-records';
import {
  loadFile,
  Module,
  type Source,
  standInModule,
  suppliedSources,
} from 'gyre:internal/modules/commonjs';
import { failures } from 'gyre:internal/modules/errors';
import { extensionOf, readSource, shown, toPath } from 'gyre:internal/modules/files';
import { extensions } from 'gyre:internal/modules/host';
import { parseJSON } from 'gyre:internal/modules/json';
import { type Loaded, mediaTypeOf, toBytes, toText } from 'gyre:internal/modules/load';
import { ModuleRecord } from 'gyre:internal/modules/record';

const lexer = lazy(() => import('cjs-module-lexer'));
const typescript = lazy(() => import('gyre:internal/modules/typescript'));
const wasm = lazy(() => import('gyre:internal/modules/wasm'));

const NOT_JAVASCRIPT = ['.json', '.node'];

/** Adds the names that a CommonJS file seems to export, and those of the files that it passes on. */
function collectExports(
  filename: string,
  text: string,
  names: Set<string>,
  seen: Set<string>,
): void {
  seen.add(filename);
  let found: { exports: string[]; reexports: string[] };
  try {
    found = lexer().parse(text);
  } catch {
    // Running the file reports the fault better.
    return;
  }
  for (const name of found.exports) names.add(name);
  for (const request of found.reexports) {
    let next: string;
    try {
      next = Module._resolveFilename(request, standInModule(filename, filename));
    } catch {
      continue;
    }
    if (seen.has(next) || isBuiltin(next) || NOT_JAVASCRIPT.includes(extensionOf(next))) continue;
    collectExports(next, readSource(next), names, seen);
  }
}

function runCommonJS(url: string, source: Source, isMain: boolean): unknown {
  const filename = shown(url);
  if (source.text !== undefined) suppliedSources.set(filename, source);
  try {
    // A hook has had its say on this file, and would be asked again by Module._load.
    const direct = extensions.hookCount > 0 || !url.startsWith('file:');
    return direct
      ? loadFile(filename, undefined, isMain)
      : Module._load(filename, undefined, isMain);
  } finally {
    suppliedSources.delete(filename);
  }
}

const WHOLE_EXPORTS = ['default', 'module.exports'];

function namedExports(filename: string, { format, text = readSource(filename) }: Source): string[] {
  const names = new Set<string>();
  const plain = format === 'commonjs' ? text : typescript().stripFile(text, filename);
  collectExports(filename, plain, names, new Set());
  return Array.from(names).filter((name) => !WHOLE_EXPORTS.includes(name));
}

/** Finding the names takes about as long as compiling, so it waits for an importer that wants any. */
function commonJSRecord(url: string, source: Source, isMain: boolean): ModuleRecord {
  const run = once(() => runCommonJS(url, source, isMain) as Record<string, unknown>);
  const withNames = (names: string[]): ModuleRecord =>
    ModuleRecord.synthetic(url, 'commonjs', names.concat(WHOLE_EXPORTS), (record) => {
      const exports = run();
      names.forEach((name) => {
        record.setExport(name, ownValue(exports, name));
      });
      record.setExport('default', exports);
      record.setExport('module.exports', exports);
    });
  const narrow = withNames([]);
  narrow.widen = once(() => withNames(namedExports(shown(url), source)));
  return narrow;
}

function ownValue(exports: Record<string, unknown>, name: string): unknown {
  try {
    return Object.hasOwn(exports, name) ? exports[name] : undefined;
  } catch {
    // A getter that throws spoils only its own name.
    return undefined;
  }
}

/** `import` and `require` give the same object for a JSON file. */
function jsonRecord(url: string, text: string): ModuleRecord {
  const filename = url.startsWith('file:') && !/[?#]/.test(url) ? toPath(url) : undefined;
  let module = filename === undefined ? undefined : Module._cache[filename];
  const value = module?.loaded ? module.exports : parseJSON(text, shown(url));
  if (filename !== undefined && module === undefined) {
    module = Object.assign(standInModule(filename, filename), { exports: value, loaded: true });
    Module._cache[filename] = module;
  }
  return ModuleRecord.synthetic(url, 'json', ['default'], (record) =>
    record.setExport('default', value),
  );
}

export function makeRecord(url: string, loaded: Loaded, isMain: boolean): ModuleRecord {
  const { format } = loaded;
  const source = loaded.source ?? '';
  switch (format) {
    case 'builtin':
      return builtinRecord(url);
    case 'module':
      return ModuleRecord.fromText(loaded.responseURL ?? url, toText(source));
    case 'module-typescript':
      return ModuleRecord.fromText(url, typescript().stripFile(toText(source), shown(url)));
    case 'commonjs':
    case 'commonjs-typescript':
      return commonJSRecord(
        url,
        { format, text: source === loaded.source ? toText(source) : undefined },
        isMain,
      );
    case 'json':
      return jsonRecord(url, toText(source));
    case 'wasm':
      return wasm().wasmRecord(url, toBytes(source));
    default:
      throw failures.ERR_UNKNOWN_MODULE_FORMAT(format ?? mediaTypeOf(url) ?? format, url);
  }
}
