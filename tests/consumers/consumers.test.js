// Builds outside projects on libgyre in each of the usual ways, with the system's own compiler and
// CMake, and runs the examples.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const root = join(import.meta.dirname, '../..');
const cwd = mkdtempSync(join(tmpdir(), 'gyre consumers '));
const prefix = join(cwd, 'prefix');
const env = {
  PATH: '/usr/bin:/bin',
  PKG_CONFIG_PATH: join(prefix, 'lib/pkgconfig'),
  CMAKE_BUILD_PARALLEL_LEVEL: process.env.GYRE_JOBS ?? `${availableParallelism()}`,
};

const run = (command, ...args) => promisify(execFile)(command, args, { cwd, env });

// Unoptimised, and a folder at a time, which takes a fraction of the time.
async function build(source, folder, ...options) {
  const quickly = ['-DCMAKE_BUILD_TYPE=None', '-DCMAKE_UNITY_BUILD=ON'];
  await run('cmake', '-S', source, '-B', folder, ...quickly, ...options);
  await run('cmake', '--build', folder);
}

const linesOf = (input) => {
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
};

async function serve(t, program) {
  const server = spawn(join(cwd, program), ['0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => server.kill('SIGKILL'));
  const port = Number((await linesOf(server.stdout)()).match(/\d+/));
  return { server, call: () => connect(port, '127.0.0.1') };
}

async function assertEchoes(t, program) {
  const { call } = await serve(t, program);
  const bytes = Buffer.from(Uint32Array.from({ length: 500_000 }, (_, index) => index).buffer);
  const replies = await Promise.all([call(), call()].map((client) => buffer(client.end(bytes))));
  assert.ok(replies.every((reply) => reply.equals(bytes)));
}

before(async () => {
  await build(root, 'library');
  await run('cmake', '--install', 'library', '--prefix', 'elsewhere');
  renameSync(join(cwd, 'elsewhere'), prefix);
  rmSync(join(cwd, 'library'), { recursive: true });
});
after(() => rmSync(cwd, { recursive: true }));

test('find_package builds the examples', async (t) => {
  await build(join(root, 'examples/libgyre'), 'examples', `-DCMAKE_PREFIX_PATH=${prefix}`);

  await t.test('echo', (t) => assertEchoes(t, 'examples/echo'));

  await t.test('chat', async (t) => {
    const { server, call } = await serve(t, 'examples/chat');
    const first = linesOf(call());
    assert.equal(await first(), 'you are guest 1');
    const second = call().resume();
    second.write('hel');
    assert.equal(await first(), 'guest 2 has joined');
    second.end('lo\nall\n');
    for (const line of ['guest 2: hello', 'guest 2: all', 'guest 2 has left']) {
      assert.equal(await first(), line);
    }
    const exit = once(server, 'exit');
    server.kill('SIGINT');
    assert.equal(await first(), 'goodbye');
    assert.deepEqual(await exit, [0, null]);
  });

  await t.test('hash', async () => {
    writeFileSync(join(cwd, 'ö file'), 'foobar');
    writeFileSync(join(cwd, 'empty'), '');
    await assert.rejects(run('examples/hash', 'ö file', 'missing', 'empty'), {
      code: 1,
      stdout: '85944171f73967e8  ö file\ncbf29ce484222325  empty\n',
      stderr: 'hash: missing: no such file or directory\n',
    });
  });
});

test('pkg-config gives the flags', async (t) => {
  const compile = 'eval "g++ -std=c++23 \\"\\$0\\" -o echo $(pkg-config --cflags --libs gyre)"';
  await run('sh', '-c', compile, join(root, 'examples/libgyre/echo.cpp'));
  await assertEchoes(t, 'echo');
});

test('FetchContent brings the library, with its watchdog and simulator', async () => {
  // A repository of the files as they are now, committed or not.
  const repository = join(cwd, 'repository');
  for (const part of ['CMakeLists.txt', 'cmake', 'include', 'src']) {
    cpSync(join(root, part), join(repository, part), { recursive: true });
  }
  const git = (...args) => run('git', '-C', repository, ...args);
  await git('init', '--initial-branch=main');
  await git('add', '.');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'All');

  const url = `-DGYRE_URL=${pathToFileURL(repository)}`;
  await build(join(import.meta.dirname, 'fetch'), 'fetched', url);
  const { stdout } = await run('fetched/outsider');
  assert.match(stdout, /crunch_numbers\(\)/);
  assert.match(stdout, /^race: job \d .*\nreplayed: fails$/m);
});
