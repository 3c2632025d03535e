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

const pending = new Map<Promise<unknown>, CallSite>();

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
  const [site] = callSites(1, onInit);
  const file = site?.getFileName();
  if (!file || file.startsWith('node:')) return;
  if (pending.size === MOST_PENDING) forget(pending.keys().next().value as Promise<unknown>);
  pending.set(promise, site);
}

function forget(promise: Promise<unknown>): void {
  if (pending.size > 0) pending.delete(promise);
}

export function watchAwaits(): void {
  promiseHooks.createHook({ init: onInit, before: forget, settled: forget });
}

/** The program's before its packages', and otherwise the innermost first. */
export function pendingAwaits(): Frame[] {
  const frames = new Map(
    pending
      .values()
      .map(frameOfSite)
      .map((frame) => [frameText(frame), frame]),
  );
  const inPackage = ({ file }: Frame): number => Number(file.includes('/node_modules/'));
  return [...frames.values()].sort((a, b) => inPackage(a) - inPackage(b)).slice(0, MOST_LISTED);
}
