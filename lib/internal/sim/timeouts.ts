// Finds the time-outs that delays should be aimed at, and those that they should stay clear of.
import type { Observer, Resource } from 'gyre:internal/context';
import { once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { note } from 'gyre:internal/sim/logbook';
import { currentStack, fileOf } from 'gyre:internal/sim/stack';
import * as native from 'gyre:native/sim';
import fs from 'gyre:node/fs';

/** A stack is costly, and a program that sets a million timers has only a few kinds. */
const LOOKS_PER_LENGTH = 1000;
/** A runner's shorter timers pace it, and limit nothing. */
const SHORTEST_LIMIT = 50;

/** Frames that only pass on the length that their caller gave. */
const RELAYS = /^node:(internal\/(sim\/|timers\/|context$)|timers|web\/abort$|browser\/)/;

/** When the entry file is a package's, as Mocha's is, that package is running the program. */
const runnerFolder = once((): string | undefined => {
  const entry = process.argv[1] ?? '';
  const path = fs.existsSync(entry) ? fs.realpathSync(entry) : '';
  return /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(String(path))?.[0];
});

function setterOfTimer(): 'program' | 'runner' | 'runtime' {
  const { runtime, callers } = currentStack();
  const inner = runtime.map(fileOf).find((file) => !RELAYS.test(file));
  if (inner?.startsWith('node:internal/test/')) return 'runner';
  if (inner !== undefined || callers.length === 0) return 'runtime';
  const folder = runnerFolder();
  return folder !== undefined && fileOf(callers[0]).includes(folder) ? 'runner' : 'program';
}

export function timeoutFinder(): Observer {
  const looks = new Map<number, number>();
  const noted = new Set<number>();
  const deadlines = new WeakMap<Resource, number>();
  return {
    created(resource) {
      const length: unknown = Reflect.get(resource, '_idleTimeout');
      if (typeof length !== 'number' || !(length > 0)) return;
      const looked = looks.get(length) ?? 0;
      if (looked >= LOOKS_PER_LENGTH) return;
      looks.set(length, looked + 1);
      const setter = setterOfTimer();
      if (setter === 'runner' && length >= SHORTEST_LIMIT) {
        deadlines.set(resource, native.glance() + length);
      } else if (setter === 'program' && !noted.has(length)) {
        noted.add(length);
        note('timeout', 0, Math.ceil(length));
      }
    },
    before(resource) {
      deadlines.delete(resource);
    },
    destroyed(resource) {
      const spare = Math.floor((deadlines.get(resource) ?? 0) - native.glance());
      if (spare > 0) note('margin', 0, spare);
    },
  };
}
