// isIP(), SocketAddress and BlockList.
const assert = require('node:assert/strict');
const net = require('node:net');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random');

test('isIP() takes exactly the standard spellings', () => {
  const spellings = {
    4: ['0.0.0.0', '255.255.255.255'],
    6: ['::', '::1', '1:2:3:4:5:6:7:8', '::ffff:1.2.3.4', 'FE80::1%eth0', '1:2:3:4:5:6:7::'],
    0: [
      '',
      '1.2.3',
      '1.2.3.4.',
      '01.2.3.4',
      '1.2.3.256',
      '1.2.3.4\n',
      '1.2.3.4\0',
      ':::',
      '::1%',
      '1::2::3',
      '[::1]',
      null,
    ],
  };
  for (const [family, inputs] of Object.entries(spellings)) {
    for (const input of inputs) assert.equal(net.isIP(input), Number(family), `${input}`);
  }
});

test('SocketAddress parses and normalises', () => {
  assert.deepEqual(net.SocketAddress.parse('[0:0::A]:443').toJSON(), {
    address: '::a',
    port: 443,
    family: 'ipv6',
    flowlabel: 0,
  });
  assert.equal(net.SocketAddress.parse('example.test:1'), undefined);
  assert.throws(() => new net.SocketAddress({ address: '::1' }), { code: 'ERR_INVALID_ADDRESS' });
});

test('a BlockList agrees with arithmetic, in either family and after a round trip', () => {
  const random = makeRandom();
  const spell = (n) => `10.0.${n >> 8}.${n & 255}`;
  for (let round = 0; round < 30; round++) {
    const [single, low, network] = random.array(3, () => random.integer(0, 900));
    const high = low + random.integer(0, 100);
    const free = random.integer(0, 8);
    const list = new net.BlockList();
    list.addAddress(spell(single));
    list.addRange(spell(low), spell(high));
    list.addSubnet(spell(network), 32 - free);
    const copy = new net.BlockList();
    copy.fromJSON(JSON.stringify(list));
    for (const n of [
      single,
      low,
      high,
      high + 1,
      network,
      ...random.array(30, () => random.integer(0, 1023)),
    ]) {
      const blocked = n === single || (low <= n && n <= high) || n >> free === network >> free;
      assert.equal(list.check(spell(n)), blocked);
      assert.equal(copy.check(`::ffff:${spell(n)}`, 'ipv6'), blocked);
    }
  }
});

test('rules can be listed and removed', () => {
  const list = new net.BlockList();
  list.addCIDRs(['fc00::/7', '192.168.0.0/16']);
  list.addAddress('::1', 'ipv6');
  assert.deepEqual(list.rules, [
    'Address: IPv6 ::1',
    'Subnet: IPv4 192.168.0.0/16',
    'Subnet: IPv6 fc00::/7',
  ]);
  assert.equal(list.check('fd12::1', 'ipv6'), true);
  list.removeCIDR('fc00::/7');
  assert.equal(list.check('fd12::1', 'ipv6'), false);
  assert.equal(list.size, 2);
  assert.throws(() => list.addCIDR('10.0.0.0/33'), { code: 'ERR_OUT_OF_RANGE' });
});
