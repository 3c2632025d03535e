// What the function of a test, a suite or a hook is given.
import { assertions } from 'gyre:internal/assert/assert';
import { falsyFailure } from 'gyre:internal/assert/values';
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import type { Body, Limits } from 'gyre:internal/test/attempt';
import { definitionOf, directive } from 'gyre:internal/test/definition';
import { type TestFailure, testFailure } from 'gyre:internal/test/events';
import type { MockTracker } from 'gyre:internal/test/mock/tracker';
import { Plan } from 'gyre:internal/test/plan';
import type { Unit } from 'gyre:internal/test/unit';
import { clearTimeout, MAX_DELAY, setTimeout } from 'gyre:internal/timers/timeout';
import type { AbortSignal } from 'gyre:web/abort';

const mocks = lazy(() => import('gyre:internal/test/mock/tracker'));
const snapshots = lazy(() => import('gyre:internal/test/snapshot'));

type Assertion = (this: TestContext, ...args: never[]) => unknown;

/** Those that `assert.register()` has added to every `t.assert`. */
export const customAssertions = new Map<string, Assertion>();

class SuiteContext {
  readonly #unit: Unit;

  constructor(unit: Unit) {
    this.#unit = unit;
  }

  get signal(): AbortSignal {
    return this.#unit.signal;
  }

  get name(): string {
    return this.#unit.name;
  }

  get filePath(): string | undefined {
    return this.#unit.session.isolated ? process.argv[1] : this.#unit.lineage()[0]?.place.file;
  }

  get fullName(): string {
    return (
      this.#unit
        .lineage()
        .map(({ name }) => name)
        .join(' > ') || this.name
    );
  }

  get passed(): boolean {
    return this.#unit.failure === undefined;
  }

  /** gyre never reruns a test. */
  get attempt(): number {
    return 0;
  }

  diagnostic(message: string): void {
    this.#unit.diagnostics.push(message);
  }

  log(message: string, data?: unknown): void {
    this.#unit.session.recorder.note('test:log', this.#unit, {
      message: check.string('message', message),
      data,
    });
  }
}

export class TestContext extends SuiteContext {
  readonly #unit: Unit;
  #assert: object | undefined;
  #mock: MockTracker | undefined;

  constructor(unit: Unit) {
    super(unit);
    this.#unit = unit;
  }

  get error(): TestFailure | null {
    return this.#unit.failure ?? null;
  }

  get tags(): readonly string[] {
    return this.#unit.tags;
  }

  get workerId(): number | undefined {
    return Number(process.env.NODE_TEST_WORKER_ID) || undefined;
  }

  get mock(): MockTracker {
    if (this.#mock === undefined) {
      this.#mock = new (mocks().MockTracker)();
      this.#unit.cleanups.push(() => this.#mock?.reset());
    }
    return this.#mock;
  }

  /** node:assert's functions, which here count towards the plan. */
  get assert(): object {
    this.#assert ??= this.#countingAssertions();
    return this.#assert;
  }

  #countingAssertions(): object {
    const unit = this.#unit;
    const counting: Record<string, (...args: never[]) => unknown> = Object.create(null);
    counting.ok = function ok(...args: unknown[]): void {
      unit.plan?.count();
      if (!args[0]) throw falsyFailure(undefined, args, ok);
    };
    const all: Record<string, Assertion> = {
      ...assertions,
      snapshot: (value: unknown, options?: object) =>
        snapshots().assertSnapshot(this, value, options),
      fileSnapshot: (value: unknown, path: string, options?: object) =>
        snapshots().assertFileSnapshot(value, path, options),
      ...Object.fromEntries(customAssertions),
    };
    for (const [name, assertion] of Object.entries(all)) {
      counting[name] = (...args) => {
        unit.plan?.count();
        return assertion.apply(this, args);
      };
    }
    return counting;
  }

  plan(count: number, options?: { wait?: boolean | number }): void {
    if (this.#unit.plan !== undefined)
      throw testFailure('cannot set plan more than once', 'testCodeFailure');
    this.#unit.plan = new Plan(count, options);
  }

  runOnly(value: boolean): void {
    this.#unit.runOnly = Boolean(value);
  }

  skip(message?: string): void {
    this.#unit.skip = directive(message) ?? true;
  }

  todo(message?: string): void {
    this.#unit.todo = directive(message) ?? true;
  }

  test(...args: unknown[]): Promise<void> {
    this.#unit.plan?.count();
    return this.#unit.add(definitionOf('test', args, TestContext.prototype.test)).ended;
  }

  before(body?: Body, options?: Limits): void {
    this.#unit.addHook('before', body, options);
  }

  after(body?: Body, options?: Limits): void {
    this.#unit.addHook('after', body, options);
  }

  beforeEach(body?: Body, options?: Limits): void {
    this.#unit.addHook('beforeEach', body, options);
  }

  afterEach(body?: Body, options?: Limits): void {
    this.#unit.addHook('afterEach', body, options);
  }

  /** Calls `condition` again and again until it does not throw. */
  waitFor<T>(
    condition: () => T,
    options: { interval?: number; timeout?: number } = {},
  ): Promise<Awaited<T>> {
    check.func('condition', condition);
    const { interval = 50, timeout = 1000 } = check.object('options', options);
    check.number('options.interval', interval, { min: 0, max: MAX_DELAY });
    check.number('options.timeout', timeout, { min: 0, max: MAX_DELAY });
    const { promise, resolve, reject } = Promise.withResolvers<Awaited<T>>();
    let lastFailure: ErrorOptions | undefined;
    let expired = false;
    const deadline = setTimeout(() => {
      expired = true;
      reject(new Error('waitFor() timed out', lastFailure));
    }, timeout);
    async function poll(): Promise<void> {
      if (expired) return;
      try {
        resolve(await condition());
        clearTimeout(deadline);
      } catch (cause) {
        lastFailure = { cause };
        setTimeout(poll, interval).unref();
      }
    }
    poll();
    return promise;
  }
}

export function contextOf(unit: Unit): object {
  return unit.kind === 'suite' ? new SuiteContext(unit) : new TestContext(unit);
}
