// What a container does to a process, rebuilt from namespaces that need no root.
const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { start } = require('../support/gyre.js');
const { scratch } = require('../support/scratch.js');

const MIB = 1024 * 1024;

async function signalProcessOne(t, program, signal) {
  const namespace = ['--map-root-user', '--pid', '--fork', '--kill-child'];
  const script = `${program}; setInterval(() => {}, 1000); console.log(process.pid)`;
  const command = [...namespace, process.execPath, '-e', script];
  const { child, line, exited } = await start(t, 'unshare', command);
  assert.equal(line, '1');
  const inner = fs.readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
  assert.match(inner, /^\d+ $/);
  process.kill(Number(inner), signal);
  return (await exited)[0];
}

test('SIGTERM and SIGINT end process 1, unless the program listens for them', async (t) => {
  const listen = 'process.on("SIGTERM", () => process.exit(3))';
  assert.equal(await signalProcessOne(t, '', 'SIGTERM'), 143);
  assert.equal(await signalProcessOne(t, '', 'SIGINT'), 130);
  assert.equal(await signalProcessOne(t, listen, 'SIGTERM'), 3);
  assert.equal(
    await signalProcessOne(t, `${listen}.removeAllListeners("SIGTERM")`, 'SIGTERM'),
    143,
  );
});

/** Runs gyre with `files` in place of /sys/fs/cgroup, as a member of `groups`. */
function limitsUnder(t, groups, files) {
  const at = scratch(t, { ...files, groups });
  const script = `JSON.stringify({
    cores: os.availableParallelism(),
    memory: process.constrainedMemory(),
    heap: v8.getHeapStatistics().heap_size_limit,
  })`;
  const mount = 'mount --bind "$1" /sys/fs/cgroup && mount --bind "$1/groups" /proc/$$/cgroup';
  const shell = ['sh', '-c', `${mount} && exec "$2" -p "$3"`, 'sh', at(), process.execPath, script];
  return JSON.parse(execFileSync('unshare', ['--map-root-user', '--mount', ...shell]));
}

const LAYOUTS = {
  'version 2, in a container': [
    '0::/\n',
    { 'cpu.max': '50000 100000\n', 'memory.max': `${512 * MIB}\n` },
  ],
  'version 2, set on an ancestor': [
    '0::/a.slice/b.service\n',
    {
      'a.slice/cpu.max': '100000 100000\n',
      'a.slice/memory.max': `${512 * MIB}\n`,
      'a.slice/b.service/cpu.max': 'max 100000\n',
      'a.slice/b.service/memory.max': 'max\n',
    },
  ],
  'version 1, in a container that sees only its own group': [
    '4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/\n',
    {
      'cpu/cpu.cfs_quota_us': '100000\n',
      'cpu/cpu.cfs_period_us': '100000\n',
      'memory/memory.limit_in_bytes': `${512 * MIB}\n`,
    },
  ],
  'version 1, on the host': [
    '4:memory:/job\n3:cpuset:/other\n2:cpuacct,cpu:/job\n',
    {
      'cpu/job/cpu.cfs_quota_us': '100000\n',
      'cpu/job/cpu.cfs_period_us': '100000\n',
      'memory/memory.limit_in_bytes': '9223372036854771712\n',
      'memory/job/memory.limit_in_bytes': `${512 * MIB}\n`,
    },
  ],
};

for (const [layout, [groups, files]] of Object.entries(LAYOUTS)) {
  test(`cores and the heap follow the limits of cgroups: ${layout}`, (t) => {
    const { cores, memory, heap } = limitsUnder(t, groups, files);
    assert.deepEqual({ cores, memory }, { cores: 1, memory: 512 * MIB });
    assert.ok(heap > 128 * MIB && heap < 512 * MIB, `a heap of ${heap}`);
  });
}

test('a seccomp filter that denies io_uring is passed over in silence', (t) => {
  const launcher = scratch(t)('deny');
  const source = path.join(__dirname, 'fixtures/deny-io-uring.cpp');
  execFileSync(process.env.CXX ?? 'c++', [source, '-o', launcher]);
  const run = (...args) => {
    const env = { ...process.env, GYRE_OPTIONS: '' };
    const { status, stdout, stderr } = spawnSync(launcher, [process.execPath, ...args], { env });
    return [status, `${stdout}`, `${stderr}`];
  };
  assert.deepEqual(run('--list-backends'), [0, 'epoll\n', '']);
  assert.deepEqual(run('-e', 'fs.readFile("/", () => console.log("ran"))'), [0, 'ran\n', '']);
  assert.match(run('--backend', 'io_uring', '-e', '0')[2], /'io_uring' cannot be used here.*EPERM/);
});
