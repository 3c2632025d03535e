const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');
const { listen } = require('../../support/http2.js');
const { runScript } = require('../../support/script.js');

test('undici loads when it is used, and not when it is only imported', () => {
  const { stdout } = runScript(async () => {
    // It leaves its dispatcher on the global object.
    const isLoaded = () =>
      Object.getOwnPropertySymbols(globalThis).some(({ description }) =>
        description.startsWith('undici'),
      );
    const { WebSocket } = await import('node:http');
    console.log(
      JSON.stringify([typeof fetch, typeof WebSocket, isLoaded(), WebSocket.OPEN, isLoaded()]),
    );
  });
  assert.deepEqual(JSON.parse(stdout), ['function', 'function', false, 1, true]);
});

test('EventSource needs no flag, and resumes from the last id', async (t) => {
  const server = http.createServer((req, res) => {
    res.writeHead(200, { 'content-type': 'text/event-stream' });
    res.end(`retry: 1\nid: 7\ndata: after ${req.headers['last-event-id']}\n\n`);
  });
  const source = new EventSource(`http://127.0.0.1:${await listen(t, server)}`);
  const seen = [];
  const twice = Promise.withResolvers();
  source.onmessage = ({ data }) => seen.push(data) === 2 && twice.resolve();
  // Its wait before reconnecting does not keep the process alive, but the server does.
  await Promise.all([once(source, 'open'), twice.promise]);
  source.close();
  assert.deepEqual(seen, ['after undefined', 'after 7']);
});

test('process.versions names the undici that is built in', () => {
  assert.equal(process.versions.undici, require('../../../package.json').dependencies.undici);
});
