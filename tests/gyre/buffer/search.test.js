// Node takes minutes over this.
const assert = require('node:assert');
const { test } = require('node:test');

test('lastIndexOf copes with a long needle that repeats itself', () => {
  const needle = Buffer.alloc(2 ** 20);
  const haystack = Buffer.alloc(3 * needle.length);
  for (let at = needle.length + 5; at < haystack.length; at += 4) haystack[at] = 1;
  assert.strictEqual(haystack.lastIndexOf(needle), 5);
  assert.strictEqual(haystack.subarray(6).lastIndexOf(needle), -1);
});
