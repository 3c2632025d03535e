// Runs service.js in several processes. SIGHUP replaces them one at a time, and SIGTERM ends them.
const cluster = require('node:cluster');
const { once } = require('node:events');
const { availableParallelism } = require('node:os');

cluster.setupPrimary({ exec: require.resolve('./service.js') });
const retired = new WeakSet();

function retire(worker) {
  retired.add(worker);
  worker.process.kill('SIGTERM');
  return once(worker, 'exit');
}

const start = () => once(cluster.fork(), 'listening');

cluster.on('listening', (worker) => {
  // Only one that has served is replaced, so that a broken release does not start for ever.
  worker.on('exit', () => retired.has(worker) || start());
});
process.on('SIGTERM', () => Object.values(cluster.workers).forEach(retire));
process.on('SIGHUP', async () => {
  for (const worker of Object.values(cluster.workers)) {
    await start();
    await retire(worker);
  }
  console.log('replaced');
});

const length = Number(process.env.WORKERS ?? availableParallelism());
Promise.all(Array.from({ length }, start)).then(() => console.log('listening'));
