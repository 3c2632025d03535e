const assert = require('node:assert/strict');
const inspector = require('node:inspector');
const { Session } = require('node:inspector/promises');
const { test } = require('node:test');

function connected(t) {
  const session = new Session();
  session.connect();
  t.after(() => session.disconnect());
  return session;
}

test('a session must be connected, once', () => {
  const session = new inspector.Session();
  assert.throws(() => session.post('Profiler.enable'), { code: 'ERR_INSPECTOR_NOT_CONNECTED' });
  session.connect();
  assert.throws(() => session.connect(), { code: 'ERR_INSPECTOR_ALREADY_CONNECTED' });
  session.disconnect();
  assert.equal(inspector.url(), undefined);
});

test('the processor profile names a busy function', async (t) => {
  const session = connected(t);
  await session.post('Profiler.enable');
  await assert.rejects(session.post('Profiler.stop'), { code: 'ERR_INSPECTOR_COMMAND' });
  await session.post('Profiler.start');
  (function busy() {
    for (const before = process.cpuUsage(); process.cpuUsage(before).user < 60_000; );
  })();
  const { profile } = await session.post('Profiler.stop');
  assert.ok(profile.nodes.some((node) => node.callFrame.functionName === 'busy'));
});

test('the heap profile names a function that allocates', async (t) => {
  const session = connected(t);
  await session.post('HeapProfiler.startSampling', { samplingInterval: 256 });
  const kept = (function hoard() {
    const objects = [];
    while (objects.length < 2000) objects.push({ index: objects.length });
    return objects;
  })();
  const { profile } = await session.post('HeapProfiler.stopSampling');
  assert.match(JSON.stringify(profile.head), /"hoard"/);
  assert.equal(kept.length, 2000);
});

test('a heap snapshot comes in chunks', async (t) => {
  const session = connected(t);
  let json = '';
  session.on('HeapProfiler.addHeapSnapshotChunk', ({ params }) => {
    json += params.chunk;
  });
  await session.post('HeapProfiler.takeHeapSnapshot', null);
  assert.ok(JSON.parse(json).snapshot.node_count > 1000);
});
