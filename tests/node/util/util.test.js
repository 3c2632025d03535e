// The smaller functions of node:util.
const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { describe, test } = require('node:test');
const util = require('node:util');
const { makeRandom } = require('../../support/random.js');

test('types look past prototypes and tags', () => {
  assert.strictEqual(util.types.isMap(Object.create(Map.prototype)), false);
  assert.strictEqual(util.types.isDate(Object.setPrototypeOf(new Date(), null)), true);
  assert.strictEqual(util.types.isUint8Array({ [Symbol.toStringTag]: 'Uint8Array' }), false);
  assert.strictEqual(util.types.isBoxedPrimitive(Object(1n)), true);
  assert.strictEqual(require('node:util/types'), util.types);
});

test('promisify and callbackify keep the receiver, the result and the error', async () => {
  const holder = {
    base: 1,
    add: util.promisify(function (n, done) {
      done(n < 0 ? new RangeError('negative') : null, this.base + n);
    }),
  };
  assert.strictEqual(await holder.add(2), 3);
  await assert.rejects(holder.add(-1), RangeError);
  assert.strictEqual(util.promisify(holder.add), holder.add);
  const error = await new Promise((resolve) => util.callbackify(() => Promise.reject(0))(resolve));
  assert.deepStrictEqual({ ...error }, { code: 'ERR_FALSY_VALUE_REJECTION', reason: 0 });
});

test('deprecate warns once for a code, and debuglog only for its sections', () => {
  const program = `
    for (const name of 'ab') util.deprecate(() => {}, name, 'DEP_X')();
    util.debuglog('app-db')('%d rows', 2);
    util.debuglog('other')('hidden');`;
  const { stderr, pid } = spawnSync(process.execPath, ['-e', program], {
    env: { ...process.env, NODE_DEBUG: 'app*' },
    encoding: 'utf8',
  });
  assert.deepStrictEqual(stderr.match(/DeprecationWarning.*/g), ['DeprecationWarning: a']);
  assert.deepStrictEqual(stderr.match(/^[A-Z-]+ \d+:.*/gm), [`APP-DB ${pid}: 2 rows`]);
});

test('getCallSites starts at its caller', () => {
  const caller = () => util.getCallSites(1);
  const [site, ...rest] = caller();
  assert.deepStrictEqual([site.functionName, site.scriptName, rest], ['caller', __filename, []]);
});

test('system errors have names and messages', () => {
  assert.deepStrictEqual(util.getSystemErrorMap().get(-2), ['ENOENT', 'no such file or directory']);
  assert.strictEqual(util.getSystemErrorName(-1e6), 'Unknown system error -1000000');
  assert.throws(() => util.getSystemErrorMessage(2), { code: 'ERR_OUT_OF_RANGE' });
});

test('styleText restores an outer style after an inner one', () => {
  const style = (format, text) => util.styleText(format, text, { validateStream: false });
  assert.strictEqual(
    style('red', `${style('#00f', 'a')}b`),
    '\x1b[31m\x1b[38;2;0;0;255ma\x1b[31mb\x1b[39m',
  );
  assert.throws(() => style('plaid', 'a'), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('parseEnv reads quotes, comments, exports and CRLF', () => {
  const text =
    '# note\r\nexport A = 1 # one\r\nB="x\\ny#" ignored\r\nC=\'two\r\nlines\'\r\nalone\r\nD=\r\n';
  assert.deepStrictEqual(
    { ...util.parseEnv(text) },
    { A: '1', B: 'x\ny#', C: 'two\nlines', D: '' },
  );
});

test('MIMEType normalises what it parses and refuses what it cannot write', () => {
  const type = new util.MIMEType(' Text/HTML ; Charset="a\\"b";charset=second;empty=;bare');
  assert.strictEqual(`${type}`, 'text/html;charset="a\\"b"');
  assert.throws(() => type.params.set('a', 'line\nbreak'), { code: 'ERR_INVALID_MIME_SYNTAX' });
  assert.throws(() => new util.MIMEType('text'), { code: 'ERR_INVALID_MIME_SYNTAX' });
});

test('diff keeps a longest common subsequence and rebuilds both sides', () => {
  const random = makeRandom();
  function common(a, b) {
    let above = Array(b.length + 1).fill(0);
    for (const x of a) {
      const row = [0];
      for (const [j, y] of b.entries())
        row.push(x === y ? above[j] + 1 : Math.max(row[j], above[j + 1]));
      above = row;
    }
    return above.at(-1);
  }
  for (let round = 0; round < 200; round++) {
    const [a, b] = random.array(2, () =>
      random.array(random.integer(0, 12), () => random.pick('xyz')),
    );
    const edits = util.diff(a, b);
    const without = (side) => edits.filter(([op]) => op !== side).map(([, text]) => text);
    assert.deepStrictEqual([without(-1), without(1)], [a, b]);
    assert.strictEqual(edits.filter(([op]) => op === 0).length, common(a, b));
  }
});

test('debounce answers a burst with its last call', async () => {
  const seen = [];
  const debounced = util.debounce((n) => seen.push(n) && n, 1);
  assert.deepStrictEqual(await Promise.all([debounced(1), debounced(2)]), [2, 2]);
  const dropped = debounced(3);
  debounced.cancel('enough');
  await assert.rejects(dropped, { name: 'AbortError', cause: 'enough' });
  assert.deepStrictEqual(seen, [2]);
});

test('throttle runs calls in order, one at a time if asked, and drops those past its queue', async () => {
  const throttled = util.throttle(async (n) => n, 1, 1, { concurrency: 1, maxPending: 2 });
  const settled = await Promise.allSettled([1, 2, 3, 4].map((n) => throttled(n)));
  assert.deepStrictEqual(
    settled.map(({ value, reason }) => value ?? reason.code),
    [1, 2, 3, 'ERR_THROTTLED'],
  );
});

describe('parseArgs', () => {
  const options = {
    force: { type: 'boolean', short: 'f' },
    name: { type: 'string', short: 'n', multiple: true },
    level: { type: 'string', default: 'low' },
  };
  const parse = (args, more) => util.parseArgs({ args, options, ...more });

  test('reads groups, attached values, negations and defaults', () => {
    const { values, positionals } = parse(['-fna', '--name=b', 'x', '--no-force', '--', '-y'], {
      allowPositionals: true,
      allowNegative: true,
    });
    assert.deepStrictEqual({ ...values }, { force: false, name: ['a', 'b'], level: 'low' });
    assert.deepStrictEqual(positionals, ['x', '-y']);
  });

  test('names each misuse', () => {
    assert.throws(() => parse(['--what']), { code: 'ERR_PARSE_ARGS_UNKNOWN_OPTION' });
    assert.throws(() => parse(['x']), { code: 'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL' });
    assert.throws(() => parse(['-n']), { message: "Option '-n, --name <value>' argument missing" });
    assert.throws(() => parse(['-n', '-f']), /ambiguous/);
  });
});
