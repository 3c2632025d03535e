// Runs the runtime under test as a user would.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { createInterface } = require('node:readline');

const root = path.join(__dirname, '../..');

function settingsWith(env) {
  const { UV_THREADPOOL_SIZE: _, FORCE_COLOR: __, ...inherited } = process.env;
  return { cwd: root, env: { ...inherited, ...env }, timeout: 60_000 };
}

function run(args, env = {}) {
  return spawnSync(process.execPath, args, { ...settingsWith(env), encoding: 'utf8' });
}

/** Starts a program that runs until the test ends, and gives its first line of output. */
async function start(t, command, args, env = {}) {
  const child = spawn(command, args, {
    ...settingsWith(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  t.after(() => {
    child.kill('SIGKILL');
    return exited;
  });
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  return { child, line, exited };
}

module.exports = { root, run, start };
