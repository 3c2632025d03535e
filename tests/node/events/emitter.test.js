// EventEmitter, and the functions of `events` that wait for one.
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const EventEmitter = require('node:events');
const { test } = require('node:test');
const { inherits } = require('node:util');
const { makeRandom } = require('../../support/random.js');

const { on, once } = EventEmitter;

test('an emit calls the listeners it began with, whatever they add or remove', () => {
  const random = makeRandom();
  const emitter = new EventEmitter().setMaxListeners(0);
  const model = [];
  let called = [];
  function change() {
    if (model.length > 0 && random.chance(0.5)) {
      emitter.off('x', model.splice(random.integer(0, model.length - 1), 1)[0]);
      return;
    }
    const listener = () => {
      called.push(listener);
      if (model.length < 20) change();
    };
    const first = random.chance(0.5);
    emitter[first ? 'prependListener' : 'on']('x', listener);
    model[first ? 'unshift' : 'push'](listener);
  }
  for (let round = 0; round < 300; round++) {
    change();
    const expected = [...model];
    called = [];
    assert.equal(emitter.emit('x'), expected.length > 0);
    assert.deepEqual(called, expected);
    assert.deepEqual(emitter.listeners('x'), model);
  }
});

test('a once listener runs once even when an earlier listener emits again', () => {
  const emitter = new EventEmitter();
  const seen = [];
  emitter.once('x', () => emitter.emit('x', 'inner'));
  emitter.once('x', (from) => seen.push(from));
  emitter.emit('x', 'outer');
  assert.deepEqual(seen, ['inner']);
});

test('names of Object.prototype are ordinary events', () => {
  const emitter = new EventEmitter();
  for (const name of ['__proto__', 'constructor', 'toString']) {
    assert.equal(emitter.emit(name), false);
    emitter.on(name, () => {});
    assert.equal(emitter.emit(name), true);
  }
  assert.deepEqual(emitter.eventNames(), ['__proto__', 'constructor', 'toString']);
});

test('old styles of inheritance give each object its own listeners', () => {
  function Inheriting() {
    EventEmitter.call(this);
  }
  inherits(Inheriting, EventEmitter);
  function Sharing() {
    EventEmitter.call(this);
  }
  Sharing.prototype = new EventEmitter();
  const makers = [
    () => new Inheriting(),
    () => new Sharing(),
    () => Object.assign(() => {}, EventEmitter.prototype),
    () => Object.create(EventEmitter.prototype),
  ];
  for (const make of makers) {
    const [first, second] = [make(), make()];
    first.on('x', assert.ok);
    assert.equal(first._events.x, assert.ok);
    assert.equal(second.listenerCount('x'), 0);
  }
});

test('an unheard error is shown to the monitor, then thrown', () => {
  const emitter = new EventEmitter();
  const seen = [];
  emitter.on(EventEmitter.errorMonitor, (error) => seen.push(error));
  assert.throws(() => emitter.emit('error', 'plain'), {
    code: 'ERR_UNHANDLED_ERROR',
    message: "Unhandled error. ('plain')",
    context: 'plain',
  });
  assert.deepEqual(seen, ['plain']);
});

test('captureRejections turns a rejected listener into an error event', async () => {
  const emitter = new EventEmitter({ captureRejections: true });
  emitter.on('x', () => Promise.reject(new Error('late')));
  emitter.emit('x');
  assert.equal((await once(emitter, 'error'))[0].message, 'late');
});

test('once() leaves no listener behind when it is aborted', async () => {
  const emitter = new EventEmitter();
  const controller = new AbortController();
  const waiting = once(emitter, 'x', { signal: controller.signal });
  controller.abort('why');
  await assert.rejects(waiting, { name: 'AbortError', cause: 'why' });
  assert.deepEqual(emitter.eventNames(), []);
});

test('on() pauses its source when it falls behind, and gives queued events before an error', async () => {
  const calls = [];
  const source = Object.assign(new EventEmitter(), {
    pause: () => calls.push('pause'),
    resume: () => calls.push('resume'),
  });
  const events = on(source, 'x', { highWaterMark: 2 });
  for (const value of [1, 2, 3]) source.emit('x', value);
  for (const value of [1, 2, 3]) assert.deepEqual((await events.next()).value, [value]);
  assert.deepEqual(calls, ['pause', 'resume']);
  source.emit('x', 4);
  source.emit('error', new Error('broken'));
  assert.deepEqual((await events.next()).value, [4]);
  await assert.rejects(events.next(), /broken/);
  assert.equal((await events.next()).done, true);
});

test('EventEmitterAsyncResource emits in the context it was made in', () => {
  const storage = new AsyncLocalStorage();
  const emitter = storage.run('made', () => new EventEmitter.EventEmitterAsyncResource('Q'));
  let seen;
  emitter.on('x', () => {
    seen = storage.getStore();
  });
  storage.run('emitted', () => emitter.emit('x'));
  assert.equal(seen, 'made');
});
