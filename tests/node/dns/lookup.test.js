// The system's resolver, asked only what it can answer without a server.
const assert = require('node:assert/strict');
const dns = require('node:dns');
const { test } = require('node:test');
const { promisify } = require('node:util');

const LOOPBACK = { address: '127.0.0.1', family: 4 };

test('lookup() in each of its forms', async () => {
  assert.deepEqual(await promisify(dns.lookup)('localhost', 4), LOOPBACK);
  assert.deepEqual(await dns.promises.lookup('127.1', { family: 4, all: true }), [LOOPBACK]);
  assert.deepEqual(await dns.promises.lookup('::1', 4), { address: '::1', family: 6 });
  const mapped = await dns.promises.lookup('127.1', { family: 6, hints: dns.V4MAPPED });
  assert.deepEqual(mapped, { address: '::ffff:127.0.0.1', family: 6 });
});

test('a name that is too long fails with the name', async () => {
  const hostname = 'a'.repeat(300);
  await assert.rejects(dns.promises.lookup(hostname), {
    code: 'EINVAL',
    syscall: 'getaddrinfo',
    hostname,
  });
});

test('lookupService() names the host, and a port that has no name', async () => {
  const { hostname, service } = await dns.promises.lookupService('127.0.0.1', 65534);
  assert.deepEqual(await dns.promises.lookup(hostname, 4), LOOPBACK);
  assert.equal(service, '65534');
});

test('bad arguments throw at once', () => {
  for (const args of [
    [''],
    ['a\0b'],
    ['localhost', 5],
    ['localhost', { hints: 1 }],
    ['localhost', { order: 'any' }],
  ]) {
    assert.throws(() => dns.lookup(...args, assert.fail), { code: 'ERR_INVALID_ARG_VALUE' });
  }
  assert.throws(() => dns.lookup('localhost'), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => dns.lookupService('name', 1, assert.fail), { code: 'ERR_INVALID_ARG_VALUE' });
});
