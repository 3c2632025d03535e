const assert = require('node:assert/strict');
const { test } = require('node:test');
const { run } = require('../../support/gyre.js');

const REFUSALS = [
  [['--no-such-flag', 'a.js'], {}, 'bad option: --no-such-flag'],
  [
    ['--backend', 'select'],
    {},
    "invalid value for --backend: 'select' is not one of auto|epoll|io_uring",
  ],
  [
    ['--pool=lanes|shared'],
    {},
    "invalid value for --pool: 'lanes|shared' is not one of lanes|shared",
  ],
  [['--pool'], {}, '--pool requires an argument'],
  [['--require='], {}, '--require= requires an argument'],
  [['-c', '-e', '1'], {}, 'either --check or --eval can be used, not both'],
  [[], { NODE_OPTIONS: '--eval 1' }, '--eval is not allowed in NODE_OPTIONS'],
  [[], { GYRE_OPTIONS: '--title "a' }, 'invalid value for GYRE_OPTIONS (unterminated string)'],
];

for (const [args, env, message] of REFUSALS) {
  test(`refuses with "${message}"`, () => {
    const { status, stdout, stderr } = run(args, env);
    assert.deepEqual(
      { status, stdout, stderr },
      { status: 9, stdout: '', stderr: `gyre: ${message}\n` },
    );
  });
}

test('a missing file and a syntax error are named, with status 1', () => {
  const missing = run(['no such file.js']);
  assert.match(missing.stderr, /Cannot find module '.*no such file\.js'/);
  const broken = run(['-e', 'let a = ;']);
  assert.match(broken.stderr, /let a = ;\n {8}\^\n+SyntaxError/);
  assert.deepEqual([missing.status, broken.status], [1, 1]);
});

test('flags end at the first word that is none, or at --', () => {
  const show = 'JSON.stringify([process.execArgv.length, process.argv.slice(1)])';
  assert.equal(run(['--pool', 'shared', '-p', show, 'a', '--pool']).stdout, '[4,["a","--pool"]]\n');
  assert.equal(run(['-p', show, '--', '--help']).stdout, '[2,["--help"]]\n');
});

test('the command line wins over GYRE_OPTIONS, which wins over NODE_OPTIONS', () => {
  const env = { NODE_OPTIONS: '--title=a', GYRE_OPTIONS: '--title "b \\"c"' };
  assert.equal(run(['-p', 'process.title'], env).stdout, 'b "c\n');
  assert.equal(run(['--title', 'd', '-p', 'process.title'], env).stdout, 'd\n');
});

test("V8's flags reach V8", () => {
  assert.equal(run(['--expose_gc', '-p', 'typeof gc']).stdout, 'function\n');
  const hoarder = 'for (const all = [];;) all.push({ at: all.length })';
  assert.match(
    run(['--max-old-space-size=16', '-e', hoarder]).stderr,
    /JavaScript heap out of memory/,
  );
});

test('--help shows the flags, and every listed back end runs', () => {
  assert.match(run(['--help']).stdout, /--pool lanes\|shared/);
  const backends = run(['--list-backends']).stdout.trim().split('\n');
  assert.ok(backends.includes('epoll'));
  for (const backend of backends)
    assert.equal(run(['--backend', backend, '-p', '6 * 7']).stdout, '42\n');
});
