// An error as inspect shows it: its stack, tidied, and then the properties that add to that.
import { lazy } from 'gyre:internal/lazy';
import type { Name } from 'gyre:internal/util/inspect/naming';
import type { Stylize } from 'gyre:internal/util/inspect/options';
import type { Outline } from 'gyre:internal/util/inspect/outline';
import type { Printer } from 'gyre:internal/util/inspect/printer';
import type { Key } from 'gyre:internal/util/kind';
import { isError } from 'gyre:internal/util/types';

const host = lazy(() => import('gyre:internal/process/process'));

const FIRST_FRAME = '\n    at';

/** A getter that throws must not hide the error that is being reported. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function stackText(error: Error, printer: Printer, level: number): string | undefined {
  return attempt(() => {
    const stack: unknown = error.stack;
    if (typeof stack === 'string' && stack !== '') return stack;
    const summary = Error.prototype.toString.call(error);
    return stack && stack !== error
      ? `${summary}\n    ${printer.nested(stack, level + 1, 4)}`
      : summary;
  });
}

/** Makes the first line name the error's class, which a subclass's stack often does not. */
function withClassName(stack: string, given: unknown, name: Name): string {
  if (name.maker === null) {
    const leading = /^[A-Z][\w ()[\]-]+(?=:|\n {4}at)|^[\w-]*Error$/.exec(stack)?.[0] ?? '';
    const title = name.title(leading || 'Error');
    return leading === '' ? `${title}: ${stack}` : title + stack.slice(leading.length);
  }
  const title = name.title('Error');
  const stated = String(given ?? name.maker);
  if (!stack.startsWith(stated)) return stack;
  const rest = stack.slice(stated.length);
  if (given !== undefined && typeof given !== 'string') return `${stated} [${title}]${rest}`;
  if (!stated.endsWith('Error') || !/^(:|\n|$)/.test(rest)) return stack;
  return (title.includes(stated) ? title : `${title} [${stated}]`) + rest;
}

/** Runs of frames that the cause shows too are cut down to their ends. */
function withoutShared(frames: string[], causeFrames: string[], stylize: Stylize): string[] {
  for (let start = 0; start + 3 < frames.length; start++) {
    const offset = causeFrames.indexOf(frames[start]);
    if (offset === -1) continue;
    let length = 1;
    while (
      start + length < frames.length &&
      frames[start + length] === causeFrames[offset + length]
    )
      length++;
    if (length <= 3) continue;
    const note = `    ... ${length - 2} lines matching cause stack trace ...`;
    return frames.toSpliced(start + 1, length - 2, stylize(note, 'undefined'));
  }
  return frames;
}

const FEWEST_TO_COLLAPSE = 11;

/** Recursion repeats a run of frames; all but its first turn become a note. */
function withoutRepeats(frames: string[], stylize: Stylize): string[] {
  if (frames.length < FEWEST_TO_COLLAPSE) return frames;
  const kept: string[] = [];
  for (let start = 0; start < frames.length; ) {
    const period = frames.indexOf(frames[start], start + 1) - start;
    let repeated = 0;
    while (period > 0 && frames[start + period + repeated] === frames[start + repeated]) repeated++;
    repeated -= repeated % period;
    if (!(repeated >= 4)) {
      kept.push(frames[start++]);
      continue;
    }
    const above = repeated === period ? 'lines' : `${period} lines ${repeated / period} times`;
    const note = `    ... collapsed ${repeated} duplicate lines matching above ${above}${repeated === period ? ' ' : ''}...`;
    kept.push(...frames.slice(start, start + period), stylize(note, 'undefined'));
    start += period + repeated;
  }
  return kept;
}

/** Dims the runtime's frames and the working directory, and underlines the names of packages. */
function highlighted(frame: string, cwd: string | undefined, stylize: Stylize): string {
  const dim = (text: string): string => stylize(text, 'undefined');
  if (/^ {4}at (?:[^/\\(]+ \(|)node:.+:\d+:\d+\)?$/.test(frame)) return dim(frame);
  const marked = frame.replace(/(?<=node_modules[/\\])(?:@[^/\\]+[/\\])?[^/\\]+/g, (name) =>
    stylize(name, 'module'),
  );
  if (cwd === undefined) return marked;
  const directory = new RegExp(`(\\(?)((?:file://)?${RegExp.escape(cwd)}[/\\\\])(.*?)(\\)?)$`);
  return marked.replace(
    directory,
    (_whole, open, path, rest, close) =>
      dim(open + path) + rest + (open && close ? dim(close) : close),
  );
}

function tidied(stack: string, error: Error, printer: Printer, level: number): string {
  const { stylize, colors } = printer.settings;
  // The message may quote another stack.
  const message = attempt(() => error.message);
  const messageAt = typeof message === 'string' ? stack.indexOf(message) : -1;
  const framesAt = stack.indexOf(
    FIRST_FRAME,
    messageAt > 0 ? messageAt + (message ?? '').length : 0,
  );
  if (framesAt === -1) return `[${stack}]`;

  let frames = stack.slice(framesAt + 1).split('\n');
  const cause = attempt(() => error.cause);
  if (isError(cause)) {
    const causeStack = stackText(cause, printer, level) ?? '';
    frames = withoutShared(frames, causeStack.split('\n').slice(1), stylize);
  }
  frames = withoutRepeats(frames, stylize);
  if (colors) {
    const cwd = attempt(() => host().process.cwd());
    frames = frames.map((frame) => highlighted(frame, cwd, stylize));
  }
  return `${stack.slice(0, framesAt)}\n${frames.join('\n')}`;
}

export function errorOutline(
  error: Error,
  name: Name,
  own: Key[],
  printer: Printer,
  level: number,
): Outline {
  const stack = stackText(error, printer, level);
  if (stack === undefined) return { head: Object.prototype.toString.call(error), keys: own };

  const keys = own.filter((key) => {
    if (printer.settings.showHidden || (key !== 'name' && key !== 'message' && key !== 'stack'))
      return true;
    const value: unknown = attempt(() => error[key]);
    return Object(value) === value || !stack.includes(String(value));
  });
  if ('cause' in error && !keys.includes('cause')) keys.push('cause');
  const gathers =
    Object.hasOwn(error, 'errors') &&
    Array.isArray(attempt(() => (error as AggregateError).errors));
  if (gathers && !keys.includes('errors')) keys.push('errors');

  const named = withClassName(
    stack,
    attempt(() => error.name),
    name,
  );
  return { head: printer.aligned(tidied(named, error, printer, level)), keys };
}
