// examples/deploy, behind real nginx and under real PM2.
const assert = require('node:assert/strict');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { json } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { root } = require('../support/gyre.js');
const { freePort } = require('../support/postgres.mts');
const { tempDir, until } = require('./programs/lib/util.cjs');

const example = (name) => path.join(root, 'examples/deploy', name);

/** A POST, which no proxy may repeat behind our back. */
async function ask(port, agent) {
  const request = http.request({ host: '127.0.0.1', port, method: 'POST', agent }).end();
  const [response] = await once(request, 'response');
  assert.equal(response.statusCode, 200);
  const { pid, gyre } = await json(response);
  assert.equal(gyre, process.versions.gyre);
  return pid;
}

/** Keeps eight requests in flight while two processes are replaced by two others. */
async function losesNothingDuring(port, replace) {
  await until('the first answer', () => ask(port).catch(() => false), 20_000);
  const agent = new http.Agent({ keepAlive: true });
  const served = new Set();
  const failures = [];
  let running = true;
  const load = Array.from({ length: 8 }, async (_, client) => {
    for (let i = 0; running && i < 3000; i++) {
      await ask(port, client % 2 ? agent : false).then(
        (pid) => served.add(pid),
        (error) => failures.push(error),
      );
    }
  });
  try {
    await until('both old processes', () => served.size === 2, 20_000);
    await replace();
    await until('a new process', () => served.size >= 3, 20_000);
  } finally {
    running = false;
    await Promise.all(load);
    agent.destroy();
  }
  assert.deepEqual(failures, []);
}

function launch(t, command, args, env) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  const child = spawn(command, args, { stdio, env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  t.after(async () => {
    child.kill();
    assert.deepEqual(await exited, [0, null]);
  });
  return child;
}

test('a cluster behind nginx is replaced under load', async (t) => {
  const [back, front] = [await freePort(), await freePort()];
  const folder = tempDir();
  const settings = fs.readFileSync(example('nginx.conf'), 'utf8');
  const moved = settings.replace(
    /:3000;|:8080;/g,
    (port) => `:${port === ':3000;' ? back : front};`,
  );
  fs.writeFileSync(`${folder}/nginx.conf`, moved);
  const primary = launch(t, process.execPath, [example('cluster.js')], { PORT: back, WORKERS: 2 });
  await once(primary.stdout, 'data');
  // Started by root, it would look for a group called nobody, which Debian lacks.
  const user = process.getuid() === 0 ? 'user root;' : 'worker_processes 1;';
  launch(t, 'nginx', ['-p', folder, '-e', 'stderr', '-c', 'nginx.conf', '-g', user]);
  await losesNothingDuring(front, async () => {
    primary.kill('SIGHUP');
    assert.equal(`${await once(primary.stdout, 'data')}`, 'replaced\n');
  });
});

test('PM2 runs on gyre, and reloads a cluster under load', async (t) => {
  const port = await freePort();
  const env = {
    // With no `node` on PATH, so that nothing can fall back on it.
    PATH: tempDir(),
    HOME: tempDir(),
    PORT: port,
    PM2_DISABLE_VERSION_CHECK: 'true',
    PM2_DISCRETE_MODE: 'true',
  };
  const command = require.resolve('pm2/bin/pm2');
  const pm2 = (...args) =>
    promisify(execFile)(process.execPath, [command, ...args], { env, timeout: 60_000 });
  t.after(() => pm2('kill'));
  await pm2('start', example('ecosystem.config.js'));
  const daemon = fs.readFileSync(`${env.HOME}/.pm2/pm2.pid`, 'utf8');
  assert.equal(fs.readlinkSync(`/proc/${Number(daemon)}/exe`), process.execPath);
  await losesNothingDuring(port, () => pm2('reload', 'service'));
});
