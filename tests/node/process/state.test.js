// What a process can read and change about itself.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');
const { makeRandom } = require('../../support/random.js');
const { runScript, startScript } = require('../../support/script.js');

test('process.env behaves as a map of strings', () => {
  const random = makeRandom();
  const names = ['GYRE_A', 'gyre_a', '70707', 'гайр'];
  const model = new Map();
  for (let i = 0; i < 300; i++) {
    const name = random.pick(names);
    const value = random.pick([undefined, null, 7, '', 'a=b', '字']);
    if (random.chance(0.3)) {
      delete process.env[name];
      model.delete(name);
    } else {
      process.env[name] = value;
      model.set(name, `${value}`);
    }
    const named = random.pick(names);
    assert.deepEqual(
      [named in process.env, process.env[named]],
      [model.has(named), model.get(named)],
    );
  }
  process.env.GYRE_A = 'listed';
  assert.equal({ ...process.env }.GYRE_A, 'listed');
  for (const name of names) delete process.env[name];
});

test('setting TZ moves the clock', () => {
  const { stdout } = runScript(() => {
    for (process.env.TZ of ['Asia/Tokyo', 'UTC']) console.log(new Date(0).getHours());
  });
  assert.equal(stdout, '9\n0\n');
});

test('a later env file wins over an earlier one, and the environment over both', (t) => {
  const project = makeProject(t, { a: 'A=1\r\nB=1\r\nC=1\r\n', 'б.env': 'B=2\nC=2' });
  const show = ['-p', 'process.env.A + process.env.B + process.env.C'];
  const flags = ['--env-file=a', '--env-file-if-exists=none', '--env-file=б.env'];
  assert.equal(project.run([...flags, ...show], { env: { C: '3' } }).stdout, '123\n');
  const missing = project.run(['--env-file=none', ...show]);
  assert.equal(missing.status, 9);
  assert.match(missing.stderr, /none: not found/);
});

test('NODE_OPTIONS in an env file takes effect', (t) => {
  const project = makeProject(t, {
    '.env': 'NODE_OPTIONS=--title=named',
    'a.js': 'console.log(process.title, process.argv.slice(2), process.execArgv)',
  });
  const { stdout } = project.run(['--env-file=.env', 'a.js', '-x'], { env: {} });
  assert.equal(stdout, "named [ '-x' ] [ '--env-file=.env' ]\n");
});

test('a shared pipe is blocking again after an exit or a fatal signal', () => {
  for (const ending of ['', 'process.kill(process.pid); setInterval(Date, 9)']) {
    const line = `("$0" -e 'process.stdout; ${ending}'; grep flags /proc/self/fdinfo/1) | cat`;
    const flags = execFileSync('sh', ['-c', line, process.execPath], { stdio: 'pipe' });
    assert.equal(`${flags}`, 'flags:\t01\n');
  }
});

test('a program that logs for ever ends when its reader does', async () => {
  const child = startScript(() => setInterval(console.log, 1, 'more'));
  await once(child.stdout, 'data');
  child.stdout.destroy();
  assert.deepEqual(await once(child, 'exit'), [1, null]);
});

test('the title, the mask and the directory reach the system', () => {
  const { stdout } = runScript(() => {
    process.title = 'a new name';
    process.umask('027');
    process.chdir('/dev');
    const [title] = require('node:fs').readFileSync('/proc/self/cmdline', 'utf8').split('\0');
    const inChild = require('node:child_process').execSync('umask; pwd');
    console.log(`${title} ${process.umask()} ${process.cwd()} ${inChild}`);
  });
  assert.equal(stdout, 'a new name 23 /dev 0027\n/dev\n\n');
});

test('execve replaces the program and keeps the pid', () => {
  const program = () => process.execve('/bin/sh', ['sh', '-c', 'echo $$ $A'], { A: 'a' });
  const { stdout, pid } = runScript(program);
  assert.equal(stdout, `${pid} a\n`);
});

test('hrtime differences borrow from the seconds', () => {
  const [seconds] = process.hrtime();
  const [whole, nanoseconds] = process.hrtime([seconds - 10, 999_999_999]);
  assert.ok(whole >= 9 && nanoseconds >= 0 && nanoseconds < 1e9);
});

test('memoryUsage counts a new buffer', () => {
  const held = new ArrayBuffer(64 << 20);
  const { arrayBuffers, heapUsed, heapTotal, rss } = process.memoryUsage();
  assert.ok(arrayBuffers >= held.byteLength && heapUsed <= heapTotal && heapUsed < rss);
});

test('a report describes this process', () => {
  const { header, javascriptStack } = process.report.getReport(new Error('why'));
  assert.deepEqual([header.processId, header.cwd], [process.pid, process.cwd()]);
  assert.equal(javascriptStack.message, 'Error: why');
});

test('stdio works on files', (t) => {
  const project = makeProject(t, { in: 'from a file' });
  const files = [fs.openSync(project.path('in')), fs.openSync(project.path('out'), 'w')];
  runScript(() => console.log('first') ?? process.stdin.pipe(process.stdout), [], {
    stdio: [...files],
  });
  for (const fd of files) fs.closeSync(fd);
  assert.equal(fs.readFileSync(project.path('out'), 'utf8'), 'first\nfrom a file');
});

test('a full stdout does not stall the loop, and its order is kept', async () => {
  const program = () => {
    console.log('a'.repeat(2 ** 21));
    process.stdout.write('end');
    setImmediate(() => console.error('turned'));
  };
  const child = startScript(program);
  await once(child.stderr, 'data');
  const text = (await child.stdout.toArray()).join('');
  assert.ok(text === `${'a'.repeat(2 ** 21)}\nend`);
});

test('a paused stdin lets the process end', async () => {
  const child = startScript(() =>
    process.stdin.once('data', () => setImmediate(() => process.stdin.pause())),
  );
  child.stdin.write('one');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});
