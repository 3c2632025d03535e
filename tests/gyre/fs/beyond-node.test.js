// Where gyre's fs goes beyond Node's: answers from the cache, and bounds on patterns.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { matchesGlob } = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate, setTimeout: sleep } = require('node:timers/promises');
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

test('opening a FIFO leaves the loop free to be its writer', async (t) => {
  const at = scratch(t);
  execFileSync('mkfifo', [at('fifo')]);
  const ends = await Promise.all(['r', 'w'].map((flags) => fs.promises.open(at('fifo'), flags)));
  await ends[1].write('through');
  await ends[1].close();
  assert.equal(await ends[0].readFile('utf8'), 'through');
  await ends[0].close();
});

for (const [name, read] of Object.entries({
  readFile: (path) => fs.promises.readFile(path, 'utf8'),
  stream: (path) => text(fs.createReadStream(path)),
})) {
  for (const writerFirst of [true, false]) {
    test(`${name} on a path that has become a FIFO, writer first: ${writerFirst}`, async (t) => {
      const at = scratch(t, { file: 'plain' });
      assert.equal(await read(at('file')), 'plain');
      fs.unlinkSync(at('file'));
      execFileSync('mkfifo', [at('file')]);
      const [, got] = await Promise.all([
        sleep(writerFirst ? 0 : 30).then(() => fs.promises.writeFile(at('file'), 'piped')),
        sleep(writerFirst ? 30 : 0).then(() => read(at('file'))),
      ]);
      assert.equal(got, 'piped');
    });
  }
}

test('with one thread, open and close keep their place among the calls', (t) => {
  const program = `
    const fs = require('node:fs');
    fs.rename('new', 'file', () => {});
    fs.open('file', (_, fd) => {
      const into = Buffer.alloc(1 << 20);
      fs.read(fd, into, (error, count) => console.log(error ?? into.toString('utf8', 0, count)));
      fs.close(fd);
    });`;
  const output = execFileSync(process.execPath, ['-e', program], {
    cwd: scratch(t, { file: 'old', new: 'new' })('.'),
    env: { ...process.env, UV_THREADPOOL_SIZE: '1' },
    encoding: 'utf8',
  });
  assert.equal(output, 'new\n');
});

test('a cached file is opened with the flags of any other', async (t) => {
  const at = scratch(t, { file: 'x' });
  const flagsOf = (fd) => fs.readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8').match(/flags.*/)[0];
  const plain = fs.openSync(at('file'));
  t.after(() => fs.closeSync(plain));
  await using cached = await fs.promises.open(at('file'));
  assert.equal(flagsOf(cached.fd), flagsOf(plain));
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
  for (const pattern of ['{a,b}'.repeat(40), '{1..999999999}', `{1..99999}${'a'.repeat(60_000)}`]) {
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

test('a recursive listing does not go round a cycle of links', (t) => {
  const at = scratch(t, { 'a/up': { link: '..' }, 'a/self': { link: '.' }, b: { link: 'a' } });
  assert.equal(fs.readdirSync(at(), { recursive: true }).join(' '), 'a b a/self a/up b/self b/up');
});

test('a Utf8Stream that failed to open keeps what was written for a reopen', async (t) => {
  const at = scratch(t);
  const stream = new fs.Utf8Stream({ dest: at('none/log') });
  stream.write('kept');
  assert.equal((await once(stream, 'error'))[0].code, 'ENOENT');
  await setImmediate();
  stream.reopen(at('log'));
  stream.end();
  await once(stream, 'close');
  assert.equal(fs.readFileSync(at('log'), 'utf8'), 'kept');
});

test('a file that was read from the cache may become a FIFO or grow', async (t) => {
  const at = scratch(t, { file: Buffer.alloc(4096, 1) });
  for (const size of [4096, 4096, 20_000, 200_000, 0]) {
    fs.truncateSync(at('file'), size);
    assert.ok(fs.readFileSync(at('file')).equals(await fs.promises.readFile(at('file'))));
  }
  fs.rmSync(at('file'));
  execFileSync('mkfifo', [at('file')]);
  const reading = fs.promises.readFile(at('file'), 'utf8');
  await fs.promises.writeFile(at('file'), 'through');
  assert.equal(await reading, 'through');
});

test('a read of a file whose tail has left memory is still whole', async (t) => {
  const [head, tail] = [Buffer.alloc(4096, 'head'), Buffer.alloc(100_000, 'a tail')];
  const at = scratch(t, { file: head });
  for (const position of [null, 0]) {
    const uncached = ['bs=4096', 'seek=1', 'conv=notrunc,fsync', 'oflag=nocache', 'status=none'];
    execFileSync('dd', [`of=${at('file')}`, ...uncached], { input: tail });
    await using handle = await fs.promises.open(at('file'));
    const { bytesRead, buffer } = await handle.read(Buffer.alloc(110_000), { position });
    assert.ok(buffer.subarray(0, bytesRead).equals(Buffer.concat([head, tail])));
  }
});
