// Why did it end? The awaits that are pending, which nothing can resume once the loop has drained.
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import { frameText } from 'gyre:internal/doctor/names';
import { frameOfSite } from 'gyre:internal/doctor/origins';
import type { Frame } from 'gyre:internal/doctor/records';
import { callSites } from 'gyre:internal/stack-trace';
import * as native from 'gyre:native/doctor';

const MOST_PENDING = 10_000;
const MOST_LISTED = 10;

// A stack takes microseconds, so past a burst they are rationed to a few percent of the time.
const BURST = 20_000;
const STACKS_PER_MS = 8;
const budget = { stacks: BURST, refilledAt: 0, skips: 0 };

/** The await, and the call or await that leads to it. */
const pending = new Map<Promise<unknown>, CallSite[]>();

function maySpend(): boolean {
  // The clock is not free either.
  if (budget.stacks < 1 && ++budget.skips % 16 === 0) {
    const now = native.glance();
    budget.stacks = Math.min(BURST, budget.stacks + (now - budget.refilledAt) * STACKS_PER_MS);
    budget.refilledAt = now;
  }
  if (budget.stacks < 1) return false;
  budget.stacks--;
  return true;
}

/** then() makes a promise with a parent too, but has a frame of its own, without a file. */
function onInit(promise: Promise<unknown>, parent?: Promise<unknown>): void {
  if (parent === undefined || !maySpend()) return;
  const sites = callSites(2, onInit);
  const file = sites[0]?.getFileName();
  if (!file || file.startsWith('node:')) return;
  if (pending.size === MOST_PENDING) forget(pending.keys().next().value as Promise<unknown>);
  pending.set(promise, sites);
}

function forget(promise: Promise<unknown>): void {
  if (pending.size > 0) pending.delete(promise);
}

export function watchAwaits(): void {
  promiseHooks.createHook({ init: onInit, before: forget, settled: forget });
}

const functionOf = (site: CallSite | undefined): string =>
  `${site?.getFileName()}:${site?.getEnclosingLineNumber()}:${site?.getEnclosingColumnNumber()}`;

/** The program's before its packages', and those that only wait for another await last. */
export function pendingAwaits(): Frame[] {
  const callers = new Set(pending.values().map(([, caller]) => functionOf(caller)));
  const ranked = new Map<string, [rank: number, Frame]>();
  for (const [site] of pending.values()) {
    const frame = frameOfSite(site);
    // V8 shows no frame for a module that waits, so its top level is taken to be a caller.
    const isTop = site.getEnclosingLineNumber() === 1 && site.getEnclosingColumnNumber() === 1;
    const isCaller = (isTop && frame.function === '') || callers.has(functionOf(site));
    const rank = 2 * +frame.file.includes('/node_modules/') + +isCaller;
    ranked.set(frameText(frame), [rank, frame]);
  }
  const sorted = [...ranked.values()].sort(([a], [b]) => a - b);
  return sorted.slice(0, MOST_LISTED).map(([, frame]) => frame);
}
