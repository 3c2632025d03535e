// Runs many test files, each in its own process or all in this one, as a single stream of events.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { resolve } from 'gyre:internal/path/posix';
import { now } from 'gyre:internal/perf/feed';
import { process } from 'gyre:internal/process/process';
import { checkedLimits, type Limits } from 'gyre:internal/test/attempt';
import { concurrencyOf } from 'gyre:internal/test/definition';
import { discover } from 'gyre:internal/test/discovery';
import { type Emit, elapsed, isResult, Tally, type TestEvent } from 'gyre:internal/test/events';
import { type Launch, runFile } from 'gyre:internal/test/file-process';
import { importFile } from 'gyre:internal/test/import';
import { patternOf } from 'gyre:internal/test/selection';
import os from 'gyre:node/os';
import stream from 'gyre:node/stream';

const sessions = lazy(() => import('gyre:internal/test/session'));

type Patterns = string | RegExp | (string | RegExp)[];

export interface RunOptions extends Limits, Partial<Omit<Launch, 'signal'>> {
  concurrency?: number | boolean;
  files?: string[];
  globPatterns?: string[];
  forceExit?: boolean;
  isolation?: 'process' | 'none';
  only?: boolean;
  setup?(events: object): unknown;
  shard?: { index: number; total: number };
  testNamePatterns?: Patterns;
  testSkipPatterns?: Patterns;
}

const NOT_BUILT = [
  'watch',
  'coverage',
  'randomize',
  'randomSeed',
  'rerunFailuresFilePath',
  'testTagFilters',
];

function patternsOf(options: RunOptions, key: 'testNamePatterns' | 'testSkipPatterns'): RegExp[] {
  return [options[key] ?? []].flat().map((given) => patternOf(`options.${key}`, given));
}

function filesOf({ files, globPatterns, shard }: RunOptions, cwd: string): string[] {
  if (files && globPatterns?.length) {
    throw errors.ERR_INVALID_ARG_VALUE(
      'options.globPatterns',
      globPatterns,
      "is not supported when specifying 'options.files'",
    );
  }
  const all = files
    ? check.strings('options.files', files)
    : discover(check.strings('options.globPatterns', globPatterns ?? []), cwd).files;
  if (shard === undefined || shard === null) return all;
  const total = check.integer('options.shard.total', check.object('options.shard', shard).total, {
    min: 1,
  });
  const index = check.integer('options.shard.index', shard.index, { min: 1, max: total });
  return all.filter((_, i) => i % total === index - 1);
}

/** This process's flags, but for those that concern the runner or name a program. */
function inheritedFlags(): string[] {
  const withValue =
    /^(--test-(reporter|reporter-destination|concurrency|timeout|shard|isolation|global-setup|(name|skip)-pattern)|-e|-p|-pe|--eval|--print|--input-type)$/;
  const flags: string[] = process.execArgv;
  return flags.filter(
    (flag, i) =>
      !/^--test(-only)?$/.test(flag) &&
      !withValue.test(flag.split('=')[0]) &&
      !withValue.test(flags[i - 1]),
  );
}

function launchOf(options: RunOptions, cwd: string): Launch {
  const { timeout, signal } = checkedLimits(options);
  const execArgv = [
    ...inheritedFlags(),
    ...patternsOf(options, 'testNamePatterns').map((pattern) => `--test-name-pattern=${pattern}`),
    ...patternsOf(options, 'testSkipPatterns').map((pattern) => `--test-skip-pattern=${pattern}`),
    ...(options.only ? ['--test-only'] : []),
    ...(options.forceExit ? ['--test-force-exit'] : []),
    ...(Number.isFinite(timeout) ? [`--test-timeout=${timeout}`] : []),
    ...check.strings('options.execArgv', options.execArgv ?? []),
  ];
  const argv = check.strings('options.argv', options.argv ?? []);
  return {
    cwd,
    execArgv,
    argv,
    env: check.object('options.env', options.env ?? process.env),
    signal,
  };
}

