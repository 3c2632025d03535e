// A test, a suite or the root above them all: when it runs, with which hooks, and how it ends.
import { AsyncLocalStorage } from 'gyre:internal/async-hooks/storage';
import * as check from 'gyre:internal/check';
import { lazy, once } from 'gyre:internal/lazy';
import { now } from 'gyre:internal/perf/feed';
import {
  Attempt,
  type Body,
  callBody,
  checkedLimits,
  type Limits,
} from 'gyre:internal/test/attempt';
import {
  concurrencyOf,
  type Definition,
  directive,
  expectationOf,
  type UnitKind,
} from 'gyre:internal/test/definition';
import { elapsed, type Place, type TestFailure, testFailure } from 'gyre:internal/test/events';
import type { Plan } from 'gyre:internal/test/plan';
import { isSelected } from 'gyre:internal/test/selection';
import type { Session } from 'gyre:internal/test/session';
import { counted } from 'gyre:internal/util/text';
import type { AbortController, AbortSignal } from 'gyre:web/abort';

const contexts = lazy(() => import('gyre:internal/test/context'));
const plans = lazy(() => import('gyre:internal/test/plan'));
const exceptions = lazy(() => import('gyre:internal/assert/exceptions'));
const aborting = lazy(() => import('gyre:web/abort'));

export type HookKind = 'before' | 'after' | 'beforeEach' | 'afterEach';

interface Hook extends Limits {
  body: Body;
}

/** The unit whose code is running, across callbacks and promises. */
export const runningUnit = new AsyncLocalStorage<Unit>();

export class Unit {
  readonly kind: UnitKind;
  readonly name: string;
  readonly place: Place;
  readonly id: number;
  readonly tags: readonly string[];
  readonly session: Session;
  readonly parent: Unit | undefined;
  readonly children: Unit[] = [];
  readonly diagnostics: string[] = [];
  /** Run at the very end, to restore mocks. */
  readonly cleanups: (() => void)[] = [];
  readonly expectation: ReturnType<typeof expectationOf>;

  state: 'waiting' | 'running' | 'done' | 'filtered' = 'waiting';
  failure: TestFailure | undefined;
  skip: string | true | undefined;
  todo: string | true | undefined;
  plan: Plan | undefined;
  duration = 0;
  /** Marked `only`, or above a unit that is. */
  holdsOnly = false;
  hasOnlyInside = false;
  /** Set by `t.runOnly()`. */
  runOnly = false;

  readonly context = once(() => contexts().contextOf(this));
  #controller: AbortController | undefined;
  readonly #ended = Promise.withResolvers<void>();
  readonly ended = this.#ended.promise;

