// Marks and measures, as the User Timing standard defines them.
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import {
  checkTimestamp,
  cloneDetail,
  type MarkOptions,
  MILESTONES,
  PerformanceMark,
  PerformanceMeasure,
} from 'gyre:internal/perf/entries';
import { now } from 'gyre:internal/perf/feed';
import { INTERNAL } from 'gyre:internal/perf/interface';
import { nodeTiming } from 'gyre:internal/perf/loop';
import { announce } from 'gyre:internal/perf/observer';
import { kept } from 'gyre:internal/perf/timeline';

const exceptions = lazy(() => import('gyre:web/dom-exception'));

const { ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS: invalidOptions } = defineErrors({
  ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS: [TypeError, (problem: string) => problem],
});

type Moment = string | number;

export interface MeasureOptions {
  start?: Moment;
  end?: Moment;
  duration?: number;
  detail?: unknown;
}

const latestMarks = new Map<string, number>();

export function mark(name: string, options?: MarkOptions): PerformanceMark {
  const entry = new PerformanceMark(name, options);
  latestMarks.set(entry.name, entry.startTime);
  kept.mark.push(entry);
  announce(entry);
  return entry;
}

function timeOf(moment: Moment): number {
  if (typeof moment === 'number') return checkTimestamp('mark', moment);
  const name = `${moment}`;
  const time = MILESTONES.includes(name) ? Reflect.get(nodeTiming, name) : latestMarks.get(name);
  if (time !== undefined) return time;
  throw new (exceptions().DOMException)(
    `The "${name}" performance mark has not been set`,
    'SyntaxError',
  );
}

function readBounds(first: Moment | MeasureOptions | undefined, endMark?: Moment): MeasureOptions {
  if (typeof first !== 'object') return { start: first, end: endMark };
  const { start, end, duration, detail } = first ?? {};
  if (start === undefined && end === undefined) return { end: endMark, detail };
  if (endMark !== undefined) throw invalidOptions('endMark must not be specified');
  if (start !== undefined && end !== undefined && duration !== undefined) {
    throw invalidOptions(
      'Must not have options.start, options.end, and options.duration specified',
    );
  }
  return { start, end, duration, detail };
}

export function measure(
  name: string,
  first?: Moment | MeasureOptions,
  endMark?: Moment,
): PerformanceMeasure {
  const { start, end, duration, detail } = readBounds(first, endMark);
  let from = start === undefined ? 0 : timeOf(start);
  let to = end === undefined ? now() : timeOf(end);
  if (duration !== undefined && start === undefined) from = to - timeOf(duration);
  if (duration !== undefined && end === undefined) to = from + timeOf(duration);
  const length = duration ?? to - from;
  const entry = new PerformanceMeasure(
    INTERNAL,
    'measure',
    name,
    from,
    length,
    cloneDetail(detail),
  );
  kept.measure.push(entry);
  announce(entry);
  return entry;
}

/** All of a type, or those of one name. */
export function clear(type: 'mark' | 'measure', name: string | undefined): void {
  kept[type] = name === undefined ? [] : kept[type].filter((entry) => entry.name !== name);
  if (type === 'measure') return;
  if (name === undefined) latestMarks.clear();
  else latestMarks.delete(name);
}
