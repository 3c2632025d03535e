// Passes nearly every time. docs/explore.md finds the order in which it does not.
const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { openStore } = require('./store.js');

test('a store gives the value that was set last', async (t) => {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/store-`);
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(`${folder}/colour`, 'red');
  const store = openStore(`${folder}/colour`);

  await Promise.all([store.get(), sleep(20).then(() => store.set('blue'))]);
  assert.strictEqual(await store.get(), 'blue');
});
