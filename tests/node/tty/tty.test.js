// Terminals. The master side of a new pseudo-terminal stands in for one.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const tty = require('node:tty');

const noTerminals = !fs.existsSync('/dev/ptmx');
const openTerminal = () => fs.openSync('/dev/ptmx', fs.constants.O_RDWR | fs.constants.O_NOCTTY);

test('a file is no terminal', (t) => {
  const fd = fs.openSync(__filename);
  t.after(() => fs.closeSync(fd));
  for (const input of [fd, -1, 1.5, '1', 2 ** 31]) assert.equal(tty.isatty(input), false);
  assert.throws(() => new tty.ReadStream(fd), { code: 'ERR_TTY_INIT_FAILED' });
  assert.throws(() => new tty.WriteStream(-1), { code: 'ERR_INVALID_FD' });
});

test('a terminal echoes what is typed', { skip: noTerminals }, async (t) => {
  const fd = openTerminal();
  assert.equal(tty.isatty(fd), true);
  const input = new tty.ReadStream(fd);
  t.after(() => input.destroy());
  fs.writeSync(fd, 'k');
  assert.equal(`${(await once(input, 'data'))[0]}`, 'k');
  assert.equal(input.setRawMode(true).isRaw, true);
  assert.equal(input.setRawMode(false).isRaw, false);
});

for (const ending of ['', 'process.exit()', 'process.kill(process.pid)']) {
  test(`raw mode is undone after ${ending || 'the last callback'}`, { skip: noTerminals }, (t) => {
    const fd = openTerminal();
    t.after(() => fs.closeSync(fd));
    const run = (file, ...args) => `${spawnSync(file, args, { stdio: [fd] }).stdout}`;
    const before = run('stty', '-g');
    const show = "require('child_process').execSync('stty -g', { stdio: 'inherit' })";
    const during = run(
      process.execPath,
      '-e',
      `process.stdin.setRawMode(true); ${show}; ${ending}`,
    );
    assert.match(during, /:/);
    assert.notEqual(during, before);
    assert.equal(run('stty', '-g'), before);
  });
}

test('output knows its size and moves the cursor', { skip: noTerminals }, (t) => {
  const output = new tty.WriteStream(openTerminal());
  t.after(() => output.destroy());
  assert.deepEqual([output.isTTY, ...output.getWindowSize()], [true, 0, 0]);
  output.cursorTo(1, 2);
  assert.equal(output.bytesWritten, '\x1b[3;2H'.length);
});

test('the environment gives the depth of colour', () => {
  const { getColorDepth, hasColors } = tty.WriteStream.prototype;
  for (const [env, depth] of [
    [{}, 1],
    [{ TERM: 'vt100' }, 4],
    [{ TERM: 'xterm-256color' }, 8],
    [{ TERM: 'xterm', COLORTERM: 'truecolor' }, 24],
    [{ TERM: 'dumb', COLORTERM: 'truecolor' }, 1],
    [{ TERM: 'xterm', NO_COLOR: '1' }, 1],
    [{ TERM: 'xterm', CI: '1' }, 1],
    [{ CI: '1', GITHUB_ACTIONS: 'true' }, 24],
    [{ TERM_PROGRAM: 'iTerm.app', TERM_PROGRAM_VERSION: '3.1' }, 24],
    [{ FORCE_COLOR: '2' }, 8],
    [{ TERM: 'xterm', FORCE_COLOR: '0' }, 1],
  ]) {
    assert.equal(getColorDepth(env), depth, JSON.stringify(env));
    assert.equal(hasColors(256, env), depth >= 8);
  }
});
