// Where gyre's fs goes beyond Node's: answers from the cache, and bounds on patterns.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { matchesGlob } = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../../support/scratch.js');

test('a cached file still calls back from the loop, after ticks and promises', async (t) => {
  const at = scratch(t, { file: 'x' });
  const order = [];
  const reading = new Promise((resolve) =>
    fs.readFile(at('file'), () => resolve(order.push('read'))),
  );
  process.nextTick(() => order.push('tick'));
  for (let turn = 0; turn < 10; turn++) await null;
  await new Promise(process.nextTick);
  assert.deepEqual(order, ['tick']);
  await reading;
});

test('reading a FIFO leaves the loop free to be its writer', async (t) => {
  const at = scratch(t);
  execFileSync('mkfifo', [at('fifo')]);
  const [text] = await Promise.all([
    fs.promises.readFile(at('fifo'), 'utf8'),
    fs.promises.writeFile(at('fifo'), 'through'),
  ]);
  assert.equal(text, 'through');
});

test('a pattern that would make a regular expression backtrack for years is answered', () => {
  const name = 'a'.repeat(200);
  assert.equal(matchesGlob(name, `${'*a'.repeat(30)}*b`), false);
  assert.equal(matchesGlob(name, '+(+(a|aa)|*(a))b'), false);
  assert.equal(matchesGlob(`${name}b`, '+(+(a|aa)|*(a))b'), true);
});

test('braces that expand without bound are refused', () => {
  for (const pattern of ['{a,b}'.repeat(40), '{1..999999999}']) {
    assert.throws(() => matchesGlob('a', pattern), { code: 'ERR_INVALID_ARG_VALUE' });
  }
});

test('a recursive watch follows a directory that is renamed', async (t) => {
  const at = scratch(t, { 'old/in/': '' });
  const events = fs.promises.watch(at(), { recursive: true });
  t.after(() => events.return());
  async function until(wanted, change) {
    let next = events.next();
    change();
    while ((await next).value.filename !== wanted) next = events.next();
  }
  await until('new/in', () => fs.renameSync(at('old'), at('new')));
  const next = events.next();
  fs.mkdirSync(at('new/in/made'));
  assert.equal((await next).value.filename, 'new/in/made');
});
