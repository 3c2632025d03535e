// The framing of IPC is JavaScript, out of libFuzzer's reach, so damaged messages are tried here.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const v8 = require('node:v8');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();

function damaged(bytes) {
  const at = random.integer(0, bytes.length - 1);
  const inserted = random.pick([
    random.bytes(1),
    random.bytes(4),
    Buffer.alloc(5, 0xff),
    Buffer.alloc(0),
  ]);
  return Buffer.concat([
    bytes.subarray(0, at),
    inserted,
    bytes.subarray(at + random.integer(0, 4)),
  ]);
}

const FORMATS = {
  json: {
    frame: (message) => Buffer.from(`${JSON.stringify(message)}\n`),
    samples: [
      null,
      { cmd: 'NODE_HANDLE', type: 'net.Socket', msg: 1 },
      { cmd: 'NODE_HANDLE_ACK' },
      ['é', { a: 1 }],
    ],
  },
  advanced: {
    frame(message) {
      const body = v8.serialize(message);
      return Buffer.concat([Buffer.from([0, 0, body.length >> 8, body.length & 255]), body]);
    },
    samples: [
      new Map([[1n, /a/g]]),
      [Buffer.from('abc'), new Float64Array(2)],
      { cmd: 'NODE_HANDLE', at: new Date(0) },
    ],
  },
};

process.removeAllListeners('warning');

for (const [serialization, { frame, samples }] of Object.entries(FORMATS)) {
  test(`damaged ${serialization} messages at worst close the channel`, async () => {
    const warnings = new Set();
    process.on('warning', ({ code }) => warnings.add(code));
    for (let round = 0; round < 40; round++) {
      // Its output is the channel, so it says whatever it is given.
      const child = spawn('cat', { stdio: ['pipe', 'ipc', 'ignore'], serialization });
      const messages = [];
      child.on('message', (message) => messages.push(message));
      const tail = Buffer.concat(random.array(3, () => frame(random.pick(samples))));
      child.stdin.end(Buffer.concat([frame('sound'), damaged(tail)]));
      await Promise.all([once(child, 'disconnect'), once(child, 'exit')]);
      assert.equal(messages[0], 'sound');
    }
    assert.deepEqual([...warnings], ['ERR_IPC_BAD_MESSAGE']);
  });
}

test('a damaged serialization gives a value or an error', () => {
  const outcomes = new Set();
  for (let round = 0; round < 5000; round++) {
    const bytes = damaged(v8.serialize(random.pick(FORMATS.advanced.samples)));
    try {
      v8.deserialize(bytes);
      outcomes.add('value');
    } catch (error) {
      assert.ok(error instanceof Error);
      outcomes.add('error');
    }
  }
  assert.equal(outcomes.size, 2);
});
