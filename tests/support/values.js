// Random values for tests of cloning and serialisation.
const KEYS = ['id', 'name', 'a', 'b', '', '0', '7', 'é', '名', '__proto__', 'toString', 'length'];
const NUMBERS = [0, -0, 1, -1, 127, 128, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 0.5, NaN, -Infinity];

function randomText(random) {
  const highest = random.pick([0x62, 0x7f, 0xff, 0xffff]);
  const length = random.pick([0, 1, 2, 3, 8, 33, 130, 300]);
  return String.fromCharCode(...random.array(length, () => random.integer(0x61, highest)));
}

/** Mostly plain, as messages are, with some of everything else that can be cloned. */
function randomValue(random, depth = 3, made = []) {
  const inner = () => randomValue(random, depth - 1, made);
  const items = (make) => random.array(random.integer(0, 3), make);
  const primitives = [
    () => random.pick(NUMBERS),
    () => random.integer(-100_000, 100_000),
    () => randomText(random),
    () => random.pick([true, false, null, undefined]),
  ];
  const containers = [
    () => items(inner),
    () => Object.fromEntries(items(() => [random.pick(KEYS), inner()])),
    () => ({ id: inner(), name: inner() }),
  ];
  const rarities = [
    () => new Map(items((index) => [index, inner()])),
    () => new Set(items(() => randomText(random))),
    () => new Date(random.integer(0, 2 ** 40)),
    () => BigInt(random.integer(0, 2 ** 40)) ** 3n,
    () => new Float64Array(items(() => random.fraction())),
    () => Object.assign(new Array(3), { 1: inner() }),
    () => Object.assign(items(inner), { extra: inner() }),
    () => random.pick([...made, /a+/gi]),
  ];
  const isLeaf = depth === 0 || random.chance(0.3);
  const value = random.pick(isLeaf ? primitives : random.chance(0.15) ? rarities : containers)();
  made.push(value);
  return value;
}

module.exports = { randomValue };
