// Exploring under --test, under Mocha and in the browser host.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const {
  environment,
  findFailure,
  findNoFailure,
  listOutputs,
  projectOf,
} = require('../support/explore.js');
const { root } = require('../support/gyre.js');
const { makeProject } = require('../support/project.js');

const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
const guide = read('docs/explore.md');
const store = read('examples/flaky/store.js');
const storeTest = read('examples/flaky/store.test.js');

/** By the diff that the guide shows. */
function repaired() {
  const lines = /```diff\n([\s\S]*?)```/.exec(guide)[1].split(/(?<=\n)/);
  const side = (sign) => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('');
  return store.replace(side('-'), side('+'));
}

function checkReplay(project, replay, output) {
  const { status, stdout, stderr } = project.run(replay, environment());
  assert.equal(status, 1);
  assert.match(stdout + stderr, output);
  assert.doesNotMatch(stderr, /^gyre: /m);
}

test("--test takes the guide's flaky test to its fix", (t) => {
  const project = makeProject(t, {
    'a sound.test.js': "require('node:test')('is sound', () => {})",
    'store.js': store,
    'store.test.js': storeTest,
  });
  const { report, replay } = findFailure(project, ['--runs', '100', '--test']);
  assert.match(report, /^a sound\.test\.js\nNo failure/);
  const story = /It takes [\s\S]*?\n\nTo see/.exec(report)[0];
  assert.ok(guide.includes(story), story);
  checkReplay(project, replay, /'red' !== 'blue'/);

  project.write('store.js', repaired());
  findNoFailure(project, ['--runs', '60', '--test', 'store.test.js']);
});

test("Mocha's tests are explored within its time-out", (t) => {
  const mocha = path.join(__dirname, 'node_modules/mocha/bin/mocha.js');
  const spec = storeTest
    .replace("const { test } = require('node:test');", '')
    .replace(/test\((.*) async \(t\)/, 'it($1 async ()')
    .replace(/t\.after\(/, "process.on('exit', ");
  const project = makeProject(t, { 'store.js': store, 'test/store.js': spec.replace('./', '../') });
  const { report, replay } = findFailure(project, [mocha]);
  assert.match(report, /the readFile at store\.js:8 finished after/);
  checkReplay(project, replay, /1 failing/);

  project.write('store.js', repaired());
  findNoFailure(project, ['--runs', '25', mocha, '--timeout', '200']);
});

test('a frame may fall before or after a timer', (t) => {
  for (const delay of [0, 10, 20]) {
    const project = makeProject(t, {
      'main.js': `requestAnimationFrame(() => console.log('frame'));
        setTimeout(() => console.log('timer'), ${delay});
        queueMicrotask(() => console.log('microtask'));`,
    });
    const outputs = listOutputs(project, ['--runs', '80', '--host', 'browser', 'main.js']);
    assert.deepEqual([...outputs.keys()].sort(), [
      'microtask\nframe\ntimer\n',
      'microtask\ntimer\nframe\n',
    ]);
  }
});

test('a page that counts on a zero timer beating the frame fails', (t) => {
  const project = projectOf(t, () => {
    let model;
    requestAnimationFrame(() => console.log(model.title));
    setTimeout(() => (model = { title: 'ready' }));
  });
  const { report, replay } = findFailure(project, ['--host', 'browser', 'main.js']);
  assert.match(report, /the timer at main\.js:3 finished after the frame callback at main\.js:2/);
  checkReplay(project, replay, /TypeError/);
});
