// What is particular to gyre's add-ons, and a comparison with Node's.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { makeRandom } = require('../support/random.js');
const { scratch } = require('../support/scratch.js');
const { load, pathOf } = require('./built.js');

const output = (...command) =>
  execFileSync(command[0], command.slice(1), { encoding: 'utf8', maxBuffer: 2 ** 28 });
const node = process.env.GYRE_REFERENCE_NODE;

test("each function gives Node's status, result and exception, whatever the values", () => {
  const [ours, theirs] = [process.execPath, node].map((runtime) =>
    output(runtime, path.join(__dirname, 'matrix.js')).split('\n'),
  );
  assert.ok(theirs.length > 5000);
  const differing = theirs.flatMap((line, i) => (line === ours[i] ? [] : [[line, ours[i]]]));
  assert.deepEqual(differing.slice(0, 10), []);
});

test("gyre defines every function of Node-API, so that none is taken from Node's library", () => {
  const exported = (file) =>
    new Set(
      output('nm', '--dynamic', '--defined-only', '--just-symbols', file).match(
        /^(napi|node_api)_\w+/gm,
      ),
    );
  const theirs = exported(/=> (.*libnode.*) \(0x/.exec(output('ldd', process.execPath))[1]);
  assert.ok(theirs.size > 150);
  assert.deepEqual([...theirs.difference(exported(process.execPath))], []);
});

test('an add-on that needs more than Node-API is refused, each time', () => {
  for (const [name, needs] of [
    ['needs_libuv', /it uses libuv \(uv_version\) directly/],
    ['needs_v8', /it uses V8's C\+\+ API \(_ZN2v87Isolate10GetCurrentEv\)/],
    ['needs_node', /it uses Node's C\+\+ API/],
    ['needs_ada', /it uses Node's internals \(ada_parse\)/],
    ['needs_library', /its library .*needs_v8.node uses V8's/],
    ['needs_library', /its library .*needs_v8.node uses V8's/],
  ]) {
    assert.throws(() => load(name), { code: 'ERR_DLOPEN_FAILED', message: needs });
  }
  assert.equal(load('lifetime').eventLoop(), false);
});

test('an add-on with its own copy of libuv gets that copy', () => {
  assert.equal(load('own_libuv'), 42);
});

test('a file that was cut short is refused, wherever the cut', (t) => {
  const at = scratch(t);
  const whole = fs.readFileSync(pathOf('probe'));
  const random = makeRandom();
  for (const length of [
    0,
    63,
    64,
    ...random.array(20, () => random.integer(1, whole.length / 4)),
  ]) {
    fs.writeFileSync(at('cut.node'), whole.subarray(0, length));
    assert.throws(() => require(at('cut.node')), { code: 'ERR_DLOPEN_FAILED' });
  }
});

test("an add-on's work cannot starve the file system", async () => {
  const { setGate, square } = load('threads');
  setGate(0);
  const squares = Array.from({ length: 300 }, () => square(2));
  assert.ok((await fs.promises.stat(__filename)).isFile());
  setGate(1);
  await Promise.all(squares);
});
