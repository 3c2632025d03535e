// Mocha's own command line runs a small suite, in one process and then in parallel ones.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const manifest = require.resolve('mocha/package.json');
const cli = path.resolve(manifest, '..', require(manifest).bin.mocha);
const cwd = path.join(import.meta.dirname, 'fixtures');

for (const mode of [[], ['--parallel', '--jobs', '2']]) {
  const args = [
    cli,
    ...mode,
    '--no-config',
    '--no-package',
    '--reporter',
    'json',
    'mocked.spec.cjs',
    'failing.spec.mjs',
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  assert.ok(stdout.startsWith('{'), `no report:\n${stdout}${stderr}`);
  const { stats, failures } = JSON.parse(stdout);
  const errors = Object.fromEntries(failures.map(({ title, err }) => [title, err]));
  assert.deepEqual(
    Object.keys(errors),
    ['compares', 'throws from a timer', 'never finishes'],
    failures.map(({ title, err }) => `${title}: ${err.message}`).join('\n'),
  );
  assert.match(errors.compares.stack, /failing\.spec\.mjs:5:\d+/);
  assert.equal(errors['throws from a timer'].message, 'late throw');
  assert.match(errors['never finishes'].message, /Timeout of 50ms/);
  assert.deepEqual([stats.passes, stats.pending, status], [4, 1, 3]);
}
console.log('ok mocha-suite');
