// A DNS server on loopback, over UDP and TCP, with just enough of RFC 1035 to write answers.
const dgram = require('node:dgram');
const { once } = require('node:events');
const net = require('node:net');

const TYPES = {
  A: 1,
  NS: 2,
  CNAME: 5,
  SOA: 6,
  PTR: 12,
  MX: 15,
  TXT: 16,
  AAAA: 28,
  SRV: 33,
  NAPTR: 35,
  TLSA: 52,
  CAA: 257,
};
const HEADER_SIZE = 12;
const MOST_OVER_UDP = 512;

const u16 = (n) => [n >> 8, n & 255];
const u32 = (n) => [...u16(n >>> 16), ...u16(n & 0xffff)];
const text = (string) => [string.length, ...Buffer.from(string, 'latin1')];
const name = (domain) => [...domain.split('.').flatMap(text), 0];

function readQuestion(query) {
  const labels = [];
  let at = HEADER_SIZE;
  for (; query[at] > 0; at += query[at] + 1)
    labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  return { domain: labels.join('.'), bytes: query.subarray(HEADER_SIZE, at + 5) };
}

function writeReply(query, { code = 0, records = [] }, truncated = false) {
  const { domain, bytes } = readQuestion(query);
  const answers = records.flatMap(({ owner = domain, type, ttl = 60, data }) => [
    ...name(owner),
    ...[TYPES[type], 1].flatMap(u16),
    ...u32(ttl),
    ...u16(data.length),
    ...data,
  ]);
  const header = [
    query.readUInt16BE(0),
    0x8180 | (truncated ? 0x200 : 0) | code,
    1,
    records.length,
    0,
    0,
  ];
  return Buffer.from([...header.flatMap(u16), ...bytes, ...answers]);
}

async function bindBoth() {
  for (;;) {
    const tcp = net.createServer();
    await once(tcp.listen(0, '127.0.0.1'), 'listening');
    const udp = dgram.createSocket('udp4');
    try {
      await once(udp.bind(tcp.address().port, '127.0.0.1'), 'listening');
      return { tcp, udp };
    } catch (error) {
      tcp.close();
      udp.close();
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

/**
 * `answer(domain, sender)` gives `{ code, records }`, or undefined for silence. `tamper` may change
 * each datagram on its way out. Resolves to the server's address, as setServers() takes it.
 */
async function serveDns(t, answer, tamper = (reply) => reply) {
  const { tcp, udp } = await bindBoth();
  t.after(() => {
    tcp.close();
    udp.close();
  });
  udp.on('message', (query, sender) => {
    const result = answer(readQuestion(query).domain, sender);
    if (result === undefined) return;
    const reply = writeReply(query, result);
    const fitting = reply.length > MOST_OVER_UDP ? writeReply(query, {}, true) : reply;
    udp.send(tamper(fitting), sender.port, sender.address);
  });
  tcp.on('connection', (socket) => {
    socket.once('data', (framed) => {
      const query = framed.subarray(2);
      const reply = writeReply(query, answer(readQuestion(query).domain));
      socket.write(Buffer.from([...u16(reply.length), ...reply]));
    });
  });
  return `127.0.0.1:${tcp.address().port}`;
}

module.exports = { name, serveDns, text, u16, u32 };
