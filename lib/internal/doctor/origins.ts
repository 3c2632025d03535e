// Where each resource was created. A stack costs microseconds, so only the doctor and explain ask.
import type { Resource } from 'gyre:internal/context';
import { originalFrame } from 'gyre:internal/doctor/original';
import type { Frame } from 'gyre:internal/doctor/records';
import { currentStack, fileOf } from 'gyre:internal/sim/stack';

const MOST_FRAMES = 6;

export interface Origin {
  /** The program's frames, innermost first. Their lines are worked out only when asked for. */
  callers: CallSite[];
  /** The runtime's function that the innermost of them called, such as "readFile". */
  call: string | undefined;
}

export const origins = new WeakMap<Resource, Origin | undefined>();

/** What the runtime goes on with by itself belongs to the line that began it. */
export function originNow(inherited: Origin | undefined): Origin | undefined {
  const { runtime, callers } = currentStack();
  if (callers.length === 0 || callers[0].isAsync()) {
    return inherited ?? (callers.length > 0 ? { callers, call: undefined } : undefined);
  }
  const call = runtime.at(-1)?.getFunctionName()?.split('.').at(-1);
  return { callers: callers.slice(0, MOST_FRAMES), call };
}

export function frameOfSite(site: CallSite): Frame {
  return originalFrame({
    function: site.getFunctionName() ?? '',
    file: fileOf(site),
    line: site.getLineNumber() ?? 0,
    column: site.getColumnNumber() ?? 0,
  });
}
