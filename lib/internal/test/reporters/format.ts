// What the built-in reporters share. Each is a Format, which needs no stream and so works to the
// last moment of a process.
import type { EventData, TestEvent, TestFailure } from 'gyre:internal/test/events';
import { paint } from 'gyre:internal/util/colors';
import { inspect } from 'gyre:internal/util/inspect';

export interface Format {
  /** The text for one event. */
  take(event: TestEvent): string;
  /** The text that follows the last. */
  end(): string;
}

export type FormatMaker = (colors: boolean) => Format;

export function indented(text: string, margin: string): string {
  return margin + text.replaceAll('\n', `\n${margin}`);
}

export function tinted(text: string, color: string, colors: boolean): string {
  return colors ? paint(text, color) : text;
}

/** What the test threw, or the runner's reason. */
export function causeOf(failure: TestFailure): unknown {
  return failure.code === 'ERR_TEST_FAILURE' ? failure.cause : failure;
}

function directiveOf({ skip, todo, expectFailure }: EventData): string {
  const marks = { SKIP: skip, TODO: todo, 'EXPECTED FAILURE': expectFailure };
  const [word, reason] = Object.entries(marks).find(([, given]) => given !== undefined) ?? [];
  return word === undefined ? '' : ` # ${typeof reason === 'string' ? reason : word}`;
}

/** "✔ name (1.5ms)" */
export function resultLine(data: EventData, colors: boolean): string {
  const { name, details, skip, todo } = data;
  let [symbol, color] = details?.error ? ['✖', 'red'] : ['✔', 'green'];
  if (skip !== undefined) [symbol, color] = ['﹣', 'gray'];
  else if (todo !== undefined && details?.error) [symbol, color] = ['⚠', 'yellow'];
  const time = details?.duration_ms
    ? ` ${tinted(`(${details.duration_ms}ms)`, 'gray', colors)}`
    : '';
  return `${tinted(`${symbol} ${name}`, color, colors)}${time}${directiveOf(data)}\n`;
}

/** The frames of the runner itself say nothing of a test. The last may end with an opening brace. */
const RUNNER_FRAME = /\n[^\n]* at [^\n]*node:internal\/test\/[^\n ]*/g;

export function failureText(data: EventData, colors: boolean): string {
  const cause = data.details?.error && causeOf(data.details.error);
  return `${resultLine(data, colors)}${indented(inspect(cause, { colors, breakLength: Infinity }).replace(RUNNER_FRAME, ''), '  ')}\n`;
}