async function runInProcesses(
  files: string[],
  workers: number,
  launch: Launch,
  emit: Emit,
): Promise<boolean> {
  const start = now();
  const tally = new Tally();
  // A file's events wait until those of the files before it are out.
  const pending = files.map(() => ({ events: [] as TestEvent[], ended: false }));
  let reporting = 0;
  function release(): void {
    for (; reporting < files.length; reporting++) {
      for (const { type, data } of pending[reporting].events.splice(0)) {
        if (isResult(type)) tally.add(data);
        if (isResult(type) && data.nesting === 0) data.testNumber = tally.counts.topLevel;
        emit(type, data);
      }
      if (!pending[reporting].ended) return;
    }
  }

  for (const name of files) {
    emit('test:enqueue', {
      name,
      nesting: 0,
      type: 'test',
      line: 1,
      column: 1,
      file: resolve(launch.cwd, name),
    });
  }
  const queue = files.entries();
  async function work(workerId: number): Promise<void> {
    for (const [i, name] of queue) {
      await runFile(name, workerId, launch, (type, data) => {
        pending[i].events.push({ type, data });
        release();
      });
      pending[i].ended = true;
      release();
    }
  }
  await Promise.all(Array.from({ length: Math.min(workers, files.length) }, (_, i) => work(i + 1)));
  tally.conclude(emit, elapsed(start, now()));
  return tally.success;
}

async function runHere(
  files: string[],
  options: RunOptions,
  { cwd }: Launch,
  emit: Emit,
): Promise<boolean> {
  const { current, Session } = sessions();
  const { promise, resolve: onEnd } = Promise.withResolvers<boolean>();
  const selection = {
    names: patternsOf(options, 'testNamePatterns'),
    skippedNames: patternsOf(options, 'testSkipPatterns'),
    only: options.only ? ('required' as const) : ('heeded' as const),
  };
  const session = new Session({
    emit,
    selection,
    timeout: options.timeout,
    isolated: false,
    onEnd,
  });
  current.session = session;
  session.loading = true;
  for (const name of files) {
    const file = resolve(cwd, name);
    await importFile(file).catch((error: unknown) => {
      const body = (): Promise<never> => Promise.reject(error);
      session.root.add({
        kind: 'test',
        name,
        options: {},
        body,
        place: { file, line: 1, column: 1 },
      });
    });
  }
  session.loading = false;
  session.onIdle();
  return promise;
}

/** Checks the options at once, and gives a function that runs the tests and tells if all passed. */
export function prepareRun(options: RunOptions): (emit: Emit) => Promise<boolean> {
  const unbuilt = NOT_BUILT.find((key) => Reflect.get(check.object('options', options), key));
  if (unbuilt !== undefined) throw errors.ERR_GYRE_NOT_BUILT(`the ${unbuilt} option of node:test`);
  const cwd = check.string('options.cwd', options.cwd ?? process.cwd());
  const files = filesOf(options, cwd);
  const launch = launchOf(options, cwd);
  const workers =
    options.concurrency === true
      ? Math.max(1, os.availableParallelism() - 1)
      : concurrencyOf(options.concurrency, 1);
  const isolation = check.oneOf('options.isolation', options.isolation ?? 'process', [
    'process',
    'none',
  ]);
  return (emit) =>
    isolation === 'none'
      ? runHere(files, options, launch, emit)
      : runInProcesses(files, workers, launch, emit);
}

export function run(options: RunOptions = {}): object {
  const start = prepareRun(options);
  const setup = options.setup ?? ((): void => {});
  check.func('options.setup', setup);
  const events = new stream.Readable({ objectMode: true, read() {} });
  const emit: Emit = (type, data) => {
    events.emit(type, data);
    events.push({ type, data });
  };
  Promise.try(setup, events)
    .then(() => start(emit))
    .then(
      () => events.push(null),
      (error) => events.destroy(error),
    );
  return events;
}
