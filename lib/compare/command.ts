// `gyre compare`: runs a program under both hosts, and reports how they differ.
import { ownerOf } from 'gyre:browser/absent';
import { readSettings } from 'gyre:browser/main';
import { explainDifference, firstDifference } from 'gyre:compare/difference';
import { MOST_OUTPUT, type Run, runUnder } from 'gyre:compare/run';
import { sideBySide } from 'gyre:compare/table';
import { entriesOf } from 'gyre:compare/timeline';
import { describeHold, describeTurn, HOSTS, plain } from 'gyre:compare/wording';
import { flagValue, hasFlag, launch } from 'gyre:internal/options';
import { reallyExit } from 'gyre:internal/process/exit';
import { process } from 'gyre:internal/process/process';
import { printError } from 'gyre:internal/process/stdio';
import { MAX_DELAY } from 'gyre:internal/timers/timeout';
import fs from 'gyre:node/fs';
import os from 'gyre:node/os';

const BAD_USAGE = 9;
const USUAL_TIME_LIMIT = 10_000;
const USUAL_COLUMNS = 100;

function readTimeLimit(): number {
  const given = flagValue('--time-limit');
  const limit = Number(given ?? USUAL_TIME_LIMIT);
  if (limit >= 1 && limit <= MAX_DELAY) return limit;
  throw new Error(
    `invalid value for --time-limit: '${given}' is not a number from 1 to ${MAX_DELAY}`,
  );
}

/** A program that neither host can find would otherwise count as one on which they agree. */
function checkUsage(): void {
  if (hasFlag('--host')) throw new Error('`gyre compare` runs both hosts, and takes no --host');
  const [file] = launch().arguments;
  if (!hasFlag('--eval') && !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`there is no file '${plain(file)}' to compare`);
  }
}

function apiUses(runs: Run[]): string[] {
  return runs.flatMap(({ host, entries }) => {
    const used = entriesOf(entries, 'api').map(
      ({ name, site }) => `  ${name}, at ${site}: only in the ${HOSTS[host]}`,
    );
    const missed = new Set(entriesOf(entries, 'uncaught').map(({ missing }) => missing ?? ''));
    const fatal = [...missed].flatMap((name) => {
      const owner = ownerOf(name);
      if (owner === undefined || owner === host) return [];
      const home = owner === 'dom' ? "a real browser's DOM" : `the ${HOSTS[owner]}`;
      return [`  ${name} was missed in the ${HOSTS[host]}: it belongs to ${home}`];
    });
    return [...used, ...fatal];
  });
}

function starvation({ host, entries, stoppedFor }: Run): string[] {
  const found = entriesOf(entries, 'starved').map(
    ({ hold, victim }) =>
      `${describeHold(hold)} kept ${describeTurn(victim)} waiting for ${Math.round(hold.ms)} ms`,
  );
  const last = entries.findLast(({ kind }) => kind === 'holding' || kind === 'released');
  if (stoppedFor === 'time' && last?.kind === 'holding') {
    found.push(`${describeHold({ ...last.hold, jobs: Infinity })} never let the loop go on`);
  }
  return found.map((text) => `  In the ${HOSTS[host]}, ${text}.`);
}

function describeEnding({ entries, ending, stoppedFor }: Run, timeLimit: number): string {
  if (stoppedFor === 'output') return `was stopped for printing over ${MOST_OUTPUT / 2 ** 20} MiB`;
  if (stoppedFor === 'time') {
    const [alive] = entriesOf(entries, 'alive');
    const late = `had not ended after ${timeLimit} ms (--time-limit)`;
    if (alive === undefined) return `${late}, and its loop was not turning`;
    const holders = [...new Set(alive.holders)].join(', ');
    return `${late}, ${holders && `held open by ${holders}, `}having last run ${describeTurn(alive.last)}`;
  }
  const [uncaught] = entriesOf(entries, 'uncaught');
  const how = typeof ending === 'number' ? `ended with status ${ending}` : `was ended by ${ending}`;
  return uncaught === undefined ? how : `${how}, after an uncaught ${uncaught.text}`;
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...lines];
}

function report(node: Run, browser: Run, timeLimit: number): void {
  const runs = [node, browser];
  const first = firstDifference(node, browser);
  const endings = runs.map((run) => describeEnding(run, timeLimit));
  const stopped = runs.some((run) => run.stoppedFor !== undefined);
  const endedAlike = !stopped && endings[0] === endings[1];
  const agree = first === undefined && endedAlike;
  const text = [
    ...(first === undefined ? [] : ['', ...explainDifference(node, browser, first)]),
    ...section(
      'How they ended:',
      endedAlike && node.ending === 0
        ? []
        : runs.map(({ host }, i) => `  The ${HOSTS[host]} ${endings[i]}.`),
    ),
    ...section('What only one host has:', apiUses(runs)),
    ...section('Starvation:', runs.flatMap(starvation)),
    '',
    agree ? 'The hosts agree.' : 'The hosts do not agree.',
  ];
  const columns = Reflect.get(process.stdout, 'columns') || USUAL_COLUMNS;
  const table = sideBySide(node, browser, first, columns);
  process.stdout.write(`${[...table, ...text.map(plain)].join('\n')}\n`);
  process.exitCode = agree ? 0 : 1;
}

async function compare(): Promise<void> {
  checkUsage();
  const timeLimit = readTimeLimit();
  readSettings();
  const folder = fs.mkdtempSync(`${os.tmpdir()}/gyre-compare-`) as string;
  try {
    // One after the other, so that neither slows the other or takes its port.
    const node = await runUnder('node', folder, timeLimit);
    report(node, await runUnder('browser', folder, timeLimit), timeLimit);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

export function runCompareCommand(): void {
  compare().catch((error: Error) => {
    printError(`gyre: ${error.message}\n`);
    reallyExit(BAD_USAGE);
  });
}
