// What the browser host tells those who measure it. Times are those of performance.now().
import type { AnyFunction } from 'gyre:internal/check';
import type { Resource } from 'gyre:internal/context';

/** Something of the program's that the loop calls back: a timer, a frame request, a message. */
export interface Work extends Resource {
  /** As observers are told it, such as "Timeout" or "AnimationFrame". */
  readonly type: string;
}

/** A callback, and the microtask checkpoint that followed it. */
export interface Call {
  readonly work: Work;
  readonly callback: AnyFunction;
  readonly start: number;
  readonly returned: number;
  readonly end: number;
}

export interface Frame {
  /** The tick of the frame clock at which it should have begun. */
  readonly due: number;
  readonly start: number;
  /** How many ticks passed without a frame. */
  readonly dropped: number;
}

export interface Input {
  readonly type: string;
  readonly due: number;
  readonly start: number;
}

export interface Watcher {
  called?(call: Call): void;
  taskEnded?(start: number, end: number): void;
  frameBegan?(frame: Frame): void;
  inputBegan?(input: Input): void;
  /** An exception or a rejection that no listener cancelled. */
  failed?(error: unknown): void;
}

export const watchers: Watcher[] = [];
