// watch and watchFile.
const assert = require('node:assert/strict');
const { on, once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../../support/scratch.js');

/** The events up to and including the first for `last`. */
async function eventsUntil(watcher, last) {
  const events = [];
  for await (const [type, name] of on(watcher, 'change')) {
    events.push(`${type} ${name}`);
    if (name === last) return events;
  }
}

test('a directory reports changes in order, but not the ignored ones', async (t) => {
  const at = scratch(t, { old: '' });
  const watcher = fs.watch(at(), { ignore: ['*.log', /^tmp/] });
  t.after(() => watcher.close());
  fs.appendFileSync(at('old'), 'x');
  for (const name of ['a.log', 'tmp1']) fs.writeFileSync(at(name), '');
  fs.renameSync(at('old'), at('né'));
  assert.deepEqual(await eventsUntil(watcher, 'né'), ['change old', 'rename old', 'rename né']);
});

test('closing one of two watchers of a file leaves the other', async (t) => {
  const at = scratch(t, { file: '' });
  const closed = fs.watch(at('file'), assert.fail);
  const kept = fs.watch(at('file'), 'buffer');
  t.after(() => kept.close());
  closed.close();
  fs.appendFileSync(at('file'), 'x');
  assert.deepEqual(await once(kept, 'change'), ['change', Buffer.from('file')]);
});

test('a recursive watch reaches into directories made after it began', async (t) => {
  const at = scratch(t, { 'a/': '' });
  const watcher = fs.watch(at(), { recursive: true });
  t.after(() => watcher.close());
  fs.mkdirSync(at('a/b/c'), { recursive: true });
  fs.writeFileSync(at('a/b/c/file'), '');
  assert.equal((await eventsUntil(watcher, 'a/b/c/file')).at(-1), 'rename a/b/c/file');
});

test('a missing file is an error, unless it may be missing', (t) => {
  const at = scratch(t);
  assert.throws(() => fs.watch(at('none')), { code: 'ENOENT', syscall: 'watch' });
  fs.watch(at('none'), { throwIfNoEntry: false }).close();
});

test('the promise form yields events until its signal aborts', async (t) => {
  const at = scratch(t);
  const controller = new AbortController();
  const events = fs.promises.watch(at(), { signal: controller.signal });
  const first = events.next();
  fs.mkdirSync(at('made'));
  assert.deepEqual({ ...(await first).value }, { eventType: 'rename', filename: 'made' });
  const second = events.next();
  controller.abort();
  await assert.rejects(second, { name: 'AbortError' });
});

test('watchFile reports a file that is missing, appears and goes', async (t) => {
  const at = scratch(t, { ready: 'abc' });
  const changes = on(
    fs.watchFile(at('file'), { interval: 1 }, () => {}),
    'change',
  );
  t.after(() => fs.unwatchFile(at('file')));
  const sizes = async () => (await changes.next()).value.map(({ size }) => size);
  assert.deepEqual(await sizes(), [0, 0]);
  fs.linkSync(at('ready'), at('file'));
  assert.deepEqual(await sizes(), [3, 0]);
  fs.unlinkSync(at('file'));
  let last = await sizes();
  while (last[0] !== 0) last = await sizes();
  assert.deepEqual(last, [0, 3]);
});
