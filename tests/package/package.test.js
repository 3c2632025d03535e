// Run by Node, after `./dev package`.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { root, start } = require('../support/gyre.js');
const { scratch } = require('../support/scratch.js');

test('the unpacked package serves HTTP with nothing from the toolchain', async (t) => {
  const at = scratch(t);
  const [tarball] = fs.globSync(path.join(root, 'build/gyre-*.tar.gz'));
  execFileSync('tar', [
    '--extract',
    '--file',
    tarball,
    '--strip-components=1',
    '--directory',
    at(),
  ]);
  assert.ok(fs.readdirSync(at('share/gyre/licenses')).includes('nodejs'));

  const { child, line } = await start(t, at('bin/gyre'), ['examples/server.js'], {
    PORT: '0',
    PATH: '',
  });
  const response = await fetch(/http:\S+/.exec(line)[0]);
  assert.match(await response.text(), /^Hello from gyre/);

  const mapped = fs.readFileSync(`/proc/${child.pid}/maps`, 'utf8');
  const toolchain = path.resolve(process.execPath, '../..');
  assert.ok(mapped.includes(at('lib/gyre/libnode')));
  assert.ok(!mapped.includes(toolchain));
});

test('install puts a working gyre under any prefix, also over an older one', (t) => {
  const prefix = scratch(t)('my préfixe');
  fs.mkdirSync(path.join(prefix, 'bin'), { recursive: true });
  fs.writeFileSync(path.join(prefix, 'bin/gyre'), 'older');
  execFileSync(path.join(root, 'dev'), ['install', prefix], { stdio: 'pipe' });
  const script = 'new Intl.NumberFormat("de").format(1234.5)';
  const output = execFileSync(path.join(prefix, 'bin/gyre'), ['-p', script], { env: {} });
  assert.equal(output.toString(), '1.234,5\n');
  assert.deepEqual(fs.readdirSync(path.join(prefix, 'lib')), ['gyre']);
});
