// Runs small projects with --test, and checks their reports and exit codes.
const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

const PRELUDE =
  "const { test, describe, it, before, after, beforeEach, afterEach } = require('node:test');\n";

/** Writes the files, and gives a function that runs the runtime among them. */
function project(t, files) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'test runner '));
  t.after(() => fs.rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), name.endsWith('.js') ? PRELUDE + text : text);
  }
  const { NODE_TEST_CONTEXT: _context, FORCE_COLOR: _color, ...env } = process.env;
  return (...args) => spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
}

const results = ({ stdout }) => stdout.match(/^ *(not )?ok .*/gm);
const TAP = '--test-reporter=tap';

test('hooks surround tests from the outside in', (t) => {
  const run = project(t, {
    'a.js': `
      const log = (text) => (t) => console.error(text, t.name);
      beforeEach(log('outer'));
      after(log('end'));
      describe('suite', () => {
        before(log('before'));
        after(log('after'));
        beforeEach(log('inner'));
        afterEach(log('each'));
        it('one', log('body'));
        it.skip('two', log('body'));
      });`,
  });
  const { stderr, status } = run('a.js');
  assert.strictEqual(
    stderr,
    'before suite\nouter one\ninner one\nbody one\neach one\nafter suite\nend <root>\n',
  );
  assert.strictEqual(status, 0);
});

test('each way of failing fails its own test and no other', (t) => {
  const outcome = project(t, {
    'a.js': `
      test('callback', (t, done) => setImmediate(done, new Error()));
      test('uncaught', (t, done) => setImmediate(() => { throw new Error(); }));
      test('timeout', { timeout: 1 }, () => new Promise(() => {}));
      test('plan', { plan: 2 }, (t) => t.assert.ok(true));
      test('parent', (t) => t.test('child', () => { throw undefined; }));
      describe('hook', () => { before(() => { throw new Error(); }); it('unrun'); });
      test('fine # really');`,
  })(TAP, 'a.js');
  assert.deepStrictEqual(outcome.stdout.match(/(?<=failureType: ')\w+/g), [
    'testCodeFailure',
    'uncaughtException',
    'testTimeoutFailure',
    'testCodeFailure',
    'testCodeFailure',
    'subtestsFailed',
    'cancelledByParent',
    'hookFailed',
  ]);
  assert.strictEqual(results(outcome).at(-1), 'ok 7 - fine \\# really');
  assert.strictEqual(outcome.status, 1);
});

test('a failure after its test has ended fails the run, and one marked todo does not', (t) => {
  const run = project(t, {
    'late.js': "test('a', () => { setTimeout(() => { throw new Error('late'); }); });",
    'todo.js': "test.todo('a', () => { throw new Error(); });",
  });
  assert.deepStrictEqual(
    [run('--test', 'late.js').status, run('--test', 'todo.js').status],
    [1, 0],
  );
});

test('concurrent tests overlap and are reported in order', (t) => {
  const outcome = project(t, {
    'a.js': `
      const { promise, resolve } = Promise.withResolvers();
      describe('both', { concurrency: 2 }, () => {
        it('waits', () => promise);
        it('releases', () => resolve());
      });`,
  })(TAP, 'a.js');
  assert.deepStrictEqual(results(outcome), [
    '    ok 1 - waits',
    '    ok 2 - releases',
    'ok 1 - both',
  ]);
});

test('names and only select tests', (t) => {
  const run = project(t, {
    'a.js': "test('red'); describe('box', () => { it('green'); it.only('blue'); });",
  });
  const selected = (flag) =>
    results(run('--test', TAP, flag, 'a.js')).map((line) => line.split(' ').at(-1));
  assert.deepStrictEqual(selected('--test-name-pattern=/BOX GREEN/i'), ['green', 'box']);
  assert.deepStrictEqual(selected('--test-skip-pattern=box'), ['red']);
  assert.deepStrictEqual(selected('--test-only'), ['blue', 'box']);
});

test('files are discovered, and one that dies is a failure', (t) => {
  const outcome = project(t, {
    'a.test.js': "test('a', () => process.stdout.write('no line end'));",
    'b_test.js': 'process.exit(3);',
    'test/深い/c.js': "test('c');",
    'helper.js': "test('not a test file');",
    'node_modules/d.test.js': "test('not ours');",
  })('--test', TAP, '--test-concurrency=3');
  assert.deepStrictEqual(results(outcome), ['ok 1 - a', 'not ok 2 - b_test.js', 'ok 3 - c']);
  assert.match(outcome.stdout, /exitCode: 3/);
  assert.strictEqual(outcome.status, 1);
});

test('every reporter shows a failure from another process', (t) => {
  const run = project(t, {
    'a.js': "test('a<b', () => require('assert').deepStrictEqual(new Set([1]), new Set([2])));",
    'own.mjs': `export default async function* (events) {
      for await (const { type, data } of events) if (type === 'test:fail') yield data.details.error.cause.operator;
    }`,
  });
  const report = (name) => run('--test', `--test-reporter=${name}`, 'a.js').stdout;
  assert.match(
    report('spec'),
    /✖ failing tests:\n\ntest at a\.js:2:1\n✖ a<b .*\+ {3}1\n {2}- {3}2/s,
  );
  assert.match(report('dot'), /^X\n\nFailed tests:/);
  assert.match(report('junit'), /<testcase name="a&lt;b".*<failure type="testCodeFailure"/s);
  assert.strictEqual(report('./own.mjs'), 'deepStrictEqual');
});

test('run() gives a stream of events', (t) => {
  const { stdout } = project(t, {
    'a.js': "test('a');",
    'main.js': `require('node:test').run({ files: ['a.js'] })
      .on('test:pass', ({ name }) => console.error(name))
      .compose(require('node:test/reporters').dot).pipe(process.stdout);`,
  })('main.js');
  assert.strictEqual(stdout, '.\n');
});

test('snapshots are written on request and compared afterwards', (t) => {
  const run = project(t, {
    'a.js': "test('a', (t) => t.assert.snapshot({ text: '`\\\\' + process.argv[2] }));",
  });
  const statuses = [
    ['a.js', 'x'],
    ['--test-update-snapshots', 'a.js', 'x'],
    ['a.js', 'x'],
    ['a.js', 'y'],
  ].map((args) => run(...args).status);
  assert.deepStrictEqual(statuses, [1, 0, 0, 1]);
});
