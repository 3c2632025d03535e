// Tokens, and the command line of `gyre explore`. tests/explore has the longer searches.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { findFailure, findNoFailure, projectOf } = require('../../support/explore.js');

function trustsATimer() {
  let found = false;
  require('node:fs').stat('.', () => (found = true));
  setTimeout(() => {
    console.log(found, Math.random(), Date.now(), performance.now());
    process.exitCode = found ? 0 : 3;
  }, 30);
}

test('a failure is told with its lines, and repeats to the last digit', (t) => {
  const project = projectOf(t, trustsATimer);
  const { report, replay, token } = findFailure(project, ['main.js']);
  assert.match(report, /ended with status 3[\s\S]*It takes 1 departure/);
  assert.match(
    report,
    /the timer at main\.js:3 finished before the stat at main\.js:2|the stat at main\.js:2 finished after the timer at main\.js:3/,
  );
  assert.match(token, /^g1[\w-]{10,40}$/);
  for (let round = 0; round < 2; round++) {
    const { status, stdout, stderr } = project.run(replay);
    assert.deepEqual({ status, stderr }, { status: 3, stderr: '' });
    assert.ok(report.includes(`  | ${stdout}`), stdout);
  }

  project.write('main.js', 'setImmediate(() => {})');
  const changed = project.run(replay);
  assert.equal(changed.status, 9);
  assert.match(changed.stderr, /no longer matches this token/);
});

test('a token of the first format still replays', (t) => {
  const { status, stdout, stderr } = projectOf(t, trustsATimer).run([
    '--replay',
    'g1AZziwNkGqO8yAwAAAAIA0IYDN9Sh',
    'main.js',
  ]);
  assert.deepEqual({ status, stderr }, { status: 3, stderr: '' });
  assert.match(stdout, /^false /);
});

test('bad input is named', (t) => {
  const project = projectOf(t, () => console.log('ran'));
  const cases = [
    [['--replay', 'g1AZziwNkGqO8yAwAAAAIA0IYDN9Sh'.slice(0, -2)], /token is damaged: check/],
    [['--replay', 'ü'], /token is damaged: check/],
    [['--replay', 'g2AAAAAAAAAAAAAA'], /from a later release/],
    [['explore', '--runs', '0'], /--runs: '0' is not a whole number/],
    [['explore', '--max-delay', '1.5'], /--max-delay: '1.5' is not a whole number/],
    [
      ['explore', '--replay', 'g1AZziwNkGqO8yAwAAAAIA0IYDN9Sh'],
      /--replay is not a flag of `gyre explore`/,
    ],
  ];
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = project.run([...args, 'main.js']);
    assert.deepEqual({ status, stdout }, { status: 9, stdout: '' });
    assert.match(stderr, message);
  }
});

test('Math.random() is seeded, and varied', (t) => {
  const project = projectOf(t, () => {
    const [one, other] = [Math.random() < 0.1, Math.random() < 0.1];
    if (one !== other) throw new Error('unlucky');
  });
  const { report, replay } = findFailure(project, ['main.js']);
  assert.match(report, /depends on the numbers that Math\.random\(\) gave/);
  assert.match(project.run(replay).stderr, /unlucky/);
});

test('what cannot be controlled runs for real, with one notice', (t) => {
  const project = projectOf(t, () => {
    console.log(crypto.randomUUID());
    require('node:child_process').execSync('true');
    process.exitCode = process.argv[2];
  });
  const notice = 'gyre: gyre cannot control secure random bytes, so the replay may differ\n';
  const { stderr } = findNoFailure(project, ['--runs', '3', 'main.js', '0']);
  assert.equal(stderr.replace(/^Run .*\n/gm, ''), notice);
  const { replay } = findFailure(project, ['--runs', '1', 'main.js', '4']);
  const [one, other] = [project.run(replay), project.run(replay)];
  assert.deepEqual([one.status, one.stderr], [4, notice]);
  assert.notEqual(one.stdout, other.stdout);
  assert.match(project.run(replay.with(-1, '0')).stderr, /token names ended with status 4/);
});

test('each kind of hang fails, and replays', (t) => {
  const cases = [
    ['require("net").createServer().listen(0, "127.0.0.1")', /nothing left that could happen/],
    ['setInterval(() => {}, 1000)', /past the limit \(--max-steps\)/, '--max-steps', '100'],
    ['Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', /real time/, '--timeout', '1'],
  ];
  const project = projectOf(t, () => {});
  for (const [text, message, ...flags] of cases) {
    project.write('main.js', text);
    const { report, replay } = findFailure(project, [...flags, 'main.js']);
    assert.match(report, message);
    const { status, stderr } = project.run(replay);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});
