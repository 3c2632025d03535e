// Validation of the options that the functions of node:vm share, and the contexts made so far.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { type Attributes, addImporter, warnExperimental } from 'gyre:internal/modules/host';
import { isModuleNamespaceObject } from 'gyre:internal/util/types';
import type * as native from 'gyre:native/vm';

const modules = lazy(() => import('gyre:internal/vm/module'));

export type ContextHandle = ReturnType<typeof native.makeContext>;

export const vmErrors = defineErrors({
  ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING: [
    TypeError,
    'A dynamic import callback was not specified.',
  ],
  ERR_VM_MODULE_ALREADY_LINKED: [Error, 'Module has already been linked'],
  ERR_VM_MODULE_CACHED_DATA_REJECTED: [Error, 'cachedData buffer was rejected'],
  ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA: [
    Error,
    'Cached data cannot be created for a module which has been evaluated',
  ],
  ERR_VM_MODULE_DIFFERENT_CONTEXT: [Error, 'Linked modules must use the same context'],
  ERR_VM_MODULE_LINK_FAILURE: [Error, (message: string) => message],
  ERR_VM_MODULE_NOT_MODULE: [Error, 'Provided module is not an instance of Module'],
  ERR_VM_MODULE_STATUS: [Error, (rule: string) => `Module status ${rule}`],
  ERR_MODULE_LINK_MISMATCH: [TypeError, (message: string) => message],
});

export const DONT_CONTEXTIFY: unique symbol = Symbol('vm_context_no_contextify');
export const USE_MAIN_CONTEXT_DEFAULT_LOADER: unique symbol = Symbol(
  'vm_dynamic_import_main_context_default',
);

/** By the object that stands for each. */
export const contexts = new WeakMap<object, ContextHandle>();

/** An array may be a context. */
export function checkSandbox(name: string, value: unknown): object {
  if (typeof value === 'object' && value !== null) return value;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'Object', value);
}

export function contextOf(value: unknown): ContextHandle {
  const handle = contexts.get(checkSandbox('object', value));
  if (handle === undefined)
    throw errors.ERR_INVALID_ARG_TYPE('contextifiedObject', 'vm.Context', value);
  return handle;
}

export interface CompileOptions {
  filename?: string;
  lineOffset?: number;
  columnOffset?: number;
  cachedData?: ArrayBufferView;
  produceCachedData?: boolean;
  importModuleDynamically?: unknown;
}

export interface RunOptions {
  timeout?: number;
  displayErrors?: boolean;
  breakOnSigint?: boolean;
}

export function limitsOf(options: RunOptions = {}): {
  timeout?: number;
  displayErrors: boolean;
  breakOnSigint: boolean;
} {
  const { timeout, displayErrors = true, breakOnSigint = false } = check.object('options', options);
  if (timeout !== undefined)
    check.integer('options.timeout', timeout, { min: 1, max: check.UINT32.max });
  check.boolean('options.displayErrors', displayErrors);
  check.boolean('options.breakOnSigint', breakOnSigint);
  return { timeout, displayErrors, breakOnSigint };
}

// One symbol for all, so that V8 can share the code of equal scripts.
const NO_IMPORTER = addImporter(async () => {
  throw vmErrors.ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING();
});

type Callback = (
  specifier: string,
  referrer: unknown,
  attributes: Attributes,
  phase: string,
) => unknown;

/** The symbol to compile with, or undefined for the main loader. */
export function importerFor(callback: unknown, referrer: () => unknown): symbol | undefined {
  if (callback === undefined) return NO_IMPORTER;
  if (callback === USE_MAIN_CONTEXT_DEFAULT_LOADER) {
    warnExperimental('vm.USE_MAIN_CONTEXT_DEFAULT_LOADER');
    return undefined;
  }
  const load = check.func('options.importModuleDynamically', callback as Callback);
  return addImporter(async (specifier, attributes, sourcePhase) => {
    const found = await load(
      specifier,
      referrer(),
      attributes,
      sourcePhase ? 'source' : 'evaluation',
    );
    if (isModuleNamespaceObject(found)) return found;
    if (!(found instanceof modules().Module)) throw vmErrors.ERR_VM_MODULE_NOT_MODULE();
    if (found.status === 'errored') throw found.error;
    return found.namespace;
  });
}

export function inputOf(text: string, options: CompileOptions, defaultName: string) {
  const { filename = defaultName, lineOffset = 0, columnOffset = 0, cachedData } = options;
  return {
    text,
    filename: check.string('options.filename', filename),
    lineOffset: check.integer('options.lineOffset', lineOffset, check.INT32),
    columnOffset: check.integer('options.columnOffset', columnOffset, check.INT32),
    cache: cachedData === undefined ? undefined : check.view('options.cachedData', cachedData),
  };
}
