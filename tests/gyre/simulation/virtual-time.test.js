// Each program here would take hours of real time, and is stopped after a minute.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { projectOf } = require('../../support/explore.js');

function outputOf(t, program, flags = []) {
  const { status, stdout, stderr } = projectOf(t, program).run([
    '--virtual-time',
    ...flags,
    'main.js',
  ]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout.trim();
}

test('every clock follows a day of retries', (t) => {
  const hours = outputOf(t, () => {
    const read = () => [
      Date.now(),
      Date.parse(new Date().toISOString()),
      performance.now(),
      Number(process.hrtime.bigint()) / 1e6,
      process.uptime() * 1000,
    ];
    const before = read();
    (async () => {
      for (const wait of [1, 2, 4, 8, 9]) {
        await require('node:timers/promises').setTimeout(wait * 3_600_000);
      }
      console.log(...read().map((time, index) => Math.round((time - before[index]) / 3_600_000)));
    })();
  });
  assert.equal(hours, '24 24 24 24 24');
});

test('a busy wait and a blocking wait both end', (t) => {
  const output = outputOf(t, () => {
    const start = Date.now();
    while (Date.now() < start + 200);
    const outcome = Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3_600_000);
    console.log(outcome, Math.round((Date.now() - start) / 60_000));
  });
  assert.equal(output, 'timed-out 60');
});

test('time-outs trip on connections within the program', (t) => {
  const output = outputOf(t, () => {
    const http = require('node:http');
    const start = Date.now();
    const say = (what) => console.log(what, Math.round((Date.now() - start) / 1000));
    const server = http.createServer(() => {});
    server.listen(0, '127.0.0.1', () => {
      const target = { host: '127.0.0.1', port: server.address().port, agent: false };
      const request = http.get({ ...target, timeout: 600_000 }).on('error', () => {});
      request.on('timeout', () => say('idle'));
      fetch(`http://127.0.0.1:${target.port}`, { signal: AbortSignal.timeout(200_000) }).catch(
        (error) => say(error.name),
      );
      const slow = require('node:net').connect(target, () => slow.write('GET / HTTP/1.1\r\n'));
      slow.on('data', (answer) => console.log(`${answer}`.split('\r')[0]));
      setTimeout(() => server.close().closeAllConnections(), 3_600_000);
    });
  });
  assert.equal(output, 'HTTP/1.1 408 Request Timeout\nTimeoutError 200\nidle 600');
});

test('a job, a child process and a worker each hold the clock', (t) => {
  const output = outputOf(t, () => {
    const { once } = require('node:events');
    const { promisify } = require('node:util');
    const { Worker } = require('node:worker_threads');
    setTimeout(() => console.log('timer'), 3_600_000);
    (async () => {
      await promisify(require('node:crypto').pbkdf2)('a', 'b', 20_000, 16, 'sha256');
      console.log('job');
      await once(require('node:child_process').spawn('sleep', ['0.05']), 'close');
      console.log('child');
      await once(new Worker('setTimeout(() => {}, 20)', { eval: true }), 'exit');
      console.log('worker');
    })();
  });
  assert.equal(output, 'job\nchild\nworker\ntimer');
});

test('a connection to another process holds the clock', async (t) => {
  const server = require('node:net').createServer((peer) => setTimeout(() => peer.end('late'), 50));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  t.after(() => server.close());
  const project = projectOf(t, () => {
    setTimeout(() => console.log('timer'), 3_600_000);
    const socket = require('node:net').connect(process.argv[2], '127.0.0.1');
    socket.on('data', (answer) => console.log(`${answer}`));
  });
  const execFile = require('node:util').promisify(require('node:child_process').execFile);
  const args = ['--virtual-time', project.path('main.js'), server.address().port];
  const { stdout } = await execFile(process.execPath, args, { timeout: 60_000 });
  assert.equal(stdout, 'late\ntimer\n');
});

test("the browser host's frames follow", (t) => {
  function program() {
    let frames = 0;
    const count = () => requestAnimationFrame(() => ++frames < 7200 && count());
    count();
    setTimeout(() => console.log(frames), 100_008);
  }
  assert.equal(outputOf(t, program, ['--host', 'browser']), '6000');
});
