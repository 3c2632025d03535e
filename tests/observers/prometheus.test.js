const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { hold, launch } = require('../support/doctor.js');
const { ask, serve } = require('../support/http.js');

const PROGRAM = `new (require('node:worker_threads').Worker)('setInterval(() => {}, 1e6)', { eval: true });
require('node:crypto').pbkdf2('', '', 50_000, 8, 'sha256', function stuck() { ${hold(Infinity)}; });`;

async function startStuckProgram(t) {
  const run = launch(t, {}, ['--metrics', '0', '-e', PROGRAM]);
  const [, port] = await run.until('stderr', /127.0.0.1:(\d+)/);
  return { project: run.project, port: Number(port) };
}

async function eventually(what, attempt) {
  for (let tries = 0; tries < 200; tries++) {
    const found = await attempt().catch(() => undefined);
    if (found) return found;
    await sleep(200);
  }
  assert.fail(`no ${what}`);
}

test('promtool accepts the metrics', async (t) => {
  const { port } = await startStuckProgram(t);
  const input = await eventually('worker', async () => {
    const { text } = await ask(port, { path: '/metrics' });
    return text.includes('thread="worker 1"') && text;
  });
  const { error, status, stderr } = spawnSync('promtool', ['check', 'metrics'], {
    input,
    encoding: 'utf8',
  });
  assert.deepEqual([error, status, stderr], [undefined, 0, '']);
});

test('Prometheus scrapes a program that is stuck, and the queries of the guide work', async (t) => {
  const { project, port } = await startStuckProgram(t);
  project.write('prometheus.yml', {
    global: { scrape_interval: '500ms' },
    scrape_configs: [{ job_name: 'gyre', static_configs: [{ targets: [`127.0.0.1:${port}`] }] }],
  });
  // It does not say which port it got, so it is given one that was free just now.
  const spare = await serve(t);
  await once(spare.close(), 'close');
  const settings = { cwd: project.root, stdio: 'ignore', env: { PATH: process.env.PATH } };
  const prometheus = spawn(
    'prometheus',
    [`--web.listen-address=127.0.0.1:${spare.port}`],
    settings,
  );
  const exited = once(prometheus, 'exit');
  try {
    for (const query of [
      'up == 1',
      'gyre_loop_held_seconds{thread="main"} > 1',
      'histogram_quantile(0.99, rate(gyre_loop_lag_seconds_bucket{thread="main"}[5m])) > 0.5',
      'gyre_loop_stalls_total{thread="main",kind="blocked"} >= 1',
      'gyre_loop_phase_seconds_total{thread="main",phase="poll"} > 1',
      'gyre_loop_utilization_ratio{thread="worker 1"} < 0.9',
      'gyre_lane_jobs_total{lane="crypto"} == 1',
    ]) {
      await eventually(query, async () => {
        const path = `/api/v1/query?${new URLSearchParams({ query })}`;
        return JSON.parse((await ask(spare.port, { path })).text).data.result.length === 1;
      });
    }
  } finally {
    prometheus.kill('SIGKILL');
    await exited;
  }
});
