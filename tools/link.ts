// Gathers lib/ and the npm packages that it imports into the archive that src/engine/archive.hpp
// describes. Usage: node tools/link.ts OUT
import { existsSync, globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asciiOnly, type Linked, linkModule } from './module-syntax.ts';

const root = join(import.meta.dirname, '..');
const output = process.argv[2];
const cacheFile = `${output}.cache.json`;

type Cached = Linked & { stamp: string };
const cache: Record<string, Cached | undefined> = existsSync(cacheFile)
  ? JSON.parse(readFileSync(cacheFile, 'utf8'))
  : {};
const modules = new Map<string, Cached>();
const modified = (file: string): number => statSync(join(root, file)).mtimeMs;
const linkerStamp = `${modified('tools/link.ts')} ${modified('tools/module-syntax.ts')}`;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

async function add(
  name: string,
  file: string,
  link: () => Linked | Promise<Linked>,
): Promise<void> {
  const stamp = `${linkerStamp} ${modified(file)}`;
  try {
    modules.set(name, cache[name]?.stamp === stamp ? cache[name] : { ...(await link()), stamp });
  } catch (error) {
    const { message, snippet = '', startLine = 1 } = error as Record<string, string | undefined>;
    fail(`${file}:${startLine}: ${message}\n${snippet}`);
  }
}

const NODE_SCOPE: [string, string] = [
  'gyre:internal/node-scope',
  'Buffer, global, process, clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout',
];

/** Library modules whose exports a package sees in place of the globals of those names. */
const SCOPES: Record<string, [module: string, names: string] | undefined> = {
  amaro: NODE_SCOPE,
  'undici/index-fetch.js': NODE_SCOPE,
  'web-streams-polyfill': [
    'gyre:web/streams/scope',
    'AbortController, queueMicrotask, RangeError, TypeError',
  ],
};

/**
 * esbuild renames a class that refers to itself. Its `keepNames` would undo that, but also pays for
 * a defineProperty() each time that any closure is made.
 */
function withClassNames(code: string): string {
  return code.replace(
    /=\s*class _([A-Z]\w*)(?: extends [\w.]+)?\s*\{/g,
    '$&static{Object.defineProperty(this,"name",{value:"$1"})}',
  );
}

/** A package sees Node's modules as a program would, and is imported as CommonJS is. */
async function bundle(specifier: string): Promise<Linked> {
  const { buildSync } = await import('esbuild');
  const { outputFiles } = buildSync({
    stdin: { contents: `module.exports = require('${specifier}')`, resolveDir: root },
    bundle: true,
    platform: 'node',
    minifyWhitespace: true,
    lineLimit: 500,
    // Tells undici that it is part of a runtime: it calls itself "node", and has one HTTP parser.
    define: { esbuildDetection: 'true' },
    write: false,
  });
  const [scope, names] = SCOPES[specifier] ?? [];
  const shadows = scope ? `const { ${names} } = require('${scope}');` : '';
  const body = `${shadows}const module = {};
    ((require) => {${asciiOnly(withClassNames(outputFiles[0].text))}})(require('gyre:internal/builtins').requireForPackage);
    return Object.create(module.exports, { default: { value: module.exports } });`;
  return { body, imports: scope ? [scope] : [], lazyImports: [] };
}

/** Imports are copied and not live, so a module must be whole before another imports it. */
function refuseCycles(name: string, path: string[], cleared: Set<string>): void {
  if (cleared.has(name)) return;
  if (path.includes(name)) {
    fail(`Import cycle: ${[...path.slice(path.indexOf(name)), name].join(' -> ')}`);
  }
  for (const next of modules.get(name)?.imports ?? []) refuseCycles(next, [...path, name], cleared);
  cleared.add(name);
}

const padded = (text: string): string => text.padEnd(Math.ceil(text.length / 16) * 16, '\0');

for (const file of globSync('lib/**/*.ts', { cwd: root, exclude: ['**/*.d.ts'] })) {
  const name = `gyre:${file.slice('lib/'.length, -'.ts'.length)}`;
  await add(name, file, () => linkModule(readFileSync(join(root, file), 'utf8'), file));
}
const specifiers = [...modules.values()].flatMap((linked) => [
  ...linked.imports,
  ...linked.lazyImports,
]);
for (const specifier of new Set(specifiers)) {
  if (!specifier.startsWith('gyre:')) await add(specifier, 'package.json', () => bundle(specifier));
}
const cleared = new Set<string>();
for (const name of modules.keys()) refuseCycles(name, [], cleared);

const entries = [...modules].sort(([a], [b]) => (a < b ? -1 : 1));
const contents = entries.map(([name, { body }]) => `${name} ${body.length}\n`).join('');
const parts = [`${contents}\n`, ...entries.map(([, { body }]) => body)];
writeFileSync(output, parts.map(padded).join(''));
writeFileSync(cacheFile, JSON.stringify(Object.fromEntries(modules)));
