// The shapes of gyre:loop. Every time is in milliseconds.

export interface Frame {
  /** Empty for an anonymous function, or the top level. */
  function: string;
  file: string;
  /** From 1, or 0 if unknown. */
  line: number;
  column: number;
}

export type StallKind = 'blocked' | 'nextTick' | 'microtask' | 'pool';

/** `none` is the main script, and whatever else runs outside the loop. */
export type Phase = 'none' | 'timers' | 'pending' | 'idle' | 'prepare' | 'poll' | 'check' | 'close';

export interface Stall {
  kind: StallKind;
  /** How long the loop was held. For a lane, the longest wait of a job. */
  ms: number;
  /** When it began, from the start of the thread. */
  startMs: number;
  phase?: Phase;
  lane?: string;
  /** Such as "JSON.parse" or "a regular expression". Absent for plain JavaScript. */
  cause?: string;
  /** The method and path of the HTTP request that was being served. */
  request?: string;
  /** The program's frames, innermost first. For a lane, where the jobs were queued. */
  stack: Frame[];
  /** V8 gave no stack in time, so this one only names the callback, if that. */
  stackIsPartial: boolean;
  waiting: string[];
  remedy: string;
}

/** Lanes belong to the process, so these count the jobs of every thread. */
export interface LaneStatistics {
  name: string;
  /** How many jobs may run at once. */
  size: number;
  threads: number;
  queued: number;
  running: number;
  /** Jobs that a thread has run. `waitMs` and `runMs` are their sums. */
  completed: number;
  /** Jobs that were too small to be worth a thread. */
  inlined: number;
  waitMs: number;
  runMs: number;
  longestWaitMs: number;
}

export interface LoopStatistics {
  elapsedMs: number;
  asleepMs: number;
  /** The share of the time not spent asleep, from 0 to 1. */
  utilization: number;
  iterations: number;
  /** How long an event would have waited for the loop, with every moment weighted alike. */
  lag: { mean: number; p50: number; p90: number; p99: number; max: number };
  /** Time at work. Sleep is not in `poll`. */
  phases: Record<Phase, number>;
  stalls: Record<StallKind, number>;
  lanes: Record<string, LaneStatistics>;
}
