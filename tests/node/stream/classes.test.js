// Readable, Writable, Duplex and Transform.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const {
  Duplex,
  PassThrough,
  Readable,
  Stream,
  Transform,
  Writable,
  duplexPair,
} = require('node:stream');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { inherits } = require('node:util');
const { makeRandom } = require('../../support/random.js');

function record(stream, names) {
  const log = [];
  for (const name of names) stream.on(name, () => log.push(name));
  return log;
}

test('reads of any size, with unshifts between, give back the bytes in order', () => {
  const random = makeRandom();
  const stream = new Readable({ read() {} });
  let model = '';
  for (let step = 0; step < 3000; step++) {
    const text = `${step},`;
    const action = random.integer(0, 4);
    if (action < 2) {
      stream.push(text);
      model += text;
    } else if (action === 2) {
      stream.unshift(text);
      model = text + model;
    } else {
      const size = random.integer(1, 12);
      const expected = size <= model.length ? model.slice(0, size) : undefined;
      assert.equal(stream.read(size)?.toString(), expected);
      if (expected) model = model.slice(size);
    }
    assert.equal(stream.readableLength, model.length);
  }
});

test('a character split across chunks is decoded whole', async () => {
  const bytes = [...Buffer.from('größe 日本 🎉')].map((byte) => Buffer.of(byte));
  const stream = Readable.from(bytes, { objectMode: false }).setEncoding('utf8');
  assert.equal((await stream.toArray()).join(''), 'größe 日本 🎉');
});

test('whatever the timing, a pipe delivers everything and stays within its buffers', async () => {
  const random = makeRandom();
  const sometime = (action) =>
    random.pick([() => action(), () => process.nextTick(action), () => setImmediate(action)])();
  const options = () => ({ objectMode: true, highWaterMark: random.integer(1, 4) });
  for (let round = 0; round < 20; round++) {
    let made = 0;
    const got = [];
    const source = new Readable({
      ...options(),
      read: () => sometime(() => source.push(made < 100 ? made++ : null)),
    });
    const middle = new Transform({
      ...options(),
      transform: (n, _, done) => sometime(() => done(null, n)),
    });
    const sink = new Writable({
      ...options(),
      write(n, _, done) {
        assert.ok(made - got.push(n) <= 20);
        sometime(done);
      },
    });
    await once(source.pipe(middle).pipe(sink), 'close');
    assert.deepEqual(
      got,
      Array.from({ length: 100 }, (_, n) => n),
    );
  }
});

test('a destination that fails does not stall the others', async () => {
  const source = Readable.from(['a', 'b', 'c']);
  source
    .pipe(new Writable({ write: (_c, _e, done) => done(new Error('full')) }))
    .on('error', () => {});
  assert.equal((await source.pipe(new PassThrough()).toArray()).join(''), 'abc');
});

test('corked writes reach _writev together, and are answered in order before finish', async () => {
  const log = [];
  const sink = new Writable({
    writev(batch, done) {
      log.push(batch.map(({ chunk }) => chunk).join('+'));
      done();
    },
    final(done) {
      log.push('final');
      done();
    },
  });
  sink.cork();
  for (const text of ['a', 'b']) sink.write(text, () => log.push(text));
  assert.equal(sink._writableState.bufferedRequestCount, 2);
  sink.end(() => log.push('end'));
  await once(sink, 'close');
  assert.deepEqual(log.toSpliced(log.indexOf('final'), 1), ['a+b', 'a', 'b', 'end']);
  assert.ok(log.indexOf('final') > 0);
});

test('destroy() answers every waiting write with the error', async () => {
  let release;
  const sink = new Writable({
    write(_chunk, _encoding, done) {
      release = done;
    },
  });
  const answers = [];
  for (const text of ['a', 'b', 'c']) sink.write(text, (error) => answers.push(error?.message));
  const log = record(sink.destroy(new Error('gone')), ['finish', 'error', 'close']);
  release();
  await turn();
  assert.deepEqual(answers, [undefined, 'gone', 'gone']);
  assert.deepEqual(log, ['error', 'close']);
});

test('nothing runs before _construct() is done, not even _destroy()', async () => {
  const log = [];
  const stream = new Duplex({
    construct: (done) => setImmediate(() => done(void log.push('constructed'))),
    read: () => log.push('read'),
    write: () => log.push('write'),
    destroy: (error, done) => done(error, log.push('destroy')),
  });
  stream.resume().write('a');
  await once(stream.destroy(), 'close');
  assert.deepEqual(log, ['constructed', 'destroy']);
});

test('pause() and resume() do nothing once a stream is destroyed', async () => {
  const stream = new Readable().destroy();
  const log = record(stream, ['pause', 'resume']);
  stream.resume().pause();
  await turn();
  assert.deepEqual([log, stream.readableFlowing], [[], null]);
});

test('a readable listener added after the end still hears of it', async () => {
  const stream = new Readable();
  stream.push(null);
  await turn();
  const log = record(stream, ['readable', 'end']);
  await turn();
  assert.deepEqual(log, ['readable', 'end']);
});

test('the classes work without new, and under util.inherits', async () => {
  for (const Class of [Readable, Writable, Duplex, Transform, PassThrough]) {
    assert.ok(Class() instanceof Class);
    assert.ok(Class() instanceof Stream);
  }
  function Upper() {
    Transform.call(this, { highWaterMark: 7 });
  }
  inherits(Upper, Transform);
  Upper.prototype._transform = (chunk, _encoding, done) => done(null, `${chunk}`.toUpperCase());
  const upper = new Upper().end('abc');
  assert.ok(upper instanceof Writable);
  assert.deepEqual([upper._readableState.highWaterMark, upper._writableState.ended], [7, true]);
  assert.equal((await upper.toArray()).join(''), 'ABC');
  assert.deepEqual([upper._readableState.endEmitted, upper._readableState.destroyed], [true, true]);
});

test('an iterator answers overlapping calls in order', async () => {
  const stream = new PassThrough({ objectMode: true });
  const chunks = stream[Symbol.asyncIterator]();
  const steps = [chunks.next(), chunks.next(), chunks.return(9), chunks.next()];
  stream.write(Promise.resolve(1));
  stream.write(2);
  assert.deepEqual(await Promise.all(steps), [
    { value: 1, done: false },
    { value: 2, done: false },
    { value: 9, done: true },
    { value: undefined, done: true },
  ]);
  assert.ok(stream.destroyed);
});

test('each side of a duplexPair reads what the other writes', async () => {
  const [left, right] = duplexPair();
  right.pipe(right);
  left.end('echo');
  assert.equal(`${(await once(left, 'data'))[0]}`, 'echo');
});
