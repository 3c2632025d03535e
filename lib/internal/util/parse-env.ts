// Reads the contents of a .env file.
import * as check from 'gyre:internal/check';

/** A quoted value may span lines, and whatever follows it on its last line is dropped. */
const ASSIGNMENT = /^([^#=\n]*)=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|(["'`].*|[^#\n]*)).*/gm;

export function parseEnv(content: string): Record<string, string> {
  const text = check.string('content', content).replaceAll('\r', '');
  const variables = new Map<string, string>();
  for (const [, left, double, single, backtick, bare] of text.matchAll(ASSIGNMENT)) {
    // Trimming also removes a byte order mark.
    const name = left.trim().replace(/^export\s+/, '');
    if (name !== '')
      variables.set(name, double?.replaceAll('\\n', '\n') ?? single ?? backtick ?? bare.trim());
  }
  const result: Record<string, string> = Object.create(null);
  for (const name of [...variables.keys()].sort()) result[name] = variables.get(name) as string;
  return result;
}
