// node:os and node:constants, against what the kernel says by other routes.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const { test } = require('node:test');

const kernel = (name) => fs.readFileSync(`/proc/sys/kernel/${name}`, 'utf8').trimEnd();

test('the machine is named as the kernel names it', () => {
  assert.deepEqual(
    [os.type(), os.release(), os.version(), `${os.hostname}`],
    ['ostype', 'osrelease', 'version', 'hostname'].map(kernel),
  );
});

test('memory, processors and time are in their units', () => {
  assert.ok(2 ** 20 < os.freemem() && os.freemem() <= os.totalmem());
  assert.ok(1 <= os.availableParallelism() && os.availableParallelism() <= os.cpus().length);
  assert.deepEqual(Object.keys(os.cpus()[0].times), ['user', 'nice', 'sys', 'idle', 'irq']);
  assert.ok(os.uptime() + 1 > process.uptime());
  assert.equal(os.loadavg().filter((load) => load >= 0).length, 3);
});

test('the loopback interface is described', () => {
  assert.deepEqual(os.networkInterfaces().lo[0], {
    address: '127.0.0.1',
    netmask: '255.0.0.0',
    family: 'IPv4',
    mac: '00:00:00:00:00:00',
    internal: true,
    cidr: '127.0.0.1/8',
  });
});

test('folders follow the environment', (t) => {
  const { env } = process;
  const before = { TMPDIR: env.TMPDIR, HOME: env.HOME };
  t.after(() => {
    for (const [name, value] of Object.entries(before)) {
      if (value === undefined) delete env[name];
      else env[name] = value;
    }
  });
  Object.assign(env, { TMPDIR: '/some where/', HOME: '/maison/é' });
  assert.deepEqual([os.tmpdir(), os.homedir()], ['/some where', '/maison/é']);
});

test('a failed call is a SystemError', () => {
  assert.throws(() => os.getPriority(-1), {
    name: 'SystemError',
    code: 'ERR_SYSTEM_ERROR',
    info: { errno: -3, code: 'ESRCH', message: 'no such process', syscall: 'uv_os_getpriority' },
  });
  assert.throws(() => os.setPriority(20), { code: 'ERR_OUT_OF_RANGE' });
});

test('node:constants gathers the tables', () => {
  const { O_CREAT, ENOENT, SIGKILL, PRIORITY_LOW } = require('node:constants');
  assert.deepEqual([O_CREAT, ENOENT, SIGKILL, PRIORITY_LOW], [64, 2, 9, 19]);
  assert.throws(() => fs.openSync(__filename, fs.constants.O_DIRECTORY), { code: 'ENOTDIR' });
});
