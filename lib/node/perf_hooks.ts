// node:perf_hooks
import { notBuilt } from 'gyre:internal/errors';
import { PerformanceEntry, PerformanceMark, PerformanceMeasure } from 'gyre:internal/perf/entries';
import { eventLoopUtilization } from 'gyre:internal/perf/loop';
import { PerformanceObserver, PerformanceObserverEntryList } from 'gyre:internal/perf/observer';
import { Performance, performance } from 'gyre:internal/perf/performance';
import { createHistogram, monitorEventLoopDelay } from 'gyre:internal/perf/recording';
import { PerformanceResourceTiming } from 'gyre:internal/perf/resource-timing';
import { createSlidingWindowHistogram } from 'gyre:internal/perf/sliding-window';
import { timerify } from 'gyre:internal/perf/timerify';

export default {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
  monitorEventLoopDelay,
  eventLoopUtilization,
  timerify,
  createHistogram,
  createSlidingWindowHistogram,
  importHistogram: notBuilt('perf_hooks.importHistogram'),
  performance,
  // V8's GCType and GCCallbackFlags.
  constants: Object.freeze({
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_MINOR_MARK_SWEEP: 2,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
    NODE_PERFORMANCE_GC_FLAGS_NO: 0,
    NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
    NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
    NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
    NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
    NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
    NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
  }),
};
