// The `gyre:` modules. Add this file to `files` or `include` in tsconfig.json, beside @types/node.

declare module 'gyre:loop' {
  import type { EventEmitter } from 'node:events';

  export type Frame = import('./gyre-loop.d.ts').Frame;
  export type LaneStatistics = import('./gyre-loop.d.ts').LaneStatistics;
  export type LoopStatistics = import('./gyre-loop.d.ts').LoopStatistics;
  export type Stall = import('./gyre-loop.d.ts').Stall;

  /** Emits 'stall' once a stall has ended. A listener does not keep the process alive. */
  export const events: EventEmitter<{ stall: [stall: Stall] }>;

  /** This thread's figures, since it first imported the module. */
  export function statistics(): LoopStatistics;

  /** Sets how many of a lane's jobs may run at once, from 1 to 1024. */
  export function resizeLane(name: 'fs' | 'dns' | 'crypto' | 'compress', threads: number): void;

  const loop: {
    events: typeof events;
    statistics: typeof statistics;
    resizeLane: typeof resizeLane;
  };
  export default loop;
}
