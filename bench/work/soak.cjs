// Mixed Express, WebSocket, file and worker load: `gyre bench/work/soak.cjs [MINUTES]`.
// Prints the server's memory and descriptors each minute. The load comes from a child.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { pipeline } = require('node:stream/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { createGzip } = require('node:zlib');
const { WebSocket, WebSocketServer } = require('ws');

const WORKER = "require('worker_threads').parentPort.postMessage(new Uint8Array(1e5))";

async function serve(minutes) {
  const express = require('express');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gyre-soak-'));
  let served = 0;
  const app = express()
    .use((_request, _response, next) => next(void served++))
    .post('/json', express.json(), (request, response) => response.json(request.body))
    .get('/file', async (_request, response) => {
      const file = path.join(folder, `${served}`);
      await fs.promises.writeFile(file, 'line\n'.repeat(10_000));
      await pipeline(fs.createReadStream(file), createGzip(), response);
      await fs.promises.rm(file);
    })
    .get('/worker', async (_request, response) => {
      const [bytes] = await once(new Worker(WORKER, { eval: true }), 'message');
      response.end(bytes);
    });
  const server = http.createServer(app).listen(0, '127.0.0.1');
  new WebSocketServer({ server }).on('connection', (socket) => {
    socket.on('message', (message) => socket.send(message, () => served++));
  });
  await once(server, 'listening');
  const load = fork(__filename, ['load', server.address().port]);
  load.on('exit', (code) => code && process.exit(code));

  console.log('| Minute | Requests and messages | RSS, MiB | Descriptors |\n|--:|--:|--:|--:|');
  for (let minute = 1; minute <= minutes; minute++) {
    await sleep(60_000);
    const rss = Math.round(process.memoryUsage.rss() / 2 ** 20);
    console.log(`| ${minute} | ${served} | ${rss} | ${fs.readdirSync('/proc/self/fd').length} |`);
  }
  load.kill();
  fs.rmSync(folder, { recursive: true, maxRetries: 3 });
  process.exit();
}

function makeLoad(port) {
  async function ask(route, options, body) {
    const request = http.request({ host: '127.0.0.1', port, path: route, ...options }).end(body);
    const [response] = await once(request, 'response');
    if (response.statusCode !== 200) throw new Error(`${route} gave ${response.statusCode}`);
    await once(response.resume(), 'end');
  }
  async function chat() {
    const socket = new WebSocket(`ws://127.0.0.1:${port}`);
    await once(socket, 'open');
    for (let sent = 0; sent < 20; sent++) {
      socket.send('x'.repeat(500));
      await once(socket, 'message');
    }
    socket.close();
  }
  async function repeat(pause, act) {
    for (;;) await Promise.all([act(), sleep(pause)]);
  }
  const post = { method: 'POST', headers: { 'content-type': 'application/json' } };
  for (let client = 0; client < 8; client++) repeat(20, () => ask('/json', post, '{"a":[1,2,3]}'));
  repeat(25, () => ask('/file', { agent: false }));
  repeat(500, () => ask('/worker'));
  repeat(50, chat);
  process.on('disconnect', () => process.exit());
}

if (process.argv[2] === 'load') makeLoad(Number(process.argv[3]));
else serve(Number(process.argv[2] ?? 20));
