// Two outputs side by side.
import type { Run } from 'gyre:compare/run';
import { plain } from 'gyre:compare/wording';
import { counted, displayWidth } from 'gyre:internal/util/text';

/** How many rows are shown on each side of the first difference. */
const CONTEXT = 20;
const HEADINGS = ['Node host', 'Browser host'];

function fit(text: string, width: number): string {
  let kept = plain(text.slice(0, 2 * width));
  if (displayWidth(kept) > width || text.length > 2 * width) {
    const characters = [...kept];
    while (displayWidth(characters.join('')) >= width) characters.pop();
    kept = `${characters.join('')}…`;
  }
  return kept;
}

/** `>` marks the first difference, and `|` the later ones. */
export function sideBySide(
  node: Run,
  browser: Run,
  first: number | undefined,
  columns: number,
): string[] {
  const count = Math.max(node.lines.length, browser.lines.length);
  const start = Math.max(0, (first ?? 0) - CONTEXT);
  const end = Math.min(count, start + 2 * CONTEXT + 1);
  const digits = `${end}`.length;
  const most = Math.max(HEADINGS[0].length, Math.floor((columns - digits - 7) / 2));
  const lefts = node.lines.slice(start, end).map((line) => displayWidth(fit(line, most)));
  const width = Math.max(HEADINGS[0].length, ...lefts);

  function row(mark: string, label: string, left = '', right = ''): string {
    const cell = fit(left, most);
    const gap = ' '.repeat(width - displayWidth(cell) + 3);
    return `${mark} ${label.padStart(digits)}  ${cell}${gap}${fit(right, most)}`.trimEnd();
  }
  const rows = [row(' ', '', ...HEADINGS)];
  if (start > 0) rows.push(`  (${counted(start, 'equal line')})`);
  for (let i = start; i < end; i++) {
    const mark = node.lines[i] === browser.lines[i] ? ' ' : '|';
    rows.push(row(i === first ? '>' : mark, `${i + 1}`, node.lines[i], browser.lines[i]));
  }
  if (end < count) rows.push(`  (${counted(count - end, 'more line')})`);
  return rows;
}
