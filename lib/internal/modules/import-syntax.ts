// What an ES module takes from another, read off its text, since V8 does not tell. The answers only
// save work, so whatever is not plainly written counts as taking everything.

const PLAIN_IMPORT = /\bimport\s*([\w$]+)?\s*,?\s*(?:\{([\w$\s,]*)\}\s*)?from\s*$/;
const EXPORT_LIST = /\bexport\s*\{[^}]*\}/g;
const LONGEST_IMPORT = 2000;

/** Every import of `specifier`, or undefined if it is mentioned in any other way. */
function plainImports(text: string, specifier: string): RegExpExecArray[] | undefined {
  const found: RegExpExecArray[] = [];
  for (let at = text.indexOf(specifier); at > 0; at = text.indexOf(specifier, at + 1)) {
    const quote = text[at - 1];
    if ((quote !== "'" && quote !== '"') || text[at + specifier.length] !== quote) continue;
    const start = Math.max(text.lastIndexOf('import', at) - 1, at - LONGEST_IMPORT, 0);
    const match = PLAIN_IMPORT.exec(text.slice(start, at - 1));
    if (match === null) return undefined;
    found.push(match);
  }
  return found.length > 0 ? found : undefined;
}

/** Holds at least each name that is imported, or is undefined if any name may be. */
export function namesImported(text: string, specifier: string): string[] | undefined {
  return plainImports(text, specifier)?.flatMap((match) => match[2]?.split(/[\s,]+/) ?? []);
}

/** True if the default export is all that is imported, and it is not exported again. */
export function usesOnlyDefault(text: string, specifier: string): boolean {
  const imports = plainImports(text, specifier);
  if (imports === undefined || imports.some((match) => match[2] !== undefined)) return false;
  const exported = text.match(EXPORT_LIST)?.join() ?? '';
  return !imports.some((match) => exported.includes(match[1]));
}
