// Measures how late the loop is, while something blocks it once for 120 ms.
const { monitorEventLoopDelay } = require('node:perf_hooks');

const delay = monitorEventLoopDelay({ resolution: 5 });
const inMs = (nanoseconds) => (nanoseconds / 1e6).toFixed(1);
delay.enable();

setTimeout(() => {
  const until = performance.now() + 120;
  while (performance.now() < until);
  setTimeout(report, 100);
}, 100);

function report() {
  console.log(
    `p50 ${inMs(delay.percentile(50))} ms, p99 ${inMs(delay.percentile(99))} ms, max ${inMs(delay.max)} ms`,
  );
}
