// What a run under one host tells `gyre compare`, as JSON lines in a file that only it reads.

export type HostName = 'node' | 'browser';

/** Asks a run that has outlasted its limit what it is doing, and ends it. */
export const TIME_IS_UP = 'SIGALRM';

/** A callback that the loop made, with the ticks and microtasks that followed it. */
export interface Turn {
  /** As observers are told it, such as "Timeout", or "Script" for the program's first. */
  readonly type: string;
  /** The line that scheduled it. */
  readonly site: string | undefined;
  readonly iteration: number;
  readonly phase: string;
  /** Only the browser host knows what delay was `asked` for. */
  readonly timer: { asked?: number; delay: number } | undefined;
  /** The type of the turn that scheduled it. */
  readonly parent: string | undefined;
}

/** The part of a turn that is running. */
export type Job = 'callback' | 'tick' | 'microtask' | 'promise';

export interface Line {
  readonly kind: 'line';
  readonly text: string;
  readonly site: string | undefined;
  readonly job: Job;
  readonly turn: Turn;
}

/** What kept the loop: one turn, or many from the same line. */
export interface Hold {
  readonly turn: Turn;
  readonly turns: number;
  readonly ms: number;
  /** Where most of the time went. */
  readonly job: Job;
  readonly jobs: number;
  /** A line that added to the chain of jobs. */
  readonly chainSite: string | undefined;
}

export type Entry =
  | Line
  | { readonly kind: 'api'; readonly name: string; readonly site: string }
  | { readonly kind: 'uncaught'; readonly text: string; readonly missing: string | undefined }
  | { readonly kind: 'starved'; readonly hold: Hold; readonly victim: Turn }
  /** A chain has gone on for long. If it never ends, this is the last entry but for lines. */
  | { readonly kind: 'holding'; readonly hold: Hold }
  | { readonly kind: 'released' }
  | { readonly kind: 'alive'; readonly holders: string[]; readonly last: Turn };

export function entriesOf<Kind extends Entry['kind']>(
  entries: Entry[],
  kind: Kind,
): Extract<Entry, { kind: Kind }>[] {
  return entries.filter((entry) => entry.kind === kind) as Extract<Entry, { kind: Kind }>[];
}
