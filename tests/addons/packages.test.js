// Prebuilt add-ons from npm, made with each of the usual toolkits.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

test('bcrypt, on node-addon-api', async () => {
  const bcrypt = require('bcrypt');
  const hash = await bcrypt.hash('secret', 4);
  assert.deepEqual(
    [bcrypt.compareSync('secret', hash), await bcrypt.compare('wrong', hash)],
    [true, false],
  );
});

test('@node-rs/argon2, on napi-rs', async () => {
  const argon2 = require('@node-rs/argon2');
  const hash = await argon2.hash('secret', { memoryCost: 64 });
  assert.deepEqual(
    [argon2.verifySync(hash, 'secret'), await argon2.verify(hash, 'wrong')],
    [true, false],
  );
});

test('classic-level, on the C API', async (t) => {
  const db = new (require('classic-level').ClassicLevel)(scratch(t)('db'));
  await db.batch(['b', 'a'].map((key) => ({ type: 'put', key, value: key.repeat(2) })));
  assert.deepEqual(await db.values().all(), ['aa', 'bb']);
  await db.close();
});

test('@parcel/watcher, which calls from a thread of its own', async (t) => {
  const at = scratch(t);
  const { promise, resolve } = Promise.withResolvers();
  const watch = await require('@parcel/watcher').subscribe(at(), (_, events) => resolve(events), {
    backend: 'inotify',
  });
  fs.writeFileSync(at('new'), '');
  assert.equal((await promise)[0].path, at('new'));
  await watch.unsubscribe();
});

test("msgpackr-extract's build for Node-API loads, and its build for V8 is refused", () => {
  const folder = `@msgpackr-extract/msgpackr-extract-linux-${process.arch}`;
  assert.deepEqual(
    require('msgpackr-extract').extractStrings(0, 3, Uint8Array.of(0xa2, 0x68, 0x69).buffer),
    'hi',
  );
  assert.throws(() => require(`${folder}/node.abi115.glibc.node`), /uses V8's C\+\+ API/);
});
