// Reading lines, and editing one on a terminal.
const assert = require('node:assert/strict');
const readline = require('node:readline');
const { PassThrough, Readable } = require('node:stream');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

// A dumb terminal would switch the editor off.
process.env.TERM = 'xterm';

function terminal(options) {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const rl = readline.promises.createInterface({ input, output, terminal: true, ...options });
  const type = (...keys) => {
    for (const key of keys) input.emit('data', key);
    return [rl.line, rl.cursor];
  };
  return { rl, type, output };
}

const [UP, DOWN, LEFT] = ['\x1b[A', '\x1b[B', '\x1b[D'];
const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) & 31);

test('lines are the same wherever the chunks are cut, and however they end', async () => {
  const random = makeRandom();
  const lines = Array.from({ length: 3000 }, (_, n) => `größe 🎉 ${n}`);
  const bytes = Buffer.from(
    lines
      .map((line) => line + random.pick(['\n', '\r\n', '\r']))
      .join('')
      .trim(),
  );
  const chunks = random.split(bytes, 50);
  const rl = readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
  assert.deepEqual(await Array.fromAsync(rl), lines);
});

test('keys are named, with their modifiers', () => {
  const input = new PassThrough();
  readline.emitKeypressEvents(input);
  const keys = [];
  input.on('keypress', (_, key) => {
    keys.push(`${key.ctrl ? 'C-' : ''}${key.meta ? 'M-' : ''}${key.shift ? 'S-' : ''}${key.name}`);
  });
  for (const piece of ['aA\x01\r\x7f\x1bb\x1b[', '1;5C\x1bOP\x1b[3;2~\x1b[15~\x1b[Z'])
    input.emit('data', piece);
  assert.equal(keys.join(' '), 'a S-a C-a return backspace M-b C-right f1 S-delete f5 S-tab');
});

test('the editor moves, deletes, yanks and undoes', () => {
  const { type } = terminal();
  assert.deepEqual(type('one 🎉 three', ctrl('w')), ['one 🎉 ', 7]);
  assert.deepEqual(type(LEFT, LEFT), ['one 🎉 ', 4]);
  assert.deepEqual(type(ctrl('k'), ctrl('a'), ctrl('y')), ['🎉 one ', 3]);
  assert.deepEqual(type('\x1f'), ['one ', 0]);
});

test('Up and Down find the entries that start with what is typed', () => {
  const { rl, type } = terminal();
  type('apple\r', 'pear\r', 'apricot\r');
  assert.deepEqual(rl.history, ['apricot', 'pear', 'apple']);
  assert.deepEqual(
    [type('ap', UP)[0], type(UP)[0], type(DOWN)[0], type(DOWN)[0]],
    ['apricot', 'apple', 'apricot', 'ap'],
  );
});

test('the cursor position counts wide characters and wrapped rows, and not colours', () => {
  const { rl, type, output } = terminal({ prompt: '\x1b[1m> \x1b[0m' });
  output.columns = 7;
  type('日本語');
  assert.deepEqual(rl.getCursorPos(), { cols: 2, rows: 1 });
});

test('Tab fills in the shared prefix', async () => {
  const { rl, type } = terminal({ completer: async (line) => [['stream', 'string'], line] });
  type('s', '\t');
  await new Promise(setImmediate);
  assert.equal(rl.line, 'str');
});

test('a question is answered, aborted, or refused after close', async () => {
  const { rl, type } = terminal();
  const answer = rl.question('Name? ');
  type('Ada\r');
  assert.equal(await answer, 'Ada');
  const controller = new AbortController();
  const aborted = rl.question('Age? ', { signal: controller.signal });
  controller.abort();
  await assert.rejects(aborted, { name: 'AbortError' });
  assert.equal(rl.getPrompt(), '> ');
  const interrupted = rl.question('Sure? ');
  type(ctrl('c'));
  await assert.rejects(interrupted, { name: 'AbortError' });
  await assert.rejects(rl.question('More? '), { code: 'ERR_USE_AFTER_CLOSE' });
});

test('cursor movements are written at once, or as a batch on commit', async () => {
  const output = new PassThrough({ encoding: 'utf8' });
  readline.cursorTo(output, 2, 3);
  readline.moveCursor(output, -1, 2);
  await new readline.promises.Readline(output).clearScreenDown().rollback().clearLine(0).commit();
  assert.equal(output.read(), '\x1b[4;3H\x1b[1D\x1b[2B\x1b[2K');
});
