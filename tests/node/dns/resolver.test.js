// Queries to a server on loopback.
const assert = require('node:assert/strict');
const dns = require('node:dns');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { name, serveDns, text, u16, u32 } = require('../../support/dns-server');
const { makeRandom } = require('../../support/random');

async function resolverFor(t, answer, options, tamper) {
  const resolver = new dns.promises.Resolver(options);
  resolver.setServers([await serveDns(t, answer, tamper)]);
  return resolver;
}

const ADDRESS = { type: 'A', data: [127, 0, 0, 9] };

// The type, its data, and what the program sees.
const CASES = [
  ['A', ADDRESS.data, ['127.0.0.9']],
  ['AAAA', [...Array(15).fill(0), 1], ['::1']],
  ['CNAME', name('real.test'), ['real.test']],
  ['NS', name('ns.test'), ['ns.test']],
  ['PTR', name('host.test'), ['host.test']],
  ['MX', [...u16(10), ...name('mail.test')], [{ exchange: 'mail.test', priority: 10, type: 'MX' }]],
  ['TXT', [...text('a\0\xe9'), ...text('b')], [['a\0\xe9', 'b']]],
  [
    'SRV',
    [...[1, 2, 443].flatMap(u16), ...name('s.test')],
    [{ name: 's.test', port: 443, priority: 1, weight: 2, type: 'SRV' }],
  ],
  [
    'NAPTR',
    [...[3, 4].flatMap(u16), ...['S', 'SIP+D2U', ''].flatMap(text), ...name('sip.test')],
    [
      {
        flags: 'S',
        service: 'SIP+D2U',
        regexp: '',
        replacement: 'sip.test',
        order: 3,
        preference: 4,
        type: undefined,
      },
    ],
  ],
  [
    'SOA',
    [...name('ns.test'), ...name('admin.test'), ...[4e9, 1, 2, 3, 4].flatMap(u32)],
    {
      nsname: 'ns.test',
      hostmaster: 'admin.test',
      serial: 4e9,
      refresh: 1,
      retry: 2,
      expire: 3,
      minttl: 4,
      type: undefined,
    },
  ],
  [
    'TLSA',
    [3, 1, 2, 0, 255],
    [{ certUsage: 3, selector: 1, match: 2, data: Uint8Array.of(0, 255).buffer }],
  ],
  [
    'CAA',
    [128, ...text('issue'), ...Buffer.from('ca.test')],
    [{ critical: 128, issue: 'ca.test', type: 'CAA' }],
  ],
];

for (const [type, data, expected] of CASES) {
  test(`${type} records`, async (t) => {
    const resolver = await resolverFor(t, () => ({ records: [{ type, data }] }));
    assert.deepEqual(await resolver.resolve('a.test', type), expected);
  });
}

test('resolveAny() labels each record', async (t) => {
  const records = [{ type: 'NS', data: name('ns.test') }, ADDRESS];
  const resolver = await resolverFor(t, () => ({ records }));
  assert.deepEqual(await resolver.resolveAny('a.test'), [
    { address: '127.0.0.9', ttl: 60, type: 'A' },
    { value: 'ns.test', type: 'NS' },
  ]);
});

test('an address behind an alias lasts no longer than the alias', async (t) => {
  const records = [
    { type: 'CNAME', ttl: 5, data: name('b.test') },
    { ...ADDRESS, owner: 'b.test' },
  ];
  const resolver = await resolverFor(t, () => ({ records }));
  assert.deepEqual(await resolver.resolve4('a.test', { ttl: true }), [
    { address: '127.0.0.9', ttl: 5 },
  ]);
});

test('names are sent as DNS spells them, from the local address', async (t) => {
  const asked = [];
  const resolver = await resolverFor(t, (domain, sender) => {
    asked.push([domain, sender.address]);
    return { records: [{ type: 'PTR', data: name('host.test') }] };
  });
  resolver.setLocalAddress('127.0.0.5');
  await resolver.resolvePtr('bücher.test');
  assert.deepEqual(await resolver.reverse('127.9.8.7'), ['host.test']);
  assert.deepEqual(asked, [
    ['xn--bcher-kva.test', '127.0.0.5'],
    ['7.8.9.127.in-addr.arpa', '127.0.0.5'],
  ]);
});

test('a long answer is fetched over TCP', async (t) => {
  const resolver = await resolverFor(t, () => ({ records: Array(100).fill(ADDRESS) }));
  assert.equal((await resolver.resolve4('a.test')).length, 100);
});

test("a server's refusal has its code", async (t) => {
  const resolver = await resolverFor(t, (domain) => ({ code: Number.parseInt(domain, 10) }));
  for (const [number, code] of Object.entries({
    0: 'ENODATA',
    2: 'ESERVFAIL',
    3: 'ENOTFOUND',
    5: 'EREFUSED',
  })) {
    const hostname = `${number}.test`;
    await assert.rejects(resolver.resolveMx(hostname), {
      code,
      hostname,
      message: `queryMx ${code} ${hostname}`,
    });
  }
  await assert.rejects(resolver.resolve4('a..test'), { code: 'EBADNAME' });
});

test('silence times out, or is cancelled', async (t) => {
  const hasty = await resolverFor(t, () => undefined, { timeout: 1, tries: 1, maxTimeout: 1 });
  await assert.rejects(hasty.resolve6('a.test'), { code: 'ETIMEOUT', syscall: 'queryAaaa' });

  const patient = await resolverFor(t, () => undefined);
  const query = patient.resolve4('a.test');
  assert.throws(() => patient.setServers(['127.0.0.1']), { code: 'ERR_DNS_SET_SERVERS_FAILED' });
  patient.cancel();
  await assert.rejects(query, { code: 'ECANCELLED' });
});

test('damaged answers give a result or a coded error', async (t) => {
  const random = makeRandom();
  const records = CASES.map(([type, data]) => ({ type, data }));
  function tamper(reply) {
    // The header and the question stay, or the reply would only be ignored.
    reply[random.integer(24, reply.length - 1)] = random.integer(0, 255);
    return reply;
  }
  const resolver = await resolverFor(
    t,
    () => ({ records }),
    { timeout: 1, tries: 1, maxTimeout: 1 },
    tamper,
  );
  for (let i = 0; i < 60; i++) {
    const outcome = await resolver.resolveAny('a.test').catch((error) => error);
    assert.ok(Array.isArray(outcome) || /^E[A-Z]+$/.test(outcome.code), outcome);
  }
});

test('the module has a resolver of its own', async (t) => {
  const server = await serveDns(t, () => ({ records: [ADDRESS] }));
  dns.setServers([server]);
  assert.deepEqual(dns.getServers(), [server]);
  assert.deepEqual(await promisify(dns.resolve4)('a.test'), ['127.0.0.9']);
});

test('servers are checked and normalised', () => {
  const resolver = new dns.Resolver();
  resolver.setServers(['127.0.0.1:53', '[::1]:54', '[::1]', '127.0.0.2:5']);
  assert.throws(() => resolver.setServers(['127.0.0.3', 'name']), {
    code: 'ERR_INVALID_IP_ADDRESS',
  });
  assert.deepEqual(resolver.getServers(), ['127.0.0.1', '[::1]:54', '::1', '127.0.0.2:5']);
  resolver.setServers([]);
  assert.deepEqual(resolver.getServers(), []);
});
