const assert = require('node:assert/strict');
const { test } = require('node:test');
const timers = require('node:timers/promises');
const { makeRandom } = require('../../support/random.js');

test('timers of one duration fire in order, and cleared ones never', async () => {
  const random = makeRandom();
  const fired = [];
  const plans = random.array(500, (id) => ({
    id,
    delay: random.integer(1, 6),
    cleared: random.chance(0.3),
  }));
  const handles = plans.map((plan) => setTimeout(() => fired.push(plan), plan.delay));
  for (const { id, cleared } of plans)
    if (cleared) clearTimeout(random.chance(0.5) ? handles[id] : +handles[id]);
  await timers.setTimeout(7);
  await timers.setTimeout(1);
  const byDelay = (list) => list.toSorted((a, b) => a.delay - b.delay);
  assert.deepEqual(byDelay(fired), byDelay(plans.filter((plan) => !plan.cleared)));
});

test('refresh() revives a timer that has fired, and not one that was cleared', async () => {
  let calls = 0;
  const timer = setTimeout(() => calls++, 1);
  await timers.setTimeout(1);
  timer.refresh();
  await timers.setTimeout(1);
  assert.equal(calls, 2);
  clearTimeout(timer.refresh());
  timer.refresh();
  await timers.setTimeout(1);
  assert.equal(calls, 2);
});

test('a duration whose timers were all cleared serves new ones', async () => {
  const fired = [];
  for (const delay of [20, 30, 20]) clearTimeout(setTimeout(() => fired.push('cleared'), delay));
  await timers.setTimeout(25);
  clearTimeout(setTimeout(() => fired.push('cleared'), 20));
  for (const delay of [1, 20, 60]) setTimeout(() => fired.push(delay), delay);
  await timers.setTimeout(60);
  assert.deepEqual(fired, [1, 20, 60]);
});

test('callbacks get their arguments, and their handle as `this`', async () => {
  for (const schedule of [
    (call) => setTimeout(call, 1, 'a', 'b'),
    (call) => setImmediate(call, 'a', 'b'),
  ]) {
    const { promise, resolve } = Promise.withResolvers();
    const handle = schedule(function (...args) {
      resolve([this, args]);
    });
    const [receiver, args] = await promise;
    assert.equal(receiver, handle);
    assert.deepEqual(args, ['a', 'b']);
  }
});

test('a signal ends a promised wait and a promised interval', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const waiting = assert.rejects(timers.setTimeout(60_000, null, { signal }), {
    name: 'AbortError',
    cause: 'why',
  });
  await assert.rejects(
    async () => {
      for await (const value of timers.setInterval(1, 'why', { signal })) controller.abort(value);
    },
    { code: 'ABORT_ERR' },
  );
  await waiting;
});

test('a callback that is no function is refused', () => {
  for (const schedule of [
    setTimeout,
    setInterval,
    setImmediate,
    process.nextTick,
    queueMicrotask,
  ]) {
    assert.throws(() => schedule('code'), { code: 'ERR_INVALID_ARG_TYPE' });
  }
});

test('a stack overflow inside nextTick loses no tick, however many are queued', async () => {
  for (let waiting = 0; waiting < 70; waiting++) {
    let ran = 0;
    const tick = () => ran++;
    function queueFromTheBrink() {
      try {
        queueFromTheBrink();
      } catch {
        process.nextTick(tick);
      }
    }
    for (let i = 0; i < waiting; i++) process.nextTick(tick);
    queueFromTheBrink();
    await new Promise(setImmediate);
    assert.equal(ran, waiting + 1);
  }
});
