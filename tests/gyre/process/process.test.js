// Where gyre's process and child_process do better than Node's.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');
const { runScript, startScript } = require('../../support/script.js');

for (const [ending, program] of Object.entries({
  'process.exit()': () => {
    for (const letter of 'abc') console.log(letter.repeat(2 ** 20));
    console.error('full');
    process.exit();
  },
  'an uncaught exception': () => {
    for (const letter of 'abc') process.stdout.write(`${letter.repeat(2 ** 20)}\n`);
    console.error('full');
    throw new Error();
  },
})) {
  test(`output that waits for a full pipe survives ${ending}`, async () => {
    const child = startScript(program);
    await once(child.stderr, 'data');
    const text = (await child.stdout.toArray()).join('');
    assert.ok(text === [...'abc'].map((letter) => `${letter.repeat(2 ** 20)}\n`).join(''));
  });
}

test('an env file may start with a byte order mark', (t) => {
  const project = makeProject(t, { '.env': '\uFEFFA=1' });
  assert.equal(project.run(['--env-file=.env', '-p', 'process.env.A']).stdout, '1\n');
});

test('only the part of a minified line around the throw is shown', (t) => {
  const project = makeProject(t, { 'a.js': `${'0;'.repeat(50_000)}throw new Error();` });
  const [, source, caret] = project.run(['a.js']).stderr.split('\n');
  assert.ok(source.length <= 1000);
  assert.equal(caret.indexOf('^'), source.indexOf('throw'));
});

test('the versions name both the Node release and gyre', () => {
  assert.match(
    runScript(() => console.log(process.version, process.versions.gyre)).stdout,
    /^v26\.\d+\.\d+ \d+\.\d+\.\d+\n$/,
  );
});

for (const [serialization, nonsense] of [
  ['json', '{"a":'],
  ['advanced', '\\377\\377\\377\\377'],
]) {
  test(`nonsense on a ${serialization} channel closes it with a warning`, async () => {
    const stdio = ['ignore', 'ignore', 'ignore', 'ipc'];
    const child = spawn('sh', ['-c', `printf '${nonsense}\\n' >&3; cat <&3`], {
      stdio,
      serialization,
    });
    const [[warning]] = await Promise.all([once(process, 'warning'), once(child, 'close')]);
    assert.equal(warning.code, 'ERR_IPC_BAD_MESSAGE');
    assert.equal(child.connected, false);
  });
}

test('a message that claims a socket and brings none arrives alone', async () => {
  const line = JSON.stringify({ cmd: 'NODE_HANDLE', type: 'net.Server', msg: 'hi' });
  const child = spawn('sh', ['-c', `echo '${line}' >&3`], { stdio: ['ignore', 1, 2, 'ipc'] });
  assert.deepEqual(await once(child, 'message'), ['hi', undefined]);
});
