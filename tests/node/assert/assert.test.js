// What each assertion accepts, and what it says when it does not.
const assert = require('node:assert');
const { test } = require('node:test');

process.env.FORCE_COLOR = '0';

function failureOf(fn) {
  try {
    fn();
  } catch (error) {
    return error;
  }
  throw new Error('the assertion held');
}

test('ok quotes the call that failed', () => {
  const list = [];
  const { message } = failureOf(() => assert.ok(list.includes(')')));
  assert.strictEqual(
    message,
    "The expression evaluated to a falsy value:\n\n  assert.ok(list.includes(')'))\n",
  );
});

test('the error describes the comparison and starts its stack at the caller', () => {
  const error = failureOf(() => assert.strictEqual(1, 2));
  assert.deepStrictEqual(
    { ...error },
    {
      generatedMessage: true,
      code: 'ERR_ASSERTION',
      actual: 1,
      expected: 2,
      operator: 'strictEqual',
      diff: 'simple',
    },
  );
  assert.match(
    error.stack,
    /^AssertionError \[ERR_ASSERTION\]: .*\n\n1 !== 2\n\n {4}at .*assert\.test/,
  );
});

test('a message may be a format, a function or an error', () => {
  const own = new RangeError();
  assert.strictEqual(failureOf(() => assert.equal(1, 2, '%d left', 3)).message, '3 left');
  assert.strictEqual(failureOf(() => assert.equal(1, 2, (a, b) => `${a}/${b}`)).message, '1/2');
  assert.strictEqual(
    failureOf(() => assert.equal(1, 2, own)),
    own,
  );
});

test('throws checks by class, pattern, properties and function', () => {
  const thrower = () => {
    throw Object.assign(new TypeError('bad input'), { code: 7 });
  };
  for (const expected of [
    TypeError,
    /bad/,
    { code: 7, message: /input$/ },
    ({ code }) => code === 7,
  ]) {
    assert.throws(thrower, expected);
  }
  for (const expected of [RangeError, /good/, { code: '7' }, { missing: undefined }, () => 1]) {
    assert.strictEqual(failureOf(() => assert.throws(thrower, expected)).operator, 'throws');
  }
  assert.strictEqual(
    failureOf(() => assert.throws(() => {})).message,
    'Missing expected exception.',
  );
  assert.strictEqual(failureOf(() => assert.doesNotThrow(thrower, RangeError)).code, 7);
});

test('rejects tells a rejection with undefined from none', async () => {
  await assert.rejects(Promise.reject());
  await assert.rejects(assert.rejects(Promise.resolve()), {
    message: 'Missing expected rejection.',
  });
  await assert.rejects(
    assert.doesNotReject(() => 1),
    { code: 'ERR_INVALID_RETURN_VALUE' },
  );
});

test('deep equality sees cycles, holes and members in any order', () => {
  const ring = (label) => {
    const node = { label };
    node.next = new Set([node]);
    return node;
  };
  assert.deepStrictEqual(ring(1), ring(1));
  assert.notDeepStrictEqual(ring(1), ring(2));
  assert.notDeepStrictEqual(Array(1), [undefined]);
  assert.deepStrictEqual(
    new Map([
      [{}, 1],
      [{}, 2],
    ]),
    new Map([
      [{}, 2],
      [{}, 1],
    ]),
  );
  assert.notDeepStrictEqual(new Set([[1], [1]]), new Set([[1], [2]]));
  assert.notDeepStrictEqual(new URL('http://a.test'), new URL('http://b.test'));
  assert.deepStrictEqual(new Proxy([1], {}), [1]);
});

test('partial equality wants array items in order', () => {
  assert.partialDeepStrictEqual({ list: [1, { a: 1, b: 2 }, 3], more: 1 }, { list: [{ a: 1 }, 3] });
  assert.strictEqual(
    failureOf(() => assert.partialDeepStrictEqual([1, 2], [2, 1])).code,
    'ERR_ASSERTION',
  );
});

test('strict mode and the Assert class choose the comparison', () => {
  assert.equal(1, '1');
  assert.strictEqual(
    failureOf(() => require('node:assert/strict').equal(1, '1')).operator,
    'strictEqual',
  );
  new assert.Assert({ skipPrototype: true }).deepEqual(new (class A {})(), {});
  assert.strictEqual(
    failureOf(() => new assert.Assert().deepEqual(new (class A {})(), {})).operator,
    'deepStrictEqual',
  );
});
