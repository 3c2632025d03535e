// From what the threads recorded to the doctor's report, and the words that its forms share.
import { frameText, ownFrame } from 'gyre:internal/doctor/names';
import { excerptAt, originalStack } from 'gyre:internal/doctor/original';
import type { Finding, Report, Run, Section, Thread } from 'gyre:internal/doctor/records';
import { durationText, printable } from 'gyre:native/doctor';

const SIGINT = 2;

function findingsOf(run: Run): Finding[] {
  const stalls = run.threads.flatMap(({ name, stalls }) =>
    stalls.map((stall) => ({ ...stall, thread: name, stack: originalStack(stall.stack) })),
  );
  const alike = Map.groupBy(
    stalls.sort((a, b) => b.ms - a.ms),
    ({ thread, kind, lane, stack }) => {
      const frame = ownFrame(stack);
      return JSON.stringify([thread, kind, lane, frame?.file, frame?.function || frame?.line]);
    },
  );
  return Array.from(alike.values(), (group) => {
    const frame = ownFrame(group[0].stack);
    const totalMs = Number(group.reduce((sum, { ms }) => sum + ms, 0).toFixed(3));
    return { ...group[0], count: group.length, totalMs, source: frame && excerptAt(frame) };
  });
}

/** "one long callback held the loop for 1.50 s, in JSON.parse" */
export function headlineOf({ kind, ms, lane, cause, phase, thread }: Finding): string {
  const length = durationText(ms);
  if (kind === 'pool') return `Jobs waited up to ${length} for a thread in the ${lane} lane`;
  const culprit = {
    blocked: phase === 'none' ? 'The main script' : 'One long callback',
    nextTick: 'nextTick recursion',
    microtask: 'Promise recursion',
  }[kind];
  const loop = thread === 'main' ? 'the loop' : `the loop of ${thread}`;
  return `${culprit} held ${loop} for ${length}${cause ? `, in ${cause}` : ''}`;
}

/** Each is a label and its lines. */
export function detailsOf(finding: Finding): [string, string[]][] {
  const { kind, request, count, totalMs, stack, stackIsPartial, waiting } = finding;
  const where = kind === 'pool' ? 'queued by' : stackIsPartial ? 'callback' : 'at';
  const details: [string, string[]][] = [
    ['seen', count > 1 ? [`${count} times, for ${durationText(totalMs)} in all`] : []],
    ['serving', request === undefined ? [] : [printable(request)]],
    [where, stack.slice(0, 8).map(frameText)],
    ['waiting', waiting.map(printable)],
  ];
  return details.filter(([, lines]) => lines.length > 0);
}

function verdictOf({ findings, pendingAwaits, thresholdMs }: Omit<Report, 'verdict'>): string {
  const sentences: string[] = [];
  if (findings.length > 0) {
    const frame = ownFrame(findings[0].stack);
    const link = findings[0].kind === 'pool' ? 'queued by' : 'at';
    sentences.push(`${headlineOf(findings[0])}${frame ? `, ${link} ${frameText(frame)}` : ''}.`);
  } else {
    sentences.push(`Nothing held the loop or the pool for ${thresholdMs} ms.`);
  }
  if (pendingAwaits.length > 0) {
    sentences.push(`The loop ran out of work during the await in ${frameText(pendingAwaits[0])}.`);
  }
  return sentences.join(' ');
}

export function reportOf(run: Run): { report: Report; sections: Section[] } {
  const threads = run.threads.toSorted((a, b) =>
    a.name.localeCompare(b.name, 'en', { numeric: true }),
  );
  const { drained, holders, pendingAwaits = [], sections = [] } = threads[0].statement;
  const signal = run.signal === SIGINT ? 'SIGINT' : 'SIGTERM';
  const facts = {
    version: 1,
    program: run.program,
    endedBy: run.signal !== 0 ? signal : drained ? 'drain' : 'exit',
    thresholdMs: run.thresholdMs,
    findings: findingsOf(run),
    threads: threads.map(({ name, figures, history }) => ({
      name,
      ...figures,
      lagHistory: history,
    })),
    lanes: run.lanes,
    holders: holders ?? null,
    pendingAwaits,
  } as const satisfies Omit<Report, 'verdict'>;
  const verdicts = [verdictOf(facts), ...sections.flatMap(({ verdict }) => verdict ?? [])];
  return { report: { ...facts, verdict: verdicts.map(printableWhole).join(' ') }, sections };
}

/** printable() cuts a long text short. */
function printableWhole(text: string): string {
  return text.split(' ').map(printable).join(' ');
}

export function summaryOf({ threads: [main], endedBy }: Report): string {
  const ending = {
    drain: 'ran out of work',
    exit: 'exited',
    SIGINT: 'was interrupted',
    SIGTERM: 'was terminated',
  }[endedBy];
  const iterations = `${main.iterations} iteration${main.iterations === 1 ? '' : 's'}`;
  const busy = `${Math.round(main.utilization * 100)}% busy`;
  return `${ending} after ${durationText(main.elapsedMs)}, ${busy}, in ${iterations}`;
}

/** In the tables, the first row is the header. */
export function lagTable(threads: Thread[]): string[][] {
  return [
    ['Lag', 'p50', 'p90', 'p99', 'max'],
    ...threads.map(({ name, lag }) => [
      name,
      ...[lag.p50, lag.p90, lag.p99, lag.max].map(durationText),
    ]),
  ];
}

/** The phases that took any time worth a row, and sleep. */
export function phaseShares({ phases, asleepMs, elapsedMs }: Thread): [string, number, number][] {
  return [...Object.entries(phases), ['asleep', asleepMs] as const]
    .filter(([, ms]) => ms >= 0.05)
    .map(([name, ms]) => [name === 'none' ? 'outside the loop' : name, ms, ms / elapsedMs]);
}

export function laneTable({ lanes }: Report): string[][] {
  const used = lanes.filter(
    (lane) => lane.name !== 'v8' && lane.completed + lane.inlined + lane.queued + lane.running > 0,
  );
  return [
    ['Lane', 'threads', 'jobs', 'mean wait', 'longest wait', 'mean run', 'all runs'],
    ...used.map(({ name, size, completed, inlined, waitMs, longestWaitMs, runMs }) => [
      name,
      `${size}`,
      `${completed + inlined}`,
      ...[waitMs / (completed || 1), longestWaitMs, runMs / (completed || 1), runMs].map(
        durationText,
      ),
    ]),
  ];
}

export const STUCK = 'JavaScript was still running, and could not be asked.';

export function sourceLine(text: string): string {
  return printable(text.replaceAll('\t', '  '));
}
