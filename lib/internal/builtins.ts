// The modules that programs may ask for by name: lib/node as "node:", and lib/gyre as "gyre:".
import { lazy, once } from 'gyre:internal/lazy';
import * as engine from 'gyre:native/engine';

// The linker passes it to every module.
declare const require: (name: string) => { default: unknown };

const moduleErrors = lazy(() => import('gyre:internal/modules/errors'));

const PREFIX_ONLY = ['sea', 'sqlite', 'test', 'test/reporters'];

/** From each accepted spelling to the library's name for the module. */
const spellings = once(() => {
  const table = new Map<string, string>();
  for (const name of engine.libraryNames()) {
    const [, scheme, id] = /^gyre:(node|gyre)\/(.*)/.exec(name) ?? [];
    if (scheme === undefined) continue;
    table.set(`${scheme}:${id}`, name);
    if (scheme === 'node' && !PREFIX_ONLY.includes(id)) table.set(id, name);
  }
  return table;
});
// Into the snapshot.
spellings();

let nodeModulesHidden = false;

/** For the browser host. The library's bundled packages still load them. */
export function hideNodeModules(): void {
  nodeModulesHidden = true;
}

export function isNodeModule(specifier: string): boolean {
  return spellings().has(specifier) && !specifier.startsWith('gyre:');
}

export function isBuiltin(specifier: string): boolean {
  return spellings().has(specifier) && !(nodeModulesHidden && isNodeModule(specifier));
}

/** What `require(specifier)` gives, or undefined if it names no built-in module. */
export function loadBuiltin(specifier: string): unknown {
  const name = spellings().get(specifier);
  return name === undefined ? undefined : require(name).default;
}

/** The `require` of a bundled package, which may probe for a module and expects Node's error. */
export function requireForPackage(specifier: string): unknown {
  if (!spellings().has(specifier))
    throw moduleErrors().failures.ERR_UNKNOWN_BUILTIN_MODULE(specifier);
  return loadBuiltin(specifier);
}

/** Node's modules, each by its shortest spelling. */
export function builtinNames(): string[] {
  return [...spellings().keys()].filter(
    (name) => !name.startsWith('gyre:') && !spellings().has(name.match(/^node:(.*)/)?.[1] ?? ''),
  );
}
