// A program that never lets go shows that the warning came while the loop was still held.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { HOSTILE, complete, hasControls, hold, launch } = require('../../support/doctor.js');
const { connect, get } = require('../../support/http.js');

const WHOLE_WARNING = /try {2}.*\n/;

const serverOf = (handler) => `const server = require('node:http').createServer(${handler});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

async function send(t, run, ...pieces) {
  const [port] = await run.until('stdout', /\d+/);
  const socket = connect(Number(port)).on('error', () => {});
  t.after(() => socket.destroy());
  for (const piece of pieces) await sleep(20, socket.write(piece));
}

async function warningOf(t, source, flags = ['--stall-ms', '100']) {
  const run = launch(t, { 'main.js': source }, [...flags, 'main.js']);
  await run.until('stderr', WHOLE_WARNING);
  return run.stderr;
}

describe('the watchdog', { concurrency: 3 }, () => {
  test('names the request without its query, past awaits and an AsyncLocalStorage', async (t) => {
    const source = `const storage = new (require('node:async_hooks').AsyncLocalStorage)();
function render() { ${hold(Infinity)}; }
${serverOf(`() => storage.run(1, async () => { await new Promise(setImmediate); render(); })`)}`;
    const run = launch(t, { 'main.js': source }, ['main.js']);
    await send(t, run, get('/report?token=secret'));
    await run.until('stderr', WHOLE_WARNING);
    assert.match(run.stderr, /held for .* by one long callback, in Atomics.wait\n/);
    assert.match(run.stderr, /serving {2}GET \/report\n +at {2}render \(.*main.js:2:\d+\)/);
    assert.match(run.stderr, /waiting {2}every client of 127.0.0.1:\d+/);
  });

  test('names the callback and the request of a native call that never returns', async (t) => {
    const source = serverOf(`(request) => request.resume().on('end', function onBody() {
  require('node:child_process').execFileSync('cat', { stdio: 'inherit' });
})`);
    const run = launch(t, { 'main.js': source }, ['main.js']);
    const head = 'PUT http://user:secret@a/upload HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\n\r\n';
    await send(t, run, head, 'x');
    await run.until('stderr', WHOLE_WARNING);
    assert.match(run.stderr, /in a synchronous native call/);
    assert.match(run.stderr, /serving {2}PUT \/upload\n +callback {2}onBody \(.*main.js:1:/);
    run.child.stdin.end();
    await run.until('stderr', /was held for .* in all/);
  });

  test('names a request that waited while thousands of others were answered', async (t) => {
    const source = `let release, answered = 0;
${serverOf(`async (request, response) => {
  if (request.url === '/patient') await new Promise((resolve) => { release = resolve; }), ${hold(Infinity)};
  response.end();
  if (++answered === 3000) release();
}`)}`;
    const run = launch(t, { 'main.js': source }, ['main.js']);
    await send(t, run, get('/patient'));
    const [port] = await run.until('stdout', /\d+/);
    const other = connect(Number(port)).on('error', () => {});
    t.after(() => other.destroy());
    other.on('data', () => other.write(get('/quick'))).write(get('/quick'));
    await run.until('stderr', WHOLE_WARNING);
    assert.match(run.stderr, /serving {2}GET \/patient\n/);
  });

  test('blames no request that has been answered', async (t) => {
    const handler = `(_, response) => { response.end(); setTimeout(() => ${hold(Infinity)}, 20); }`;
    const run = launch(t, { 'main.js': serverOf(handler) }, ['--stall-ms', '300', 'main.js']);
    await send(t, run, get('/done'));
    await run.until('stderr', /Await Atomics.waitAsync/);
    assert.doesNotMatch(run.stderr, /serving/);
  });

  for (const [kind, body] of [
    ['nextTick recursion', 'process.nextTick(again);'],
    ['promise recursion', 'for (;;) await null;'],
    ['promise recursion', 'queueMicrotask(again);'],
  ]) {
    test(`speaks unasked of ${body} that starves a timer`, async (t) => {
      const source = `setTimeout(() => {}, 1);\n(async function again() { ${body} })();`;
      const warning = await warningOf(t, source, []);
      assert.match(warning, new RegExp(`by ${kind}\\n +at {2}again \\(.*main.js:2:`));
      assert.match(warning, /waiting {2}a timer, .* late/);
    });
  }

  test('takes one long microtask for a long callback', async (t) => {
    const source = '(async function late() { await null; for (;;); })();';
    assert.match(await warningOf(t, source, ['--stall-ms=300']), /long callback\n +at {2}late/);
  });

  test('stays quiet in a tool, after a server has closed, and at --stall-ms 0', async (t) => {
    const listen = "require('node:net').createServer().listen(0, '127.0.0.1', function () {";
    const runs = await Promise.all([
      complete(t, {}, ['-e', `setTimeout(() => ${hold(700)}); setTimeout(() => {}, 5)`]),
      complete(t, {}, ['-e', `${listen} this.close(); ${hold(700)} })`]),
      complete(t, {}, ['--stall-ms', '0', '-e', `${listen} ${hold(700)}; this.close() })`]),
    ]);
    for (const { status, stderr } of runs) assert.deepEqual([status, stderr], [0, '']);
  });

  test('warns five times a minute, unless asked for every stall', async (t) => {
    const source = (ms) => `require('node:net').createServer().listen(0, '127.0.0.1').unref();
