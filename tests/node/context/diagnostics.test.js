// diagnostics_channel.
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { spawn } = require('node:child_process');
const diagnostics = require('node:diagnostics_channel');
const { test } = require('node:test');

function record(group) {
  const log = [];
  const stages = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
  group.subscribe(Object.fromEntries(stages.map((stage) => [stage, () => log.push(stage)])));
  return log;
}

test('a subscriber that leaves during a message does not cost the next one its turn', () => {
  const channel = diagnostics.channel('leaving');
  const heard = [];
  const leave = () => channel.unsubscribe(leave);
  channel.subscribe(leave);
  diagnostics.subscribe('leaving', (...args) => heard.push(args));
  channel.publish(1);
  assert.deepEqual(heard, [[1, 'leaving']]);
  assert.equal(channel.unsubscribe(leave), false);
});

test('each kind of trace passes through its stages', async () => {
  const tracing = diagnostics.tracingChannel('stages');
  const log = record(tracing);
  const trace = {};
  assert.equal(tracing.traceSync(Math.max, trace, null, 1, 2), 2);
  assert.deepEqual([log.splice(0), trace], [['start', 'end'], { result: 2 }]);
  await assert.rejects(
    tracing.tracePromise(() => Promise.reject(new Error('no'))),
    /no/,
  );
  assert.deepEqual(log.splice(0), ['start', 'end', 'error', 'asyncStart', 'asyncEnd']);
  await new Promise((done) => tracing.traceCallback(setImmediate, 0, {}, null, done));
  assert.deepEqual(log, ['start', 'end', 'asyncStart', 'asyncEnd']);
});

test('a bounded channel enters its stores for the length of the call', () => {
  const bounded = diagnostics.boundedChannel('bounded');
  const log = record(bounded);
  const storage = new AsyncLocalStorage();
  bounded.start.bindStore(storage, ({ id }) => id);
  assert.equal(
    bounded.run({ id: 7 }, () => storage.getStore()),
    7,
  );
  assert.deepEqual([log, storage.getStore()], [['start', 'end'], undefined]);
});

test('the library publishes to a channel that a program opened', () => {
  const seen = [];
  diagnostics.subscribe('child_process', (message) => seen.push(message.process));
  assert.deepEqual([spawn('true', { stdio: 'ignore' })], seen);
});
