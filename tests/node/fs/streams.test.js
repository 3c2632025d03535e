// ReadStream, WriteStream and Utf8Stream.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');

test('any range of a file is piped whole, in chunks of any size', async (t) => {
  const random = makeRandom();
  const data = random.bytes(3000);
  const at = scratch(t, { from: data });
  for (let round = 0; round < 15; round++) {
    const start = random.integer(0, 3100);
    const end = start + random.integer(0, 3000);
    const highWaterMark = random.integer(50, 4000);
    await pipeline(
      fs.createReadStream(at('from'), { start, end, highWaterMark }),
      fs.createWriteStream(at('to'), { highWaterMark: random.integer(1, 4000) }),
    );
    assert.deepEqual(fs.readFileSync(at('to')), data.subarray(start, end + 1));
  }
});

test('streams call the patched functions of the module', async (t) => {
  const at = scratch(t, { from: 'data' });
  const spies = ['open', 'read', 'write', 'close'].map((name) => t.mock.method(fs, name));
  const streams = [fs.createReadStream(at('from')), fs.createWriteStream(at('to'))];
  await Promise.all([pipeline(streams), ...streams.map((stream) => once(stream, 'close'))]);
  assert.deepEqual(
    spies.map((spy) => spy.mock.callCount()),
    [2, 2, 1, 2],
  );
});

test('a subclass in the style of graceful-fs opens the file itself', async (t) => {
  const at = scratch(t, { file: 'data' });
  function Patched(...args) {
    fs.ReadStream.apply(this, args);
  }
  Patched.prototype = Object.create(fs.ReadStream.prototype);
  Patched.prototype.open = function () {
    fs.open(this.path, this.flags, this.mode, (error, fd) => {
      if (error) return this.emit('error', error);
      this.fd = fd;
      this.emit('open', fd);
      this.read();
    });
  };
  assert.deepEqual(await new Patched(at('file'), 'utf8').toArray(), ['data']);
  await assert.rejects(new Patched(at('none')).toArray(), { code: 'ENOENT' });
});

test('short writes are continued where they stopped', async (t) => {
  const at = scratch(t, { file: '..' });
  const write = (fd, data, offset, length, position, done) =>
    fs.write(fd, data, offset, Math.min(length, 3), position, done);
  const calls = { open: fs.open, close: fs.close, write };
  const stream = fs.createWriteStream(at('file'), { fs: calls, flags: 'r+', start: 2 });
  stream.write('0123456');
  await once(stream.end('789'), 'close');
  assert.equal(fs.readFileSync(at('file'), 'utf8'), '..0123456789');
  assert.equal(stream.bytesWritten, 10);
});

test('closing a handle lets its stream finish first', async (t) => {
  const at = scratch(t);
  const handle = await fs.promises.open(at('file'), 'w');
  const stream = handle.createWriteStream();
  for (const piece of 'abc') stream.write(piece);
  await handle.close();
  assert.equal(fs.readFileSync(at('file'), 'utf8'), 'abc');
});

for (const sync of [false, true]) {
  test(`a Utf8Stream with sync: ${sync} writes everything in order`, async (t) => {
    const at = scratch(t);
    const text = 'añ日😀\n'.repeat(500);
    const stream = new fs.Utf8Stream({ dest: at('logs/out'), mkdir: true, minLength: 100, sync });
    for (const line of text.split(/(?<=\n)/)) stream.write(line);
    stream.end();
    await once(stream, 'close');
    assert.equal(fs.readFileSync(at('logs/out'), 'utf8'), text);
  });
}

test('a Utf8Stream holds back short writes and drops those past its limit', async (t) => {
  const at = scratch(t);
  const stream = new fs.Utf8Stream({ dest: at('out'), minLength: 8, maxLength: 10, sync: true });
  const dropped = [];
  stream.on('drop', (data) => dropped.push(data));
  stream.write('held');
  stream.write('far too long');
  assert.equal(fs.readFileSync(at('out'), 'utf8'), '');
  stream.flushSync();
  assert.deepEqual([fs.readFileSync(at('out'), 'utf8'), dropped], ['held', ['far too long']]);
  stream.destroy();
  await once(stream, 'close');
});

test('streams that read at once never share the memory of a chunk', async (t) => {
  const sizes = [1, 1000, 65_535, 65_536, 65_537, 200_000];
  const files = sizes.map((size, i) => Buffer.alloc(size, `file ${i} `));
  const at = scratch(t, Object.fromEntries(files.entries()));
  const chunksOf = (_, i) => fs.createReadStream(at(`${i % files.length}`)).toArray();
  const first = await Promise.all(Array.from({ length: 60 }, chunksOf));
  const second = await Promise.all(Array.from({ length: 60 }, chunksOf));
  for (const [i, chunks] of [...first, ...second].entries()) {
    assert.ok(Buffer.concat(chunks).equals(files[i % files.length]));
  }
});
