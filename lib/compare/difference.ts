// Explains the first line in which two runs differ, from their timelines.
import { matchLines, type Run } from 'gyre:compare/run';
import type { Line } from 'gyre:compare/timeline';
import { describeCause, HOSTS } from 'gyre:compare/wording';

/** The causes of the lines in question under each host. */
type Causes = Record<'node' | 'browser', Line[]>;

const QUOTED_WIDTH = 60;

const has = (lines: Line[], type: string): boolean => lines.some((line) => line.turn.type === type);

function isRace({ node }: Causes): boolean {
  const fromScript = node.filter(({ turn }) => turn.parent === 'Script');
  return has(fromScript, 'Immediate') && fromScript.some(({ turn }) => turn.timer?.delay === 1);
}

function areDifferentTimers({ node }: Causes): boolean {
  return new Set(node.flatMap(({ turn }) => turn.timer?.delay ?? [])).size > 1;
}

/** Each is a way in which the loops differ, with the sign that it played a part. */
const RULES: [applies: (causes: Causes) => boolean, text: string][] = [
  [
    ({ node }) => node.some((line) => line.job === 'tick'),
    "Only Node has the nextTick queue. It runs before promise jobs, unless it is filled from one or from an ES module's body.",
  ],
  [
    ({ node }) => has(node, 'Immediate'),
    'Only Node has immediates. They run in the check phase, ahead of any timer that is not yet due or that was set in the same iteration.',
  ],
  [
    isRace,
    'Set from the script itself, an immediate and a 1 ms timer race in Node: either may win.',
  ],
  [
    ({ browser }) =>
      browser.some(({ turn: { timer } }) => timer && timer.delay > (timer.asked ?? 0)),
    'A timer was clamped: in a browser, from the seventh of a chain of timers on, each waits at least 4 ms. Node does not count nesting.',
  ],
  [
    ({ browser }) => browser.some(({ turn }) => turn.timer?.delay === 0),
    'In a browser a zero timer is runnable at once, behind the tasks that are already queued. Node makes it a 1 ms timer.',
  ],
  [
    areDifferentTimers,
    'Node keeps a list for each delay, and runs all that are due in one before the next. A browser runs due timers by deadline.',
  ],
  [
    ({ node, browser }) => has([...node, ...browser], 'MESSAGEPORT'),
    "Node delivers a port's messages in one batch, in the poll phase. In a browser each is a task, and other tasks come between them.",
  ],
  [
    ({ browser }) => has(browser, 'Rejection'),
    'A browser tells of an unhandled rejection in a later task. Node tells of it as soon as the microtasks have run.',
  ],
  [
    ({ browser }) => has(browser, 'AnimationFrame'),
    'A frame callback waits for the next tick of the frame clock, which Node does not have.',
  ],
  [
    ({ browser }) => has(browser, 'IdleCallback'),
    'An idle callback waits until no task is runnable, or for its time-out.',
  ],
  [
    ({ browser }) => has(browser, 'PostedTask') || has(browser, 'Continuation'),
    "The browser's scheduler runs tasks by priority, and Node has no priorities.",
  ],
];

export function firstDifference(node: Run, browser: Run): number | undefined {
  const longer = node.lines.length > browser.lines.length ? node : browser;
  const index = longer.lines.findIndex((_line, i) => node.lines[i] !== browser.lines[i]);
  return index < 0 ? undefined : index;
}

/** A long line is cut to the part in which it leaves `other`. */
function quote(text: string, other = ''): string {
  let common = 0;
  while (common < text.length && text[common] === other[common]) common++;
  const start = common > QUOTED_WIDTH - 10 ? common - 20 : 0;
  const end = start + QUOTED_WIDTH;
  return `"${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}"`;
}

/** Lines of text. An indented one belongs to the line above it. */
export function explainDifference(node: Run, browser: Run, index: number): string[] {
  const text = [`The outputs first differ at line ${index + 1}.`];
  const causes: Causes = { node: [], browser: [] };
  let reordered = false;
  for (const [run, other] of [
    [node, browser],
    [browser, node],
  ]) {
    const [own, theirs] = [run.lines[index], other.lines[index]];
    const rest = run.lines.map((_line, i) => i).slice(index + 1);
    const [later] = matchLines([theirs], rest, (i) => run.lines[i]);
    reordered ||= later !== undefined;
    text.push(`In the ${HOSTS[run.host]}:`);
    for (const i of [index, later]) {
      if (i === undefined || i >= run.lines.length) continue;
      const quoted = quote(run.lines[i], i === index ? theirs : own);
      text.push(`  ${quoted} (line ${i + 1}) ${describeCause(run.host, run.causes[i])}`);
      if (run.causes[i] !== undefined) causes[run.host].push(run.causes[i]);
    }
    if (theirs !== undefined && later === undefined)
      text.push(`  ${quote(theirs, own)} did not follow`);
  }
  const site = node.causes[index]?.site;
  if (!reordered && site !== undefined && site === browser.causes[index]?.site) {
    return [...text, `Both lines come from ${site}, which had different values to print.`];
  }
  const rules = RULES.filter(([applies]) => applies(causes)).map(([, rule]) => `  ${rule}`);
  return rules.length === 0 ? text : [...text, 'What bears on it:', ...rules];
}
