// What a thread's JavaScript gathers under `gyre doctor`, and hands over at the end.
import { observe } from 'gyre:internal/context';
import { pendingAwaits, watchAwaits } from 'gyre:internal/doctor/awaits';
import { listHolders } from 'gyre:internal/doctor/holders';
import { coming, sections } from 'gyre:internal/doctor/host';
import { type Origin, originNow, origins } from 'gyre:internal/doctor/origins';
import type { Statement } from 'gyre:internal/doctor/records';
import { milestones } from 'gyre:internal/process/life';
import * as native from 'gyre:native/doctor';

/** These come by the million, and hold the loop for one iteration at most. */
const FLEETING = new Set(['TickObject', 'Microtask', 'Immediate', 'WRITEWRAP', 'SHUTDOWNWRAP']);

const { stringify } = JSON;

export function startGathering(): void {
  let running: Origin | undefined;
  observe({
    created(resource, type) {
      if (coming.isHolder || !FLEETING.has(type)) origins.set(resource, originNow(running));
      coming.isHolder = false;
    },
    before(resource) {
      running = origins.get(resource) ?? running;
    },
  });
  watchAwaits();
}

export function giveStatement(): void {
  const drained = milestones.loopEnded >= 0;
  const statement: Statement = {
    drained,
    holders: drained ? [] : listHolders(),
    pendingAwaits: drained ? pendingAwaits() : [],
    sections: sections.map((make) => make()),
  };
  native.setStatement(stringify(statement));
}
