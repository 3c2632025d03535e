// Web streams, and their adapters to and from Node's.
const assert = require('node:assert/strict');
const { Duplex, PassThrough, Readable, Writable, isDisturbed, isErrored } = require('node:stream');
const { buffer, text } = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { inspect } = require('node:util');
const { gzipSync } = require('node:zlib');

test('data survives a trip through both adapters', async () => {
  assert.equal(await text(Readable.fromWeb(Readable.toWeb(Readable.from(['a', 'b'])))), 'ab');
  const sink = new PassThrough();
  const [got] = await Promise.all([
    text(sink),
    pipeline(['c', 'd'], Writable.fromWeb(Writable.toWeb(sink))),
  ]);
  assert.equal(got, 'cd');
  assert.equal(await text(Duplex.fromWeb(new TransformStream()).end('ef')), 'ef');
});

test('errors and cancellation cross the adapters', async () => {
  const source = new PassThrough();
  const reading = Readable.toWeb(source).getReader().read();
  source.destroy(new Error('from node'));
  await assert.rejects(reading, /from node/);

  const { promise: reason, resolve: cancel } = Promise.withResolvers();
  Readable.fromWeb(new ReadableStream({ cancel }))
    .on('error', () => {})
    .destroy(new Error('enough'));
  assert.equal((await reason).message, 'enough');
});

test('an unread web stream holds its source back', async () => {
  let made = 0;
  Readable.toWeb(
    new Readable({
      read() {
        this.push(Buffer.alloc(65536, made++));
      },
    }),
  );
  for (let i = 0; i < 20; i++) await turn();
  assert.ok(made > 0 && made < 8, `${made} chunks were made`);
});

test("Node's questions work on web streams without locking them", async () => {
  const { promise: started, resolve: start } = Promise.withResolvers();
  const source = new ReadableStream({ start });
  const controller = await started;
  const done = finished(source);
  assert.deepEqual([source.locked, isDisturbed(source), isErrored(source)], [false, false, false]);
  assert.match(inspect(source), /^ReadableStream { locked: false, state: 'readable'/);
  controller.error(new Error('broken'));
  await assert.rejects(done, /broken/);
  assert.ok(isErrored(source));
});

test("misuse has Node's error codes", () => {
  const source = new ReadableStream();
  source.getReader();
  assert.throws(() => source.getReader(), { name: 'TypeError', code: 'ERR_INVALID_STATE' });
  assert.throws(() => new ReadableStream({ pull: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => ReadableStream.prototype.tee.call({}), { code: 'ERR_INVALID_THIS' });
  assert.throws(() => new ReadableStreamDefaultController(), { code: 'ERR_ILLEGAL_CONSTRUCTOR' });
});

test('text streams join halves of a character', async () => {
  const encoded = ReadableStream.from(['a\ud83c', '\udf89', '\ud83c']).pipeThrough(
    new TextEncoderStream(),
  );
  const bytes = [...(await buffer(encoded))].map((byte) => Uint8Array.of(byte));
  assert.equal(
    await text(ReadableStream.from(bytes).pipeThrough(new TextDecoderStream())),
    'a🎉\ufffd',
  );
});

test('compression streams undo each other', async () => {
  const data = 'to and fro '.repeat(50_000);
  for (const format of ['deflate', 'deflate-raw', 'gzip', 'brotli']) {
    const packed = new Blob([data]).stream().pipeThrough(new CompressionStream(format));
    assert.equal(await text(packed.pipeThrough(new DecompressionStream(format))), data);
  }
});

test('a cut or overlong compressed stream is a TypeError', async () => {
  const whole = gzipSync('data');
  for (const parts of [[whole.subarray(0, -1)], [whole, whole]]) {
    const unpacked = ReadableStream.from(parts).pipeThrough(new DecompressionStream('gzip'));
    await assert.rejects(text(unpacked), TypeError);
  }
});

test('as JSON, a stream is an empty object', () => {
  assert.equal(JSON.stringify([new ReadableStream(), new WritableStream()]), '[{},{}]');
});

test('a string is a source like any other iterable', async () => {
  assert.deepEqual(await Array.fromAsync(ReadableStream.from('ab')), ['a', 'b']);
});
