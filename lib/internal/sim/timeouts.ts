// Finds the time-outs that delays should be aimed at, and those that they should stay clear of.
import type { Observer, Resource } from 'gyre:internal/context';
import { once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { note } from 'gyre:internal/sim/logbook';
import { currentStack, fileOf } from 'gyre:internal/sim/stack';
import { MAX_DELAY } from 'gyre:internal/timers/timeout';
import * as native from 'gyre:native/sim';
import fs from 'gyre:node/fs';

/** A stack is costly, and a program that sets a million timers has only a few kinds. */
const LOOKS_PER_LENGTH = 1000;
/** A runner's shorter timers pace it, and limit nothing. */
const SHORTEST_LIMIT = 50;
/** A package's longer ones are its defaults for a peer that has died, and not the program's choice. */
const LONGEST_OF_PACKAGE = 5000;
/** fetch() gives up on connecting after 10 s, by a clock that ticks twice a second. */
const FETCH_CEILING = 8000;

/** Frames that only pass on the length that their caller gave. */
const RELAYS = [
  /^node:(timers|web\/abort$|browser\/|https?$)/,
  /^node:internal\/(sim\/|timers\/|context$|callable$)/,
  /^node:internal\/net\/(socket|socket-options|factories)$/,
  /^node:internal\/http\/(client-request|incoming|outgoing)$/,
];

/** When the entry file is a package's, as Mocha's is, that package is running the program. */
const runnerFolder = once((): string | undefined => {
  const entry = process.argv[1] ?? '';
  const path = fs.existsSync(entry) ? fs.realpathSync(entry) : '';
  return /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(String(path))?.[0];
});

export function setterOfTimer(): 'program' | 'package' | 'runner' | 'fetch' | 'runtime' {
  const { runtime, callers } = currentStack();
  const inner = runtime.map(fileOf).find((file) => !RELAYS.some((relay) => relay.test(file)));
  if (inner?.startsWith('node:internal/test/')) return 'runner';
  if (inner?.includes('/undici/')) return 'fetch';
  if (inner !== undefined || callers.length === 0) return 'runtime';
  const file = fileOf(callers[0]);
  const folder = runnerFolder();
  if (folder !== undefined && file.includes(folder)) return 'runner';
  return file.includes('/node_modules/') ? 'package' : 'program';
}

export function timeoutFinder(): Observer {
  const looks = new Map<number, number>();
  const noted = new Set<number>();
  const deadlines = new WeakMap<Resource, number>();
  /** Notes the program's own. True for a limit that a runner puts on a test. */
  function examine(length: unknown): length is number {
    if (typeof length !== 'number' || !(length > 0)) return false;
    const looked = looks.get(length) ?? 0;
    if (looked >= LOOKS_PER_LENGTH) return false;
    looks.set(length, looked + 1);
    const setter = setterOfTimer();
    if (setter === 'fetch') note('ceiling', 0, FETCH_CEILING);
    const isTarget = setter === 'program' || (setter === 'package' && length <= LONGEST_OF_PACKAGE);
    if (isTarget && !noted.has(length)) {
      noted.add(length);
      note('timeout', 0, Math.min(Math.ceil(length), MAX_DELAY));
    }
    return setter === 'runner' && length >= SHORTEST_LIMIT;
  }
  return {
    created(resource) {
      // Node's timers have the first field, and the browser host's the second.
      const length: unknown =
        Reflect.get(resource, '_idleTimeout') ?? Reflect.get(resource, 'asked');
      if (examine(length)) deadlines.set(resource, native.glance() + length);
    },
    limited: examine,
    before(resource) {
      deadlines.delete(resource);
    },
    destroyed(resource) {
      const spare = Math.floor((deadlines.get(resource) ?? 0) - native.glance());
      if (spare > 0) note('ceiling', 0, Math.floor(spare / 2));
    },
  };
}
