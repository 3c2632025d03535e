// `gyre --test`
import type { AnyFunction } from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { flagValue, hasFlag, launch } from 'gyre:internal/options';
import { resolve } from 'gyre:internal/path/posix';
import { process } from 'gyre:internal/process/process';
import { discover } from 'gyre:internal/test/discovery';
import { countFlag, patternsFlag } from 'gyre:internal/test/flags';
import { importFile } from 'gyre:internal/test/import';
import { reportersFromFlags } from 'gyre:internal/test/reporters/destinations';
import { prepareRun, type RunOptions } from 'gyre:internal/test/run';
import { wantsColor } from 'gyre:internal/util/color-support';
import { AbortController } from 'gyre:web/abort';

function shardFlag(): RunOptions['shard'] {
  const text = flagValue('--test-shard');
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (index === undefined)
    throw errors.ERR_INVALID_ARG_VALUE(
      '--test-shard',
      text,
      'must be in the form of <index>/<total>',
    );
  return { index: Number(index), total: Number(total) };
}

async function runFiles(files: string[]): Promise<void> {
  const isolation = flagValue('--test-isolation') as RunOptions['isolation'];
  const interruption = new AbortController();
  const setupFile = flagValue('--test-global-setup');
  const hooks = setupFile === undefined ? {} : await importFile(resolve(process.cwd(), setupFile));
  await (hooks.globalSetup as AnyFunction | undefined)?.();
  const start = prepareRun({
    files,
    isolation,
    concurrency: countFlag('--test-concurrency') ?? true,
    timeout: countFlag('--test-timeout'),
    only: hasFlag('--test-only'),
    shard: shardFlag(),
    testNamePatterns: patternsFlag('--test-name-pattern'),
    testSkipPatterns: patternsFlag('--test-skip-pattern'),
    env: wantsColor(process.stdout) ? { FORCE_COLOR: '1', ...process.env } : process.env,
    signal: interruption.signal,
  });
  // The files' processes end with the runner, which still says how far it got.
  for (const signal of isolation === 'none' ? [] : ['SIGINT', 'SIGTERM'])
    process.once(signal, () => interruption.abort());
  const reporters = reportersFromFlags();
  if (!(await start(reporters.emit))) process.exitCode = 1;
  reporters.end();
  await (hooks.globalTeardown as AnyFunction | undefined)?.();
}

export function runTestCommand(): void {
  const { files, missing } = discover(launch().arguments, process.cwd());
  if (missing.length === 0) runFiles(files);
  else {
    process.stderr.write(`Could not find '${missing.join(', ')}'\n`);
    process.exitCode = 1;
  }
}
