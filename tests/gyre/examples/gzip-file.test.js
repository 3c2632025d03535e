const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { run } = require('../../support/gyre.js');
const { scratch } = require('../../support/scratch.js');

test('a file is compressed, and what exists is not overwritten', (t) => {
  const text = 'a line\n'.repeat(50_000);
  const at = scratch(t, { log: text });
  assert.equal(run(['examples/gzip-file.js', at('log')]).status, 0);
  assert.match(run(['examples/gzip-file.js', at('log')]).stderr, /^EEXIST/);
  assert.equal(`${gunzipSync(fs.readFileSync(at('log.gz')))}`, text);
});

test('a large file takes far less memory than its size', (t) => {
  const size = 400e6;
  const at = scratch(t, { sparse: '' });
  fs.truncateSync(at('sparse'), size);
  const { stdout, stderr } = run(['examples/gzip-file.js', at('sparse')]);
  assert.ok(Number(/more than ([\d.]+) MB/.exec(stdout)?.[1]) < 200, stdout + stderr);
  const packed = fs.readFileSync(at('sparse.gz'));
  assert.equal(packed.readUInt32LE(packed.length - 4), size);
});
