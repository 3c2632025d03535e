// WebAssembly as an ES module. A generated module imports what the binary does and exports what it
// does, so that V8 orders it within the graph like any other.
import { warnExperimental } from 'gyre:internal/modules/host';
import { ModuleRecord } from 'gyre:internal/modules/record';
import * as native from 'gyre:native/modules';

interface Descriptor {
  readonly module: string;
  readonly name: string;
  readonly kind: string;
}

// The language's typings leave WebAssembly to the host.
declare const WebAssembly: {
  Module: {
    new (bytes: Uint8Array, options: object): object;
    imports(module: object): Descriptor[];
    exports(module: object): Descriptor[];
  };
  Instance: new (module: object, imports: object) => { exports: Record<string, unknown> };
  Global: new () => { value: unknown };
  LinkError: ErrorConstructor;
};

const RESERVED = /^wasm(?:-js)?:/;
const COMPILE_OPTIONS = {
  builtins: ['js-string'],
  importedStringConstants: 'wasm:js/string-constants',
};

/** JavaScript sees a global's value, but another binary that imports it must get the global. */
const instances = new WeakMap<object, Record<string, unknown>>();

function refuseReserved(imports: Descriptor[], exports: Descriptor[], url: string): void {
  const refuse = (what: string, name: string): never => {
    throw new WebAssembly.LinkError(`Invalid Wasm ${what} "${name}" in ${url}`);
  };
  for (const { module, name } of imports) {
    if (module.startsWith('wasm-js:')) refuse('import', module);
    if (RESERVED.test(name)) refuse('import name', name);
  }
  for (const { name } of exports) if (RESERVED.test(name)) refuse('export name', name);
}

function unwrap(value: unknown): unknown {
  try {
    return value instanceof WebAssembly.Global ? value.value : value;
  } catch {
    // A v128 has no JavaScript value.
    return undefined;
  }
}

export function wasmRecord(url: string, bytes: Uint8Array): ModuleRecord {
  const compiled = new WebAssembly.Module(bytes, COMPILE_OPTIONS);
  const imports = WebAssembly.Module.imports(compiled);
  const exports = WebAssembly.Module.exports(compiled);
  refuseReserved(imports, exports, url);
  const sources = [...new Set(imports.map(({ module }) => module))];
  const quoted = JSON.stringify;
  const text = [
    ...sources.map((source, i) => `import * as from${i} from ${quoted(source)};`),
    ...imports.map(
      ({ module, name }, i) => `import { ${quoted(name)} as in${i} } from ${quoted(module)};`,
    ),
    `const values = import.meta.instantiate([${sources.map((_, i) => `from${i}`)}]);`,
    ...exports.map(
      ({ name }, i) => `const out${i} = values[${i}]; export { out${i} as ${quoted(name)} };`,
    ),
  ].join('\n');

  const record = ModuleRecord.fromText(url, text, 'wasm');
  record.sourceObject = compiled;
  record.initializeMeta = (meta) => {
    meta.instantiate = (namespaces: object[]) => {
      warnExperimental('Importing WebAssembly module instances');
      const given = sources.map((source, i) => [
        source,
        instances.get(namespaces[i]) ?? namespaces[i],
      ]);
      const instance = new WebAssembly.Instance(compiled, Object.fromEntries(given));
      instances.set(native.namespaceOf(record.handle), instance.exports);
      return exports.map(({ name }) => unwrap(instance.exports[name]));
    };
  };
  return record;
}
