// The parts of a timeline, in words.
import type { Hold, HostName, Job, Line, Turn } from 'gyre:compare/timeline';

export const HOSTS: Record<HostName, string> = { node: 'Node host', browser: 'browser host' };

const TURNS: Record<string, string | undefined> = {
  Script: 'the script',
  Runtime: 'a task of the runtime',
  Immediate: 'the immediate set',
  AnimationFrame: 'the frame callback requested',
  IdleCallback: 'the idle callback requested',
  PostedTask: 'the task posted',
  Continuation: 'the continuation of scheduler.yield()',
  MESSAGEPORT: 'a message to the port made',
  Message: 'the message posted',
  Rejection: 'a rejection event',
  Input: 'an input event',
};

const JOBS: Record<Job, string> = {
  callback: 'callback',
  tick: 'nextTick callback',
  microtask: 'microtask',
  promise: 'promise job',
};

/** The program's text must not steer a terminal. */
export function plain(text: string): string {
  const spell = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replaceAll('\t', '\\t').replace(/[\p{Cc}\p{Bidi_Control}]/gu, spell);
}

export function describeTurn({ type, site, timer }: Turn): string {
  const what = timer
    ? `the ${timer.delay} ms timer set`
    : (TURNS[type] ?? `the callback of the ${type} made`);
  return site === undefined
    ? what.replace(/ (set|made|posted|requested)$/, '')
    : `${what} at ${site}`;
}

export function describeCause(host: HostName, line: Line | undefined): string {
  if (line === undefined) return 'was written straight to the descriptor';
  const { job, turn } = line;
  const from =
    job === 'callback' ? describeTurn(turn) : `a ${JOBS[job]} after ${describeTurn(turn)}`;
  const inPhase = host === 'node' && turn.phase !== 'none';
  const when = turn.iteration === 0 ? 'before iteration 1' : `of iteration ${turn.iteration}`;
  return `ran from ${from}${inPhase ? `, in the ${turn.phase} phase ${when}` : ''}`;
}

export function describeHold({ turn, turns, job, jobs, chainSite }: Hold): string {
  if (turns > 1) return `${turns} calls of ${describeTurn(turn)}`;
  if (job === 'callback') return describeTurn(turn);
  const many =
    jobs === Infinity ? `an endless chain of ${JOBS[job]}s` : `a chain of ${jobs} ${JOBS[job]}s`;
  const chain = jobs === 1 ? `a ${JOBS[job]}` : many;
  return `${chain}${chainSite ? ` at ${chainSite}` : ''} after ${describeTurn(turn)}`;
}
