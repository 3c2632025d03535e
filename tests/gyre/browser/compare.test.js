const assert = require('node:assert/strict');
const { test } = require('node:test');
const { run } = require('../../support/gyre.js');
const { scratch } = require('../../support/scratch.js');
const { runScript } = require('../../support/script.js');

const compare = (program, ...flags) => runScript(program, ['compare', ...flags]);

function assertReport({ status, stdout, stderr }, wantedStatus, ...patterns) {
  assert.deepEqual({ status, stderr }, { status: wantedStatus, stderr: '' }, stdout);
  for (const pattern of patterns) assert.match(stdout, pattern);
}

test('hosts that agree give status 0, with their outputs side by side', () => {
  const { status, stdout } = compare(() => {
    setTimeout(() => console.log('timer'), 0);
    queueMicrotask(() => console.log('日本語のマイクロタスク'));
  });
  assert.deepEqual(stdout.split('\n'), [
    '     Node host                Browser host',
    '  1  日本語のマイクロタスク   日本語のマイクロタスク',
    '  2  timer                    timer',
    '',
    'The hosts agree.',
    '',
  ]);
  assert.equal(status, 0);
});

test('the example differs by the check phase, and names its immediate', () => {
  assertReport(
    run(['compare', 'examples/browser/isomorphic.js']),
    1,
    /^> 2 {2}save the document +close the document$/m,
    /"save the document" \(line 2\) ran from the immediate set at examples\/browser\/isomorphic.js:10, in the check phase/,
    /"close the document" \(line 2\) ran from the 0 ms timer set at examples\/browser\/isomorphic.js:9$/m,
    /setImmediate, at examples\/browser\/isomorphic.js:5: only in the Node host/,
    /The hosts do not agree/,
  );
});

test('a clamped timer is named', () => {
  const result = compare(() => {
    (function nest(level) {
      if (level < 8) return void setTimeout(nest, 0, level + 1);
      setTimeout(() => console.log('zero'), 0);
      if (typeof window === 'object') scheduler.postTask(() => console.log('task'));
      else setTimeout(() => console.log('task'), 0);
    })(0);
  });
  assertReport(result, 1, /"zero" \(line 2\) ran from the 4 ms timer/, /A timer was clamped/);
});

test('a tick is told from a promise job', () => {
  const result = compare(() => {
    Promise.resolve().then(() => console.log('promise'));
    (globalThis.process?.nextTick ?? queueMicrotask)(() => console.log('soon'));
  });
  assertReport(
    result,
    1,
    /"soon" \(line 1\) ran from a nextTick callback after the script/,
    /"soon" \(line 2\) ran from a microtask after the script/,
    /"promise" \(line 1\) ran from a promise job after the script/,
    /Only Node has the nextTick queue/,
    /process, at \[eval\]:3: only in the Node host/,
  );
});

test('a different value is put down to its line, far into a long output, and stays text', () => {
  const result = compare(() => {
    for (let i = 0; i < 500; i++) console.log(i);
    console.log(`${'x'.repeat(300)}\x1b[2J${typeof setTimeout(() => {})}`);
  });
  assertReport(
    result,
    1,
    /\(480 equal lines\)/,
    /x\\u001b\[2Jnumber"/,
    /Both lines come from \[eval\]:3/,
  );
  assert.ok(!result.stdout.includes('\x1b'));
});

test('what only one host has is named, whether or not it is fatal', (t) => {
  const at = scratch(t, {
    'a.mjs': "import 'node:os';",
    'b.js': 'requestAnimationFrame(() => document);',
  });
  assertReport(
    run(['compare', at('a.mjs')]),
    1,
    /the module 'node:os', at .*a\.mjs: only in the Node host/,
    /The browser host ended with status 1, after an uncaught Error: The module 'node:os' belongs/,
  );
  assertReport(
    run(['compare', at('b.js')]),
    1,
    /requestAnimationFrame was missed in the Node host: it belongs to the browser host/,
    /document was missed in the browser host: it belongs to a real browser's DOM/,
  );
});

test('starvation is reported in either host, and is no disagreement', () => {
  const result = compare(async () => {
    setTimeout(() => console.log('late'), 1);
    for (const end = Date.now() + 250; Date.now() < end; ) await null;
  });
  const chain = String.raw`a chain of \d+ promise jobs at \[eval\]:3 after the script`;
  const victim = String.raw`kept the 1 ms timer set at \[eval\]:2 waiting for \d+ ms`;
  assertReport(
    result,
    0,
    ...['Node', 'browser'].map((host) => new RegExp(`${host} host, ${chain} ${victim}`)),
  );
});

test('a run that never ends is stopped, and the report says what held it', () => {
  const result = compare(async () => {
    new MessageChannel().port1.onmessage = () => {};
    while (typeof window === 'object') await null;
  }, '--time-limit=1500');
  assertReport(
    result,
    1,
    /Node host had not ended after 1500 ms \(--time-limit\), held open by .*MessagePort/,
    /browser host, an endless chain of promise jobs at \[eval\]:3 after the script never let/,
  );
});

test("the browser host's flags reach it alone, and arguments the Node host", (t) => {
  const at = scratch(t, {
    'input.jsonl': '{"at": 1, "type": "click"}',
    'a.js':
      'globalThis.onclick = (e) => console.log(e.type); globalThis.process && console.log(process.argv[2], ...process.execArgv.slice(2));',
  });
  assertReport(
    run(['compare', '--input', at('input.jsonl'), '--fps=30', at('a.js'), 'click']),
    0,
    /click +click/,
  );
});

test('bad usage is refused, and is never agreement', () => {
  for (const [words, message] of [
    [['absent.js'], /no file 'absent.js'/],
    [['--host', 'node', '-e', '1'], /takes no --host/],
    [['--time-limit', 'soon', '-e', '1'], /invalid value for --time-limit/],
    [['--fps', '0', '-e', '1'], /invalid value for --fps/],
  ]) {
    const { status, stderr } = run(['compare', ...words]);
    assert.match(stderr, message);
    assert.equal(status, 9);
  }
});
