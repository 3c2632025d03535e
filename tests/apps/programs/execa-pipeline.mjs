// A deploy script's plumbing: pipes, exit codes, timeouts, signals, and messages to a child runtime.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { execa, execaNode, execaSync } from 'execa';
import { tempDir } from './lib/util.cjs';

const cwd = tempDir();
assert.equal((await execa`seq 200000`.pipe`sort -rn`.pipe`tail -n 2`).stdout, '2\n1');
const input = 'line é\n'.repeat(500_000);
assert.ok((await execa({ input, stripFinalNewline: false })`cat`).stdout === input);
assert.deepEqual(await Array.fromAsync(execa`printf ${'a\\nb c\\n'}`), ['a', 'b c']);
assert.equal(
  execaSync({ cwd, env: { STAGE: 'prod' }, shell: true })`echo $STAGE $PWD`.stdout,
  `prod ${cwd}`,
);
await execa({ stdout: { file: `${cwd}/out.txt` } })`echo saved`;
assert.equal(readFileSync(`${cwd}/out.txt`, 'utf8'), 'saved\n');
assert.equal(
  (await execa('sh', ['-c', 'echo extra >&3'], { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] }))
    .stdio[3],
  'extra',
);

await assert.rejects(execa('sh', ['-c', 'echo failed >&2; exit 3']), {
  exitCode: 3,
  stderr: 'failed',
});
await assert.rejects(execa`no-such-command-here`, { code: 'ENOENT' });
await assert.rejects(execa({ timeout: 100 })`sleep 20`, { timedOut: true, signal: 'SIGTERM' });
const stubborn = execa('sh', ['-c', 'trap "" TERM; echo ready; exec sleep 20'], {
  forceKillAfterDelay: 100,
});
stubborn.stdout.once('data', () => stubborn.kill());
await assert.rejects(stubborn, { isForcefullyTerminated: true, signal: 'SIGKILL' });

writeFileSync(
  `${cwd}/child.mjs`,
  `
  import { getOneMessage, sendMessage } from ${JSON.stringify(import.meta.resolve('execa'))};
  const job = await getOneMessage();
  await sendMessage(job.set('total', job.get('total') + 1n).set('args', process.argv.slice(2)));`,
);
const { ipcOutput } = await execaNode(`${cwd}/child.mjs`, ['--flag'], {
  ipcInput: new Map([['total', 41n]]),
});
assert.deepEqual(ipcOutput, [
  new Map([
    ['total', 42n],
    ['args', ['--flag']],
  ]),
]);
console.log('ok execa-pipeline');
