// Sends the same bytes, cut in the same places, to a server under gyre and to one under Node.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');

const node = process.env.GYRE_REFERENCE_NODE;

/** The program of both runtimes. Each way to connect gives a function that delivers one piece. */
async function observeAll(observe, transport) {
  const { once } = require('node:events');
  const { Duplex } = require('node:stream');
  const turn = () => new Promise(setImmediate);
  const cleanUps = [];

  function duplex(server) {
    const wire = new Duplex({ read() {}, write: (_, __, done) => done() });
    server.emit('connection', wire);
    return (piece) => {
      wire.push(piece, 'latin1');
      return turn();
    };
  }

  async function socket(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    const client = require('node:net').connect({ host: '127.0.0.1', port, noDelay: true });
    client.on('error', () => {}).resume();
    const [wire] = await once(server, 'connection');
    cleanUps.push(() => {
      client.destroy();
      wire.destroy();
      server.close();
    });
    let sent = 0;
    return async (piece) => {
      client.write(piece, 'latin1');
      sent += piece.length;
      while (wire.bytesRead < sent && !wire.destroyed && !wire.isPaused()) await turn();
      await turn();
    };
  }

  const outcomes = [];
  for (const pieces of JSON.parse(require('node:fs').readFileSync(0, 'utf8'))) {
    outcomes.push(JSON.stringify(await observe(pieces, { duplex, socket }[transport])));
    for (const cleanUp of cleanUps.splice(0)) cleanUp();
  }
  console.log(`[${outcomes}]`);
}

/** Each case is a list of Latin-1 pieces. Asserts that the outcomes agree, and returns them. */
function compareServers(observe, transport, cases) {
  const program = `(${observeAll})(${observe}, '${transport}')`;
  const settings = { input: JSON.stringify(cases), maxBuffer: 2 ** 26, timeout: 120_000 };
  const [ours, reference] = [process.execPath, node].map((runtime) =>
    JSON.parse(execFileSync(runtime, ['-e', program], settings)),
  );
  for (const [index, pieces] of cases.entries()) {
    const sent = pieces.join('');
    assert.deepEqual({ sent, ...ours[index] }, { sent, ...reference[index] });
  }
  return reference;
}

module.exports = { compareServers, skip: !node };
