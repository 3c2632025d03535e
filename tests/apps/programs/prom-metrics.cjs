// The default Prometheus metrics must tell the truth: a stalled loop, collections, memory, open servers.
const assert = require('node:assert/strict');
const http = require('node:http');
const { collectDefaultMetrics, register } = require('prom-client');
const { close, listen, sleep } = require('./lib/util.cjs');

async function main() {
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 5 });
  const server = http.createServer(async (_req, res) => res.end(await register.metrics()));
  const url = `http://127.0.0.1:${await listen(server)}/metrics`;

  await sleep(200);
  let garbage = [];
  for (const end = performance.now() + 250; performance.now() < end; ) {
    // stall the loop
    if (garbage.push({ text: `row ${garbage.length}` }) > 100_000) garbage = [];
  }
  await sleep(200);

  const lines = (await (await fetch(url)).text()).split('\n');
  function within(name, low, high) {
    const samples = lines.filter(
      (line) => line.startsWith(`${name} `) || line.startsWith(`${name}{`),
    );
    const value = samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    assert.ok(
      samples.length && value >= low && value <= high,
      `${name} is ${samples.length ? value : 'missing'}, expected ${low} to ${high}`,
    );
  }
  within('nodejs_eventloop_lag_max_seconds', 0.2, 5);
  within('nodejs_eventloop_lag_p50_seconds', 0.001, 0.1);
  within('process_cpu_seconds_total', 0.02, 10);
  within('process_resident_memory_bytes', 1e6, 2e9);
  within('process_open_fds', 4, 1000);
  within('nodejs_heap_size_used_bytes', 1e6, 1e9);
  within('nodejs_heap_space_size_used_bytes', 1e6, 1e9);
  within('nodejs_gc_duration_seconds_count', 1, 1e5);
  within('nodejs_active_resources{type="TCPServerWrap"}', 1, 1);
  within('nodejs_active_handles{type="Server"}', 1, 1);
  await close(server);
  console.log('ok prom-metrics'); // the monitors are still on, and must not keep the process alive
}
main();
