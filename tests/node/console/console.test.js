// The Console class and the global console.
const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { Console } = require('node:console');
const { Writable } = require('node:stream');
const { test } = require('node:test');

function printed(use, options) {
  let text = '';
  const stdout = new Writable({
    write(chunk, _encoding, done) {
      text += chunk;
      done();
    },
  });
  use(new Console({ stdout, colorMode: false, ...options }));
  return text;
}

test('groups indent every line', () => {
  const text = printed(
    ({ group, groupEnd, log }) => {
      group('outer');
      log('a\nb');
      groupEnd();
      groupEnd();
      log('%s!', 'c');
    },
    { groupIndentation: 3 },
  );
  assert.strictEqual(text, 'outer\n   a\n   b\nc!\n');
});

test('counts, times, asserts and traces', () => {
  const text = printed((console) => {
    console.count();
    console.count();
    console.time('t');
    console.timeEnd('t');
    console.assert(true, 'unseen');
    console.assert(false, '%d apples', 2);
    console.trace('here');
  });
  assert.match(
    text,
    /^default: 1\ndefault: 2\nt: [\d.]+m?s\nAssertion failed: 2 apples\nTrace: here\n {4}at .*console\.test/,
  );
});

test('a table measures wide characters', () => {
  const rows = printed((console) => console.table([{ a: '你' }, 5])).split('\n');
  assert.deepStrictEqual(rows.slice(1, 5), [
    '│ (index) │ a    │ Values │',
    '├─────────┼──────┼────────┤',
    "│ 0       │ '你' │        │",
    '│ 1       │      │ 5      │',
  ]);
});

test('a subclass overrides what the other methods print through', () => {
  const seen = [];
  class Recording extends Console {
    log(text) {
      seen.push([this instanceof Recording, text]);
    }
  }
  const { count } = new Recording(new Writable());
  count('x');
  assert.deepStrictEqual(seen, [[true, 'x: 1']]);
});

test('a failing stream is ignored unless asked otherwise', async () => {
  const failing = new Writable({ write: (_chunk, _encoding, done) => done(new Error('full')) });
  new Console(failing).log('lost');
  await new Promise((resolve) => failing.on('close', resolve));
  const throwing = new Writable({ write: () => assert.fail('full') });
  assert.throws(() => new Console({ stdout: throwing, ignoreErrors: false }).log('a'), /full/);
});

test('the global console keeps its order and follows a replaced write', () => {
  const program = `
    console.log('first', 1);
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (text) => write(text.toUpperCase());
    console.log({ a: 'second' });
    console.error('third');`;
  const { stdout, stderr } = spawnSync(process.execPath, ['-e', program], {
    encoding: 'utf8',
    env: { ...process.env, FORCE_COLOR: '0' },
  });
  assert.deepStrictEqual([stdout, stderr], ["first 1\n{ A: 'SECOND' }\n", 'third\n']);
});
