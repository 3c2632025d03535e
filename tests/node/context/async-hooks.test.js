// AsyncLocalStorage, AsyncResource, hooks and domains.
const assert = require('node:assert/strict');
const { AsyncLocalStorage, AsyncResource, executionAsyncId } = require('node:async_hooks');
const fs = require('node:fs');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');
const { runScript } = require('../../support/script.js');

test('stores follow any chain of callbacks, and stay apart', async () => {
  const random = makeRandom();
  const storages = random.array(3, () => new AsyncLocalStorage({ defaultValue: 'none' }));
  const hops = [
    process.nextTick,
    queueMicrotask,
    setImmediate,
    (next) => setTimeout(next, 1),
    (next) => Promise.resolve().then(next),
    (next) => fs.stat('/', next),
  ];
  function walk(expected, steps, done) {
    const seen = storages.map((storage) => storage.getStore());
    if (steps === 0 || `${seen}` !== `${expected}`) return done([seen, expected]);
    const [which, value] = [random.integer(0, 2), random.pick([undefined, 1, 2, 3])];
    storages[which].run(value, random.pick(hops), () =>
      walk(expected.with(which, value), steps - 1, done),
    );
  }
  const walks = random.array(
    20,
    () => new Promise((done) => walk(['none', 'none', 'none'], 15, done)),
  );
  for (const [seen, expected] of await Promise.all(walks)) assert.deepEqual(seen, expected);
});

test('run, a scope and a snapshot each put the store back', () => {
  const storage = new AsyncLocalStorage();
  assert.throws(() => storage.run(1, assert.fail));
  const scope = storage.withScope(2);
  const snapshot = AsyncLocalStorage.snapshot();
  scope.dispose();
  assert.deepEqual([storage.getStore(), snapshot(() => storage.getStore())], [undefined, 2]);
});

test('a resource runs callbacks under its own id', () => {
  const resource = new AsyncResource('job', { triggerAsyncId: 5 });
  assert.equal(resource.bind(executionAsyncId)(), resource.asyncId());
  assert.notEqual(executionAsyncId(), resource.asyncId());
  assert.equal(resource.triggerAsyncId(), 5);
});

test('hooks see the life of timers and promises, even past an exception', () => {
  const { stdout } = runScript(() => {
    const types = new Map();
    const log = [];
    const note = (event) => (id) => types.has(id) && log.push(`${event} ${types.get(id)}`);
    require('node:async_hooks')
      .createHook({
        init(id, type, trigger) {
          if (type === 'Timeout' || (types.get(trigger) === 'Timeout' && type === 'PROMISE'))
            types.set(id, type);
          note('init')(id);
        },
        before: note('before'),
        after: note('after'),
        destroy: (id) => types.get(id) === 'Timeout' && note('destroy')(id),
        promiseResolve: note('resolve'),
      })
      .enable();
    process.on('uncaughtException', () => log.push('caught'));
    process.on('exit', () => console.log(log.join()));
    setTimeout(() => Promise.resolve().missing(), 1);
  });
  assert.equal(
    stdout,
    'init Timeout,before Timeout,init PROMISE,resolve PROMISE,caught,after Timeout,destroy Timeout\n',
  );
});

test('a domain takes the throws, error events and rejections of what began in it', () => {
  const { stdout, status } = runScript(() => {
    const domain = require('node:domain');
    const named = (name) =>
      domain.create().on('error', (error) => console.log(name, error.message));
    const fail = (message) => () => {
      throw new Error(message);
    };
    const emitter = named('a').run(() => new (require('node:events'))());
    emitter.emit('error', new Error('emitted'));
    named('b').run(() => setImmediate(fail('thrown')));
    named('c').run(() =>
      setImmediate(() => setImmediate(() => Promise.reject(new Error('rejected')))),
    );
    named('d').run(() => domain.create().on('error', fail('again')).run(fail('inner')));
  });
  assert.deepEqual([stdout, status], ['a emitted\nd again\nb thrown\nc rejected\n', 0]);
});
