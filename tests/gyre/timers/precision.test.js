const assert = require('node:assert/strict');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

test('no timer fires early', async () => {
  const random = makeRandom();
  const margins = random.array(2000, () => {
    const delay = random.integer(1, 20);
    const start = performance.now();
    return new Promise((resolve) =>
      setTimeout(() => resolve(performance.now() - start - delay), delay),
    );
  });
  assert.ok(Math.min(...(await Promise.all(margins))) >= 0);
});
