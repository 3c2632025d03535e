// Messages, sockets and servers between a parent and its child.
const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const dgram = require('node:dgram');
const { on, once } = require('node:events');
const net = require('node:net');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeProject } = require('../../support/project.js');
const { makeRandom } = require('../../support/random.js');
const { runScript, startScript } = require('../../support/script.js');

function startPeer(t, program, serialization) {
  const child = startScript(program, { stdio: ['ignore', 1, 2, 'ipc'], serialization });
  t.after(() => child.kill());
  return child;
}

async function listen(t, options) {
  const server = net.createServer(options).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  return { server, connect: () => net.connect(server.address().port, '127.0.0.1') };
}

const echo = () => process.on('message', (message) => process.send(message));

for (const [serialization, extras] of Object.entries({
  json: [],
  advanced: [new Map([[1n, new Date(0)]]), Buffer.from('bytes'), new Float64Array([0.5])],
})) {
  test(`${serialization} messages of any size arrive whole and in order`, async (t) => {
    const random = makeRandom();
    const text = () => 'é\n😀'.repeat(random.pick([0, 1, 100, 9362, 40_000]));
    const sent = [
      null,
      0,
      false,
      ...extras,
      ...random.array(30, (index) => ({ index, text: text() })),
    ];
    const child = startPeer(t, echo, serialization);
    for (const message of sent) child.send(message);
    const received = [];
    for await (const [message] of on(child, 'message')) {
      if (received.push(message) === sent.length) break;
    }
    assert.deepEqual(received, sent);
  });
}

test('a message waits for a listener, and the channel for nobody else', async (t) => {
  const project = makeProject(t, {
    'late.mjs': `await import('node:zlib');
      await new Promise(setImmediate);
      process.once('message', (message) => process.send([message, process.argv[2], process.env.NODE_CHANNEL_FD]));`,
  });
  const child = fork(project.path('late.mjs'), ['word'], { execArgv: [] });
  child.send('early');
  const [[reply], [code]] = await Promise.all([once(child, 'message'), once(child, 'close')]);
  assert.deepEqual([reply, code, child.connected], [['early', 'word', null], 0, false]);
  const error = await new Promise((resolve) => child.send('late', resolve));
  assert.equal(error.code, 'ERR_IPC_CHANNEL_CLOSED');
});

test('a fork from -e does not run the code again', (t) => {
  const { root } = makeProject(t, { 'child.js': 'console.log(process.execArgv.join())' });
  const program = () => require('node:child_process').fork('child.js');
  assert.equal(runScript(program, ['--no-warnings'], { cwd: root }).stdout, '--no-warnings\n');
});

test('a connection that is given away counts until the child closes it', async (t) => {
  const child = startPeer(t, () =>
    process.on('message', (greeting, socket) => {
      socket
        .on('close', () => process.send('closed'))
        .resume()
        .write(greeting);
    }),
  );
  const { server, connect } = await listen(t, { pauseOnConnect: true });
  server.on('connection', (socket) => child.send('hello', socket));
  const client = connect();
  assert.equal(`${await once(client, 'data')}`, 'hello');
  const count = promisify(server.getConnections.bind(server));
  assert.equal(await count(), 1);
  client.end();
  await once(child, 'message');
  assert.equal(await count(), 0);
});

test('a child serves on a server that it was sent', async (t) => {
  const child = startPeer(t, () =>
    process.on('message', (_, server) => {
      server.on('connection', (socket) => socket.end('child'));
      process.send('ready');
    }),
  );
  const { server } = await listen(t);
  const { port } = server.address();
  child.send('', server);
  await once(child, 'message');
  server.close();
  assert.equal(`${await net.connect(port, '127.0.0.1').toArray()}`, 'child');
});

test('a child receives the address of a UDP socket that it was sent', async (t) => {
  const child = startPeer(t, () => process.on('message', (_, udp) => process.send(udp.address())));
  const socket = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  t.after(() => socket.close());
  await once(socket, 'listening');
  child.send('', socket);
  assert.deepEqual((await once(child, 'message'))[0], socket.address());
});
