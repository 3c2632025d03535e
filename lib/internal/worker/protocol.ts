// What a worker and its parent tell each other on their control channel, and what a thread knows of
// itself.
import { defineErrors } from 'gyre:internal/errors';
import type { MessagePort } from 'gyre:internal/messaging/port';
import type { Epitaph } from 'gyre:internal/worker/epitaph';
import type * as native from 'gyre:native/worker';

export const workerErrors = defineErrors({
  ERR_WORKER_NOT_RUNNING: [Error, 'Worker instance not running'],
});

export type Limits = ReturnType<typeof native.settleLimits>;

/** A path, a data: URL or source text. */
export interface Program {
  kind: 'file' | 'url' | 'text';
  source: string;
}

/** The first message that a worker gets. */
export interface Briefing {
  program: Program;
  argv: string[];
  /** Undefined to share the parent's variables. */
  env: [name: string, value: string][] | undefined;
  name: string;
  limits: Limits;
  workerData: unknown;
  environmentData: Map<unknown, unknown>;
  parentPort: MessagePort;
  hasStdin: boolean;
  tracksFiles: boolean;
}

export type StreamNote =
  /** Null ends the stream. */
  | { type: 'data'; fd: number; chunk: string | Uint8Array | null }
  /** The reader wants more, and has had this much since it last said so. */
  | { type: 'read'; fd: number; size: number };

export type Note =
  | StreamNote
  | { type: 'online' }
  | { type: 'error'; epitaph: Epitaph }
  /** From postMessageToThread(), and so from any thread. */
  | { type: 'letter'; sender: number; value: unknown; reply: MessagePort };

/** Empty on the main thread. */
export const self = {
  briefing: undefined as Briefing | undefined,
  environmentData: new Map<unknown, unknown>(),
};

/** The name under which a thread's control port gets letters. */
export function addressOf(threadId: number): string {
  return `thread ${threadId}`;
}
