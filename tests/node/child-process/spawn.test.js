// Starting children, with and without waiting for them.
const assert = require('node:assert/strict');
const { exec, execFile, execFileSync, execSync, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');
const { runScript } = require('../../support/script.js');

const textOf = async (stream) => (await stream.toArray()).join('');

test('arguments reach the child as they are', () => {
  const random = makeRandom();
  const word = () =>
    random.array(random.integer(0, 6), () => random.pick([...'a $"\'\\*;\né字😀'])).join('');
  const words = random.array(200, word);
  const printed = execFileSync('printf', ['%s\\0', ...words], { encoding: 'utf8' });
  assert.deepEqual(printed.split('\0').slice(0, -1), words);
});

test('more input than a pipe holds comes back whole', async () => {
  const input = Buffer.alloc(900_000, makeRandom().bytes(997));
  assert.ok(spawnSync('cat', { input }).stdout.equals(input));
  const child = spawn('cat');
  child.stdin.end(input);
  assert.ok(Buffer.concat(await child.stdout.toArray()).equals(input));
});

test('the environment, the directory and argv0 are as asked', async () => {
  const env = Object.assign(Object.create({ A: 'inherited' }), { B: undefined, C: null });
  const child = spawn('/bin/sh', ['-c', 'echo $0 $A [$B] $C $(pwd)'], {
    env,
    cwd: '/dev',
    argv0: 'zero',
  });
  assert.equal(await textOf(child.stdout), 'zero inherited [] null /dev\n');
});

test('a program that cannot start gives an error and a close, and no exit', async () => {
  const child = spawn('no-such-program', ['x']);
  const events = [];
  for (const name of ['spawn', 'exit']) child.on(name, () => events.push(name));
  child.on('error', ({ code, syscall, spawnargs }) => events.push(code, syscall, spawnargs));
  events.push(await new Promise((resolve) => child.on('close', resolve)));
  assert.deepEqual(events, ['ENOENT', 'spawn no-such-program', ['x'], -2]);
  assert.equal(child.kill(), false);
});

test('one child can read another directly', async () => {
  const first = spawn('cat');
  const second = spawn('tr', ['a-z', 'A-Z'], { stdio: [first.stdout] });
  first.stdin.end('quiet');
  assert.equal(await textOf(second.stdout), 'QUIET');
  first.stdout.destroy();
});

test('pipes past the third work in both forms', async () => {
  const options = { stdio: ['ignore', 'ignore', 'ignore', 'ignore', 'pipe'], encoding: 'utf8' };
  assert.deepEqual(spawnSync('sh', ['-c', 'echo four >&4'], options).output, [
    null,
    null,
    null,
    null,
    'four\n',
  ]);
  assert.equal(await textOf(spawn('sh', ['-c', 'echo four >&4'], options).stdio[4]), 'four\n');
});

test('an abort kills the child and carries the reason', async () => {
  const child = spawn('cat', { signal: AbortSignal.abort('enough'), killSignal: 'SIGKILL' });
  const [error] = await once(child, 'error');
  assert.deepEqual([error.name, error.cause], ['AbortError', 'enough']);
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
});

test('the limits of time and size stop a child', async () => {
  const slow = spawnSync('sleep', ['60'], { timeout: 1 });
  assert.deepEqual([slow.error.code, slow.status, slow.signal], ['ETIMEDOUT', null, 'SIGTERM']);
  assert.equal(spawnSync('yes', { maxBuffer: 10 }).error.code, 'ENOBUFS');
  await assert.rejects(promisify(execFile)('sleep', ['60'], { timeout: 1 }), {
    killed: true,
    signal: 'SIGTERM',
  });
  await assert.rejects(promisify(execFile)('yes', { maxBuffer: 4 }), {
    code: 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER',
    stdout: 'y\ny\n',
  });
});

test('a failed command is named, with what it said', async () => {
  const command = 'echo out; echo err >&2; exit 3';
  const message = `Command failed: ${command}\nerr\n`;
  await assert.rejects(promisify(exec)(command), { message, code: 3, stdout: 'out\n' });
  assert.throws(() => execSync(command, { stdio: 'pipe' }), { message, status: 3 });
});

test('bad arguments are refused before anything starts', () => {
  assert.throws(() => spawn('a\0b'), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => spawn('true', { env: { A: '\0' } }), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => spawn('true', { stdio: 'piped' }), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => spawn('true', { stdio: ['ipc', 'ipc'] }), { code: 'ERR_IPC_ONE_PIPE' });
  assert.throws(() => spawnSync('true', { stdio: ['ipc'] }), { code: 'ERR_IPC_SYNC_FORK' });
  assert.throws(() => spawnSync('true', { killSignal: 'STOP' }), { code: 'ERR_UNKNOWN_SIGNAL' });
});

test("what an 'error' listener throws is not hidden by a 'close' listener", () => {
  const { stderr, status } = runScript(() => {
    const child = require('node:child_process').spawn('no such program', { stdio: 'inherit' });
    child.on('close', () => process.exit(7)).on('error', () => JSON.parse('{'));
  });
  assert.match(stderr, /SyntaxError/);
  assert.equal(status, 1);
});
