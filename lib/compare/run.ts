// Runs the program under one host, and gathers its output and its timeline.
import { type Entry, entriesOf, type HostName, type Line, TIME_IS_UP } from 'gyre:compare/timeline';
import { Buffer } from 'gyre:internal/buffer/buffer';
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import { clearTimeout, setTimeout } from 'gyre:internal/timers/timeout';
import childProcess from 'gyre:node/child_process';
import fs from 'gyre:node/fs';

export const MOST_OUTPUT = 16 * 2 ** 20;
/** How long a run has to answer TIME_IS_UP, in ms. */
const GRACE = 1000;
const BROWSER_FLAG = /^--(fps|input)(=|$)/;

export interface Run {
  readonly host: HostName;
  readonly lines: string[];
  /** Of each line. What was written straight to the descriptor has none. */
  readonly causes: (Line | undefined)[];
  readonly entries: Entry[];
  /** A status or a signal's name. */
  readonly ending: number | string;
  readonly stoppedFor: 'time' | 'output' | undefined;
}

function flagsFor(host: HostName): string[] {
  const words = process.execArgv;
  if (host === 'browser') return words;
  const isValue = (index: number): boolean => ['--fps', '--input'].includes(words[index - 1]);
  return words.filter((word, index) => !BROWSER_FLAG.test(word) && !isValue(index));
}

function readTimeline(path: string): Entry[] {
  // What follows the last line's end was cut short by a kill.
  const lines = (fs.readFileSync(path, 'utf8') as string).split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** For each line, the entry of `known` with the same text, taking equal ones in turn. */
export function matchLines<T>(
  lines: string[],
  known: T[],
  textOf: (item: T) => string,
): (T | undefined)[] {
  const byText = Map.groupBy(known.toReversed(), textOf);
  return lines.map((line) => byText.get(line)?.pop());
}

export async function runUnder(host: HostName, folder: string, timeLimit: number): Promise<Run> {
  const timeline = `${folder}/${host}`;
  fs.writeFileSync(timeline, '');
  const flags = ['compare', '--timeline', timeline, '--host', host, ...flagsFor(host)];
  const child = childProcess.spawn(process.execPath, [...flags, '--', ...launch().arguments], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const chunks: Uint8Array[] = [];
  let size = 0;
  let stoppedFor: Run['stoppedFor'];
  function kill(): void {
    child.kill('SIGKILL');
    // A child of the program's may hold the pipe open.
    child.stdout?.destroy();
  }
  let timer = setTimeout(() => {
    stoppedFor = 'time';
    child.kill(TIME_IS_UP);
    timer = setTimeout(kill, GRACE);
  }, timeLimit);
  child.stdout?.on('data', (chunk: Uint8Array) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= MOST_OUTPUT) return;
    stoppedFor = 'output';
    kill();
  });
  const ending = await new Promise<Run['ending']>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (status: number | null, signal: string) => resolve(status ?? signal));
  }).finally(() => clearTimeout(timer));

  const lines = Buffer.concat(chunks).toString().split('\n');
  if (lines.at(-1) === '') lines.pop();
  const entries = readTimeline(timeline);
  const causes = matchLines(lines, entriesOf(entries, 'line'), (line) => line.text);
  return { host, lines, causes, entries, ending, stoppedFor };
}
