// The REPL, over a pair of streams.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const repl = require('node:repl');
const { PassThrough } = require('node:stream');
const { test } = require('node:test');

async function converse(lines, prepare) {
  const input = new PassThrough();
  const output = new PassThrough({ encoding: 'utf8' });
  const server = repl.start({ input, output, prompt: '' });
  prepare?.(server);
  input.end(`${lines.join('\n')}\n`);
  await once(server, 'exit');
  return output.read();
}

test('it keeps declarations, the last result and unfinished input', async () => {
  const typed = ['const n = 2', '{ n }', '_.n + [', '1].length', 'Math.max(n,', '9)', '`a', 'b`'];
  assert.equal(await converse(typed), "undefined\n{ n: 2 }\n| 3\n| 9\n| 'a\\nb'\n");
});

test('an error does not end the session', async () => {
  const said = await converse(['absent', '_error.name']);
  assert.equal(said, "Uncaught ReferenceError: absent is not defined\n'ReferenceError'\n");
});

test('a program adds commands and variables', async () => {
  const said = await converse(['.greet you', 'given + path.sep', '.nothing'], (server) => {
    server.context.given = 'x';
    server.defineCommand('greet', (name) => server.output.write(`hello ${name}\n`));
  });
  assert.equal(said, "hello you\n'x/'\nInvalid REPL keyword\n");
});
