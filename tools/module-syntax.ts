// Rewrites a library module as the body of a function that takes `require` and returns the exports.
// Every line keeps its number, so stack traces point into the TypeScript source. It relies on the
// formatter, which starts each import and export at the left margin.
import { transformSync } from 'amaro';

export interface Linked {
  body: string;
  /** Loaded along with the module. */
  imports: string[];
  /** Loaded on first use. */
  lazyImports: string[];
}

const SPECIFIER = String.raw`\s*['"]([^'"]+)['"]`;
const BINDINGS = String.raw`(?:(\w+)\s*,?\s*)?(?:\{([^}]*)\}|\*\s*as\s+(\w+))?\s*from`;
const IMPORT = new RegExp(String.raw`^import\s+(?:${BINDINGS})?${SPECIFIER}`, 'gm');
const REEXPORT = new RegExp(String.raw`^export\s+(?:\{([^}]*)\}|\*)\s*from${SPECIFIER}`, 'gm');
const EXPORT_LIST = /^export\s+\{([^}]*)\}/gm;
const EXPORT_DECLARATION = /^export\s+((?:const|class|(?:async\s+)?function)[\s*]+([\w$]+))/gm;
const LAZY_IMPORT = new RegExp(String.raw`(\blazy\(\s*\(\)\s*=>\s*)import\(${SPECIFIER}`, 'g');

/** "a, b as c" as [["a", "a"], ["b", "c"]]. */
function pairs(list: string): [string, string][] {
  return [...list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)].map(([, from, to]) => [
    from,
    to ?? from,
  ]);
}

export function asciiOnly(text: string): string {
  return text.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function linkModule(source: string, filename: string): Linked {
  let body = transformSync(source, { mode: 'strip-only', filename }).code;
  const imports: string[] = [];
  const lazyImports: string[] = [];
  const exported: string[] = [];

  function rewrite(pattern: RegExp, replace: (...groups: string[]) => string): void {
    body = body.replace(pattern, (whole: string, ...groups: string[]) => {
      const text = replace(...groups);
      return text + '\n'.repeat(whole.split('\n').length - text.split('\n').length);
    });
  }
  function load(specifier: string): string {
    imports.push(specifier);
    return `require('${specifier}')`;
  }

  rewrite(IMPORT, (defaultName, list, namespace, specifier) => {
    const names = pairs(list ?? '').map(([from, to]) => `${from}: ${to}`);
    if (defaultName) names.push(`default: ${defaultName}`);
    if (namespace) return `const ${namespace} = ${load(specifier)}`;
    return `const { ${names.join(', ')} } = ${load(specifier)}`;
  });
  rewrite(REEXPORT, (list, specifier) => {
    const module = load(specifier);
    if (list === undefined) exported.push(`...${module}`);
    else exported.push(...pairs(list).map(([from, to]) => `${to}: ${module}.${from}`));
    return module;
  });
  rewrite(EXPORT_LIST, (list) => {
    exported.push(...pairs(list).map(([from, to]) => `${to}: ${from}`));
    return '';
  });
  rewrite(EXPORT_DECLARATION, (declaration, name) => {
    exported.push(name);
    return `       ${declaration}`;
  });
  rewrite(/^export default /gm, () => {
    exported.push('default: $default');
    return 'const $default = ';
  });
  rewrite(LAZY_IMPORT, (start, specifier) => {
    lazyImports.push(specifier);
    return `${start}require('${specifier}'`;
  });

  const unsupported = /^(?:import|export)\s.*/m.exec(body);
  if (unsupported) throw new Error(`cannot link "${unsupported[0].trim()}"`);
  return { body: asciiOnly(`'use strict';${body}\nreturn { ${exported} };`), imports, lazyImports };
}
