const assert = require('node:assert/strict');
const { test } = require('node:test');
const { run, start } = require('../../support/gyre.js');
const { ask } = require('../../support/http.js');

function numbersPrintedBy(args, pattern, env) {
  const { status, stdout, stderr } = run(args, env);
  assert.equal(status, 0, stderr);
  return [...stdout.matchAll(pattern)].map(([, number]) => Number(number));
}

test('the tour prints its steps in order', () => {
  assert.deepEqual(
    numbersPrintedBy(['examples/tour.js'], /^ *(\d+)\./gm),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
  );
});

test('with four threads, the last two hashes wait for the first to finish', () => {
  const order = (size) =>
    numbersPrintedBy(['examples/pool-size.js'], /hash (\d)/g, { UV_THREADPOOL_SIZE: size });
  const withFour = order('4');
  assert.ok(withFour[0] <= 4);
  assert.deepEqual([withFour.sort(), order('8').sort()], Array(2).fill([1, 2, 3, 4, 5, 6]));
});

test('a file read overtakes a storm of logins, unless they share a queue', () => {
  const hashesFirst = (pool) =>
    numbersPrintedBy(['--pool', pool, 'examples/login-storm.js'], /after (\d+) of/g, {
      UV_THREADPOOL_SIZE: '4',
    })[0];
  assert.ok(hashesFirst('lanes') < 20);
  assert.ok(hashesFirst('shared') >= 20);
});

test('the lag monitor sees the block', () => {
  const [p50, p99, max] = numbersPrintedBy(['examples/lag-monitor.js'], /([\d.]+) ms/g);
  assert.ok(p50 <= p99 && p99 <= max && max >= 119);
});

test('a job in slices lets timers run', () => {
  const [whole, starved, sliced, beats] = numbersPrintedBy(['examples/long-job.js'], /(\d+)/g);
  assert.deepEqual([whole, starved, sliced], [78498, 0, 78498]);
  assert.ok(beats > 0);
});

test('a job in a worker lets timers run', () => {
  const [here, starved, there, beats] = numbersPrintedBy(
    ['examples/worker-lag.js'],
    /(\d+) (?:primes|beats)/g,
  );
  assert.deepEqual([here, starved, there], [148933, 0, 148933]);
  assert.ok(beats > 0);
});

test('the server answers, and exits cleanly on SIGTERM', async (t) => {
  const { child, line, exited } = await start(t, process.execPath, ['examples/server.js'], {
    PORT: '0',
  });
  const { port } = new URL(/http:\S+/.exec(line)[0]);
  assert.match((await ask(port)).text, /^Hello from gyre \d/);
  assert.equal((await ask(port, { method: 'POST', path: '/echo' }, 'ping')).text, 'ping');
  assert.equal((await ask(port, { path: '/other' })).statusCode, 404);
  child.kill('SIGTERM');
  assert.deepEqual(await exited, [0, null]);
});
