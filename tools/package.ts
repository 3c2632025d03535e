// Makes build/gyre-VERSION-linux-ARCH.tar.gz: the executable, the toolchain's libraries that it
// loads, their licences and the typings. With a prefix, installs the same files there instead.
// Usage: node tools/package.ts TOOLCHAIN [PREFIX]
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  globSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, relative } from 'node:path';

interface CondaPackage {
  name: string;
  license: string;
  files: string[];
  extracted_package_dir: string;
}

const root = join(import.meta.dirname, '..');
const toolchain = realpathSync(process.argv[2]);
const prefix = process.argv[3];
const executable = join(root, 'build/gyre');

const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8' }).trim();
const readJson = <T>(file: string): T => JSON.parse(readFileSync(file, 'utf8'));

const name = `gyre-${run(executable, '-p', 'process.versions.gyre')}-linux-${process.arch}`;
const stage = join(root, 'build/package', name);
const shared = join(stage, 'share/gyre');

/** The C library is the system's. Everything else comes from the toolchain, V8's by way of build/. */
function loadedLibraries(): string[] {
  return [...run('ldd', executable).matchAll(/=> (.*) \(0x/g)]
    .map(([, path]) => path)
    .filter((path) => [toolchain, root].some((folder) => realpathSync(path).startsWith(folder)));
}

function copyWithSearchPath(from: string, to: string, searchPath: string): void {
  cpSync(realpathSync(from), join(stage, to));
  run('patchelf', '--force-rpath', '--set-rpath', searchPath, join(stage, to));
}

function copyLicences(libraries: string[]): void {
  const shipped = libraries.map((path) => `lib/${basename(realpathSync(path))}`);
  for (const record of globSync(join(toolchain, 'conda-meta/*.json'))) {
    const {
      name,
      license,
      files,
      extracted_package_dir: unpacked,
    } = readJson<CondaPackage>(record);
    if (!shipped.some((file) => files.includes(file))) continue;
    // GCC's libraries keep theirs among their files.
    const folders = globSync(['info/licenses', 'share/licenses/*'], { cwd: unpacked });
    const into = join(shared, 'licenses', name);
    mkdirSync(into, { recursive: true });
    // SQLite, which Node's library loads, is in the public domain and has no text.
    writeFileSync(join(into, 'SPDX'), `${license}\n`);
    for (const folder of folders) {
      cpSync(join(unpacked, folder), into, { recursive: true, dereference: true });
    }
  }
  const { dependencies } = readJson<{ dependencies: object }>(join(root, 'package.json'));
  for (const name of Object.keys(dependencies)) {
    for (const file of globSync(join(root, 'node_modules', name, 'LICEN[CS]E*'))) {
      cpSync(file, join(shared, 'licenses', name, basename(file)));
    }
  }
  cpSync(join(root, 'LICENSE'), join(shared, 'LICENSE'));
}

rmSync(join(root, 'build/package'), { recursive: true, force: true });
mkdirSync(stage, { recursive: true });
const libraries = loadedLibraries();
copyWithSearchPath(executable, 'bin/gyre', '$ORIGIN/../lib/gyre');
// In a folder of their own, so that no other program under the same prefix loads them.
for (const library of libraries) {
  copyWithSearchPath(library, `lib/gyre/${basename(library)}`, '$ORIGIN');
}
copyLicences(libraries);
for (const file of globSync('types/*', { cwd: root })) cpSync(join(root, file), join(shared, file));

if (prefix === undefined) {
  const tarball = join(root, 'build', `${name}.tar.gz`);
  run('tar', '--create', '--gzip', '--file', tarball, '--directory', join(stage, '..'), name);
  console.log(relative(root, tarball));
} else {
  // Each file is replaced rather than rewritten, since a running service may have it mapped.
  mkdirSync(prefix, { recursive: true });
  run('cp', '--recursive', '--remove-destination', `${stage}/.`, prefix);
  console.log(join(prefix, 'bin/gyre'));
}
