// Runs one test file in a process of its own, and passes on what that reports and prints.
import { resolve } from 'gyre:internal/path/posix';
import { now } from 'gyre:internal/perf/feed';
import { process } from 'gyre:internal/process/process';
import {
  type Emit,
  type EventData,
  elapsed,
  isResult,
  type TestFailure,
  testFailure,
} from 'gyre:internal/test/events';
import { RUNNER_VARIABLE, readLine } from 'gyre:internal/test/wire';
import childProcess from 'gyre:node/child_process';
import type { AbortSignal } from 'gyre:web/abort';

export interface Launch {
  cwd: string;
  execArgv: string[];
  argv: readonly string[];
  env: Record<string, string | undefined>;
  signal?: AbortSignal;
}

interface Source {
  setEncoding(encoding: string): unknown;
  on(event: string, listener: (text: string) => void): unknown;
}

function eachLine(source: Source | null, take: (line: string) => void): void {
  let partial = '';
  source?.setEncoding('utf8');
  source?.on('data', (text) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) take(line);
  });
  source?.on('end', () => partial && take(partial));
}

/** The runner closes the whole run with figures of its own. */
function isClosingFigure(type: string, { nesting, file, level }: EventData): boolean {
  return nesting === 0 && file === undefined && (type === 'test:plan' || level === 'info');
}

/** The file is itself a result if it has no tests, or fails in a way that none of them explains. */
export async function runFile(
  name: string,
  workerId: number,
  launch: Launch,
  emit: Emit,
): Promise<void> {
  const { cwd, execArgv, argv, signal } = launch;
  const entryFile = resolve(cwd, name);
  const identity = { name, nesting: 0, line: 1, column: 1, file: entryFile };
  const seen = { result: false, failure: false };
  const start = now();

  function onOutput(line: string): void {
    const { printed, event } = readLine(line);
    if (printed !== '') emit('test:stdout', { file: name, message: printed, entryFile });
    if (event === undefined || isClosingFigure(event.type, event.data)) return;
    const { type, data } = event;
    seen.result ||= isResult(type);
    seen.failure ||= type === 'test:fail' && data.todo === undefined && data.skip === undefined;
    emit(type, { ...data, file: data.file ?? entryFile, entryFile });
  }

  emit('test:dequeue', { ...identity, type: 'test' });
  const error = await new Promise<TestFailure | undefined>((settle) => {
    if (signal?.aborted) return settle(testFailure(signal.reason, 'testAborted'));
    const env = {
      ...launch.env,
      NODE_TEST_CONTEXT: 'child-v8',
      NODE_TEST_WORKER_ID: `${workerId}`,
      [RUNNER_VARIABLE]: `${process.pid}`,
    };
    const child = childProcess.spawn(process.execPath, [...execArgv, entryFile, ...argv], {
      cwd,
      env,
      signal,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    eachLine(child.stdout, onOutput);
    eachLine(child.stderr, (line) =>
      emit('test:stderr', { file: name, message: `${line}\n`, entryFile }),
    );
    child.on('error', (cause: Error) =>
      settle(testFailure(cause, signal?.aborted ? 'testAborted' : 'testCodeFailure')),
    );
    child.on('close', (exitCode: number | null, killer: string | null) => {
      const explained = exitCode === 0 || (exitCode === 1 && seen.failure);
      settle(
        explained
          ? undefined
          : Object.assign(testFailure('test failed', 'testCodeFailure'), {
              exitCode,
              signal: killer,
            }),
      );
    });
  });

  const details = { duration_ms: elapsed(start, now()), type: 'test', ...(error && { error }) };
  emit('test:complete', { ...identity, details: { ...details, passed: !error && !seen.failure } });
  if (seen.result && !error) return;
  emit('test:start', identity);
  emit(error ? 'test:fail' : 'test:pass', { ...identity, details });
}
