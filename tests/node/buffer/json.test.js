const assert = require('node:assert');
const { test } = require('node:test');

test('toJSON does not believe a huge length', () => {
  const bytes = Object.defineProperty(Buffer.from([1, 2]), 'length', { value: 1e9 });
  assert.deepStrictEqual(bytes.toJSON(), { type: 'Buffer', data: [1, 2] });
});

test('toJSON gives every byte of a short buffer and of a long one', () => {
  for (const length of [0, 3, 2 ** 24 + 1]) {
    const bytes = Buffer.alloc(length, 'abc');
    assert.ok(bytes.equals(Uint8Array.from(bytes.toJSON().data)));
  }
});
