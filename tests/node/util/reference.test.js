// Compares inspect, deep equality and assert's differences with the real Node's on seeded values.
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { answers } = require('./random-values.js');

const COUNT = 300;
const reference = process.env.GYRE_REFERENCE_NODE;

test('random values print and compare as they do in Node', {
  skip: !reference && 'run through ./dev',
}, () => {
  const printed = execFileSync(reference, [require.resolve('./random-values.js'), `${COUNT}`], {
    maxBuffer: 2 ** 28,
  });
  const expected = JSON.parse(printed);
  assert.strictEqual(expected.length, COUNT);
  for (const [i, answer] of answers(COUNT).entries()) {
    for (const [question, text] of Object.entries(answer)) {
      assert.strictEqual(
        text,
        expected[i][question],
        `value ${i}: ${question}, with ${answer.options}`,
      );
    }
  }
});
