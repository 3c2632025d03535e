// How a test file's process tells its runner of events: as marked lines of JSON on its standard
// output, which keeps them in order with what the tests print.
import { process } from 'gyre:internal/process/process';
import { writeDirect } from 'gyre:internal/process/stdio';
import type { EventData, TestEvent } from 'gyre:internal/test/events';
import { wantsColor } from 'gyre:internal/util/color-support';
import { inspect } from 'gyre:internal/util/inspect';
import { customInspect } from 'gyre:internal/util/inspect/options';
import { isObject } from 'gyre:internal/util/kind';
import { isError } from 'gyre:internal/util/types';

/** Holds the runner's process id, so that a test's own children do not take it for theirs. */
export const RUNNER_VARIABLE = 'GYRE_TEST_RUNNER';

const MARK = '\x1egyre-test:1:';
const DEEPEST = 8;
const ERROR_FIELDS = ['name', 'message', 'stack', 'cause'];

/** What JSON cannot carry arrives as something that prints the way the original did. */
type Packed =
  | string
  | number
  | boolean
  | null
  | { kind: 'undefined' }
  | { kind: 'opaque'; shown: string }
  | {
      kind: 'array' | 'object' | 'error';
      fields: [string, Packed][];
      hidden?: [string, Packed][];
      shown?: string;
    };

function pack(value: unknown, depth: number): Packed {
  if (value === undefined) return { kind: 'undefined' };
  if (
    value === null ||
    typeof value === 'string' ||
    typeof value === 'boolean' ||
    Number.isFinite(value)
  )
    return value as Packed;
  const shown = (): string =>
    inspect(value, { colors: wantsColor(undefined), breakLength: Infinity });
  if (!isObject(value) || depth > DEEPEST) return { kind: 'opaque', shown: shown() };
  const fieldsOf = (keys: string[]): [string, Packed][] =>
    keys.map((key) => [key, pack(value[key], depth + 1)]);
  try {
    const keys = Object.keys(value);
    if (isError(value)) {
      const hidden = fieldsOf(ERROR_FIELDS.filter((key) => key in value && !keys.includes(key)));
      return { kind: 'error', fields: fieldsOf(keys), hidden, shown: shown() };
    }
    if (Array.isArray(value)) return { kind: 'array', fields: fieldsOf(keys) };
    if (Object.getPrototypeOf(value) === Object.prototype)
      return { kind: 'object', fields: fieldsOf(keys) };
  } catch {
    // A getter threw. Printing runs none.
  }
  return { kind: 'opaque', shown: shown() };
}

function unpack(packed: Packed): unknown {
  if (typeof packed !== 'object' || packed === null) return packed;
  if (packed.kind === 'undefined') return undefined;
  const value = packed.kind === 'error' ? new Error() : packed.kind === 'array' ? [] : {};
  const define = (key: PropertyKey, item: unknown, enumerable: boolean): object =>
    Object.defineProperty(value, key, {
      value: item,
      enumerable,
      writable: true,
      configurable: true,
    });
  if (packed.shown !== undefined) define(customInspect, () => packed.shown, false);
  if (packed.kind === 'opaque') return value;
  for (const [key, item] of packed.hidden ?? []) define(key, unpack(item), false);
  for (const [key, item] of packed.fields) define(key, unpack(item), true);
  return value;
}

export function hasRunner(): boolean {
  return process.env[RUNNER_VARIABLE] === `${process.ppid}`;
}

/** Reaches the real output even while a test has replaced `process.stdout.write`. */
export function writeReport(text: string): void {
  if (!writeDirect(1, text)) Object.getPrototypeOf(process.stdout).write.call(process.stdout, text);
}

const { stringify } = JSON;

export function sendToRunner(type: string, data: EventData): void {
  writeReport(`${MARK}${stringify([type, pack(data, 0)])}\n`);
}

/** A line of output as what was printed and the event, if any, that follows that. */
export function readLine(line: string): { printed: string; event?: TestEvent } {
  const at = line.indexOf(MARK);
  if (at === -1) return { printed: `${line}\n` };
  try {
    const [type, data] = JSON.parse(line.slice(at + MARK.length));
    return {
      printed: at === 0 ? '' : `${line.slice(0, at)}\n`,
      event: { type, data: unpack(data) as EventData },
    };
  } catch {
    // The process died in the middle of the line, or another wrote into it.
    return { printed: `${line}\n` };
  }
}
