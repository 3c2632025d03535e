// What the loaders throw.
import { defineErrors, received } from 'gyre:internal/errors';

const importedFrom = (base?: string): string => (base ? ` imported from ${base}` : '');

/** Defined and not assigned, so that no setter on a prototype runs. */
export function withProperties<E extends object>(error: E, properties: object): E {
  return Object.defineProperties(error, Object.getOwnPropertyDescriptors(properties));
}

/** The one error whose stack does not show its code. */
export function moduleNotFound(message: string, properties: object): Error {
  const error = withProperties(new Error(message), { code: 'MODULE_NOT_FOUND', ...properties });
  Error.captureStackTrace(error, moduleNotFound);
  return error;
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null | undefined)?.code;
}

export const failures = defineErrors({
  ERR_EVAL_ESM_CANNOT_PRINT: [Error, '--print cannot be used with ESM input'],
  ERR_IMPORT_ATTRIBUTE_MISSING: [
    TypeError,
    (url: string, type: string) => `Module "${url}" needs an import attribute of "type: ${type}"`,
  ],
  ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE: [
    TypeError,
    (url: string, type: string) => `Module "${url}" is not of type "${type}"`,
  ],
  ERR_IMPORT_ATTRIBUTE_UNSUPPORTED: [
    TypeError,
    (key: string, value: string) =>
      `Import attribute "${key}" with value "${value}" is not supported`,
  ],
  ERR_INPUT_TYPE_NOT_ALLOWED: [
    Error,
    '--input-type can only be used with string input via --eval, --print, or STDIN',
  ],
  ERR_INVALID_MODULE_SPECIFIER: [
    TypeError,
    (request: string, reason: string, base?: string) =>
      `Invalid module "${request}" ${reason}${importedFrom(base)}`,
  ],
  ERR_INVALID_PACKAGE_CONFIG: [
    Error,
    (file: string, reason: string, base?: string) =>
      `Invalid package config ${file}${base ? ` while importing ${base}` : ''}. ${reason}`,
  ],
  ERR_INVALID_PACKAGE_TARGET: [
    Error,
    (file: string, field: string, key: string, target: unknown, base?: string) => {
      const spelled = JSON.stringify(target);
      const what =
        key === '.' ? `main target ${spelled} defined` : `target ${spelled} defined for '${key}'`;
      const unrooted = typeof target === 'string' && target !== '' && !target.startsWith('./');
      const rule = unrooted && field === 'exports' ? '; targets must start with "./"' : '';
      return `Invalid "${field}" ${what} in the package config ${file}${importedFrom(base)}${rule}`;
    },
  ],
  ERR_INVALID_RETURN_PROPERTY_VALUE: [
    TypeError,
    (wanted: string, hook: string, property: string, value: unknown) =>
      `Expected ${wanted} to be returned for the "${property}" from the "${hook}" hook but got ${received(value)}.`,
  ],
  ERR_INVALID_TYPESCRIPT_SYNTAX: [SyntaxError, (message: string) => message],
  ERR_LOADER_CHAIN_INCOMPLETE: [
    Error,
    (hook: string) =>
      `"${hook}" did not call the next hook in its chain and did not explicitly signal a short circuit. If this is intentional, include \`shortCircuit: true\` in the hook's return.`,
  ],
  ERR_MODULE_NOT_FOUND: [
    Error,
    (what: 'module' | 'package', name: string, base?: string) =>
      `Cannot find ${what} '${name}'${importedFrom(base)}`,
  ],
  ERR_PACKAGE_IMPORT_NOT_DEFINED: [
    TypeError,
    (specifier: string, file: string | undefined, base?: string) =>
      `Package import specifier "${specifier}" is not defined${file ? ` in package ${file}` : ''}${importedFrom(base)}`,
  ],
  ERR_PACKAGE_PATH_NOT_EXPORTED: [
    Error,
    (file: string, subpath: string, base?: string) =>
      subpath === '.'
        ? `No "exports" main defined in ${file}${importedFrom(base)}`
        : `Package subpath '${subpath}' is not defined by "exports" in ${file}${importedFrom(base)}`,
  ],
  ERR_REQUIRE_ASYNC_MODULE: [
    Error,
    (file: string, stack: string[]) =>
      `require() cannot be used on an ESM graph with top-level await. Use import() instead.\nRequired module: ${file}${describeRequireStack(stack)}`,
  ],
  ERR_REQUIRE_CYCLE_MODULE: [
    Error,
    (action: string, from?: string) =>
      `Cannot ${action} in a cycle.${from ? ` (from ${from})` : ''}`,
  ],
  ERR_UNKNOWN_BUILTIN_MODULE: [Error, (name: string) => `No such built-in module: ${name}`],
  ERR_UNKNOWN_FILE_EXTENSION: [
    TypeError,
    (extension: string, file: string) => `Unknown file extension "${extension}" for ${file}`,
  ],
  ERR_UNKNOWN_MODULE_FORMAT: [
    RangeError,
    (format: unknown, url: string) => `Unknown module format: ${format} for URL ${url}`,
  ],
  ERR_UNSUPPORTED_DIR_IMPORT: [
    Error,
    (path: string, base?: string) =>
      `Directory import '${path}' is not supported resolving ES modules${importedFrom(base)}`,
  ],
  ERR_UNSUPPORTED_ESM_URL_SCHEME: [
    Error,
    (protocol: string) =>
      `Only URLs with a scheme in: file and data are supported by the default ESM loader. Received protocol '${protocol}'`,
  ],
  ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING: [
    Error,
    (file: string) =>
      `Stripping types is currently unsupported for files under node_modules, for "${file}"`,
  ],
  ERR_UNSUPPORTED_RESOLVE_REQUEST: [
    TypeError,
    (specifier: string, base: string) =>
      `Failed to resolve module specifier "${specifier}" from "${base}": Invalid relative URL or base scheme is not hierarchical.`,
  ],
  ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX: [SyntaxError, (message: string) => message],
});

export function describeRequireStack(stack: string[]): string {
  return stack.length === 0 ? '' : `\nRequire stack:\n- ${stack.join('\n- ')}`;
}
