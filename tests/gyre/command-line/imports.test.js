// V8 comes inside Node's shared library, and gyre must take nothing else from it.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');

const output = (...command) =>
  execFileSync(command[0], command.slice(1), { encoding: 'utf8', maxBuffer: 2 ** 28 });

function symbols(file, which) {
  const lines = output('nm', '--dynamic', which, '--just-symbols', file).trim().split('\n');
  return new Set(lines.map((line) => line.replace(/@.*/, '')));
}

// In namespace v8, but for the few functions that V8's public headers call in v8::internal.
const PUBLIC_V8 =
  /^_Z(T[VI])?NK?2v8(?!8internal(?!9Internals|33ShouldThrowOnError|14VerifyHandleIs)|4base)/;

test("only V8's public API binds to Node's library", () => {
  // In the order in which the dynamic linker searches them.
  const libraries = [...output('ldd', process.execPath).matchAll(/=> (.*) \(0x/g)].map(
    ([, path]) => path,
  );
  const position = libraries.findIndex((path) => path.includes('libnode'));
  let unbound = symbols(process.execPath, '--undefined-only');
  assert.deepEqual(
    [...unbound].filter((name) => name.startsWith('uv_')),
    [],
  );
  for (const earlier of libraries.slice(0, position))
    unbound = unbound.difference(symbols(earlier, '--defined-only'));

  const taken = [...unbound.intersection(symbols(libraries[position], '--defined-only'))];
  assert.ok(taken.length > 100);
  assert.deepEqual(
    taken.filter((name) => !PUBLIC_V8.test(name)),
    [],
  );
});
