// How a process ends: exit codes, uncaught exceptions, rejections and warnings.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');
const { runScript } = require('../../support/script.js');

test('an uncaught exception shows its line, a caret and its stack, and exits with 1', (t) => {
  const project = makeProject(t, { 'é 1.js': '// first\r\n\tthrow new RangeError("too far");' });
  const { status, stderr } = project.run(['é 1.js']);
  const file = project.path('é 1.js');
  const excerpt = `${file}:2\n\tthrow new RangeError("too far");\n\t^\n\nRangeError: too far\n`;
  assert.equal(stderr.slice(0, excerpt.length), excerpt);
  assert.ok(stderr.includes(`${file}:2:8`));
  assert.equal(status, 1);
});

test('a value that resists being shown still ends the process with 1', () => {
  const { status } = runScript(() => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    throw proxy;
  });
  assert.equal(status, 1);
});

test('an exit listener sees the code and may change it', () => {
  const { status, stdout } = runScript(() => {
    process.on('exit', (code) => {
      console.log(code);
      process.exitCode = '9';
    });
    process.exit(4);
  });
  assert.deepEqual([status, stdout], [9, '4\n']);
});

test('exitCode takes only integers', () => {
  assert.throws(() => Reflect.set(process, 'exitCode', 'many'), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => Reflect.set(process, 'exitCode', 1.5), { code: 'ERR_OUT_OF_RANGE' });
});

test('a throw from the uncaughtException listener exits with 7', () => {
  const { status, stderr } = runScript(() => {
    process.on('uncaughtException', () => JSON.parse('{'));
    throw new Error('first');
  });
  assert.equal(status, 7);
  assert.match(stderr, /SyntaxError/);
});

test('added capture callbacks run newest first, until one returns true', () => {
  const { status, stdout } = runScript(() => {
    for (const name of ['old', 'middle', 'new']) {
      process.addUncaughtExceptionCaptureCallback(() => console.log(name) ?? name === 'middle');
    }
    throw new Error();
  });
  assert.deepEqual([status, stdout], [0, 'new\nmiddle\n']);
});

for (const [mode, expected] of Object.entries({
  throw: { status: 1, stdout: '', warned: false },
  strict: { status: 1, stdout: '', warned: false },
  warn: { status: 0, stdout: 'went on\n', warned: true },
  'warn-with-error-code': { status: 1, stdout: 'went on\n', warned: true },
  none: { status: 0, stdout: 'went on\n', warned: false },
})) {
  test(`--unhandled-rejections=${mode}`, () => {
    const program = () => {
      Promise.reject(new Error('lost'));
      setImmediate(() => console.log('went on'));
    };
    const { status, stdout, stderr } = runScript(program, [`--unhandled-rejections=${mode}`]);
    const warned = stderr.includes('UnhandledPromiseRejectionWarning: Error: lost');
    assert.deepEqual({ status, stdout, warned }, expected);
  });
}

test('the flags choose which warnings are printed', () => {
  const program = () => {
    process.emitWarning('old', 'DeprecationWarning', 'DEP1');
    process.emitWarning('odd', { code: 'ODD', detail: 'more' });
  };
  const printed = (...flags) => runScript(program, flags).stderr.match(/\[\w+\].*|^more/gm);
  assert.deepEqual(printed(), ['[DEP1] DeprecationWarning: old', '[ODD] Warning: odd', 'more']);
  assert.deepEqual(printed('--no-deprecation'), ['[ODD] Warning: odd', 'more']);
  assert.deepEqual(printed('--disable-warning=ODD'), ['[DEP1] DeprecationWarning: old']);
  assert.equal(printed('--no-warnings'), null);
  assert.equal(runScript(program, ['--throw-deprecation']).status, 1);
});

test('a signal kills again once its last listener has gone', () => {
  const { signal, stdout } = runScript(() => {
    setInterval(() => {}, 1000);
    process.once('SIGUSR2', (name, number) => {
      console.log(name, number);
      process.kill(process.pid, 'SIGUSR2');
    });
    process.kill(process.pid, 'SIGUSR2');
  });
  assert.deepEqual([signal, stdout], ['SIGUSR2', 'SIGUSR2 12\n']);
});
