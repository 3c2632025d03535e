// --input: events read from a file of JSON lines, and dispatched on the window when they are due.
import { Rank, Task, Waiting } from 'gyre:browser/loop';
import { watchers } from 'gyre:browser/watchers';
import { window } from 'gyre:browser/window';
import { withoutBOM } from 'gyre:internal/modules/files';
import { now } from 'gyre:native/timers';
import fs from 'gyre:node/fs';
import { Event, type EventState, findState } from 'gyre:web/event';
import { fire } from 'gyre:web/event-target';

const LARGEST_FILE = 64 * 2 ** 20;
const LATEST = 2 ** 31 - 1;

export interface InputLine {
  at: number;
  type: string;
  /** The other fields, which become properties of the event. */
  details: Record<string, unknown>;
}

function parseLine(line: string): InputLine {
  const fields: unknown = JSON.parse(line);
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) {
    throw new Error('a line must be an object such as {"at": 120, "type": "click"}');
  }
  const { at, type, ...details } = fields as Record<string, unknown>;
  if (typeof at !== 'number' || !(at >= 0 && at <= LATEST)) {
    throw new Error(`"at" must be a number of milliseconds from 0 to ${LATEST}`);
  }
  if (typeof type !== 'string' || type === '') {
    throw new Error('"type" must be the name of an event, such as "click"');
  }
  const taken = Object.keys(details).find((name) => name in Event.prototype);
  if (taken !== undefined) throw new Error(`"${taken}" cannot be set, as every event has its own`);
  return { at, type, details };
}

function readText(path: string): string {
  try {
    const size = fs.statSync(path)?.size ?? 0;
    if (size > LARGEST_FILE) throw new Error('it is larger than 64 MiB');
    return withoutBOM(fs.readFileSync(path, 'utf8') as string);
  } catch (error) {
    throw new Error(`cannot read the input file ${path}: ${(error as Error).message}`);
  }
}

/** In order of time. The message of an error is for the user. */
export function readInput(path: string): InputLine[] {
  const lines = readText(path).split(/\r\n?|\n/);
  const events = lines.flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [parseLine(line)];
    } catch (error) {
      throw new Error(`${path}:${index + 1}: bad input line: ${(error as Error).message}`);
    }
  });
  return events.sort((a, b) => a.at - b.at);
}

function dispatch({ type, details }: InputLine, due: number): void {
  const input = { type, due, start: now() };
  for (const watcher of watchers) watcher.inputBegan?.(input);
  const event = new Event(type, { bubbles: true, cancelable: true, composed: true });
  // It happened when it was due, so that a listener can tell how long it has waited.
  (findState(event) as EventState).timeStamp = due;
  fire(window, Object.assign(event, details));
}

/** Their times count from now. */
export function playInput(events: InputLine[]): void {
  const origin = now();
  function schedule(index: number): void {
    if (index === events.length) return;
    const due = origin + events[index].at;
    function steps(task: Task): void {
      schedule(index + 1);
      dispatch(events[index], due);
      task.finish();
    }
    new Task('Input', steps, Rank.input).announce().queueAt(due, Waiting.unforeseen);
  }
  schedule(0);
}
