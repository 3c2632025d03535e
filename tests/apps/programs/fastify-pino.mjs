// A schema-checked API whose logs go to a file through a worker thread, and which drains on close.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import Fastify from 'fastify';
import pino from 'pino';
import { sleep, tempDir } from './lib/util.cjs';

const destination = `${tempDir()}/app.log`;
const transport = pino.transport({ target: 'pino/file', options: { destination } });
await once(transport, 'ready');
const app = Fastify({ loggerInstance: pino({ redact: ['user.password'] }, transport) });
const schema = {
  body: {
    type: 'object',
    required: ['name'],
    properties: { name: { type: 'string', minLength: 2 } },
  },
  response: { 201: { type: 'object', properties: { name: { type: 'string' } } } },
};
const slowStarted = Promise.withResolvers();
await app.register(
  async (v1) => {
    v1.addHook('onSend', async (request, reply) => {
      reply.header('x-request-id', request.id);
    });
    v1.post('/users', { schema }, async (request, reply) => {
      request.log.info({ user: request.body }, 'created');
      return reply.code(201).send(request.body);
    });
    v1.get('/slow', async (_request, reply) => {
      slowStarted.resolve();
      await sleep(200);
      return reply.header('connection', 'close').send('finished');
    });
  },
  { prefix: '/v1' },
);

const rejected = await app.inject({ method: 'POST', url: '/v1/users', payload: { name: 'x' } });
assert.deepEqual([rejected.statusCode, rejected.json().code], [400, 'FST_ERR_VALIDATION']);

const base = await app.listen({ port: 0, host: '127.0.0.1' });
const ids = await Promise.all(
  Array.from({ length: 100 }, async (_, i) => {
    const body = JSON.stringify({ name: `user ${i}`, password: 'sesame' });
    const res = await fetch(`${base}/v1/users`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json' },
    });
    assert.deepEqual([res.status, await res.json()], [201, { name: `user ${i}` }]);
    return res.headers.get('x-request-id');
  }),
);

const inFlight = fetch(`${base}/v1/slow`).then((res) => res.text());
await slowStarted.promise;
await app.close();
assert.equal(await inFlight, 'finished');

const flushed = once(transport, 'close');
transport.ref();
transport.end();
await flushed;
const created = (await readFile(destination, 'utf8'))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter((l) => l.msg === 'created');
assert.deepEqual(created.map((l) => l.reqId).sort(), ids.sort());
assert.ok(created.every((l) => l.user.password === '[Redacted]' && l.pid === process.pid));
console.log('ok fastify-pino');