for (let i = 0; i < 7; i++) setTimeout(function each() { ${hold(ms)} }, 5);`;
    const runs = await Promise.all([
      complete(t, {}, ['-e', source(700)]),
      complete(t, {}, ['--stall-ms', '50', '-e', source(400)]),
    ]);
    const [usual, asked] = runs.map(({ stderr }) => stderr.match(/ each \(/g).length);
    assert.deepEqual([usual, asked], [5, 7]);
  });

  test('does not count a suspension', async (t) => {
    const source = `require('node:net').createServer().listen(0, '127.0.0.1').unref();
setTimeout(() => { console.log('here'); require('node:fs').readSync(0, Buffer.alloc(1)); });`;
    const run = launch(t, {}, ['--stall-ms', '2000', '-e', source]);
    await run.until('stdout', /here/);
    run.child.kill('SIGSTOP');
    await sleep(2500);
    run.child.kill('SIGCONT');
    await sleep(100);
    run.child.stdin.end();
    await run.closed;
    assert.equal(run.stderr, '');
  });

  test('leaves its thread asleep while the loop is', async (t) => {
    const run = launch(t, {}, ['-e', serverOf('() => {}')]);
    await run.until('stdout', /\d+/);
    const tasks = `/proc/${run.child.pid}/task`;
    const switches = () =>
      fs
        .readdirSync(tasks)
        .map((id) => fs.readFileSync(`${tasks}/${id}/status`, 'utf8'))
        .find((status) => status.includes('gyre-watchdog'))
        ?.match(/^voluntary_ctxt_switches:\s+(\d+)/m)[1];
    for (let before, tries = 0; before === undefined || before !== switches(); await sleep(300)) {
      assert.ok(++tries < 20, 'it keeps waking');
      before = switches();
    }
  });

  test('names the lane, and who filled it', async (t) => {
    const source = `require('gyre:loop').resizeLane('crypto', 1);
function hash() { require('node:crypto').pbkdf2('', '', 1e9, 8, 'sha256', () => {}); }
for (let i = 0; i < 4; i++) hash();`;
    const run = launch(t, {}, ['--stall-ms', '200', '-e', source]);
    await run.until(
      'stderr',
      /in the crypto lane\n +queued by {2}hash [\s\S]*3 jobs, behind 1 running/,
    );
  });

  test('watches each worker', async (t) => {
    const work = `setTimeout(function inside() { ${hold(Infinity)} })`;
    const source = `new (require('node:worker_threads').Worker)('${work}', { eval: true })`;
    const run = launch(t, {}, ['--stall-ms', '100', '-e', source]);
    await run.until('stderr', /gyre: in worker 1, the event loop .*\n +at {2}inside/);
  });

  test('follows a source map', async (t) => {
    const map = { version: 3, sources: ['../src/app.ts'], names: [], mappings: 'AAyCE' };
    const source = `setTimeout(function f() { ${hold(Infinity)} });\n//# sourceMappingURL=app.js.map`;
    const files = { 'out ü/app.js': source, 'out ü/app.js.map': map };
    const run = launch(t, files, ['--stall-ms', '100', 'out ü/app.js']);
    await run.until('stderr', /Await Atomics.waitAsync/);
    assert.ok(run.stderr.includes(`f (${run.project.path('src/app.ts')}:42:3)`), run.stderr);
  });

  test('prints a hostile name as text', async (t) => {
    const name = JSON.stringify(HOSTILE);
    const run = launch(t, {}, [
      '--stall-ms',
      '100',
      '-e',
      `({ ${name}() { ${hold(Infinity)} } })[${name}]()`,
    ]);
    await run.until('stderr', /Await Atomics.waitAsync/);
    assert.match(run.stderr, /\\x1b\[31m\\x9b\\u202e/);
    assert.ok(!hasControls(run.stderr));
  });

  test('refuses bad flags, naming the cause', async (t) => {
    for (const [args, cause] of [
      [['--stall-ms', '1s'], /--stall-ms: '1s' is not a whole number/],
      [['--metrics', '70000'], /--metrics: '70000' is not a port/],
      [['--trace', 'absent/out.json'], /cannot write absent\/out.json.*ENOENT/],
      [['doctor', '--html', 'absent/out.html'], /cannot write absent\/out.html.*ENOENT/],
    ]) {
      const { status, stdout, stderr } = await complete(t, {}, [...args, '-e', 'console.log(1)']);
      assert.deepEqual([status, stdout], [9, '']);
      assert.match(stderr, cause);
    }
  });
});

describe('SIGUSR1', () => {
  const source = `setInterval(function poll() {}, 1e6);\n${serverOf('() => {}')}`;

  test('lists what holds the loop, and the program goes on', async (t) => {
    const run = launch(t, { 'main.js': source }, ['main.js']);
    const [port] = await run.until('stdout', /\d+/);
    const list = `gyre: the event loop is held open by
  a server on 127.0.0.1:${port}
  an interval of 1000000 ms, from poll (main.js:1)
`;
    run.child.kill('SIGUSR1');
    await run.until('stderr', /poll.*\n/);
    run.child.kill('SIGUSR1');
    await run.until('stderr', /poll[\s\S]*poll.*\n/);
    assert.equal(run.stderr, list + list);
  });

  test('is left to a program that listens for it', async (t) => {
    const run = launch(t, {}, ['-e', `process.once('SIGUSR1', () => process.exit(3));${source}`]);
    await run.until('stdout', /\d+/);
    run.child.kill('SIGUSR1');
    assert.deepEqual([await run.closed, run.stderr], [[3, null], '']);
  });
});
