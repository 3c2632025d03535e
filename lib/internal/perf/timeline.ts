// The entries that `performance` keeps until they are cleared.
import type { PerformanceEntry } from 'gyre:internal/perf/entries';

export const kept: Record<'mark' | 'measure' | 'resource', PerformanceEntry[]> = {
  mark: [],
  measure: [],
  resource: [],
};

export function keptEntries(): PerformanceEntry[] {
  return Object.values(kept).flat();
}

/** A copy in order of starting. A name or type that is undefined matches all. */
export function select(
  entries: PerformanceEntry[],
  name?: string,
  type?: string,
): PerformanceEntry[] {
  return entries
    .filter(
      (entry) =>
        (name ?? entry.name) === entry.name && (type ?? entry.entryType) === entry.entryType,
    )
    .sort((a, b) => a.startTime - b.startTime);
}
