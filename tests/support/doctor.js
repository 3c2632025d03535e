// Programs under the watchdog and the doctor, for tests that must see a report while they run.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { makeProject } = require('./project.js');

/** Text that would act on a terminal, a page, JSON or a metric, were it not escaped. */
const HOSTILE = '</script><img src=x onerror=alert(1)>"\'\\\u001b[31m\u009b\u202e';
const CONTROLS = /[\p{Cc}\u202e]/u;
const hasControls = (text) => CONTROLS.test(text.replaceAll('\n', ''));

/** Source text that holds the thread, using no CPU. */
const hold = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;

/** Runs gyre in a new project until the test ends. `until` waits for its output to match. */
function launch(t, files, args, env = {}) {
  const project = makeProject(t, files);
  const child = spawn(process.execPath, args, {
    cwd: project.root,
    env: { ...process.env, ...env },
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
  const closed = once(child, 'close');
  const run = { project, child, closed, stdout: '', stderr: '' };
  let changed = Promise.withResolvers();
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      run[name] += text;
      changed.resolve();
    });
  }
  t.after(() => {
    child.kill('SIGKILL');
    return closed;
  });
  run.until = async (name, pattern) => {
    while (!pattern.test(run[name])) {
      changed = Promise.withResolvers();
      const ended = await Promise.race([changed.promise, closed]);
      if (ended) throw new Error(`it ended before ${pattern}:\n${run.stdout}\n${run.stderr}`);
    }
    return pattern.exec(run[name]);
  };
  run.json = (name) => JSON.parse(fs.readFileSync(project.path(name), 'utf8'));
  return run;
}

/** The same, once it has ended by itself. */
async function complete(...args) {
  const run = launch(...args);
  [run.status] = await run.closed;
  return run;
}

module.exports = { HOSTILE, complete, hasControls, hold, launch };
