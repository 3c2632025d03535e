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
  assert.ok(fs.readdirSync(at('licenses')).includes('nodejs'));

  const { child, line } = await start(t, at('bin/gyre'), ['examples/server.js'], {
    PORT: '0',
    PATH: '',
  });
  const response = await fetch(/http:\S+/.exec(line)[0]);
  assert.match(await response.text(), /^Hello from gyre/);

  const mapped = fs.readFileSync(`/proc/${child.pid}/maps`, 'utf8');
  const toolchain = path.resolve(process.execPath, '../..');
  assert.ok(mapped.includes(at('lib/libnode')));
  assert.ok(!mapped.includes(toolchain));
});
