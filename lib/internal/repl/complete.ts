// Tab completion of commands, globals and properties. It calls no function that the line names.
import { evaluate, type Settings } from 'gyre:internal/repl/evaluate';

const TRAILING_PATH = /(?<![\w$.)\]'"`])((?:[A-Za-z_$][\w$]*\??\.)*)([\w$]*)$/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

function propertyNames(value: unknown): Set<string> {
  const names = new Set<string>();
  for (let at = Object(value); at !== null; at = Object.getPrototypeOf(at)) {
    // Listing the indices of a large array would take long, and none of them is wanted.
    if (ArrayBuffer.isView(at) || (Array.isArray(at) && at.length > 0)) continue;
    for (const name of Object.getOwnPropertyNames(at).sort()) names.add(name);
  }
  return names;
}

/** The candidates, and the part of the line that they would replace. */
export function complete(line: string, commands: string[], settings: Settings): [string[], string] {
  const command = /^\s*\.(\w*)$/.exec(line)?.[1];
  if (command !== undefined) return [commands.filter((name) => name.startsWith(command)), command];
  const [typed = '', path, start] = TRAILING_PATH.exec(line) ?? [];
  if (path === undefined) return [[], typed];
  try {
    const { value } = evaluate(path.replace(/\??\.$/, '') || 'globalThis', settings);
    const names = value === null || value === undefined ? [] : [...propertyNames(value)];
    const matching = names.filter((name) => name.startsWith(start) && IDENTIFIER.test(name));
    return [matching.map((name) => path + name), typed];
  } catch {
    return [[], typed];
  }
}
