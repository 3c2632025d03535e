// The entries of the performance timeline.

import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { now } from 'gyre:internal/perf/feed';
import { INTERNAL, requireArgument, requireInternal, showAs } from 'gyre:internal/perf/interface';
import { defineInterface } from 'gyre:web/idl';

const own = defineErrors({
  ERR_PERFORMANCE_INVALID_TIMESTAMP: [
    TypeError,
    (time: number) => `${time} is not a valid timestamp`,
  ],
});

/** The attributes of nodeTiming that stand for marks. */
export const MILESTONES = [
  'nodeStart',
  'v8Start',
  'environment',
  'loopStart',
  'loopExit',
  'bootstrapComplete',
];

export class PerformanceEntry {
  readonly #name: string;
  readonly #entryType: string;
  readonly #startTime: number;
  readonly #duration: number;

  constructor(key: symbol, entryType: string, name: string, startTime: number, duration: number) {
    requireInternal(key);
    this.#name = name;
    this.#entryType = entryType;
    this.#startTime = startTime;
    this.#duration = duration;
  }

  get name(): string {
    return this.#name;
  }

  get entryType(): string {
    return this.#entryType;
  }

  get startTime(): number {
    return this.#startTime;
  }

  get duration(): number {
    return this.#duration;
  }

  toJSON(): object {
    const { name, entryType, startTime, duration } = this;
    return { name, entryType, startTime, duration };
  }
}
defineInterface(PerformanceEntry);
Reflect.deleteProperty(PerformanceEntry.prototype, Symbol.toStringTag);
showAs(PerformanceEntry, (entry) => entry.toJSON());

/** Node's own kinds: 'gc', 'function', 'net' and so on. Marks and measures have a detail too. */
export class PerformanceNodeEntry extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(
    key: symbol,
    entryType: string,
    name: string,
    startTime: number,
    duration: number,
    detail: unknown,
  ) {
    super(key, entryType, name, startTime, duration);
    this.#detail = detail;
  }

  get detail(): unknown {
    return this.#detail;
  }

  override toJSON(): object {
    return { ...super.toJSON(), detail: this.#detail };
  }
}

export function checkTimestamp(name: string, time: unknown): number {
  const checked = check.number(name, time);
  if (checked < 0) throw own.ERR_PERFORMANCE_INVALID_TIMESTAMP(checked);
  return checked;
}

const cloning = lazy(() => import('gyre:internal/clone/clone'));

export function cloneDetail(detail: unknown): unknown {
  if (detail === undefined || detail === null) return null;
  return cloning().structuredClone(detail);
}

export interface MarkOptions {
  startTime?: number;
  detail?: unknown;
}

export class PerformanceMark extends PerformanceNodeEntry {
  constructor(name: string, options?: MarkOptions | null) {
    requireArgument(arguments.length, 'name');
    const text = `${name}`;
    if (MILESTONES.includes(text)) throw errors.ERR_INVALID_ARG_VALUE('name', text);
    const { startTime, detail } = check.object('options', options ?? {});
    super(
      INTERNAL,
      'mark',
      text,
      checkTimestamp('startTime', startTime ?? now()),
      0,
      cloneDetail(detail),
    );
  }
}
defineInterface(PerformanceMark);

export class PerformanceMeasure extends PerformanceNodeEntry {}
defineInterface(PerformanceMeasure);
