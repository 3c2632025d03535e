// Each fixture's first line says what must be found: `KIND in FUNCTION`, or `nothing`.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { complete, launch } = require('../support/doctor.js');

const folder = path.join(__dirname, 'fixtures');
const SERVER = { 'server.js': "require('node:net').createServer().listen('socket').unref();" };
const WARNINGS = {
  'await-spin.cjs': /by promise recursion\n +at {2}waitUntilReady/,
  'big-json.cjs': /in JSON.parse\n +callback {2}onUpload/,
  'garbage.cjs': /in garbage collection\n +(at|callback) {2}collect/,
  'pool-backlog.cjs': /in the crypto lane\n +queued by {2}hashPassword/,
  'regex.cjs': /in a regular expression\n +at {2}isValidName/,
  'sync-hash.cjs': /in a synchronous native call .*\n +callback {2}onLogin/,
  'sync-loop.cjs': /by one long callback\n +at {2}sumPrimes/,
  'sync-wait.cjs': /in Atomics.wait\n +at {2}sleepSync/,
  'tick-recursion.cjs': /by nextTick recursion\n +at {2}drainQueue/,
};

for (const name of fs.readdirSync(folder)) {
  const file = path.join(folder, name);
  const [, kind, culprit] = /^\/\/ expect: (\w+)(?: in (\w+))?/.exec(fs.readFileSync(file, 'utf8'));

  test(`the doctor finds ${kind} in ${name}`, async (t) => {
    const run = await complete(t, {}, ['doctor', '--json', 'report.json', '--expose-gc', file]);
    const found = run
      .json('report.json')
      .findings.map((each) => `${each.kind} ${each.stack[0]?.function}`);
    if (kind === 'nothing') assert.ok(!found.some((each) => each.endsWith(' piece')), `${found}`);
    else assert.ok(found.includes(`${kind} ${culprit}`), `${found}`);
  });

  if (kind === 'nothing') continue;
  // Below the usual threshold, which a fast machine might finish within.
  test(`the watchdog explains ${name}`, async (t) => {
    const run = launch(t, SERVER, ['--stall-ms', '200', '--expose-gc', '-r', './server.js', file]);
    await run.until('stderr', WARNINGS[name]);
  });
}

test("the guide's changes cure the slow server's stalls", async (t) => {
  const read = (name) => fs.readFileSync(path.join(__dirname, '../..', name), 'utf8');
  const broken = read('examples/slow-server.js');
  let cured = broken;
  for (const [, before, after] of read('docs/doctor.md').matchAll(/^-( {2}.*)\n\+(.*)$/gm)) {
    cured = cured.replace(before, () => after);
  }
  async function stallsIn(source) {
    const run = await complete(t, { 'main.js': source }, [
      'doctor',
      '--json',
      'out.json',
      'main.js',
    ]);
    const places = run.json('out.json').findings.map(({ stack }) => stack[0]?.function);
    return ['isValidName', 'waitForCache'].filter((name) => places.includes(name));
  }
  assert.deepEqual(await stallsIn(broken), ['isValidName', 'waitForCache']);
  assert.deepEqual(await stallsIn(cured), []);
});
