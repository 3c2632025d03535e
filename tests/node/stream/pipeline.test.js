// pipeline(), finished(), compose(), Duplex.from() and the operators.
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const stream = require('node:stream');
const { json, text } = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');

const { Duplex, PassThrough, Readable, Writable, compose } = stream;

async function* upper(source) {
  for await (const chunk of source) yield `${chunk}`.toUpperCase();
}

test('a pipeline joins every kind of stage, and gives the value of the last', async () => {
  const result = await pipeline(['a', 'b'], new PassThrough(), upper, new TransformStream(), text);
  assert.equal(result, 'AB');
});

test('a failure anywhere destroys every stream with that error', async () => {
  for (const failing of [0, 1, 2]) {
    const streams = [new PassThrough(), new PassThrough(), new Writable({ write() {} })];
    const done = pipeline(streams);
    const error = new Error(`stage ${failing}`);
    streams[failing].destroy(error);
    await assert.rejects(done, error);
    assert.deepEqual(
      streams.map((each) => each.errored),
      [error, error, error],
    );
  }
});

test('an abort closes a generator at the head', async () => {
  const controller = new AbortController();
  let closed = false;
  async function* endless() {
    try {
      for (;;) yield 'x';
    } finally {
      closed = true;
    }
  }
  const sink = new Writable({ highWaterMark: 1, write: () => controller.abort() });
  await assert.rejects(pipeline(endless, sink, { signal: controller.signal }), {
    name: 'AbortError',
  });
  assert.ok(closed);
});

test('with end: false the destination stays open', async () => {
  const sink = new PassThrough();
  await pipeline(Readable.from(['a']), sink, { end: false });
  await pipeline(['b'], sink, { end: false });
  assert.equal(await text(sink.end('c')), 'abc');
});

test('finished() tells an early close from an end, also afterwards', async () => {
  const cut = new PassThrough().destroy();
  const whole = Readable.from([]).resume();
  await turn();
  await assert.rejects(finished(cut), { code: 'ERR_STREAM_PREMATURE_CLOSE' });
  await finished(whole);
});

test('finished() calls back in the context it was called in', async () => {
  const storage = new AsyncLocalStorage();
  const source = new PassThrough();
  const seen = new Promise((resolve) => {
    storage.run('asker', () => stream.finished(source, () => resolve(storage.getStore())));
  });
  storage.run('destroyer', () => source.destroy());
  assert.equal(await seen, 'asker');
});

test('a composed stream is written at its head and read at its tail', async () => {
  const composed = compose(new PassThrough(), upper, new PassThrough());
  composed.end('abc');
  assert.equal(await text(composed), 'ABC');
  assert.equal(await text(Readable.from(['x']).compose(upper)), 'X');
});

test('an error inside a composed stream comes out of it', async () => {
  const inner = new PassThrough();
  const composed = compose(new PassThrough(), inner);
  inner.destroy(new Error('inside'));
  await assert.rejects(finished(composed), /inside/);
});

test('Duplex.from() takes a pair, a promise, a blob and a consuming function', async () => {
  const inner = new PassThrough();
  assert.equal(await text(Duplex.from({ writable: inner, readable: inner }).end('pair')), 'pair');
  assert.deepEqual(await json(Duplex.from(Promise.resolve('[1]'))), [1]);
  assert.equal(await text(Duplex.from(new Blob(['blob']))), 'blob');
  let got;
  const consumer = Duplex.from(async (source) => {
    got = await text(source);
  });
  await finished(consumer.end('all'));
  assert.equal(got, 'all');
});

test('a consuming function that leaves early closes its stream', async () => {
  const consumer = Duplex.from(async () => {});
  consumer.write('unread');
  await assert.rejects(finished(consumer), { code: 'ABORT_ERR' });
});

test('map() keeps the order, and runs no more at once than it may', async () => {
  let [running, most] = [0, 0];
  async function slowly(n) {
    most = Math.max(most, ++running);
    for (let i = n; i < 8; i++) await turn();
    running--;
    return n * 2;
  }
  const doubled = await Readable.from([1, 2, 3, 4, 5, 6]).map(slowly, { concurrency: 3 }).toArray();
  assert.deepEqual([doubled, most], [[2, 4, 6, 8, 10, 12], 3]);
});

test('the operators agree with those of arrays', async () => {
  const numbers = [3, 1, 4, 1, 5, 9];
  const odd = (n) => n % 2 === 1;
  const source = () => Readable.from(numbers);
  for (const name of ['some', 'every', 'find'])
    assert.equal(await source()[name](odd), numbers[name](odd));
  assert.equal(await source().reduce((a, b) => a + b), 23);
  const chain = source()
    .filter(odd)
    .flatMap((n) => [n, n])
    .drop(1)
    .take(3);
  assert.deepEqual(await chain.toArray(), [3, 1, 1]);
  await assert.rejects(Readable.from([]).reduce(Math.max), { code: 'ERR_MISSING_ARGS' });
});
