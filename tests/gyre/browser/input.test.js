// --input.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { printedBy, runInBrowser } = require('../../support/browser-host.js');
const { scratch } = require('../../support/scratch.js');

const inputFlags = (t, text) => ['--input', scratch(t, { 'input.jsonl': text })('input.jsonl')];

test('events arrive in order of time, with their fields, from a file as editors save it', (t) => {
  const text =
    '\ufeff{"at": 30, "type": "keydown", "key": "ü"}\r\n\r\n' +
    '{"at": 10, "type": "click"}\r\n{"at": 10, "type": "my event"}';
  const program = () => {
    let first;
    const log = (event) => {
      first ??= event.timeStamp;
      const { type, key, isTrusted, timeStamp } = event;
      console.log(
        type,
        key,
        isTrusted,
        Math.round(timeStamp - first),
        performance.now() >= timeStamp,
      );
    };
    window.onclick = log;
    addEventListener('keydown', log);
    addEventListener('my event', log);
  };
  assert.deepEqual(printedBy(program, inputFlags(t, text)), [
    'click undefined true 0 true',
    'my event undefined true 0 true',
    'keydown ü true 20 true',
  ]);
});

test('input waits for the running task and then goes first, with a checkpoint per listener', (t) => {
  const program = () => {
    addEventListener('click', (event) => {
      console.log('waited', performance.now() - event.timeStamp >= 30);
      queueMicrotask(() => console.log('microtask'));
    });
    addEventListener('click', () => console.log('second listener'));
    scheduler.postTask(() => console.log('blocking'), { priority: 'user-blocking' });
    requestAnimationFrame(() => console.log('frame'));
    for (const end = performance.now() + 40; performance.now() < end; );
  };
  assert.deepEqual(printedBy(program, inputFlags(t, '{"at": 10, "type": "click"}')), [
    'waited true',
    'microtask',
    'second listener',
    'blocking',
    'frame',
  ]);
});

test('a bad line is named, and nothing runs', (t) => {
  const faults = {
    '{"at": 1, "type": click}': /not valid JSON/,
    '[1, "click"]': /must be an object/,
    '{"at": "soon", "type": "click"}': /"at" must be a number/,
    '{"at": -1, "type": "click"}': /"at" must be a number/,
    '{"at": 1}': /"type" must be the name/,
    '{"at": 1, "type": "click", "__proto__": {}}': /"__proto__" cannot be set/,
  };
  for (const [line, reason] of Object.entries(faults)) {
    const flags = inputFlags(t, `{"at": 0, "type": "click"}\n\n${line}\n`);
    const { status, stdout, stderr } = runInBrowser(() => console.log('ran'), flags);
    assert.deepEqual([status, stdout], [9, '']);
    assert.match(stderr, /^gyre: .*input\.jsonl:3: bad input line: /);
    assert.match(stderr, reason);
  }
});

test('a file that cannot be read is named', (t) => {
  const { status, stderr } = runInBrowser(() => {}, ['--input', scratch(t)('absent.jsonl')]);
  assert.equal(status, 9);
  assert.match(stderr, /cannot read the input file .*absent\.jsonl: ENOENT/);
});