  readonly #body: Body | undefined;
  readonly #limits: Limits;
  readonly #inheritedTimeout: number | undefined;
  readonly #concurrency: number;
  readonly #hooks: Record<HookKind, Hook[]> = {
    before: [],
    after: [],
    beforeEach: [],
    afterEach: [],
  };
  /** What is being waited for now: the body, and any hooks. */
  readonly #attempts = new Set<Attempt>();
  #built: Promise<void> | undefined;
  #prepared: Promise<void> | undefined;
  /** Children start only while this holds. */
  #open = false;
  #started = 0;
  #active = 0;

  constructor(
    session: Session,
    parent: Unit | undefined,
    { kind, name, options, body, place }: Definition,
  ) {
    this.session = session;
    this.parent = parent;
    this.kind = kind;
    this.name = name;
    this.place = place;
    this.#body = body;
    this.#limits = checkedLimits(options);
    this.#inheritedTimeout =
      this.#limits.timeout ?? (parent ? parent.#inheritedTimeout : undefined);
    this.#concurrency = concurrencyOf(options.concurrency, parent ? parent.#concurrency : 1);
    this.skip = directive(options.skip);
    this.todo = directive(options.todo) ?? (parent?.todo && true);
    this.expectation =
      expectationOf(options.expectFailure) ??
      (parent?.kind === 'suite' ? parent.expectation : undefined);
    const tags = check.strings('options.tags', options.tags ?? []).map((tag) => tag.toLowerCase());
    this.tags = Object.freeze([...new Set([...(parent?.tags ?? []), ...tags])]);
    if (options.plan !== undefined) this.plan = new (plans().Plan)(options.plan);
    this.id = session.nextId();
    if (kind === 'root') {
      this.state = 'running';
      this.#open = true;
    }
    if (options.only) this.#markOnly();
  }

  /** From the outermost suite down to this unit. */
  lineage(): Unit[] {
    return this.parent === undefined ? [] : [...this.parent.lineage(), this];
  }

  /** Aborted once the unit has failed or ended. */
  get signal(): AbortSignal {
    this.#controller ??= new (aborting().AbortController)();
    if (this.#isOver) this.#controller.abort();
    return this.#controller.signal;
  }

  get isIdle(): boolean {
    return this.#active === 0 && this.#started === this.children.length;
  }

  #markOnly(): void {
    if (this.session.selection.only === 'ignored') {
      this.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    }
    for (const unit of this.lineage()) {
      unit.holdsOnly = true;
      if (unit.parent) unit.parent.hasOnlyInside = true;
    }
  }

  add(definition: Definition): Unit {
    const tooLate = this.state === 'done';
    const parent = tooLate ? this.session.root : this;
    const child = new Unit(this.session, parent, definition);
    parent.children.push(child);
    this.session.recorder.note('test:enqueue', child);
    if (tooLate)
      child.fail(
        testFailure(
          'test could not be started because its parent finished',
          'parentAlreadyFinished',
        ),
      );
    else if (child.kind === 'suite' && child.skip === undefined) child.#build();
    parent.#startChildren();
    return child;
  }

  addHook(kind: HookKind, body: Body = () => {}, options: Limits = {}): void {
    this.#hooks[kind].push({ body: check.func('fn', body), ...checkedLimits(options ?? {}) });
    if (kind === 'before' && this.#open) this.#prepare();
  }

  /** The first failure is the one reported. */
  fail(failure: TestFailure | undefined): void {
    this.failure ??= failure;
  }

  /** Fails, and stops waiting for whatever is running. */
  interrupt(failure: TestFailure): void {
    this.fail(failure);
    for (const attempt of this.#attempts) attempt.stop(failure);
  }

  /** The innermost units that are waiting for code of the program's. */
  waiting(): Unit[] {
    const inner = this.children.flatMap((child) =>
      child.state === 'running' ? child.waiting() : [],
    );
    return inner.length > 0 || this.#attempts.size === 0 ? inner : [this];
  }

  #build(): void {
    const context = this.context();
    this.#built = runningUnit
      .run(this, async () => void (await this.#body?.call(context, context)))
      .catch((error) => this.fail(testFailure(error, 'testCodeFailure')));
  }

  async #whenBuilt(): Promise<void> {
    await this.#built;
    for (const child of this.children) if (child.kind === 'suite') await child.#whenBuilt();
  }

  #startChildren(): void {
    while (this.#open && this.#active < this.#concurrency && this.#started < this.children.length) {
      this.#active++;
      const child = this.children[this.#started++];
      runningUnit
        .run(child, () => child.#run(this))
        .then(() => {
          this.#active--;
          this.#startChildren();
          if (this.kind === 'root' && this.isIdle) this.session.onIdle();
        });
    }
  }

  async #attempt(
    work: (attempt: Attempt) => Promise<void>,
    failureType: string,
    limits: Limits,
  ): Promise<void> {
    const attempt = new Attempt();
    this.#attempts.add(attempt);
    attempt.start(() => work(attempt), failureType, limits);
    this.fail(await attempt.outcome);
    this.#attempts.delete(attempt);
  }

  #runHook(hook: Hook): Promise<void> {
    return this.#attempt(
      ({ stop }) => callBody(hook.body, this.context(), stop),
      'hookFailed',
      hook,
    );
  }

  /** Runs the `before` hooks that have not run yet, one after another. */
  #prepare(): Promise<void> | undefined {
    for (const hook of this.#hooks.before.splice(0)) {
      const run = async (): Promise<void> => (this.failure ? undefined : this.#runHook(hook));
      this.#prepared = this.#prepared?.then(run) ?? run();
    }
    return this.#prepared;
  }

  async runAfterHooks(): Promise<void> {
    await this.#prepared;
    for (const hook of this.#hooks.after.splice(0)) await this.#runHook(hook);
  }

  async #run(parent: Unit): Promise<void> {
    // The rest of a file is read before its first test runs. A subtest starts at once.
    if (parent.kind === 'root' || this.kind === 'suite') await this.#whenBuilt();
    if (parent.#prepared) await parent.#prepared;
    if (this.state !== 'waiting') return;
    if (!this.failure && !isSelected(this, this.session.selection)) {
      this.#end('filtered');
      return;
    }
    if (parent.failure?.failureType === 'hookFailed') this.fail(parent.failure);
    this.state = 'running';
    this.session.recorder.note('test:dequeue', this);
    const start = now();
    if (this.skip === undefined && !this.failure)
      await (this.kind === 'suite' ? this.#runSuite() : this.#runTest());
    this.duration = elapsed(start, now());
    if (this.state === 'running') this.#conclude();
  }

  async #runSuite(): Promise<void> {
    await this.#prepare();
    if (!this.failure) {
      await this.#attempt(
        async () => {
          this.#open = true;
          this.#startChildren();
          for (const child of this.children) await child.ended;
        },
        'testCodeFailure',
        this.#limits,
      );
    }
    this.cancelChildren();
    await this.runAfterHooks();
  }

  async #runTest(): Promise<void> {
    const above = [this.session.root, ...this.lineage().slice(0, -1)];
    for (const hook of above.flatMap((unit) => unit.#hooks.beforeEach)) {
      if (!this.failure) await this.#runHook(hook);
    }
    if (!this.failure) {
      this.#open = true;
      const timeout = this.#inheritedTimeout ?? this.session.timeout;
      await this.#attempt((attempt) => this.#runBody(attempt), 'testCodeFailure', {
        ...this.#limits,
        timeout,
      });
      if (this.failure) this.#controller?.abort();
      this.#applyExpectation();
    }
    this.cancelChildren();
    for (const hook of above.toReversed().flatMap((unit) => unit.#hooks.afterEach))
      await this.#runHook(hook);
    await this.runAfterHooks();
  }

  async #runBody({ stop }: Attempt): Promise<void> {
    if (this.#body) await callBody(this.#body, this.context(), stop);
    await this.plan?.fulfilled();
    for (const child of this.children) await child.ended;
  }

  #applyExpectation(): void {
    const { expectation, failure } = this;
    if (expectation === undefined) return;
    this.failure = undefined;
    if (failure === undefined)
      this.fail(testFailure('test was expected to fail but passed', 'expectedFailure'));
    else if (
      expectation.match &&
      exceptions().mismatchOf(failure.cause, expectation.match) !== undefined
    ) {
      this.fail(
        testFailure(
          'The test failed, but the error did not match the expected validation',
          'testCodeFailure',
        ),
      );
    }
  }

  get #isOver(): boolean {
    return this.state === 'done' || this.state === 'filtered';
  }

  cancelChildren(reason = 'test did not finish before its parent and was cancelled'): void {
    if (this.kind !== 'root') this.#open = false;
    for (const child of this.children) {
      if (child.#isOver) continue;
      if (child.state === 'waiting' && !isSelected(child, this.session.selection))
        child.#end('filtered');
      else {
        if (child.skip === undefined) child.interrupt(testFailure(reason, 'cancelledByParent'));
        child.#conclude();
      }
    }
  }

  #conclude(): void {
    this.cancelChildren();
    const failed = this.children.filter(
      (child) => child.failure && child.todo === undefined && child.skip === undefined,
    );
    if (failed.length > 0)
      this.fail(testFailure(`${counted(failed.length, 'subtest')} failed`, 'subtestsFailed'));
    this.#controller?.abort();
    try {
      for (const cleanup of this.cleanups) cleanup();
    } catch (error) {
      this.fail(testFailure(error, 'testCodeFailure'));
    }
    this.#end('done');
  }

  #end(state: 'done' | 'filtered'): void {
    this.state = state;
    this.session.recorder.ended(this);
    this.#ended.resolve();
  }
}
