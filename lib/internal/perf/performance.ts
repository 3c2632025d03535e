// The `performance` global. A program that only reads the clock loads nothing beyond this.
import { defineLazy, lazy } from 'gyre:internal/lazy';
import type { MarkOptions, PerformanceEntry } from 'gyre:internal/perf/entries';
import { now } from 'gyre:internal/perf/feed';
import { INTERNAL, requireArgument, requireInternal, showAs } from 'gyre:internal/perf/interface';
import { kept, keptEntries, select } from 'gyre:internal/perf/timeline';
import type { MeasureOptions } from 'gyre:internal/perf/user-timing';
import * as native from 'gyre:native/perf';
import { defineEventHandler, EventTarget } from 'gyre:web/event-target';
import { defineInterface } from 'gyre:web/idl';

const loop = lazy(() => import('gyre:internal/perf/loop'));
const resources = lazy(() => import('gyre:internal/perf/resource-buffer'));
const timing = lazy(() => import('gyre:internal/perf/timerify'));
const userTiming = lazy(() => import('gyre:internal/perf/user-timing'));

function optionalText(value: unknown): string | undefined {
  return value === undefined ? undefined : `${value}`;
}

export class Performance extends EventTarget {
  constructor(key: symbol) {
    requireInternal(key);
    super();
  }

  now(): number {
    return now();
  }

  get timeOrigin(): number {
    return native.timeOrigin();
  }

  mark(name: string, options?: MarkOptions): PerformanceEntry {
    requireArgument(arguments.length, 'name');
    return userTiming().mark(name, options);
  }

  measure(name: string, start?: string | MeasureOptions, end?: string): PerformanceEntry {
    requireArgument(arguments.length, 'name');
    return userTiming().measure(`${name}`, start, end);
  }

  clearMarks(name?: string): void {
    userTiming().clear('mark', optionalText(name));
  }

  clearMeasures(name?: string): void {
    userTiming().clear('measure', optionalText(name));
  }

  clearResourceTimings(name?: string): void {
    kept.resource = kept.resource.filter((entry) => name !== undefined && entry.name !== `${name}`);
  }

  setResourceTimingBufferSize(size: number): void {
    requireArgument(arguments.length, 'maxSize');
    resources().setCapacity(size >>> 0);
  }

  getEntries(): PerformanceEntry[] {
    return select(keptEntries());
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    requireArgument(arguments.length, 'name');
    return select(keptEntries(), `${name}`, optionalText(type));
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    requireArgument(arguments.length, 'type');
    return select(keptEntries(), undefined, `${type}`);
  }

  toJSON(): object {
    const { nodeTiming, eventLoopUtilization } = loop();
    return {
      nodeTiming,
      timeOrigin: this.timeOrigin,
      eventLoopUtilization: eventLoopUtilization(),
    };
  }
}

const { prototype } = Performance;
defineInterface(Performance);
defineEventHandler(prototype, 'resourcetimingbufferfull');
showAs(Performance, ({ timeOrigin }) => ({ nodeTiming: loop().nodeTiming, timeOrigin }));
defineLazy(prototype, 'eventLoopUtilization', () => loop().eventLoopUtilization, false);
defineLazy(prototype, 'nodeTiming', () => loop().nodeTiming, false);
defineLazy(prototype, 'markResourceTiming', () => resources().markResourceTiming, false);
defineLazy(prototype, 'timerify', () => timing().timerify, false);

export const performance = new Performance(INTERNAL);
