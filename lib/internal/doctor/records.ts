// The shapes that src/native/doctor/records.cpp writes, and that of the doctor's report.
// types/gyre-loop.d.ts has the public ones.
import type { Frame, LaneStatistics, LoopStatistics, Stall } from '../../../types/gyre-loop.d.ts';

export type { Frame, LaneStatistics, Stall };

export type Figures = Omit<LoopStatistics, 'lanes'>;

/** Something that keeps the loop alive, or several alike. */
export interface Holder {
  /** As process.getActiveResourcesInfo() names it. */
  type: string;
  description: string;
  count: number;
  /** Where it was created, or failing that its callback. */
  stack: Frame[];
}

export interface Section {
  /** `data` stands under this key in the JSON report. */
  key: string;
  data: unknown;
  title: string;
  verdict?: string;
  /** The first is the header. */
  rows: string[][];
}

/** What only a thread's own JavaScript can tell. */
export interface Statement {
  drained?: boolean;
  holders?: Holder[];
  pendingAwaits?: Frame[];
  sections?: Section[];
}

/** The worst lag in each step of the run. */
export interface History {
  stepMs: number;
  worstMs: number[];
}

export interface Run {
  program: string;
  /** 0 unless one ended it. */
  signal: number;
  thresholdMs: number;
  color: boolean;
  lanes: LaneStatistics[];
  threads: {
    name: string;
    figures: Figures;
    history: History;
    stalls: Stall[];
    statement: Statement;
  }[];
}

export interface Excerpt {
  firstLine: number;
  lines: string[];
}

/** The worst of the stalls that had one kind and place. */
export interface Finding extends Stall {
  thread: string;
  count: number;
  totalMs: number;
  source?: Excerpt;
}

export interface Thread extends Figures {
  name: string;
  lagHistory: History;
}

/** Users keep these. A field may be added, but one that changes or goes needs a new version. */
export interface Report {
  version: 1;
  program: string;
  endedBy: 'drain' | 'exit' | 'SIGINT' | 'SIGTERM';
  thresholdMs: number;
  verdict: string;
  findings: Finding[];
  /** The main one first. */
  threads: Thread[];
  lanes: LaneStatistics[];
  /** Null if JavaScript was stuck at the end, and could not be asked. */
  holders: Holder[] | null;
  pendingAwaits: Frame[];
}
