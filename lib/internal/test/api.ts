// The functions of node:test that define tests, suites and hooks.
import { lazy } from 'gyre:internal/lazy';
import { hasFlag } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import type { Body, Limits } from 'gyre:internal/test/attempt';
import { definitionOf, type UnitOptions } from 'gyre:internal/test/definition';
import { countFlag, patternsFlag } from 'gyre:internal/test/flags';
import { current, Session } from 'gyre:internal/test/session';
import { type HookKind, runningUnit, type Unit } from 'gyre:internal/test/unit';
import { hasRunner, sendToRunner } from 'gyre:internal/test/wire';

const reporting = lazy(() => import('gyre:internal/test/reporters/destinations'));

/** For a file that is run by itself or by `--test`, with what the command line asks for. */
function startSession(): Session {
  const reporters = hasRunner() ? undefined : reporting().reportersFromFlags();
  return new Session({
    emit: reporters?.emit ?? sendToRunner,
    selection: {
      names: patternsFlag('--test-name-pattern'),
      skippedNames: patternsFlag('--test-skip-pattern'),
      only: hasFlag('--test-only') ? 'required' : reporters ? 'heeded' : 'ignored',
    },
    timeout: countFlag('--test-timeout'),
    isolated: true,
    onEnd(success) {
      if (!success) process.exitCode ||= 1;
      reporters?.end();
    },
  });
}

function enclosingUnit(): Unit {
  current.session ??= startSession();
  return runningUnit.getStore() ?? current.session.root;
}

type Define = (...args: unknown[]) => Promise<void>;

function definer(kind: 'test' | 'suite', forced?: UnitOptions): Define {
  function define(...args: unknown[]): Promise<void> {
    const parent = enclosingUnit();
    const { ended } = parent.add(definitionOf(kind, args, define, forced));
    // A suite's tests start once its function has ended, so that must not wait for them.
    return parent.kind === 'suite' ? Promise.resolve() : ended;
  }
  return Object.defineProperty(define, 'name', { value: kind });
}

function withShorthands(kind: 'test' | 'suite'): Define {
  const names = ['expectFailure', 'skip', 'todo', 'only'];
  return Object.assign(
    definer(kind),
    Object.fromEntries(names.map((name) => [name, definer(kind, { [name]: true })])),
  );
}

function hook(kind: HookKind): (body?: Body, options?: Limits) => void {
  return (body, options) => enclosingUnit().addHook(kind, body, options);
}

export const test = withShorthands('test');
export const suite = withShorthands('suite');
export const before = hook('before');
export const after = hook('after');
export const beforeEach = hook('beforeEach');
export const afterEach = hook('afterEach');

export function getTestContext(): object | undefined {
  return runningUnit.getStore()?.context();
}
