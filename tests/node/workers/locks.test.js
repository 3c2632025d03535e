const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { locks } = require('node:worker_threads');
const { makeRandom } = require('../../support/random.js');

const forever = () => new Promise(() => {});

test('locks are granted in order, and an exclusive one is held alone', async () => {
  const random = makeRandom();
  const modes = random.array(200, () => random.pick(['shared', 'shared', 'exclusive']));
  const [inside, order] = [[], []];
  let mostInside = 0;
  const visit = (mode, index) =>
    navigator.locks.request('room', { mode }, async (lock) => {
      order.push(index);
      mostInside = Math.max(mostInside, inside.push(lock.mode));
      await turn();
      assert.ok(inside.length === 1 || !inside.includes('exclusive'), `seed ${random.seed}`);
      inside.pop();
      return index;
    });
  const indices = [...modes.keys()];
  assert.deepEqual([await Promise.all(modes.map(visit)), order], [indices, indices]);
  assert.ok(mostInside > 1);
  assert.deepEqual(await locks.query(), { held: [], pending: [] });
});

test('a request may decline to wait, give up, or steal', async () => {
  const robbed = assert.rejects(locks.request('a', forever), { name: 'AbortError' });
  assert.equal(await locks.request('a', { ifAvailable: true }, (lock) => lock), null);
  const controller = new AbortController();
  const abandoned = locks.request('a', { signal: controller.signal }, assert.fail);
  const { held, pending } = await locks.query();
  assert.deepEqual([held[0].name, pending[0].mode], ['a', 'exclusive']);
  controller.abort(new RangeError());
  await assert.rejects(abandoned, RangeError);
  assert.equal(await locks.request('a', { steal: true }, (lock) => lock.name), 'a');
  await robbed;
});

test('a callback that throws lets go, and bad options are refused', async () => {
  await assert.rejects(
    locks.request('b', async () => JSON.parse('')),
    SyntaxError,
  );
  assert.ok(await locks.request('b', { ifAvailable: true }, Boolean));
  await assert.rejects(locks.request('-b', Boolean), { name: 'NotSupportedError' });
  await assert.rejects(locks.request('b', { mode: 'mine' }, Boolean), TypeError);
});
