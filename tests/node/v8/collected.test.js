// What has ended must not be kept alive by native code.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { runScript } = require('../../support/script.js');

async function program() {
  const { spawn } = require('node:child_process');
  const dgram = require('node:dgram');
  const { once } = require('node:events');
  const fs = require('node:fs');
  const http = require('node:http');
  const http2 = require('node:http2');
  const net = require('node:net');
  const { setTimeout: sleep } = require('node:timers/promises');
  const { Worker } = require('node:worker_threads');
  const zlib = require('node:zlib');

  const host = '127.0.0.1';
  const after = (event, emitter) => once(emitter, event).then(() => emitter);
  async function closed(emitter) {
    emitter.close();
    return after('close', emitter);
  }
  async function served(server, connect) {
    await once(server.listen(0, host), 'listening');
    const client = await after('close', connect(server.address().port));
    return [client, await closed(server)];
  }

  const kinds = {
    worker: () => after('exit', new Worker('', { eval: true })),
    async terminatedWorker() {
      const worker = await after('online', new Worker('setInterval(Date, 99)', { eval: true }));
      await worker.cpuUsage();
      await worker.terminate();
      return worker;
    },
    port: () => closed(new MessageChannel().port1.on('message', Date)),
    child: () => after('close', spawn(process.execPath, ['-v'], { stdio: 'ignore' })),
    tcp: () =>
      served(
        net.createServer((socket) => socket.end()),
        (port) => net.connect(port, host).resume(),
      ),
    http: () =>
      served(
        http.createServer((_, response) => response.end()),
        (port) => http.get({ host, port, agent: false }, (response) => response.resume()),
      ),
    http2: () =>
      served(http2.createServer(), (port) =>
        http2.connect(`http://${host}:${port}`, (session) => session.close()),
      ),
    udp: () => after('listening', dgram.createSocket('udp4').bind(0, host)).then(closed),
    watcher: () => closed(fs.watch(process.execPath)),
    gzip: () => after('close', zlib.createGzip().end('a').resume()),
  };

  const weakly = (made) => [made].flat().map((each) => new WeakRef(each));
  const kept = [];
  for (const [name, make] of Object.entries(kinds)) {
    const references = await make().then(weakly);
    await make(); // The latest of a kind may be remembered.
    const isKept = () => references.some((reference) => reference.deref());
    for (let tries = 0; tries < 50 && isKept(); tries++) {
      await sleep(10);
      gc();
    }
    if (isKept()) kept.push(name);
  }
  console.log(JSON.stringify(kept));
}

test('workers, sockets, servers and the like are collected once they have ended', () => {
  const { stdout, stderr } = runScript(program, ['--expose-gc']);
  assert.equal(stdout, '[]\n', stderr);
});
