const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const v8 = require('node:v8');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');
const { runScript } = require('../../support/script.js');
const { randomValue } = require('../../support/values.js');

test('what is serialised comes back equal', () => {
  const random = makeRandom();
  for (let round = 0; round < 300; round++) {
    const value = [randomValue(random), random.bytes(round % 9)];
    assert.deepEqual(v8.deserialize(v8.serialize(value)), value, `seed ${random.seed}`);
  }
});

test("views are written in Node's format", () => {
  const views = [
    Buffer.of(1),
    Uint16Array.of(2),
    new DataView(new ArrayBuffer(0)),
    new BigInt64Array(),
  ];
  const written = 'ff0f41045c0a01015c040202005c09005c0b00240004';
  assert.equal(v8.serialize(views).toString('hex'), written);
  assert.deepEqual(v8.deserialize(Buffer.from(written, 'hex')), views);
});

test('input that is cut short throws', () => {
  const whole = v8.serialize({ text: 'abc', bytes: Buffer.from('abc'), map: new Map([[1, 2.5]]) });
  for (let size = 0; size < whole.length; size++) {
    assert.throws(() => v8.deserialize(whole.subarray(0, size)), Error);
  }
});

test('raw values and transferred buffers are read back in order', () => {
  const [sent, received] = [new ArrayBuffer(1), new ArrayBuffer(2)];
  const out = new v8.Serializer();
  out.writeHeader();
  out.transferArrayBuffer(3, sent);
  out.writeUint32(300);
  out.writeUint64(1, 2);
  out.writeDouble(-0.25);
  out.writeRawBytes(Buffer.from('raw'));
  out.writeValue(sent);
  const input = new v8.Deserializer(out.releaseBuffer());
  input.readHeader();
  input.transferArrayBuffer(3, received);
  assert.deepEqual(
    [input.readUint32(), input.readUint64(), input.readDouble(), `${input.readRawBytes(3)}`],
    [300, [1, 2], -0.25, 'raw'],
  );
  assert.equal(input.readValue(), received);
  assert.throws(() => input.readDouble(), /ReadDouble\(\) failed/);
  assert.throws(() => v8.serialize(() => {}), /could not be cloned/);
});

test('advanced IPC carries what JSON cannot', async (t) => {
  const at = scratch(t, { 'echo.js': "process.once('message', (m) => process.send(m))" });
  const child = fork(at('echo.js'), { serialization: 'advanced', execArgv: [] });
  const message = { big: 1n, map: new Map([[1, Buffer.from('x')]]), floats: Float32Array.of(0.5) };
  child.send(message);
  assert.deepEqual((await once(child, 'message'))[0], message);
});

test('the spaces add up to the heap', () => {
  const used = v8.getHeapSpaceStatistics().reduce((sum, space) => sum + space.space_used_size, 0);
  const { used_heap_size, heap_size_limit } = v8.getHeapStatistics();
  assert.ok(used > used_heap_size / 2 && used < heap_size_limit);
  assert.ok(v8.getHeapCodeStatistics().bytecode_and_metadata_size > 0);
  const { space_statistics: spaces, used_size_bytes } = v8.getCppHeapStatistics();
  assert.ok(spaces.length > 0);
  assert.equal(
    spaces.reduce((sum, space) => sum + space.used_size_bytes, 0),
    used_size_bytes,
  );
});

test('snapshots, queries and profiles see what the program does', (t) => {
  const program = () => {
    const v8 = require('node:v8');
    class Needle {}
    const heap = v8.startHeapProfile({ sampleInterval: 64 });
    const kept = Array.from({ length: 1000 }, () => new Needle());
    const { samples } = JSON.parse(heap.stop());
    const collections = new v8.GCProfiler();
    collections.start();
    v8.setFlagsFromString('--expose-gc');
    require('node:vm').runInNewContext('gc')();
    const kinds = collections.stop().statistics.map(({ gcType }) => gcType);
    const { strings } = JSON.parse(require('node:fs').readFileSync(v8.writeHeapSnapshot()));
    const counted = v8.queryObjects(Needle) === kept.length;
    console.log(
      samples.length > 0,
      kinds.includes('MarkSweepCompact'),
      strings.includes('Needle'),
      counted,
    );
  };
  assert.equal(runScript(program, [], { cwd: scratch(t)() }).stdout, 'true true true true\n');
});

test('a capture callback is asked before an abort that a flag has called for', () => {
  const { status, stdout } = runScript(() => {
    require('node:v8').setFlagsFromString('--abort-on-uncaught-exception');
    process.setUncaughtExceptionCaptureCallback(({ message }) => console.log(message));
    throw new Error('taken');
  });
  assert.deepEqual([status, stdout], [0, 'taken\n']);
});
