// Generated requests, some of them damaged, must look the same to a handler as under Node.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { compareServers, skip } = require('../../support/against-node.js');
const { makeRandom } = require('../../support/random.js');

/** Runs in each runtime, and returns what the server saw of one connection. */
async function observe(pieces, connect) {
  const seen = [];
  const server = require('node:http').createServer({ requireHostHeader: false }, (req) => {
    const entry = {
      line: [req.method, req.url, req.httpVersion],
      headers: req.rawHeaders,
      merged: req.headers,
      body: '',
    };
    req.setEncoding('latin1').on('data', (chunk) => (entry.body += chunk));
    req.on('end', () => Object.assign(entry, { trailers: req.rawTrailers }));
    seen.push(entry);
  });
  let refused = false;
  server.on('clientError', () => (refused = true));
  const send = await connect(server);
  for (const piece of pieces) if (!refused) await send(piece);
  return { seen, refused };
}

function generate(random) {
  const word = (letters, most) =>
    random.array(random.integer(1, most), () => random.pick(letters)).join('');
  const field = () =>
    `${word('abXY-_1', 8)}:${word([' ', '\t', 'v', ':', ',', '\xe9', '"'], 8)}\r\n`;
  const fields = () => random.array(random.integer(0, 3), field).join('');
  const data = () => word(['a', '\r\n', '0', '\0', 'GET '], 20);
  const chunk = (bytes) =>
    `${bytes.length.toString(16)}${random.pick(['', ';a', ';a=b', ';a="b c"'])}\r\n${bytes}\r\n`;
  const bodies = [
    () => '\r\n',
    (bytes = data()) => `content-LENGTH: ${bytes.length}\r\n\r\n${bytes}`,
    () =>
      `Transfer-Encoding: chunked\r\n\r\n${random.array(random.integer(0, 3), () => chunk(data())).join('')}0\r\n${fields()}\r\n`,
  ];
  const request = () =>
    `${random.pick(['GET', 'POST', 'M-SEARCH', 'PUT'])} /${word('ab/?%#', 9)} HTTP/1.1\r\n${fields()}${random.pick(bodies)()}`;
  const whole = random.array(random.integer(1, 3), request).join('');
  if (random.chance(0.5)) return whole;
  // Padding completes any line that the damage leaves open, so that both have given a verdict.
  const at = random.integer(0, whole.length - 1);
  const damage = random.pick(['', ' ', '\n', '\r', '\0', ':', 'g', '\x7f']);
  return `${whole.slice(0, at)}${damage}${whole.slice(at + random.integer(0, 1))}\r\n\r\n`;
}

// Over a socket, a read that is one whole request takes a path of its own.
for (const [transport, count, sizes] of [
  ['duplex', 1000, [3, 20, 400]],
  ['socket', 300, [20, 400, 10_000]],
]) {
  test(`requests split at random over a ${transport} look as they do in Node`, { skip }, () => {
    const random = makeRandom();
    const cases = random.array(count, () => random.split(generate(random), random.pick(sizes)));
    const outcomes = compareServers(observe, transport, cases);
    assert.ok(outcomes.some(({ refused }) => refused));
  });
}
