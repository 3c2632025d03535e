const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { HOSTILE, complete, hasControls, hold, launch } = require('../../support/doctor.js');

const DOCTOR = ['doctor', '--json', 'report.json'];

async function reportOf(t, source, name = 'main.js', files = {}) {
  const run = await complete(t, { [name]: source, ...files }, [...DOCTOR, name]);
  return { ...run, report: run.json('report.json') };
}

/** On a loaded machine, starting up may be a finding too. */
const findingIn = ({ findings }, name) => findings.find(({ stack }) => stack[0]?.function === name);

describe('gyre doctor', { concurrency: 3 }, () => {
  test('lists findings worst first, groups repeats, and weights lag by time', async (t) => {
    const source = `function short() { ${hold(200)}; }
function long() {
  ${hold(1500)};
}
for (const callback of [short, long, short]) setTimeout(callback, 20);
setTimeout(() => { process.chdir('/'); console.log('done'); process.exitCode = 4; }, 3000);`;
    const { report, status, stdout, stderr, project } = await reportOf(t, source);
    assert.deepEqual([status, stdout, report.version, report.endedBy], [4, 'done\n', 1, 'drain']);
    const { kind, ms, stack, source: excerpt } = report.findings[0];
    assert.deepEqual([kind, stack[0].function, stack[0].line], ['blocked', 'long', 3]);
    assert.equal(stack[0].file, project.path('main.js'));
    assert.match(excerpt.lines[3 - excerpt.firstLine], /1500/);
    assert.ok(ms > 1200, `${ms}`);
    assert.equal(findingIn(report, 'short').count, 2);
    const [{ lag, phases, asleepMs, elapsedMs }] = report.threads;
    assert.ok(lag.p99 > 1400 && phases.timers > 1800, JSON.stringify(report.threads));
    const accounted = Object.values(phases).reduce((sum, each) => sum + each, asleepMs);
    assert.ok(Math.abs(accounted - elapsedMs) < 0.1);
    assert.match(stderr, /1\. One long callback held the loop for .*, in Atomics.wait\n/);
  });

  test('names the await that the loop drained under, and no other promise', async (t) => {
    const source = `new Promise(() => {}).then(() => {});
async function connect() {
  for (let i = 0; i < 1000; i++) await null;
  await new Promise((resolve) => setTimeout(resolve, 1));
  await new Promise(() => {});
}
await connect();`;
    const { report, status } = await reportOf(t, source, 'main.mjs');
    const awaits = report.pendingAwaits.map((frame) => `${frame.function}:${frame.line}`);
    assert.deepEqual([status, awaits], [13, ['connect:5', ':7']]);
    assert.match(report.verdict, /during the await in connect \(main.mjs:5\)/);
  });

  test('at Ctrl-C, says what held the loop open and where each was created', async (t) => {
    const source = `function serve() { require('node:net').createServer().listen(0, '127.0.0.1', ready); }
function ready() { for (let i = 0; i < 3; i++) setInterval(() => {}, 1e6); console.log('up'); }
setInterval(() => {}, 1e5).unref();
serve();`;
    const run = launch(t, { 'main.js': source }, [...DOCTOR, 'main.js']);
    await run.until('stdout', /up/);
    run.child.kill('SIGINT');
    assert.deepEqual(await run.closed, [null, 'SIGINT']);
    const { holders, endedBy } = run.json('report.json');
    const found = holders.map(({ type, count, stack }) => [type, count, stack[0].function]);
    assert.deepEqual(found, [
      ['TCPServerWrap', 1, 'serve'],
      ['Timeout', 3, 'ready'],
    ]);
    assert.equal(endedBy, 'SIGINT');
  });

  for (const [name, body] of [
    ['a loop', 'for (;;);'],
    ['a native call', "require('node:fs').readSync(0, Buffer.alloc(1));"],
    ['a loop, under a listener', `process.on('SIGINT', () => {}); ${hold(Infinity)};`],
  ]) {
    test(`reports at Ctrl-C while stuck in ${name}`, async (t) => {
      const source = `setTimeout(function stuck() { ${body} })`;
      const run = launch(t, {}, [...DOCTOR, '--stall-ms', '200', '-e', source]);
      await run.until('stderr', / stuck /);
      run.child.kill('SIGINT');
      assert.deepEqual(await run.closed, [null, 'SIGINT']);
      assert.equal(findingIn(run.json('report.json'), 'stuck').kind, 'blocked');
    });
  }

  test('lets a program that listens for Ctrl-C end in its own time', async (t) => {
    const source = `const timer = setInterval(() => {}, 1e6);
process.once('SIGINT', () => setTimeout(() => { console.log('closed'); clearInterval(timer); }, 200));
console.log('up');`;
    const run = launch(t, {}, [...DOCTOR, '-e', source]);
    await run.until('stdout', /up/);
    run.child.kill('SIGINT');
    assert.deepEqual([await run.closed, run.stdout], [[0, null], 'up\nclosed\n']);
    assert.equal(run.json('report.json').endedBy, 'drain');
  });

  test('reports after a crash, whatever the program has done to the built-ins', async (t) => {
    const source = `setTimeout(function crash() { ${hold(300)};
  JSON.stringify = Array.prototype.sort = null; throw new Error('boom'); })`;
    const { report, status, stderr } = await reportOf(t, source);
    assert.deepEqual([status, report.endedBy], [1, 'exit']);
    assert.match(stderr, /boom/);
    assert.ok(findingIn(report, 'crash'));
  });

  test('covers workers, whether they have ended or not', async (t) => {
    const source = `const { Worker } = require('node:worker_threads');
new Worker('./ended.js').on('exit', () => {
  new Worker('./stuck.js').on('message', () => setTimeout(process.exit, 400));
});`;
    const { report } = await reportOf(t, source, 'main.js', {
      'ended.js': `setTimeout(function first() { ${hold(300)}; })`,
      'stuck.js': `setTimeout(function second() {
  require('node:worker_threads').parentPort.postMessage(0); ${hold(Infinity)}; })`,
    });
    assert.deepEqual(
      report.threads.map(({ name }) => name),
      ['main', 'worker 1', 'worker 2'],
    );
    assert.equal(findingIn(report, 'first').thread, 'worker 1');
    assert.equal(findingIn(report, 'second').thread, 'worker 2');
  });

  test('shows the original source from an inline map', async (t) => {
    const sourcesContent = ['// one\nconst original = wait();\n'];
    const map = { version: 3, sources: ['gone.ts'], sourcesContent, names: [], mappings: 'AACA' };
    const source = `setTimeout(function f() { ${hold(300)}; });
//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
    const { stderr } = await reportOf(t, source);
    assert.match(stderr, /at {2}f \(gone.ts:2\)[\s\S]*> 2 {2}const original = wait\(\);/);
  });

  test('keeps hostile names and paths as text in every form', async (t) => {
    const name = JSON.stringify(HOSTILE);
    const file = `${HOSTILE.replace('\\', '')}.js`;
    const source = `setTimeout({ ${name}() { ${hold(300)}; /* \u001b[2J */ } }[${name}]);`;
    const flags = ['--html', 'report.html', '--trace', 'trace.json'];
    const run = await complete(t, { [file]: source }, [...DOCTOR, ...flags, file]);
    const read = (path) => fs.readFileSync(run.project.path(path), 'utf8');
    assert.equal(findingIn(run.json('report.json'), HOSTILE).stack[0].file, run.project.path(file));
    assert.ok(run.json('trace.json').traceEvents.some((event) => event.name === HOSTILE));
    const { stdout } = await complete(t, { [file]: source }, ['explain', file]);
    assert.match(stdout, /timer <\/script>/);
    const saved = ['report.json', 'report.html', 'trace.json'].map(read);
    for (const text of [run.stderr, stdout, ...saved]) assert.ok(!hasControls(text));
    for (const text of saved) assert.doesNotMatch(text, /<\/script|<img/);
  });
});
