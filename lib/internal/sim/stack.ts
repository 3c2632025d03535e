// The stack at the making of a resource, cut where the runtime's own frames end.
import { callSites } from 'gyre:internal/stack-trace';

const DEPTH = 40;

export interface Stack {
  /** Innermost first, so the last is the function that the program called. */
  runtime: CallSite[];
  /** The program's frames and its packages', innermost first. */
  callers: CallSite[];
}

export function fileOf(frame: CallSite): string {
  return frame.getFileName() ?? '';
}

export function currentStack(): Stack {
  const frames = callSites(DEPTH).filter((frame) => fileOf(frame) !== '');
  const callers = frames.filter((frame) => !fileOf(frame).startsWith('node:'));
  const end = callers.length > 0 ? frames.indexOf(callers[0]) : frames.length;
  return { runtime: frames.slice(0, end), callers };
}
