// Programs whose output was recorded from Node 26 or Chromium 156. A case's first line states its
// rule, and docs/event-loop.md and docs/browser.md give the rules together.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { constants } = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { run } = require('../../support/gyre.js');

/** They pin one kind of job waiting for another, which lanes exist to prevent. */
const ONLY_WITH_ONE_QUEUE =
  /^(pool-four-jobs-hold-up-fs|pool-size-set-in-script|net-sockets-bypass-the-pool)\./;
const USES_THE_POOL = /^(fs-|pool-|net-sockets-bypass)/;

function outputOf(file, flags) {
  const { stdout, status, signal } = run([...flags, file]);
  const code = status ?? 128 + constants.signals[signal];
  return code === 0 ? stdout : `${stdout}exit ${code}\n`;
}

function check(file, flags) {
  const stem = file.replace(/\.\w+$/, '');
  const output = outputOf(file, flags);
  if (!fs.existsSync(`${stem}.outs`))
    return assert.equal(output, fs.readFileSync(`${stem}.out`, 'utf8'));
  const legal = fs.readFileSync(`${stem}.outs`, 'utf8').split('---\n');
  assert.ok(legal.includes(output), `Node never printed:\n${output}`);
}

for (const folder of ['node', 'reported'].map((name) => path.join(__dirname, 'fixtures', name))) {
  for (const name of fs.readdirSync(folder).filter((file) => /\.[cm]js$/.test(file))) {
    const file = path.join(folder, name);
    if (!ONLY_WITH_ONE_QUEUE.test(name)) test(name, () => check(file, []));
    if (USES_THE_POOL.test(name))
      test(`${name}, with one queue`, () => check(file, ['--pool', 'shared']));
  }
}

const browserCases = path.join(__dirname, 'fixtures/browser');
for (const name of fs.readdirSync(browserCases).filter((file) => file.endsWith('.js'))) {
  test(`${name}, in the browser host`, () =>
    check(path.join(browserCases, name), ['--host', 'browser']));
}
