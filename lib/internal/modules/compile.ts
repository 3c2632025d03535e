// From a file's text to code: CommonJS, JSON, and telling CommonJS from an ES module by its syntax.
import { extensions } from 'gyre:internal/modules/host';
import * as native from 'gyre:native/modules';

export type Wrapped = (this: unknown, ...args: unknown[]) => unknown;

const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];
const NO_SCOPES: object[] = [];

/** Files that were compiled to learn their format, and are about to be run. */
const sniffed = new Map<string, { text: string; code: Wrapped }>();

export function compileCommonJS(text: string, filename: string): Wrapped {
  const early = sniffed.get(filename);
  if (early !== undefined && sniffed.delete(filename) && early.text === text) return early.code;
  extensions.noteSource?.(filename, text);
  const slot = extensions.compileCache?.open(filename, text);
  const input = { text, filename, cache: slot?.cache };
  const scopes = extensions.scopesFor?.(text) ?? NO_SCOPES;
  const compiled = native.compileFunction(input, PARAMETERS, undefined, scopes);
  const code = compiled[0];
  if (slot !== undefined && (slot.cache === undefined || compiled[1])) {
    slot.store(() => native.functionCache(code));
  }
  return code as Wrapped;
}

const MODULE_ONLY = [
  'Cannot use import statement outside a module',
  "Unexpected token 'export'",
  "Cannot use 'import.meta' outside a module",
];

/** Whether a failure to compile as CommonJS came from `import`, `export` or `import.meta`. */
export function isModuleSyntaxError(error: unknown): boolean {
  return error instanceof SyntaxError && MODULE_ONLY.includes(error.message);
}

/** Given why text is not CommonJS. A top-level `await`, or `const module`, takes a second parse. */
export function isModuleAfterAll(error: unknown, text: string, filename: string): boolean {
  if (isModuleSyntaxError(error)) return true;
  if (!(error instanceof SyntaxError)) return false;
  try {
    native.compileModule({}, { text, filename }, undefined);
    return true;
  } catch {
    return false;
  }
}

/** Text that is neither counts as CommonJS, whose error is reported when it is loaded. */
export function detectFormat(text: string, filename: string): 'commonjs' | 'module' {
  try {
    sniffed.set(filename, { text, code: compileCommonJS(text, filename) });
    return 'commonjs';
  } catch (error) {
    return isModuleAfterAll(error, text, filename) ? 'module' : 'commonjs';
  }
}
