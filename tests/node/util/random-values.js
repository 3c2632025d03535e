// Seeded values of every kind, and what util and assert say of them. Run as a program, it prints
// those answers, so that the reference Node can give its own for the same seed.
const assert = require('node:assert');
const util = require('node:util');
const { makeRandom } = require('../../support/random.js');

const SYMBOLS = [Symbol('s'), Symbol(), Symbol.for('a b')];
const TEXTS = [
  '',
  'a',
  'b',
  '1',
  "it's",
  '"q" \'s\'',
  'two\nlines',
  '\t\x01\x7f',
  '你好',
  '😀',
  '\ud800',
  'word '.repeat(4),
  'a long line\n'.repeat(8),
];
const PRIMITIVES = [
  0,
  -0,
  1,
  2,
  -1.5,
  1234567,
  1e21,
  Number.NaN,
  10n,
  true,
  false,
  null,
  undefined,
  ...SYMBOLS,
  ...TEXTS,
];
const KEYS = ['a', 'b', 'c', 'long_property_name', 'with space', '0', '12', SYMBOLS[0]];

class Point {}
class Registry extends Map {}
class Stack extends Array {}
class Tagged {
  get [Symbol.toStringTag]() {
    return 'Label';
  }
}
class ParseError extends Error {}
const FUNCTIONS = [function named() {}, async () => {}, function* steps() {}, Point, Registry];

function makeError(random, child) {
  const Kind = random.pick([Error, TypeError, ParseError]);
  const error = new Kind(
    random.pick(['', 'failed', 'two\nlines']),
    random.chance(0.3) ? { cause: child() } : {},
  );
  const frames = random.array(
    random.integer(0, 6),
    (i) => `\n    at step${i} (/app/main.js:${i}:1)`,
  );
  return Object.defineProperty(error, 'stack', {
    value: `${error}${frames.join('')}`,
    writable: true,
  });
}

function containerMakers(random, child) {
  const some = (make, most = 4) => random.array(random.integer(0, most), make);
  const pairs = () => some(() => [child(), child()]);
  return [
    () => ({}),
    () => ({}),
    () => random.pick([() => new Point(), () => new Tagged(), () => Object.create(null)])(),
    () => some(child),
    () => Stack.from(some(child)),
    () => Object.assign(some(child), { [random.integer(0, 9)]: child() }),
    () => some(() => random.integer(0, 10 ** random.integer(0, 6)), 120),
    () => some(() => random.pick(TEXTS.slice(0, 10)), 30),
    () => new (random.pick([Map, Registry]))(pairs()),
    () => new Set(some(child)),
    () => new Map(pairs())[random.pick(['keys', 'entries'])](),
    () => random.pick([Uint8Array, Float64Array]).from(some(() => random.integer(0, 3), 12)),
    () => new DataView(Uint8Array.from(some(() => random.integer(0, 2))).buffer),
    () => new Date(random.pick([0, 1e12, Number.NaN])),
    () => new RegExp(random.pick(['a', '^(b|[c-d])+$']), random.pick(['', 'g'])),
    () => Object(random.pick([1, 'ab', true, 1n])),
    () => makeError(random, child),
  ];
}

/** Now and then `drift` changes a leaf, so that two values from one seed are nearly the same. */
function makeValue(random, drift, depth = 4, ancestors = []) {
  if (depth === 0 || random.chance(depth === 4 ? 0.05 : 0.45)) {
    const leaf = random.pick(random.chance(0.1) ? [...FUNCTIONS, ...ancestors] : PRIMITIVES);
    return drift?.chance(0.1) ? drift.pick(PRIMITIVES) : leaf;
  }
  const child = (above = ancestors) => makeValue(random, drift, depth - 1, above);
  const value = random.pick(containerMakers(random, () => child()))();
  const plain = Object.prototype.toString.call(value) === '[object Object]';
  for (let left = plain || random.chance(0.15) ? random.integer(0, 4) : 0; left > 0; left--) {
    const key = random.pick(plain ? KEYS : KEYS.slice(0, 5));
    const item = child([...ancestors, value]);
    if (!drift?.chance(0.05)) value[key] = item;
  }
  return value;
}

const OPTION_CHOICES = {
  depth: [0, 1, 4, null],
  compact: [true, false, 1, 5],
  breakLength: [20, 60, Infinity],
  maxArrayLength: [0, 3, null],
  maxStringLength: [4],
  colors: [true],
  sorted: [true],
  showHidden: [true],
  numericSeparator: [true],
};

function messageOf(assertion, ...args) {
  try {
    assertion(...args);
    return 'holds';
  } catch (error) {
    return error.message;
  }
}

function answers(count) {
  const random = makeRandom();
  return random.array(count, () => {
    const seed = random.integer(0, 2 ** 31);
    const value = makeValue(makeRandom(seed));
    const similar = makeValue(makeRandom(seed), random);
    const chosen = Object.entries(OPTION_CHOICES).filter(() => random.chance(0.25));
    const options = Object.fromEntries(
      chosen.map(([name, choices]) => [name, random.pick(choices)]),
    );
    return {
      options: util.inspect(options),
      plain: util.inspect(value),
      styled: util.inspect(value, options),
      strict: messageOf(assert.deepStrictEqual, value, similar),
      // Both ways, since Node takes any item of an array for an expected null.
      loose: [
        [value, similar],
        [similar, value],
      ].every((pair) => messageOf(assert.deepEqual, ...pair) === 'holds'),
      partial: messageOf(assert.partialDeepStrictEqual, value, similar) === 'holds',
    };
  });
}

if (require.main === module) console.log(JSON.stringify(answers(Number(process.argv[2]))));

module.exports = { answers };
