// The mocks of node:test.
const assert = require('node:assert');
const { test } = require('node:test');
const timers = require('node:timers/promises');

test('a function records calls, results, errors and constructions', (t) => {
  const half = t.mock.fn((n) => (n % 2 ? assert.fail('odd') : n / 2));
  half.call('receiver', 4);
  assert.throws(() => half(1));
  const [first, second] = half.mock.calls;
  assert.deepStrictEqual(
    [first.this, first.arguments, first.result, second.error.message],
    ['receiver', [4], 2, 'odd'],
  );
  class Point {}
  const Mocked = t.mock.fn(Point);
  assert.ok(new Mocked() instanceof Point);
  assert.strictEqual(Mocked.mock.calls[0].target, Point);
});

test('an implementation may hold for one call or for a number of them', (t) => {
  const fn = t.mock.fn(
    () => 'original',
    () => 'mock',
    { times: 3 },
  );
  fn.mock.mockImplementationOnce(() => 'once', 1);
  assert.deepStrictEqual([fn(), fn(), fn(), fn()], ['mock', 'once', 'mock', 'original']);
});

test('methods, accessors and properties come back when their test ends', async (t) => {
  const object = {
    size: 1,
    greet: () => 'hello',
    get mood() {
      return 'calm';
    },
  };
  const state = () => [object.size, object.greet(), object.mood];
  await t.test('mocked', ({ mock }) => {
    const size = mock.property(object, 'size', 2);
    mock.method(object, 'greet', () => 'hi');
    mock.getter(object, 'mood', () => 'wild');
    assert.deepStrictEqual(state(), [2, 'hi', 'wild']);
    object.size = 3;
    assert.deepStrictEqual(
      size.mock.accesses.map(({ type, value }) => [type, value]),
      [
        ['get', 2],
        ['set', 3],
      ],
    );
  });
  assert.deepStrictEqual(state(), [1, 'hello', 'calm']);
});

test('timers fire in order as the clock is moved, and Date follows', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'Date'], now: 1000 });
  const fired = [];
  setTimeout(() => fired.push('timeout'), 25);
  clearTimeout(setTimeout(() => fired.push('cleared'), 5));
  const interval = setInterval(() => fired.push('interval'), 10);
  t.mock.timers.tick(30);
  clearInterval(interval);
  t.mock.timers.tick(30);
  assert.deepStrictEqual(fired, ['interval', 'interval', 'timeout', 'interval']);
  assert.deepStrictEqual(
    [Date.now(), new Date(), new Date(5)],
    [1060, new Date(1060), new Date('1970-01-01T00:00:00.005Z')],
  );
});

test('promised timers settle by the mock clock', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const controller = new AbortController();
  const late = timers.setTimeout(1e9, 'late');
  const abandoned = timers.setTimeout(1e9, 'never', { signal: controller.signal });
  controller.abort();
  t.mock.timers.runAll();
  await assert.rejects(abandoned, { name: 'AbortError' });
  assert.strictEqual(await late, 'late');
});
