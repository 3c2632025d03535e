// The messages of failed comparisons.
import { process } from 'gyre:internal/process/process';
import { isDirect, isTerminal } from 'gyre:internal/process/stdio';
import { wantsColor } from 'gyre:internal/util/color-support';
import { paint } from 'gyre:internal/util/colors';
import { type Edit, shortestEdit } from 'gyre:internal/util/diff';
import { inspect } from 'gyre:internal/util/inspect';
import { isObject } from 'gyre:internal/util/kind';

export interface Mismatch {
  actual: unknown;
  expected: unknown;
  operator: string | undefined;
  /** Nothing is left out, however long. */
  full: boolean;
}

const HEADINGS: Record<string, string | undefined> = {
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
};

const MOST_LINES = 50;
const MOST_CHARACTERS = 512;
/** Two values that are no longer than this together are shown side by side. */
const SHORT_PAIR = 12;
/** Unchanged lines shown after a change, and the most that are shown in a row. */
const CONTEXT = { after: 5, longestRun: 7 };

function shown(value: unknown): string {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    getters: true,
    maxArrayLength: Infinity,
    showHidden: false,
    showProxy: false,
    sorted: true,
  });
}

type Tint = (text: string, color: string) => string;

function terminalTint(): Tint | undefined {
  const stream = isDirect(2) && !isTerminal(2) ? undefined : process.stderr;
  return wantsColor(stream) ? paint : undefined;
}

function editLines(edits: Edit[], tint: Tint): { body: string; skipped: boolean } {
  const lines: string[] = [];
  let run: string[] = [];
  let skipped = false;
  for (const [side, text] of edits) {
    if (side === 0) {
      run.push(`  ${text}`);
      continue;
    }
    if (run.length > CONTEXT.longestRun) {
      run = [...run.slice(0, CONTEXT.after), tint('...', 'blue'), ...run.slice(-1)];
      skipped = true;
    }
    lines.push(...run, `${side === 1 ? tint('+', 'green') : tint('-', 'red')} ${text}`);
    run = [];
  }
  return { body: lines.concat(run.slice(0, CONTEXT.after)).join('\n').trimEnd(), skipped };
}

/** One value above the other, with a mark under the first difference if it is not obvious. */
function stacked(actual: string, expected: string, tint: Tint): string {
  const body = `${tint('+', 'green')} ${actual}\n${tint('-', 'red')} ${expected}`;
  if (actual.length + expected.length > 80) return body;
  const at = actual.split('').findIndex((unit, i) => unit !== expected[i]);
  return at >= 3 ? `${body}\n${' '.repeat(at + 2)}^` : body;
}

function difference({ actual, expected, operator, full }: Mismatch, custom?: string): string {
  const [left, right] = [shown(actual), shown(expected)];
  const [leftLines, rightLines] = [left.split('\n'), right.split('\n')];
  const byReference =
    operator === 'strictEqual' &&
    Object(actual) === actual &&
    typeof actual === typeof expected &&
    expected !== null;
  const heading =
    custom ||
    (byReference
      ? 'Expected "actual" to be reference-equal to "expected":'
      : HEADINGS[operator ?? '']);
  const colored = terminalTint();
  const tint: Tint = colored ?? ((text) => text);
  const legend = `${tint('+ actual', 'green')} ${tint('- expected', 'red')}`;

  if (
    leftLines.length === 1 &&
    rightLines.length === 1 &&
    !(isObject(actual) && isObject(expected))
  ) {
    const strings = [actual, expected].filter((value) => typeof value === 'string').length;
    const zeros = actual === 0 && expected === 0;
    if (left.length + right.length - 2 * strings <= SHORT_PAIR && !zeros)
      return `${heading}\n\n${left} !== ${right}\n`;
    if (colored === undefined || strings < 2)
      return `${heading}\n${legend}\n\n${stacked(left, right, tint)}\n`;
    const letters = shortestEdit(left, right).map(([side, text]) =>
      side === 0 ? text : tint(text, side === 1 ? 'green' : 'red'),
    );
    return `${heading}\n${tint('actual', 'green')} ${tint('expected', 'red')}\n\n${letters.join('')}\n`;
  }
  if (left === right) {
    const cut = leftLines.length > MOST_LINES && !full;
    const body = cut
      ? `... Skipped lines\n${leftLines.slice(0, MOST_LINES).join('\n')}\n...}`
      : left;
    return `${custom || 'Values have same structure but are not reference-equal:'}\n\n${body}\n`;
  }
  // An entry does not differ merely because it has become the last.
  const same = (a: string, b: string): boolean =>
    a === b || (isObject(actual) && (a === `${b},` || b === `${a},`));
  const edits = shortestEdit(leftLines, rightLines, same, (a, b) => (a.endsWith(',') ? a : b));
  const { body, skipped } = editLines(edits, tint);
  return `${heading}\n${legend}${skipped ? '\n... Skipped lines' : ''}\n\n${body}\n`;
}

function unwantedMatch({ actual, operator, full }: Mismatch): string {
  let heading = 'Expected "actual" not to be strictly deep-equal to:';
  if (operator === 'notStrictEqual') {
    heading =
      Object(actual) === actual
        ? 'Expected "actual" not to be reference-equal to "expected":'
        : 'Expected "actual" to be strictly unequal to:';
  }
  const text = shown(actual);
  const lines = text.split('\n');
  if (lines.length === 1) return `${heading}${text.length > 5 ? '\n\n' : ' '}${text}`;
  const kept =
    lines.length > MOST_LINES && !full ? [...lines.slice(0, MOST_LINES - 4), '...'] : lines;
  return `${heading}\n\n${kept.join('\n')}\n`;
}

function plainComparison({ actual, expected, operator, full }: Mismatch): string {
  const cut = (text: string, limit = MOST_CHARACTERS): string =>
    full || text.length <= limit ? text : `${text.slice(0, limit - 3)}...`;
  const [left, right] = [shown(actual), shown(expected)];
  if (operator === 'deepEqual') {
    return `Expected values to be loosely deep-equal:\n\n${cut(left)}\n\nshould loosely deep-equal\n\n${cut(right)}`;
  }
  if (operator !== 'notDeepEqual') return `${cut(left)} ${operator} ${cut(right)}`;
  if (left === right)
    return `Expected "actual" not to be loosely deep-equal to:\n\n${cut(left, 2 * MOST_CHARACTERS)}`;
  return `Expected values not to be loosely deep-equal:\n\n${cut(left)}\n\nshould not loosely deep-equal\n\n${cut(right)}`;
}

/** The strict comparisons show their difference even under a message of the program's own. */
export function describeMismatch(mismatch: Mismatch, custom?: string): string {
  const { operator = '' } = mismatch;
  if (Object.hasOwn(HEADINGS, operator)) return difference(mismatch, custom);
  if (custom !== undefined) return custom;
  const negated = operator === 'notStrictEqual' || operator === 'notDeepStrictEqual';
  return negated ? unwantedMatch(mismatch) : plainComparison(mismatch);
}
