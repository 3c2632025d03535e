// The 'longtask' entries of the performance timeline.
import { PerformanceEntry } from 'gyre:internal/perf/entries';
import { INTERNAL } from 'gyre:internal/perf/interface';
import { announce } from 'gyre:internal/perf/observer';
import { defineInterface } from 'gyre:web/idl';

/** How many are kept for an observer that asks for `buffered` ones, as the standard has it. */
const BUFFER_SIZE = 200;

export const buffered: PerformanceEntry[] = [];

export class TaskAttributionTiming extends PerformanceEntry {
  get containerType(): string {
    return 'window';
  }

  get containerSrc(): string {
    return '';
  }

  get containerId(): string {
    return '';
  }

  get containerName(): string {
    return '';
  }
}
defineInterface(TaskAttributionTiming);

export class PerformanceLongTaskTiming extends PerformanceEntry {
  readonly #attribution = Object.freeze([
    new TaskAttributionTiming(INTERNAL, 'taskattribution', 'unknown', 0, 0),
  ]);

  get attribution(): readonly TaskAttributionTiming[] {
    return this.#attribution;
  }

  override toJSON(): object {
    return { ...super.toJSON(), attribution: this.#attribution };
  }
}
defineInterface(PerformanceLongTaskTiming);

export function recordLongTask(start: number, duration: number): void {
  const whole = Math.floor(duration);
  const entry = new PerformanceLongTaskTiming(INTERNAL, 'longtask', 'self', start, whole);
  if (buffered.length < BUFFER_SIZE) buffered.push(entry);
  announce(entry);
}
