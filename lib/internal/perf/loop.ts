// Measurements of the event loop: its milestones, and how busy it has been.
import { PerformanceEntry } from 'gyre:internal/perf/entries';
import { now } from 'gyre:internal/perf/feed';
import { INTERNAL } from 'gyre:internal/perf/interface';
import { milestones } from 'gyre:internal/process/life';
import * as native from 'gyre:native/perf';

/** V8 and the environment come up together from the snapshot, at the time origin. */
const READINGS = {
  duration: now,
  nodeStart: () => 0,
  v8Start: () => 0,
  bootstrapComplete: () => milestones.bootstrapped,
  environment: () => milestones.begun,
  loopStart: () => milestones.loopStarted,
  loopExit: () => milestones.loopEnded,
  idleTime: native.idleTime,
};

class PerformanceNodeTiming extends PerformanceEntry {
  get uvMetricsInfo(): { loopCount: number } {
    return { loopCount: native.iterations() };
  }

  override toJSON(): object {
    return { ...super.toJSON(), ...this };
  }
}

export const nodeTiming = new PerformanceNodeTiming(INTERNAL, 'node', 'node', 0, 0);
for (const [name, get] of Object.entries(READINGS)) {
  Object.defineProperty(nodeTiming, name, { get, enumerable: true, configurable: true });
}

export interface Utilization {
  idle: number;
  active: number;
  utilization: number;
}

/** Since the loop started, since `later`, or between `earlier` and `later`. */
export function eventLoopUtilization(later?: Utilization, earlier?: Utilization): Utilization {
  if (milestones.loopStarted < 0) return { idle: 0, active: 0, utilization: 0 };
  const slept = native.idleTime();
  const present = { idle: slept, active: now() - milestones.loopStarted - slept };
  const [to, from] = later && earlier ? [later, earlier] : [present, later];
  const idle = to.idle - (from?.idle ?? 0);
  const active = to.active - (from?.active ?? 0);
  return { idle, active, utilization: active / (idle + active) };
}
