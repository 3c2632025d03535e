// Finds test files.
import { resolve } from 'gyre:internal/path/posix';
import fs from 'gyre:node/fs';

const EXTENSIONS = '{js,mjs,cjs,ts,mts,cts}';
const USUAL_PATTERNS = [
  `**/{test,test-*,*.test,*-test,*_test}.${EXTENSIONS}`,
  `**/test/**/*.${EXTENSIONS}`,
];

const isFile = (path: string): boolean =>
  fs.statSync(path, { throwIfNoEntry: false })?.isFile() === true;
const isPackages = (path: string): boolean => /(^|\/)node_modules$/.test(path);

/** The files that the patterns name, in order, and those plain names that name none. */
export function discover(
  patterns: readonly string[],
  cwd: string,
): { files: string[]; missing: string[] } {
  const files = new Set<string>();
  const missing: string[] = [];
  for (const pattern of patterns.length > 0 ? patterns : USUAL_PATTERNS) {
    // A file's name may hold characters that mean something in a pattern.
    const matches = isFile(resolve(cwd, pattern))
      ? [pattern]
      : (fs.globSync(pattern, { cwd, exclude: isPackages }) as string[]);
    const found = matches.filter((path) => isFile(resolve(cwd, path)));
    if (found.length === 0 && !/[*?[{(]/.test(pattern)) missing.push(pattern);
    for (const path of found) files.add(path);
  }
  return { files: [...files].sort(), missing };
}
