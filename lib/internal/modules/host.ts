// Where V8's questions about modules arrive, and where the optional parts of loading plug in.
import { lazy, onStart } from 'gyre:internal/lazy';
import type { CompileCache } from 'gyre:internal/modules/compile-cache';
import type { Site } from 'gyre:internal/uncaught';
import * as native from 'gyre:native/modules';

const graph = lazy(() => import('gyre:internal/modules/graph'));
const warnings = lazy(() => import('gyre:internal/process/warning'));

export type Attributes = Record<string, string>;
export type ModuleHandle = Parameters<typeof native.statusOf>[0];

/** V8's states of a module. */
export const Status = { linking: 1, linked: 2, evaluating: 3, evaluated: 4, errored: 5 } as const;

/** What a module's handle is made for. */
export interface ModuleOwner {
  initializeMeta(meta: Record<string, unknown>): void;
  evaluateSynthetic(): void;
}

export type Importer = (
  specifier: string,
  attributes: Attributes,
  sourcePhase: boolean,
) => Promise<unknown>;

/** Each is unset until a program asks for it, so that it costs nothing before. */
export const extensions = {
  /** How many sets of hooks `registerHooks` holds. */
  hookCount: 0,
  /** Whether `register` has been called. */
  asyncHooks: false,
  compileCache: undefined as CompileCache | undefined,
  /** From a place in generated code to the one in its source. */
  mapSite: undefined as ((site: Site) => Site) | undefined,
  /** Objects whose properties a CommonJS file with this text sees as variables. */
  scopesFor: undefined as ((text: string) => object[]) | undefined,
  noteSource: undefined as ((name: string, text: string) => void) | undefined,
};

const importers = new WeakMap<symbol, Importer>();

/** Code that is compiled with the result as its `importer` keeps `importer` alive. */
export function addImporter(importer: Importer, key: symbol = Symbol('importer')): symbol {
  importers.set(key, importer);
  return key;
}

export function toAttributes(pairs: [string, string][]): Attributes {
  const attributes: Attributes = Object.create(null);
  for (let i = 0; i < pairs.length; i++) attributes[pairs[i][0]] = pairs[i][1];
  return attributes;
}

const warned = new Set<string>();

export function warn(message: string, type?: string, code?: string): void {
  warnings().emitWarning(message, type, code);
}

export function warnExperimental(feature: string): void {
  if (warned.has(feature)) return;
  warned.add(feature);
  warn(`${feature} is an experimental feature and might change at any time`, 'ExperimentalWarning');
}

onStart(() => {
  native.setHooks(
    (key, referrer, specifier, pairs, sourcePhase) => {
      const importer = key === undefined ? undefined : importers.get(key);
      if (importer !== undefined) return importer(specifier, toAttributes(pairs), sourcePhase);
      return graph().importDynamically(specifier, referrer, toAttributes(pairs), sourcePhase);
    },
    (owner: ModuleOwner, meta) => owner.initializeMeta(meta as Record<string, unknown>),
    (owner: ModuleOwner) => owner.evaluateSynthetic(),
  );
});
