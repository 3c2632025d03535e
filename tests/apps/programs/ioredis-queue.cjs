// Real Redis: pipelines, scripts, a blocking job queue, pub/sub, and riding out a server restart.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const Redis = require('ioredis');
const { startRedis } = require('./lib/servers.cjs');

async function main() {
  let server = await startRedis();
  const errors = new Set();
  const connect = () =>
    new Redis({
      host: '127.0.0.1',
      port: server.port,
      password: server.password,
      retryStrategy: () => 20,
      maxRetriesPerRequest: null,
    }).on('error', (error) => errors.add(error.code));
  const [db, consumer, subscriber] = [connect(), connect(), connect()];

  const pipeline = db.pipeline();
  for (let i = 0; i < 10_000; i++) pipeline.set(`key:${i}`, i);
  assert.ok((await pipeline.exec()).every(([error, reply]) => !error && reply === 'OK'));
  assert.equal(
    new Set((await db.scanStream({ match: 'key:*', count: 500 }).toArray()).flat()).size,
    10_000,
  );
  const blob = randomBytes(5_000_000);
  await db.set('blob', blob);
  assert.ok((await db.getBuffer('blob')).equals(blob));
  db.defineCommand('take', {
    numberOfKeys: 1,
    lua: 'return redis.call("incr", KEYS[1]) <= tonumber(ARGV[1]) and 1 or 0',
  });
  assert.deepEqual(await Promise.all([1, 2, 3].map(() => db.take('quota', 2))), [1, 1, 0]);
  await assert.rejects(db.lpush('blob', 'x'), /WRONGTYPE/);

  const job = consumer.blpop('jobs', 5);
  await db.multi().rpush('jobs', 'resize ✓').incr('queued').exec();
  assert.deepEqual(await job, ['jobs', 'resize ✓']);
  await subscriber.subscribe('news');
  assert.deepEqual(
    (await Promise.all([once(subscriber, 'message'), db.publish('news', 'hello')]))[0],
    ['news', 'hello'],
  );
  await Promise.all([consumer.quit(), subscriber.quit()]);

  const refused = once(db, 'error');
  await server.stop();
  await refused;
  const queued = db.incr('after restart');
  server = await startRedis(server.port);
  assert.equal(await queued, 1);
  assert.ok(errors.has('ECONNREFUSED'), `saw only ${[...errors]}`);
  await db.quit();
  await server.stop();
  console.log('ok ioredis-queue');
}
main();
