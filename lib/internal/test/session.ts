// The tests of one process: their root, the errors that escape them, and the end of their run.
import { hasFlag } from 'gyre:internal/options';
import { now } from 'gyre:internal/perf/feed';
import { process } from 'gyre:internal/process/process';
import { printError } from 'gyre:internal/process/stdio';
import { type Emit, elapsed, testFailure } from 'gyre:internal/test/events';
import { Recorder } from 'gyre:internal/test/recorder';
import type { Selection } from 'gyre:internal/test/selection';
import { runningUnit, Unit } from 'gyre:internal/test/unit';
import { clearImmediate, type Immediate, setImmediate } from 'gyre:internal/timers/immediate';
import { clearTimeout, setTimeout, type Timeout } from 'gyre:internal/timers/timeout';
import { inspect } from 'gyre:internal/util/inspect';
import { isError } from 'gyre:internal/util/types';

export interface SessionOptions {
  emit: Emit;
  selection: Selection;
  timeout: number | undefined;
  /** The process runs one file, its main one. */
  isolated: boolean;
  /** Called once, after the last event. */
  onEnd(success: boolean): void;
}

/** With nothing else keeping the process alive, a test has this long for its unreferenced timers. */
const GRACE = 5000;
const STUCK = 'Promise resolution is still pending but the event loop has already resolved';

/** The session that `test()` adds to. */
export const current: { session?: Session } = {};

export class Session {
  readonly recorder: Recorder;
  readonly selection: Selection;
  readonly timeout: number | undefined;
  readonly isolated: boolean;
  readonly root: Unit;
  /** While files are still being loaded into this process, being idle means nothing. */
  loading = false;
  readonly #options: SessionOptions;
  readonly #start = now();
  readonly #warnings: string[] = [];
  #lastId = -1;
  #settling: Immediate | undefined;
  #grace: Timeout | undefined;
  #ended = false;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.selection = options.selection;
    this.timeout = options.timeout;
    this.isolated = options.isolated;
    this.recorder = new Recorder((type, data) => {
      clearTimeout(this.#grace);
      options.emit(type, data);
    });
    this.root = new Unit(this, undefined, { kind: 'root', name: '<root>', options: {}, place: {} });
    process.on('uncaughtException', (error: unknown) => this.#escaped(error, 'uncaughtException'));
    process.on('unhandledRejection', (error: unknown) =>
      this.#escaped(error, 'unhandledRejection'),
    );
    process.on('beforeExit', () => this.#outOfWork());
    process.prependListener('exit', () => this.#end());
    this.onIdle();
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** The root's `after` hooks often close what keeps the process alive, so they cannot wait for its end. */
  onIdle(): void {
    clearImmediate(this.#settling);
    this.#settling = setImmediate(async () => {
      if (this.loading || !this.root.isIdle || this.root.children.length === 0) return;
      await runningUnit.run(this.root, () => this.root.runAfterHooks());
      if (hasFlag('--test-force-exit') && this.root.isIdle) process.exit();
    });
  }

  #escaped(error: unknown, event: string): void {
    const unit = runningUnit.getStore();
    if (unit !== undefined && unit.kind !== 'root' && unit.state !== 'done') {
      unit.interrupt(testFailure(error, event));
      return;
    }
    const file = unit?.place.file?.replace(`${process.cwd()}/`, '');
    const culprit =
      unit && file
        ? `Test "${unit.name}" at ${file}:${unit.place.line}:${unit.place.column}`
        : undefined;
    const text = isError(error) ? `${error}` : inspect(error);
    const article =
      event === 'uncaughtException' ? 'an uncaughtException' : 'an unhandledRejection';
    this.#warnings.push(
      culprit === undefined
        ? `Error: Code outside any test triggered ${article} event: ${inspect(error)}`
        : `Error: ${culprit} generated asynchronous activity after the test ended. This activity created the error "${text}" and would have caused the test to fail, but instead triggered ${article} event.`,
    );
    process.exitCode = 1;
    // Past the end there is no report left to put it in.
    if (this.#ended) printError(`${this.#warnings.pop()}\n`);
  }

  #outOfWork(): void {
    const waiting = this.root.waiting();
    if (this.#ended) return;
    if (waiting.length > 0) {
      this.#grace = setTimeout(() => {
        for (const unit of waiting) unit.interrupt(testFailure(STUCK, 'cancelledByParent'));
      }, GRACE);
    } else this.root.runAfterHooks().then(() => this.#end());
  }

  #end(): void {
    if (this.#ended) return;
    this.#ended = true;
    const { root, recorder } = this;
    const { emit, onEnd } = this.#options;
    root.cancelChildren(STUCK);
    if (root.failure && !root.children.some((child) => child.failure === root.failure)) {
      this.#warnings.push(`Error: A hook outside any suite failed: ${inspect(root.failure.cause)}`);
    }
    if (this.#warnings.length > 0) recorder.tally.success = false;
    for (const message of root.diagnostics)
      emit('test:diagnostic', { nesting: 0, message, level: 'info' });
    for (const message of this.#warnings)
      emit('test:diagnostic', { nesting: 0, message, level: 'error' });
    recorder.tally.conclude(emit, elapsed(this.#start, now()));
    onEnd(recorder.tally.success);
  }
}
