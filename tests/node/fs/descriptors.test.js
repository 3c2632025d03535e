// Descriptors and FileHandles.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');

test('positioned reads and writes agree with a model in memory', async (t) => {
  const random = makeRandom();
  const model = Buffer.alloc(300);
  const at = scratch(t, { file: model });
  await using handle = await fs.promises.open(at('file'), 'r+');
  const { fd } = handle;
  const writers = [
    (data, position) => fs.writeSync(fd, data, { position }),
    (data, position) => fs.writeSync(fd, data.toString('latin1'), position, 'latin1'),
    (data, position) => fs.writevSync(fd, random.split(data), position),
    (data, position) => promisify(fs.write)(fd, data, 0, data.length, position),
    (data, position) => handle.writev(random.split(data), position),
  ];
  const readers = [
    (into, position) => fs.readSync(fd, into, 0, into.length, BigInt(position)),
    (into, position) => fs.readvSync(fd, random.split(into), position),
    (buffer, position) => promisify(fs.read)(fd, { buffer, position }),
    (into, position) => handle.read(into, { position }),
  ];
  for (let round = 0; round < 100; round++) {
    const [data, to] = [random.bytes(random.integer(1, 100)), random.integer(0, 200)];
    await random.pick(writers)(data, to);
    data.copy(model, to);
    const [seen, from] = [Buffer.alloc(random.integer(1, 100)), random.integer(0, 200)];
    await random.pick(readers)(seen, from);
    assert.deepEqual(seen, model.subarray(from, from + seen.length));
  }
});

test('writev takes more buffers than one system call does', (t) => {
  const at = scratch(t);
  const parts = Array.from({ length: 3000 }, (_, index) => Buffer.of(index));
  const fd = fs.openSync(at('file'), 'w');
  assert.equal(fs.writevSync(fd, parts), parts.length);
  fs.closeSync(fd);
  assert.deepEqual(fs.readFileSync(at('file')), Buffer.concat(parts));
});

test('many stats in flight each get their own answer', async (t) => {
  const sizes = Array.from({ length: 600 }, (_, index) => index % 20);
  const at = scratch(t, Object.fromEntries(sizes.map((size) => [size, 'x'.repeat(size)])));
  const all = await Promise.all(sizes.map((size) => fs.promises.stat(at(`${size}`))));
  assert.deepEqual(
    all.map(({ size }) => size),
    sizes,
  );
});

test('closing a handle waits for its calls, and refuses later ones', async (t) => {
  const at = scratch(t, { file: 'content' });
  const handle = await fs.promises.open(at('file'));
  const [text] = await Promise.all([handle.readFile('utf8'), handle.close(), handle.close()]);
  assert.equal(text, 'content');
  assert.equal(handle.fd, -1);
  await assert.rejects(handle.stat(), { code: 'EBADF', syscall: 'fstat' });
});

test('a handle gives lines and a web stream', async (t) => {
  const at = scratch(t, { file: 'a\r\nb\n' });
  const lines = (await fs.promises.open(at('file'))).readLines();
  assert.deepEqual(await Array.fromAsync(lines), ['a', 'b']);
  const handle = await fs.promises.open(at('file'));
  const chunks = await Array.fromAsync(handle.readableWebStream({ autoClose: true }));
  assert.equal(`${Buffer.concat(chunks)}`, 'a\r\nb\n');
  assert.equal(handle.fd, -1);
});

test('writeFile takes an iterable, and stops for a signal', async (t) => {
  const at = scratch(t);
  const controller = new AbortController();
  async function* pieces() {
    yield 'kept';
    controller.abort('enough');
    yield 'dropped';
  }
  await assert.rejects(fs.promises.writeFile(at('file'), pieces(), { signal: controller.signal }), {
    name: 'AbortError',
    cause: 'enough',
  });
  assert.equal(fs.readFileSync(at('file'), 'utf8'), 'kept');
});

test('a rejection names the functions that awaited it', async (t) => {
  const at = scratch(t);
  async function loadSettings() {
    await fs.promises.access(at('none'));
  }
  await assert.rejects(loadSettings, { stack: /at async loadSettings/ });
});

test('a disposable directory goes with its scope', (t) => {
  const at = scratch(t);
  {
    using temporary = fs.mkdtempDisposableSync(at('tmp-'));
    fs.writeFileSync(`${temporary.path}/file`, '');
  }
  assert.deepEqual(fs.readdirSync(at()), []);
});

test('a file opens as a blob, which cannot be read once the file has changed', async (t) => {
  const at = scratch(t, { file: 'hello world' });
  const blob = await fs.openAsBlob(at('file'), { type: 'text/plain' });
  assert.deepEqual([blob.size, blob.type], [11, 'text/plain']);
  assert.equal(await new Blob([blob.slice(6), '!']).text(), 'world!');
  assert.equal(`${Buffer.concat(await Array.fromAsync(blob.stream()))}`, 'hello world');
  fs.writeFileSync(at('file'), 'changed');
  await assert.rejects(blob.text(), { name: 'NotReadableError' });
});
