// Prints what each function of the probe makes of many values, a line for each call.
const { inspect, types } = require('node:util');
const { makeRandom } = require('../support/random.js');
const probe = require('./built.js').load('probe');

function fail() {
  throw new Error('thrown');
}

function detached() {
  const buffer = new ArrayBuffer(8);
  buffer.transfer();
  return buffer;
}

/** Each call gets new values, since it may change them. */
const VALUES = [
  ...[
    'NULL',
    undefined,
    null,
    true,
    0,
    -1.5,
    2 ** 32 + 3,
    NaN,
    -Infinity,
    1e30,
    5n,
    -(2n ** 70n),
  ].map((value) => () => value),
  ...['', 'key', '1 + 1', '(', 'é\ud800😀', Symbol.for('key')].map((value) => () => value),
  () => ({ key: 1, 0: 'zero', [Symbol.for('key')]: 2, __proto__: { inherited: 3 } }),
  () => Object.freeze({ key: 1 }),
  () => Object.defineProperties({}, { key: { get: fail, set: fail }, toString: { value: fail } }),
  () => new Proxy({}, { ownKeys: fail, has: fail, deleteProperty: fail, preventExtensions: fail }),
  () => ['a', 'b'],
  () => (argument) => argument,
  () => fail.bind(),
  () => Object,
  () => new Date(5),
  () => new RangeError('range'),
  () => Promise.resolve(1),
  () => new ArrayBuffer(16),
  () => new SharedArrayBuffer(16),
  detached,
  () => new Uint16Array([1, 2, 3]).subarray(1),
  () => new Float16Array(2),
  () => new DataView(new ArrayBuffer(8), 2),
];
const number = (...choices) => choices.map((value) => () => value);
const KINDS = {
  v: VALUES,
  n: number(0, 1, 2, 3, 8, 17),
  b: number(0, 1),
  t: number('NULL', 'key', 'é'),
  a: [() => new ArrayBuffer(16), () => new SharedArrayBuffer(16), () => ({})],
  k: number(...Array(12).keys()),
  l: number(0, 1, -1),
};

/** By the kinds of their parameters. Any other function takes one value. */
const SIGNATURES = {
  '': /get_(undefined|null|global|version)|create_(object|array)$/,
  n: /get_boolean|create_(array_with|u?int|bigint|date|(shared)?arraybuffer|buffer$)/,
  tl: /create_(string|property_key)|symbol_for/,
  tt: /throw_.*error/,
  knan: /create_typedarray/,
  nan: /create_dataview/,
  ann: /buffer_from/,
  vbnb: /all_property_names/,
  vtv: /set_named/,
  vt: /named_property/,
  vnv: /set_element/,
  vn: /element|type_tag|copy_(utf|latin)/,
  vvvn: /define_value/,
  vvv: /set_property|call_with|object_with/,
  vv: /_property$|create_.*error|equals|instanceof|set_prototype|construct_with/,
};

function show(value) {
  if (types.isProxy(Object.getPrototypeOf(value ?? 0))) return 'the heir of a proxy';
  if (value instanceof Error) return `${value.name} ${value.code} ${value.message}`;
  if (value === globalThis) return 'global';
  // Its prototype may have been swapped for a buffer or a view, whose getters would throw.
  const parent = Object.getPrototypeOf(value ?? 0);
  if (ArrayBuffer.isView(parent) || types.isAnyArrayBuffer(parent)) return 'the heir of a buffer';
  return inspect(value, { showProxy: true, depth: 1, breakLength: Infinity }).replace(
    /\n\s*at .*/g,
    '',
  );
}

/** Not calls that crash Node, that it wrongly says have worked, or that have two faults to report. */
function isComparable(name, args) {
  if (/_with$|_named_property|define_value/.test(name) && args.includes('NULL')) return false;
  if (name === 'object_with') return args[0] === null || args[0] === Object(args[0]);
  if (/buffer_from_arraybuffer/.test(name)) return types.isArrayBuffer(args[0]);
  return (
    !/set_prototype/.test(name) ||
    !(args[0] instanceof Error || ArrayBuffer.isView(args[0]) || Object.isFrozen(args[0]))
  );
}

const random = makeRandom();
for (const [name, call] of Object.entries(probe)) {
  const letters = Object.keys(SIGNATURES).find((key) => SIGNATURES[key].test(name)) ?? 'v';
  const kinds = [...letters].map((letter) => KINDS[letter]);
  const rounds = [1, kinds[0]?.length][kinds.length] ?? 300;
  for (let round = 0; round < rounds; round++) {
    const args = kinds.map((kind, i) =>
      (i === 0 ? kind[round % kind.length] : random.pick(kind))(),
    );
    if (!isComparable(name, args)) continue;
    const shown = args.map(show).join(', ');
    const results = call(...args);
    // The bytes of a new Buffer are not specified.
    if (name === 'napi_create_buffer') results[1].fill(0);
    // Where these throw, gyre says that an exception is pending, and Node's status varies.
    if (/instanceof|type_tag|buffer_from/.test(name) && results.at(-1) instanceof Error)
      results.shift();
    console.log(`${name}(${shown}) -> ${results.map(show).join(', ')}; then ${show(args[0])}`);
  }
}
