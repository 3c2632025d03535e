// gyre:loop: the loop's figures, its stalls and its lanes, for the program itself.
import * as check from 'gyre:internal/check';
import type { Resource } from 'gyre:internal/context';
import { dispatch } from 'gyre:internal/dispatch';
import { originalStack } from 'gyre:internal/doctor/original';
import type { Figures, LaneStatistics, Stall } from 'gyre:internal/doctor/records';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { onStart } from 'gyre:internal/lazy';
import * as native from 'gyre:native/doctor';
import type { LoopStatistics } from '../../../types/gyre-loop.d.ts';

/** V8 has one too, whose size it has been told and relies on. */
const LANES = ['fs', 'dns', 'crypto', 'compress'] as const;
const THREADS = { min: 1, max: 1024 };

export const events = new EventEmitter();

onStart(() => native.measure(false));
events.on('newListener', (name: unknown) => {
  if (name === 'stall') native.measure(true);
});

export function statistics(): LoopStatistics {
  const figures: Figures = JSON.parse(native.statistics());
  const lanes: LaneStatistics[] = JSON.parse(native.lanes());
  return { ...figures, lanes: Object.fromEntries(lanes.map((lane) => [lane.name, lane])) };
}

export function resizeLane(name: string, threads: number): void {
  native.resizeLane(check.oneOf('name', name, LANES), check.integer('threads', threads, THREADS));
}

export function deliverStalls(): void {
  const resource: Resource = { asyncContext: undefined };
  for (const stall of JSON.parse(native.takeStalls()) as Stall[]) {
    dispatch(resource, () => events.emit('stall', { ...stall, stack: originalStack(stall.stack) }));
  }
  if (events.listenerCount('stall') === 0) native.measure(false);
}
