// Sets the library up for a simulated loop, before any of the program runs.
import { observe } from 'gyre:internal/context';
import { lazy, once } from 'gyre:internal/lazy';
import { launch } from 'gyre:internal/options';
import { reallyExit } from 'gyre:internal/process/exit';
import { process } from 'gyre:internal/process/process';
import { note } from 'gyre:internal/sim/logbook';
import { stepCounter } from 'gyre:internal/sim/steps';
import * as native from 'gyre:native/sim';

const descriptions = lazy(() => import('gyre:internal/sim/descriptions'));
const discovery = lazy(() => import('gyre:internal/test/discovery'));
const timeouts = lazy(() => import('gyre:internal/sim/timeouts'));

/** As in src/explore/session.hpp. */
const DUTIES = ['keep time', 'count', 'find time-outs', 'describe', 'list test files'] as const;

/** V8 times the wait by itself. With no other thread to end it, it can only time out. */
function skipBlockingWaits(): void {
  const block = Atomics.wait;
  Atomics.wait = {
    wait(array: Int32Array, index: number, value: number, timeout?: number) {
      if (typeof timeout !== 'number' || !(timeout > 0)) return block(array, index, value, timeout);
      const outcome = block(array, index, value, 0);
      return outcome !== 'timed-out' || native.skip(timeout)
        ? outcome
        : block(array, index, value, timeout);
    },
  }.wait as typeof block;
}

function listTestFiles(): void {
  const { files, missing } = discovery().discover(launch().arguments, process.cwd());
  for (const file of files) note('testFile', 0, 0, file);
  if (missing.length > 0) process.stderr.write(`could not find '${missing.join(', ')}'`);
  reallyExit(missing.length > 0 ? 1 : 0);
}

export const startSimulation = once((): void => {
  const duty = DUTIES[native.attach() ?? DUTIES.length];
  if (duty === undefined) return;
  skipBlockingWaits();
  if (duty === 'keep time') return;
  if (duty === 'list test files') listTestFiles();
  observe(stepCounter());
  if (duty === 'find time-outs') observe(timeouts().timeoutFinder());
  if (duty === 'describe') observe(descriptions().describer());
});
