// Arguments that no function expects. None names a file outside the folder, a host or a program.
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
let lent = [];

function resizable() {
  const buffer = new ArrayBuffer(64, { maxByteLength: 128 });
  new Uint8Array(buffer).fill(120);
  lent.push(buffer);
  return buffer;
}

function spoiled(view) {
  view.buffer.transfer();
  return view;
}

/** Takes the memory from under the call's other arguments, when it is read. */
function sabotage(answer) {
  for (const buffer of lent.splice(0)) {
    if (buffer.detached) continue;
    if (random.pick([true, false])) buffer.resize(1);
    else buffer.transfer();
  }
  return answer;
}

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

const lying = (view) =>
  Object.defineProperties(view, { length: { value: 1e9 }, byteLength: { value: 1e9 } });

const PRIMITIVES = [
  undefined,
  null,
  true,
  -1,
  0.5,
  NaN,
  Infinity,
  2 ** 53,
  -(2 ** 31),
  1000,
  5n,
  Symbol.iterator,
];
const TEXTS = [
  '',
  'x',
  'x\0x',
  '\ud800',
  'hex',
  'utf16le',
  'sha256',
  'aes-128-gcm',
  'x'.repeat(5000),
];

const MAKERS = [
  ...[...PRIMITIVES, ...TEXTS].map((value) => () => value),
  () => ({}),
  () => Object.create(null),
  () => [],
  () => [null, Buffer.from(resizable())],
  () => () => sabotage(),
  () => () => {},
  revoked,
  resizable,
  () => Buffer.from('x'.repeat(16)),
  () => Buffer.from(resizable(), 8, 32),
  () => new Uint8Array(resizable()),
  () => new Uint16Array(resizable(), 8, 4),
  () => new DataView(resizable(), 8, 8),
  () => new Uint8Array(new SharedArrayBuffer(16)),
  () => spoiled(Buffer.from(resizable())),
  () => spoiled(new DataView(resizable())),
  () => lying(Buffer.alloc(4, 'x')),
  () => Object.create(Buffer.prototype),
  () => ({ valueOf: () => sabotage(16), toString: () => sabotage('x') }),
  () => new Proxy({}, { get: (_, key) => sabotage(key === 'length' ? 1 : undefined) }),
];

// A small number could be a descriptor that is in use.
const SMALL = [0, 1, 2, 8, 16].map((value) => () => value);
const WITH_SMALL = [...MAKERS, ...SMALL, ...SMALL];

function makeArguments(takesDescriptors) {
  lent = [];
  return random.array(random.integer(0, 5), () =>
    random.pick(takesDescriptors ? MAKERS : WITH_SMALL)(),
  );
}

module.exports = { makeArguments, random };
