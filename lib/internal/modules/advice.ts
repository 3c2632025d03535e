// Adds advice to the errors that come of mixing up CommonJS and ES modules.
import { extensionOf, parentOf, toPath } from 'gyre:internal/modules/files';
import { scopeOf } from 'gyre:internal/modules/packages';
import type { ModuleRecord } from 'gyre:internal/modules/record';
import * as engine from 'gyre:native/engine';

const MISSING_EXPORT = /^The requested module '(.*)' does not provide an export named '(.*)'$/s;
const MISSING_GLOBAL = /^(require|module|exports|__filename|__dirname) is not defined$/;

function reword(error: Error, message: string): Error {
  const { stack } = error;
  if (typeof stack === 'string') error.stack = stack.replace(error.message, () => message);
  error.message = message;
  return error;
}

export function explainLinkError(error: unknown, registry: Map<string, ModuleRecord>): unknown {
  const missing = error instanceof SyntaxError ? MISSING_EXPORT.exec(error.message) : null;
  const site = engine.siteOf(error);
  if (missing === null || site === undefined) return error;
  const [, specifier, name] = missing;
  const importer = registry.get(site.file);
  const index = importer?.requests.findIndex((request) => request.specifier === specifier) ?? -1;
  if (importer?.dependencies?.[index]?.format !== 'commonjs') return error;
  const braces = /\{.*\}/.exec(site.source)?.[0].replace(/\s+as\s+/g, ': ');
  return reword(
    error as Error,
    `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, ` +
      'which may not support all module.exports as named exports.\n' +
      'CommonJS modules can always be imported via the default export, for example using:\n\n' +
      `import pkg from '${specifier}';\n${braces === undefined ? '' : `const ${braces} = pkg;\n`}`,
  );
}

export function explainEvaluationError(error: unknown, url: string): unknown {
  const missing = error instanceof ReferenceError ? MISSING_GLOBAL.exec(error.message) : null;
  if (missing === null) return error;
  let message = `${missing[0]} in ES module scope`;
  if (missing[1] === 'require') message += ', you can use import instead';
  const path = url.startsWith('file:') ? toPath(url) : '';
  const scope = extensionOf(path) === '.js' ? scopeOf(parentOf(path)) : undefined;
  if (scope?.type === 'module') {
    message +=
      "\nThis file is being treated as an ES module because it has a '.js' file extension and " +
      `'${scope.file}' contains "type": "module". ` +
      "To treat it as a CommonJS script, rename it to use the '.cjs' file extension.";
  }
  return reword(error as Error, message);
}
