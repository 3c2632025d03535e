// A service that can be replaced under load. Run it alone, under cluster.js or under PM2.
const cluster = require('node:cluster');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

if (!process.versions.gyre) throw new Error(`started by ${process.execPath}, which is not gyre`);

let draining = false;
const server = http.createServer(async (req, res) => {
  if (req.url !== '/healthz') await sleep(20); // Stands for the database.
  // A client that is told so will not send its next request into a closing connection.
  if (draining) res.setHeader('Connection', 'close');
  res.setHeader('Content-Type', 'application/json');
  res.end(JSON.stringify({ pid: process.pid, gyre: process.versions.gyre }));
});

function drain() {
  if (draining) return;
  draining = true;
  // close() would drop the idle connections at once, and a request may be on its way into one.
  // They get a second in which to ask once more.
  server.closeIdleConnections = () => {};
  setTimeout(() => http.Server.prototype.closeIdleConnections.call(server), 1000).unref();
  server.close(() => cluster.isWorker && process.exit());
}

process.on('SIGTERM', drain); // From systemd, Docker and Kubernetes.
process.on('SIGINT', drain); // From PM2.
server.listen(Number(process.env.PORT ?? 3000), process.env.HOST ?? '127.0.0.1');
