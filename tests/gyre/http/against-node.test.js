// Generated requests, some of them damaged, must look the same to a handler as under Node.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

/** Runs in each runtime. It reads lists of pieces from stdin, and prints what the server saw. */
async function observe() {
  const { Duplex } = require('node:stream');
  const turn = () => new Promise(setImmediate);
  const all = [];
  for (const pieces of JSON.parse(require('node:fs').readFileSync(0, 'utf8'))) {
    const seen = [];
    const server = require('node:http').createServer({ requireHostHeader: false }, (req) => {
      const entry = {
        line: [req.method, req.url, req.httpVersion],
        headers: req.rawHeaders,
        body: '',
      };
      req.setEncoding('latin1').on('data', (chunk) => (entry.body += chunk));
      req.on('end', () => Object.assign(entry, { trailers: req.rawTrailers }));
      seen.push(entry);
    });
    let refused = false;
    server.on('clientError', () => (refused = true));
    const socket = new Duplex({ read() {}, write: (_, __, done) => done() });
    server.emit('connection', socket);
    for (const piece of pieces) {
      if (!refused) socket.push(piece, 'latin1');
      await turn();
    }
    all.push({ seen, refused });
  }
  console.log(JSON.stringify(all));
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

test('requests split at random look as they do in Node', {
  skip: !process.env.GYRE_REFERENCE_NODE,
}, () => {
  const random = makeRandom();
  const cases = random.array(1000, () => random.split(generate(random), random.pick([3, 20, 400])));
  const [ours, reference] = [process.execPath, process.env.GYRE_REFERENCE_NODE].map((runtime) =>
    JSON.parse(
      execFileSync(runtime, ['-e', `(${observe})()`], {
        input: JSON.stringify(cases),
        maxBuffer: 2 ** 26,
      }),
    ),
  );
  assert.ok(reference.some(({ refused }) => refused));
  for (const [index, pieces] of cases.entries()) {
    assert.deepEqual(
      { sent: pieces.join(''), ...ours[index] },
      { sent: pieces.join(''), ...reference[index] },
    );
  }
});
