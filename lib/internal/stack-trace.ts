// Writes an error's `stack`, which V8 asks for when it is first read.
import { headline } from 'gyre:internal/errors';

type Formatter = (error: Error, frames: CallSite[]) => unknown;

const style = { describeFrame: (frame: CallSite, _caller?: CallSite): string => `${frame}` };

/** For source maps. */
export function setFrameDescriber(describe: typeof style.describeFrame): void {
  style.describeFrame = describe;
}

export function prepareStackTrace(error: Error, frames: CallSite[]): string {
  let text = headline(error);
  for (let i = 0; i < frames.length; i++) {
    text += `\n    at ${style.describeFrame(frames[i], frames[i + 1])}`;
  }
  return text;
}

const privateFormatters = new WeakMap<object, Formatter>();

/** The frames above the caller, or above `below`, whatever the program has done to Error. */
export function callSites(limit: number, below: unknown = callSites): CallSite[] {
  const holder: { stack?: CallSite[] } = {};
  const usualLimit = Error.stackTraceLimit;
  privateFormatters.set(holder, (_error, frames) => frames);
  Reflect.set(Error, 'stackTraceLimit', limit);
  Error.captureStackTrace(holder, below);
  Reflect.set(Error, 'stackTraceLimit', usualLimit);
  return holder.stack ?? [];
}

/** `realm` is the global object of the context that made the error. */
export function formatStack(
  realm: { Error?: ErrorConstructor },
  error: Error,
  frames: CallSite[],
): unknown {
  const own = privateFormatters.get(error);
  if (own !== undefined) return own(error, frames);
  const owner = typeof realm.Error?.prepareStackTrace === 'function' ? realm.Error : Error;
  if (typeof owner.prepareStackTrace !== 'function') return prepareStackTrace(error, frames);
  return owner.prepareStackTrace(error, frames);
}
