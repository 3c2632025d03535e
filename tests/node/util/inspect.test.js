// inspect and format on what the random comparison does not generate.
const assert = require('node:assert');
const { test } = require('node:test');
const { format, formatWithOptions, inspect, stripVTControlCharacters } = require('node:util');

const orphan = (value) => Object.setPrototypeOf(value, null);

test('shows what only the engine knows', () => {
  const rejected = Promise.reject(1);
  rejected.catch(() => {});
  const iterator = new Set([1, 2]).values();
  iterator.next();
  const key = {};
  assert.match(inspect(new Promise(() => {})), /^Promise \{\s+<pending>/);
  assert.match(inspect(rejected), /^Promise \{\s+<rejected> 1/);
  assert.strictEqual(inspect(iterator), '[Set Iterator] { 2 }');
  assert.strictEqual(inspect(new WeakMap([[key, 1]]), { showHidden: true }), 'WeakMap { {} => 1 }');
  assert.strictEqual(inspect(orphan(new Map([[1, 2]]))), '[Map(1): null prototype] { 1 => 2 }');
  assert.strictEqual(inspect(orphan(new (class Lost {})())), '[Lost: null prototype] {}');
});

test('springs no trap of a proxy', () => {
  const handler = new Proxy({}, { get: () => assert.fail('a trap was looked up') });
  assert.strictEqual(inspect(new Proxy({ a: 1 }, handler)), 'Proxy({ a: 1 })');
  assert.strictEqual(inspect(new Proxy([], {}), { showProxy: true }), 'Proxy [ [], {} ]');
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  assert.strictEqual(inspect(proxy), '<Revoked Proxy>');
});

test('runs getters only when asked', () => {
  const value = {
    get a() {
      return 1;
    },
  };
  assert.strictEqual(inspect(value), '{ a: [Getter] }');
  assert.strictEqual(inspect(value, { getters: true }), '{ a: [Getter: 1] }');
});

test('gives a custom method the remaining depth and indents its lines', () => {
  const custom = { [inspect.custom]: (depth, { stylize }) => stylize(`left\n${depth}`, 'special') };
  assert.strictEqual(inspect({ custom }), '{\n  custom: left\n  1\n}');
  assert.strictEqual(inspect({ [inspect.custom]: () => [1] }), '[ 1 ]');
});

test('copes with huge sparse arrays and with more depth than the stack has', () => {
  assert.strictEqual(inspect(Object.assign([], { 4e9: 1 })), '[ <4000000000 empty items>, 1 ]');
  let chain = {};
  for (let i = 0; i < 1e5; i++) chain = { chain };
  assert.match(inspect(chain, { depth: null }), /Inspection interrupted prematurely/);
});

test('colours a regular expression without changing its text', () => {
  const pattern = /^(?<year>\d{4})[^a-z\]-]\k<year>\p{L}{2,}$/u;
  const colored = inspect(pattern, { colors: true });
  assert.strictEqual(stripVTControlCharacters(colored), `${pattern}`);
  assert.strictEqual(
    inspect(/a/, { colors: true }),
    '\x1b[32m/\x1b[39m\x1b[33ma\x1b[39m\x1b[32m/\x1b[39m',
  );
});

test('format converts by specifier and appends the rest', () => {
  const cyclic = {};
  cyclic.self = cyclic;
  assert.strictEqual(
    format('%s %d %i %f %j%c %%', 1n, '0x10', 2.9, '1.5e1x', cyclic, 'css', { a: 1 }),
    '1n 16 2 15 [Circular] % { a: 1 }',
  );
  assert.strictEqual(format('%s %s', { toString: () => 'own' }, { a: [1] }), 'own { a: [Array] }');
  assert.strictEqual(format('%x %s %s', -0), '%x -0 %s');
  assert.strictEqual(formatWithOptions({ colors: true }, 'a', 1), 'a \x1b[33m1\x1b[39m');
});
